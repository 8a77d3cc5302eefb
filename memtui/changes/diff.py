"""The changes between two snapshots, by entry."""

from dataclasses import dataclass
from typing import Literal, get_args

from memtui.changes.match import LinkKind, Spot, match
from memtui.notes.entry import Entry, Role
from memtui.notes.metadata import lost_metadata
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import short_hash

ChangeKind = LinkKind | Literal["came-and-went"]
_ROLES = get_args(Role)


@dataclass(frozen=True)
class Change:
    """Entries before and after, many to many: the unit of accept and reject."""

    kind: ChangeKind
    before: tuple[Entry, ...]
    after: tuple[Entry, ...]

    @property
    def id(self) -> str:
        return short_hash(self.kind, *(e.id for e in self.before), ">", *(e.id for e in self.after))

    @property
    def entry(self) -> Entry:
        """The entry that best stands for the change."""
        return (self.after or self.before)[0]

    @property
    def lost_meta(self) -> list[tuple[str, str]]:
        """Metadata that the entries had before, and that none of them has after."""
        kept: dict[str, list[str]] = {}
        for entry in self.after:
            for key, values in entry.meta.items():
                kept.setdefault(key, []).extend(values)
        lost = [pair for entry in self.before for pair in lost_metadata(entry.meta, kept)]
        return list(dict.fromkeys(lost)) if self.after else []


def diff(before: Snapshot, after: Snapshot) -> list[Change]:
    paths = before.differing(after)
    links = match(before.documents(paths), after.documents(paths), after.layout).links
    changes = [
        Change(link.kind, _entries(before, link.before), _entries(after, link.after))
        for link in links
    ]
    # As the files are listed: the index, then notes, then logs.
    order = {path: (_ROLES.index(after.role(path)), path) for path in paths}
    return sorted(changes, key=lambda change: (order[change.entry.path], change.entry.line))


def _entries(snapshot: Snapshot, spots: tuple[Spot, ...]) -> tuple[Entry, ...]:
    return tuple(snapshot.document(spot.path).entry_by_index[spot.position] for spot in spots)
