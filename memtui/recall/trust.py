"""Which entries an agent should no longer be told."""

from memtui.audit.view import View
from memtui.notes.entry import Entry

_UNTRUE = ("wrong", "stale")


def distrust(view: View, entry: Entry) -> str:
    """Why `entry` is not to be believed, or nothing. A mark in the text counts like a verdict."""
    verdict = view.verdict(entry)
    flags: list[str] = [verdict.value] if verdict else []
    flags += [mark.lower() for mark in entry.meta.get("flag", [])]
    return next((f"flagged {flag}" for flag in flags if flag in _UNTRUE), "")
