"""What readings have found, what each model has read, and which the person agreed to.

A doubt is kept by its entries' ids and checked again whenever it is shown, so none outlives
its entry or its evidence.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from memtui.evidence.reading.doubt import ACTIONS, KINDS, Doubt, StoredDoubt
from memtui.history.store import Store
from memtui.notes.entry import Entry
from memtui.project.project import Project
from memtui.storage import Json, holding, load_json, save_json, stamp_of
from memtui.view import View

FORMAT = 1
_TEXTS = ("path", "kind", "reason", "evidence_path", "quote", "absent", "action", "text", "by")
_SHAPE = {
    "doubts": [{"ids": [str], **dict.fromkeys(_TEXTS, str), "at": str}],
    "read": {str: str},
    "agreed": [str],
}
_PATIENCE_SECONDS = 30


@dataclass
class ReadingRecord:
    # Oldest first.
    doubts: list[StoredDoubt] = field(default_factory=list)
    # By destination, a hash for each block that it has read.
    read: dict[str, set[str]] = field(default_factory=dict)
    agreed: list[str] = field(default_factory=list)

    def add(self, doubt: StoredDoubt) -> None:
        """It takes the place of those on the same entries. Said again, it is no newer."""
        rivals = [d for d in self.doubts if not set(d.ids).isdisjoint(doubt.ids)]
        same = (d.at for d in rivals if (d.quote, d.absent) == (doubt.quote, doubt.absent))
        self.doubts = [d for d in self.doubts if d not in rivals]
        self.doubts.append(replace(doubt, at=min(same, default=doubt.at)))


def load_record(store: Store) -> ReadingRecord:
    hint = "Delete it, and the next reading finds the doubts again."
    return load_json(_path(store), FORMAT, _record, hint, _SHAPE) or ReadingRecord()


@contextmanager
def changing_record(store: Store) -> Iterator[ReadingRecord]:
    path = _path(store)
    with holding(path.with_suffix(".lock"), _PATIENCE_SECONDS, "Another memtui is saving doubts"):
        record = load_record(store)
        yield record
        data = {
            "doubts": [vars(d) | {"at": d.at.isoformat()} for d in record.doubts],
            "read": {name: " ".join(sorted(marks)) for name, marks in record.read.items()},
            "agreed": record.agreed,
        }
        save_json(path, FORMAT, data)


def standing_doubts(view: View, project: Project | None) -> dict[Entry, Doubt]:
    """By each entry that it covers. A later verdict of `ok` takes an entry out."""
    return _standing(view, project, stamp) if (stamp := stamp_of(_path(view.store))) else {}


@lru_cache(maxsize=1)
def _standing(view: View, project: Project | None, stamp: str) -> dict[Entry, Doubt]:
    from memtui.evidence.reading.quotes import Quotes
    from memtui.llm.series import InvalidError

    quotes = Quotes(view.snapshot, project)
    standing: dict[Entry, Doubt] = {}
    for stored in load_record(view.store).doubts:
        entries = tuple(e for e in entries_of(view, stored) if not _is_cleared(view, e, stored))
        with suppress(InvalidError):
            if entries:
                doubt = Doubt.of(stored, entries, quotes.evidence(stored, entries))
                standing |= dict.fromkeys(entries, doubt)
    return standing


def entries_of(view: View, doubt: StoredDoubt) -> list[Entry]:
    """Those that still read as they did."""
    notes = view.snapshot.documents([doubt.path]).values()
    by_id = {entry.id: entry for note in notes for entry in note.entries}
    return [by_id[name] for name in doubt.ids if name in by_id]


def _is_cleared(view: View, entry: Entry, doubt: StoredDoubt) -> bool:
    verdict = view.verdict(entry)
    return bool(verdict and verdict.value == "ok" and verdict.at >= doubt.at)


def _path(store: Store) -> Path:
    return store.repository.state_dir / "reading.json"


def _record(data: Json) -> ReadingRecord:
    read = {name: set(marks.split()) for name, marks in data["read"].items()}
    return ReadingRecord(list(map(_doubt, data["doubts"])), read, data["agreed"])


def _doubt(data: Json) -> StoredDoubt:
    if data["kind"] not in KINDS or data["action"] not in ACTIONS:
        raise ValueError("a doubt has no known kind or action")
    at = datetime.fromisoformat(data["at"]).astimezone()
    fields = {key: data[key] for key in _TEXTS}
    return StoredDoubt(**fields, ids=tuple(data["ids"]), at=at)
