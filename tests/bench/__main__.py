"""Generate a large memory and one a tenth its size, and time each job beside its baseline."""

import argparse
import compileall
import multiprocessing
import os
import pkgutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from pathlib import Path

import memtui
from tests import bench
from tests.bench.job import with_peak_memory
from tests.bench.memories import LAST_DAY, SIZES, prepare

MOST_MEGABYTES = 300
MOST_GROWTH = 12


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("only", nargs="*", help="run the jobs whose names hold one of these words")
    parser.add_argument("--keep", type=Path, help="keep the memories here, and reuse them")
    parser.add_argument("--generate", action="store_true", help="stop once the memories exist")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.keep or Path(scratch)).resolve()
        _isolate(scratch)
        for name, size in SIZES.items():
            _apart(prepare, home / name, size)
        if options.generate:
            return 0
        # As an installer does. Under PYTHONDONTWRITEBYTECODE each process would compile it anew.
        compileall.compile_dir(Path(memtui.__file__).parent, quiet=1)
        jobs = [j for j in _jobs() if not options.only or any(w in j.name for w in options.only)]
        print("| Job | Time | Baseline | Ratio | At most | Peak memory | Ten times the work | |")
        print("|---|---|---|---|---|---|---|---|")
        missed = [job for job in jobs if not _report(job, home)]
        return 1 if missed else 0


def _isolate(scratch):
    """No setting or cache of the user's takes part, and today is the memory's last day."""
    for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_", "MEMTUI_"))]:
        del os.environ[name]
    os.environ.update(HOME=scratch, TZ="UTC", MEMTUI_NOW=f"{LAST_DAY}T23:00:00+00:00")
    Path(scratch, ".gitconfig").write_text("[user]\nname = Reviewer\nemail = r@example.com\n")


def _jobs():
    names = (module.name for module in pkgutil.iter_modules(bench.__path__))
    modules = (import_module(f"tests.bench.{name}") for name in names if name != "__main__")
    return [job for module in modules for job in getattr(module, "JOBS", ())]


def _report(job, home):
    ours, megabytes = _measure(job.ours, home / "large")
    baseline, _ = _measure(job.baseline, home / "large")
    ratio, growth = ours / baseline, ours / _measure(job.ours, home / "tenth")[0]
    holds = ratio <= job.limit and megabytes <= MOST_MEGABYTES and growth <= MOST_GROWTH
    print(
        f"| {job.name} | {ours * 1000:,.1f} ms | {baseline * 1000:,.1f} ms | {ratio:.2f}× "
        f"| {job.limit:g}× | {megabytes:.0f} MB | {growth:.1f}× | {'ok' if holds else 'MISSED'} |",
        flush=True,
    )
    return holds


@cache
def _measure(timing, folder):
    return _apart(with_peak_memory, timing, folder)


def _apart(work, *arguments):
    """In a fresh process, so that no job inherits another's caches or its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


if __name__ == "__main__":
    sys.exit(main())
