"""A job, and the ways to time one."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# From the memory's folder to seconds. It runs in a process of its own, with a warm cache,
# so it must be a module's top-level function, and must leave the memory's files as they were.
Timing = Callable[[Path], float]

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


@dataclass(frozen=True)
class Job:
    name: str
    ours: Timing
    baseline: Timing
    # The most that `ours` may take, as a multiple of `baseline`.
    limit: float


def seconds(work, repeat=1):
    """The median time of `work()`."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*command, repeat=5):
    """The median time of a whole process. Status 1 only means findings."""

    def run():
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode > 1 or b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode(errors="replace"))

    return seconds(run, repeat)


def memtui(folder, *arguments, repeat=5):
    return process(sys.executable, "-m", "memtui", "-C", folder, *arguments, repeat=repeat)


def bare_app(_folder):
    """A Textual app's whole life: start, draw one screen, leave."""
    return process(sys.executable, "-c", BARE_APP)


def with_peak_memory(timing, folder):
    """Seconds, and the megabytes of the largest process that took part."""
    took = timing(folder)
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(who).ru_maxrss for who in whose)
    return took, peak / (2**20 if sys.platform == "darwin" else 2**10)
