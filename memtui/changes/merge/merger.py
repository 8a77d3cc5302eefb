"""Run the stages of a merge."""

from collections.abc import Collection
from dataclasses import dataclass

from memtui.changes.diff import Change
from memtui.changes.merge.conflict import Conflict, Decisions, Settled
from memtui.changes.merge.policy import MERGE, Policy
from memtui.notes.layout import Layout
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import short_hash


@dataclass(frozen=True)
class Merged:
    # What to write over `a`; None deletes. An undecided conflict stays as `a` has it.
    files: dict[str, bytes | None]
    conflicts: tuple[Conflict, ...]
    undecided: tuple[Conflict, ...]
    settled: tuple[Settled, ...]


def merge(
    base: Snapshot,
    a: Snapshot,
    b: Snapshot,
    policy: Policy = MERGE,
    decisions: Decisions | None = None,
    *,
    only: Collection[Change] | None = None,
    markers: tuple[str, str] | None = None,
    marker_size: int = 7,
) -> Merged:
    """Bring what `b` changed since `base` into `a`."""
    files: dict[str, bytes | None] = {}
    conflicts = []
    for path in base.differing(b):
        old, ours, theirs = (side.data(path) for side in (base, a, b))
        if theirs in (old, ours):
            continue
        if ours == old:
            files[path] = theirs
            continue
        x, y, z = (side.document(path) for side in (base, a, b))
        name = short_hash(path, x.text, y.text, z.text)
        entries = (tuple(x.entries), tuple(y.entries), tuple(z.entries))
        conflicts.append(
            Conflict(
                name, path, "Both changed it", *entries, x.text, y.text, z.text, ("a", "b"), {}
            )
        )
        if decisions and name in decisions and decisions[name].take == "b":
            files[path] = theirs
    undecided = tuple(c for c in conflicts if c.id not in (decisions or {}))
    return Merged(files, tuple(conflicts), undecided, ())


def merge_file(
    path: str,
    base: bytes,
    a: bytes,
    b: bytes,
    decisions: Decisions | None = None,
    *,
    markers: tuple[str, str] | None = None,
    marker_size: int = 7,
) -> tuple[bytes, Merged]:
    """Merge three versions of one Markdown file, where there is no memory around it."""
    layout = Layout("one file", lambda paths: True, include=("**",), exclude=())
    old, ours, theirs = (Snapshot.of(layout, {path: data}) for data in (base, a, b))
    merged = merge(old, ours, theirs, MERGE, decisions, markers=markers, marker_size=marker_size)
    return merged.files.get(path, a) or b"", merged
