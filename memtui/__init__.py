"""Review and curate an AI agent's Markdown memory, entry by entry.

The names here are the whole public surface; docs/library.md describes them. They load on
first use, so that the merge driver and the first screen do not wait for them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memtui.changes.diff import Change
    from memtui.errors import DecisionNeededError, MemtuiError
    from memtui.memory import Memory
    from memtui.notes.entry import Entry

__version__ = "0.1.0"
__all__ = ["Change", "DecisionNeededError", "Entry", "Memory", "MemtuiError"]

_HOMES = {
    "Change": "changes.diff",
    "DecisionNeededError": "errors",
    "Entry": "notes.entry",
    "Memory": "memory",
    "MemtuiError": "errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'memtui' has no attribute {name!r}")
    return getattr(import_module(f"memtui.{_HOMES[name]}"), name)
