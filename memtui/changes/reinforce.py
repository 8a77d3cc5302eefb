"""A fact seen again: its entry's clock restarts, and no second copy is made."""

from collections.abc import Iterable
from datetime import date

from memtui.changes.edits import Reword
from memtui.notes.dates import parse_date
from memtui.notes.entry import Entry

# The values of two optional metadata keys. Importance runs from the longest-lived down.
IMPORTANCES = ("core", "important", "normal", "temporary")
TYPES = ("info", "event", "schedule", "insight")


def reinforce(entry: Entry, day: date, sources: Iterable[str] = (), importance: str = "") -> Reword:
    """Record that `entry` was seen on `day`. Dates and importance only ever go up."""
    meta = entry.meta
    changes = {"source": list(dict.fromkeys([*meta.get("source", ()), *filter(None, sources)]))}
    known = map(parse_date, [*meta.get("added", ()), *meta.get("seen", ())])
    if all(day > earlier for earlier in known if earlier):
        changes["seen"] = [day.isoformat()]
    rank = {name: n for n, name in enumerate(IMPORTANCES)}
    held = [rank.get(value.lower(), -1) for value in meta.get("importance", ())]
    if importance in rank and all(rank[importance] < other for other in held):
        changes["importance"] = [importance]
    return Reword(entry, meta=changes)
