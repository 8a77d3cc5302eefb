"""The seeded memories that the jobs run on."""

import compileall
import subprocess
from datetime import date

import memtui
from tests.generated.history import generate

# Entries and commits.
SIZES = {"large": (20_000, 10_000), "tenth": (2_000, 1_000)}
LAST_DAY = date(2026, 10, 11)


def prepare(folder, size):
    """Generate the memory unless it is there, and warm its cache."""
    if not folder.exists():
        generate(folder, entries=size[0], commits=size[1], last_day=LAST_DAY)
        # Packed as git itself would pack it, which fast-import does not do.
        subprocess.run(["git", "-C", folder, "repack", "-adfq"], check=True)
    # An installed package starts from bytecode, as the baselines' libraries do.
    compileall.compile_dir(memtui.__path__[0], quiet=1)
    memtui.Memory(folder).load_history()
