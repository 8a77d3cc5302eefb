"""Opening a memory, and finding an entry in it."""

import copy
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from memtui.discovery.locate import open_store
from memtui.errors import NotFoundError
from memtui.history.days import When, snapshot_at
from memtui.history.tracer import Tracer
from memtui.notes.entry import Entry
from memtui.storage import find_id
from memtui.verdicts.audit_log import AuditLog
from memtui.view import View
from memtui.writing.recovery import recover

# An entry, its id, or `path:line`.
Ref = Entry | str
_REF_HINT = "Give path:line, or an id from `memtui ls`."


class Base:
    def __init__(self, path: str | Path | None = None) -> None:
        """Open the memory at `path`: a repository, a folder in one, or a plain folder."""
        self._store = open_store(path)
        recover(self._store)
        self._tracer = Tracer(self._store)
        self._log = AuditLog(self._store.repository)
        self._latest: View | None = None
        self._is_pinned = False

    @property
    def root(self) -> Path:
        return self._store.root

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the git process that reads history. The memory can still be used afterwards."""
        self._store.repository.close()

    def pinned(self) -> Self:
        """This memory as it is now. Reads stay consistent and quick; writes still see the disk.

        Returns `self` if that is already pinned to the present state.
        """
        view = self._fresh_view()
        if self._is_pinned and view is self._latest:
            return self
        return self._pinned_to(view)

    def at(self, when: When) -> Self:
        """This memory pinned to the end of a day, or to any revision, merged or not."""
        view = self._view()
        snapshot = snapshot_at(view.history, when)
        return self._pinned_to(view if snapshot is view.snapshot else view.at(snapshot.commit))

    def _at_one_moment(self) -> Self:
        """For a call that looks up many entries, which must agree with each other."""
        return self if self._is_pinned else self.pinned()

    def _pinned_to(self, view: View) -> Self:
        pinned = copy.copy(self)
        pinned._latest, pinned._is_pinned = view, True
        return pinned

    def _view(self) -> View:
        if not (self._is_pinned and self._latest):
            self._latest = self._fresh_view()
        return self._latest

    def _fresh_view(self) -> View:
        latest = self._latest
        view = View(self._store, self._tracer, self._log, latest)
        return latest if latest and view.same_as(latest) else view

    def entry(self, ref: Ref) -> Entry:
        """The entry that `ref` names. An id may be shortened, and name a past or unmerged entry."""
        if isinstance(ref, Entry):
            return ref
        view = self._view()
        if place := re.fullmatch(r"(.+):(\d{1,9})", ref, re.S):
            return self._entry_at(view, place[1], int(place[2]))
        if re.fullmatch(r"[0-9a-f]{4,10}", ref):
            for entries in _present_then_past(view, ref):
                if found := find_id(ref, entries, "entry"):
                    return found
        raise NotFoundError(f"No entry is called {ref!r}", _REF_HINT)

    def _entries_named(self, refs: Ref | Sequence[Ref]) -> list[Entry]:
        if isinstance(refs, str | Entry):
            return [self.entry(refs)]
        return list(dict.fromkeys(map(self._at_one_moment().entry, refs)))

    def _entry_at(self, view: View, name: str, line: int) -> Entry:
        path, paths = posixpath.normpath(name), view.snapshot.paths
        if path not in paths:
            # People also paste paths from the repository's top, or from the disk's.
            path = path.removeprefix(f"{self.root}/").removeprefix(self._store.repository.prefix)
        if path not in paths:
            path = self._store.layout.inner_root + path
        if path not in paths:
            path = view.snapshot.spelled(posixpath.normpath(name)) or path
        if path not in paths:
            raise NotFoundError(f"{name} is not a memory file", f"Paths start at {self.root}.")
        document = view.snapshot.document(path)
        if document.skipped:
            raise NotFoundError(f"{path} was skipped: {document.skipped}")
        if entry := document.entry_at(line):
            return entry
        raise NotFoundError(f"Line {line} of {path} is not part of an entry", _REF_HINT)


def _present_then_past(view: View, start: str) -> Iterator[dict[str, Entry]]:
    """Entries by id. Each set costs more to work out than the one before."""
    yield view.rows.with_id(start)
    yield {name: event.entry for name, event in view.history.removed.items()}
    yield {entry.id: entry for entry in view.history.superseded()}
    yield view.unmerged_entries()
