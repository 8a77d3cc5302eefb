"""Time each job beside its baseline, on a generated memory of 60,000 entries and one of 6,000."""

import argparse
import compileall
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tests.bench import commands, screen
from tests.bench.job import with_peak_memory
from tests.bench.memories import SIZES, generated, sample_of

MOST_MEGABYTES = 300
MOST_GROWTH = 2


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("only", nargs="*", help="run the jobs whose names hold one of these words")
    parser.add_argument("--keep", type=Path, help="keep the generated memories here for next time")
    parser.add_argument("--memory", type=Path, help="run on a clone of this memory instead")
    options = parser.parse_args()
    # As an installer does. Under PYTHONDONTWRITEBYTECODE each process would compile it anew.
    compileall.compile_dir(Path(find_spec("memtui").origin).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        _isolate(scratch)
        home = (options.keep or Path(scratch)).resolve()
        given = [options.memory.resolve()] if options.memory else []
        memories = given or [_apart(generated, home, name) for name in SIZES]
        samples = [_apart(sample_of, m, Path(scratch, f"clone{n}")) for n, m in enumerate(memories)]
        for sample in samples:
            _apart(with_peak_memory, commands.fill_cache, sample)
        print(" and ".join(f"{sample.entries:,}" for sample in samples), "entries\n")
        print("| Job | Time | Baseline | Ratio | At most | Peak memory | Growth | Missed |")
        print("|---|---|---|---|---|---|---|---|")
        jobs, words = [*screen.JOBS, *commands.JOBS], options.only or [""]
        missed = [_report(job, *samples) for job in jobs if any(w in job.name for w in words)]
        return int(any(missed))


def _isolate(scratch):
    """No setting or cache of the user's takes part."""
    for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_", "MEMTUI_"))]:
        del os.environ[name]
    os.environ.update(HOME=scratch, TZ="UTC")
    Path(scratch, ".gitconfig").write_text("[user]\nname = Agent\nemail = agent@example.com\n")


def _report(job, sample, tenth=None):
    """Print the job's row, and return the goals that it missed."""
    ours, megabytes = _figure(job.ours, sample, job.part)
    baseline, _ = _apart(with_peak_memory, job.baseline, sample)
    growth = ours / _figure(job.ours, tenth, job.part)[0] if tenth and job.is_warm else 0
    goals = {
        "time": ours / baseline <= job.limit,
        "memory": megabytes <= MOST_MEGABYTES,
        "growth": growth <= MOST_GROWTH,
    }
    missed = [goal for goal, is_met in goals.items() if not is_met]
    print(
        f"| {job.name} | {ours * 1000:,.1f} ms | {baseline * 1000:,.1f} ms "
        f"| {ours / baseline:.3g}× | {job.limit:g}× | {megabytes:.0f} MB "
        f"| {f'{growth:.1f}×' if growth else ''} | {', '.join(missed)} |",
        flush=True,
    )
    return missed


def _figure(timing, sample, part=""):
    took, megabytes = _measure(timing, sample)
    return took[part] if part else took, megabytes


@cache
def _measure(timing, sample):
    return _apart(with_peak_memory, timing, sample)


def _apart(work, *arguments):
    """In a fresh process, so that no job inherits another's caches or its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


if __name__ == "__main__":
    sys.exit(main())
