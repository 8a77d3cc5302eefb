"""Open the app from the command line."""

import sys
from collections.abc import Sequence

from memtui.errors import MemtuiError


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_app(paths: Sequence[str], tab: str = "") -> None:
    from memtui.memory import Memory

    if not has_terminal():
        for path in paths:  # a wrong path is the more useful thing to hear about
            Memory(path).close()
        raise MemtuiError("The app needs a terminal", "For scripts, see `memtui --help`.")
    from memtui.tui.launch import launch

    if status := launch(paths, tab):
        raise SystemExit(status)
