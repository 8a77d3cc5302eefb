"""The jobs that need no screen."""

import os
import statistics
import tempfile

from rapidfuzz import fuzz
from rapidfuzz import process as fuzzy

from memtui import Memory
from tests.bench.job import Job, bare_app, memtui, process, seconds

QUERY = "rollback of the payment gateway"


def cold_lineage(folder):
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        return seconds(lambda: Memory(folder).load_history())


def git_log(folder):
    return process("git", "-C", folder, "log", "-p", repeat=3)


def blame(folder):
    entries = Memory(folder).entries()
    return memtui(folder, "blame", entries[len(entries) // 2].place)


def diff_of_a_week(folder):
    return memtui(folder, "diff", "7d")


def search_keystroke(folder):
    memory = Memory(folder).pinned()
    memory.search("first use")
    typed = [QUERY[:length] for length in range(1, len(QUERY) + 1)]
    return statistics.mean(seconds(lambda q=query: memory.search(q)) for query in typed)


def partial_ratio_pass(folder):
    texts = _texts(folder)
    return statistics.mean(
        seconds(lambda n=length: fuzzy.extract(QUERY[:n], texts, scorer=fuzz.partial_ratio))
        for length in range(1, len(QUERY) + 1)
    )


def check(folder):
    return memtui(folder, "check", repeat=3)


def dream(folder):
    return memtui(folder, "dream", repeat=3)


def all_pairs(folder):
    """Each pair once, with the quickest scorer. (`cdist` would need numpy.)"""
    texts = _texts(folder)
    return seconds(
        lambda: [fuzzy.extract(text, texts[:n], scorer=fuzz.ratio) for n, text in enumerate(texts)]
    )


def _texts(folder):
    return [entry.text for entry in Memory(folder).entries()]


JOBS = [
    Job("lineage with no cache", cold_lineage, git_log, 6),
    Job("blame", blame, bare_app, 2),
    Job("diff of a week", diff_of_a_week, bare_app, 2),
    Job("search keystroke", search_keystroke, partial_ratio_pass, 2),
    Job("check", check, all_pairs, 0.25),
    Job("dream with no model", dream, all_pairs, 0.25),
]
