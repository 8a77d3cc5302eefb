"""Move an entry, or rename a note."""

from typing import Unpack

from memtui.changes.moves import move_entry, move_file
from memtui.curate.action import Outcome, WriteOptions
from memtui.curate.writer import write
from memtui.history.store import Store
from memtui.notes.entry import Entry


def move(store: Store, what: Entry | str, to: str, **options: Unpack[WriteOptions]) -> Outcome:
    """`what` is an entry, or the path of a file."""
    if isinstance(what, Entry):
        subject = f"Move an entry from {what.path} to {to}"
        return write(store, "mv", subject, lambda now: move_entry(now, what, to), **options)
    subject = f"Move {what} to {to}"
    return write(store, "mv", subject, lambda now: move_file(now, what, to), **options)
