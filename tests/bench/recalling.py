"""A search keystroke, beside one fuzzy pass over the entries."""

from memtui import Memory
from tests.bench.job import Job, seconds


def _typed(memory):
    """Every state of the search box while two of the memory's words are typed, one mistyped."""
    first, second = sorted(memory.entries()[500].text.split(), key=len)[-2:]
    query = f"{first} {second[0]}{second[2]}{second[1]}{second[3:]} by:session"
    return [query[:n] for n in range(1, len(query) + 1)]


def slowest_keystroke(folder):
    memory = Memory(folder).pinned()
    return max(seconds(lambda q=query: memory.search(q), 5) for query in _typed(memory))


def fuzzy_pass(folder):
    from rapidfuzz import fuzz, process

    memory = Memory(folder).pinned()
    texts, typed = [entry.text for entry in memory.entries()], _typed(memory)
    query = typed[len(typed) // 3]
    return seconds(lambda: process.extract(query, texts, scorer=fuzz.partial_ratio, limit=None), 5)


JOBS = [Job("search keystroke, the slowest", slowest_keystroke, fuzzy_pass, 2)]
