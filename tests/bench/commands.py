"""The jobs that need no screen."""

import math
import os
import sys
import tempfile
from datetime import datetime, timedelta
from functools import partial

from tests.bench.job import Job, after_a_commit, process, seconds, usual
from tests.bench.memories import git

BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("Hello")

    def on_mount(self):
        self.call_after_refresh(self.exit)

Bare().run(headless=True)
"""


def bare_app(_sample):
    """A Textual app's whole life: start, draw one screen, leave."""
    return usual(sys.executable, "-c", BARE_APP)


def _memtui(sample):
    return (sys.executable, "-m", "memtui", "-C", sample.folder)


def command(name, about, sample):
    arguments = [getattr(sample, about)] if about else []
    return after_a_commit(sample, *_memtui(sample), name, *arguments)


def fill_cache(sample):
    """Apart from the warm jobs, so that none is charged with what `cold_suspects` measures."""
    for arguments in (["suspects"], ["context", sample.query], ["evidence", sample.place]):
        process(*_memtui(sample), *arguments)


def a_week_later(sample):
    """With the cache as it was seven days before the last commit."""
    then = datetime.fromisoformat(sample.now) - timedelta(days=7)
    earlier = git(sample.folder, "rev-list", "-1", "--first-parent", f"--before={then}", "HEAD")
    git(sample.folder, "checkout", "-q", earlier)
    process(*_memtui(sample), "suspects")
    git(sample.folder, "checkout", "-q", "-")
    return process(*_memtui(sample), "suspects")


def cold_suspects(sample):
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        return process(*_memtui(sample), "suspects")


def cold_lineage(sample):
    from memtui import Memory

    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        return seconds(lambda: Memory(sample.folder).load_history())


def git_log(sample):
    return usual("git", "-C", sample.folder, "log", "-p", "--", ".", repeat=3)


JOBS = [
    Job("context", partial(command, "context", "query"), bare_app, 2),
    Job("search", partial(command, "search", "query"), bare_app, 2),
    Job("evidence", partial(command, "evidence", "place"), bare_app, 2),
    Job("blame", partial(command, "blame", "place"), bare_app, 2),
    Job("check", partial(command, "check", None), bare_app, 3),
    Job("suspects", partial(command, "suspects", None), bare_app, 3),
    Job("suspects, a week later", a_week_later, bare_app, 3, is_warm=False),
    Job("suspects, with no cache", cold_suspects, bare_app, math.inf, is_warm=False),
    Job("all lineage, cold", cold_lineage, git_log, 5, is_warm=False),
]
