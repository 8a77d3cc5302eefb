"""`bad-metadata`: a date that cannot be read for sure, or a group that does not close."""

import re
from collections.abc import Iterator

from memtui.audit.checks.check import Sighting, Subject, quote
from memtui.audit.checks.finding import Fix
from memtui.audit.checks.prose import own_words
from memtui.changes.edits import Reword
from memtui.notes.dates import readings
from memtui.notes.entry import Entry
from memtui.notes.metadata import DATE_KEYS, split_metadata

_UNCLOSED = re.compile(r"(?<!\[)\[(?:source|added|expires|updated)\s*[:：][^\[\]]*$", re.I)
# These keys also take words: `expires: never`, `until: the launch`.
_OPEN_ENDED = ("expires", "until", "date", "seen")


def find(subject: Subject) -> Iterator[Sighting]:
    for entry in subject.entries:
        for key, values in entry.meta.items():
            for value in values:
                if message := _fault(key, value):
                    yield Sighting(f"{key} {value} {entry.block.normal}", message, (entry,))
        if "[" in entry.text and _UNCLOSED.search(own_words(entry.text)):
            message = "The metadata has no closing `]`, so it is read as part of the text"
            yield Sighting(entry.block.normal, message, (entry,), _closing(entry))


def _fault(key: str, value: str) -> str | None:
    if not value and key in ("source", *DATE_KEYS):
        return f"`{key}` has no value"
    if key not in DATE_KEYS or len(days := readings(value)) == 1:
        return None
    if days:
        return f"`{key}: {value}` could be {days[0]} or {days[1]}: day or month first?"
    if key in _OPEN_ENDED and not re.match(r"\d+[-/.]\d+[-/.]", value):
        return None
    return f"`{key}` is {quote(value)}, which is not a date: write YYYY-MM-DD"


def _closing(entry: Entry) -> Fix | None:
    closed = f"{entry.text}]"
    return Fix("Close it", (Reword(entry, closed),)) if split_metadata(closed)[1] else None
