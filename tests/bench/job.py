"""A job, and the ways to time one."""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.bench.memories import Sample

# From a memory to seconds. It runs in a process of its own, so it must pickle.
Timing = Callable[[Sample], float | dict[str, float]]


@dataclass(frozen=True)
class Job:
    name: str
    ours: Timing
    baseline: Timing
    # The most that `ours` may take, as a multiple of `baseline`.
    limit: float
    # Whether ten times the entries may take at most twice the time.
    is_warm: bool = True
    # Which figure, where one run of `ours` gives several.
    part: str = ""


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*command):
    """The time of a whole process. Status 1 only means findings."""

    def run():
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode > 1 or b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode(errors="replace"))

    return seconds(run)


def usual(*command, repeat=7):
    return statistics.median(process(*command) for _ in range(repeat))


def after_a_commit(sample, *command):
    """The median of three runs, each just after a new commit."""
    times = []
    for _ in range(3):
        sample.agent_commits()
        times.append(process(*command))
    return statistics.median(times)


def one_second(_sample):
    return 1.0


def usage():
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def with_peak_memory(timing, sample):
    """Seconds, and the megabytes of the largest process that took part."""
    os.environ["MEMTUI_NOW"] = sample.now
    took = timing(sample)
    peak = max(used.ru_maxrss for used in usage())
    return took, peak / (2**20 if sys.platform == "darwin" else 2**10)
