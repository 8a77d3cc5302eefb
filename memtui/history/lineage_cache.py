"""The lineage on disk, outside the work tree. It holds no entry's text, and can be deleted."""

import marshal
import zlib
from contextlib import suppress
from itertools import repeat
from typing import Any, TypeVar

from memtui.errors import MemtuiError
from memtui.git.log import Commit
from memtui.history.cache import cache_path, code_stamp, prune
from memtui.history.lineage import Lineage, Step, Version
from memtui.history.store import Store
from memtui.notes.text import short_hash
from memtui.storage import private_folder, replace_file

Row = TypeVar("Row", bound=tuple[Any, ...])
_SHAPED_BY = ("notes", "language", "changes", "history", "git")
_MOST = 0.9


class LineageCache:
    def __init__(self, store: Store, filters: object = ()) -> None:
        layout = store.layout
        self._path = cache_path(store.root, "lineage")
        self._tail = cache_path(store.root, "lineage-tail")
        self._key = short_hash(
            code_stamp(*_SHAPED_BY),
            (layout.name, layout.include, layout.exclude, layout.index, layout.logs),
            layout.dated_logs,
            sorted(store.repository.shallow_boundary()),
            filters,
        )

    def load(self) -> Lineage:
        """An empty lineage when the cache is missing, damaged or out of date."""
        lineage = Lineage()
        for path in (self._path, self._tail):
            try:
                header, _, body = path.read_bytes().partition(b"\n")
                if header.rsplit(b" ", 2)[0] != self._header(lineage.commits, body):
                    path.unlink()
                    break
            except OSError:
                break
            commits, steps, versions = marshal.loads(body)
            lineage.commits.extend(_named(Commit, commits))
            lineage.steps.extend(_named(Step, steps))
            lineage.versions.extend(_named(Version, versions))
        return lineage

    def save(self, lineage: Lineage) -> None:
        """A few more commits are written apart, since writing it all takes a while."""
        n = self._saved(lineage)
        tables = (
            lineage.commits[n:],
            lineage.steps[n:],
            lineage.versions[lineage.made_before(n) :],
        )
        body = marshal.dumps([list(map(tuple, table)) for table in tables])
        header = self._header(lineage.commits[:n], body)
        end = b"%d %s" % (len(lineage.commits), self._stamp(lineage.commits))
        # A cache that cannot be written costs time, and nothing else.
        with suppress(OSError, MemtuiError):
            private_folder(self._path.parent)
            data = b"%s %s\n%s" % (header, end, body)
            replace_file(self._tail if n else self._path, data, keep_mode=False)
            prune()

    def _saved(self, lineage: Lineage) -> int:
        """How many commits the main file has, if they start `lineage` and are nearly all of it."""
        with suppress(OSError, ValueError, IndexError), self._path.open("rb") as file:
            *_, count, stamp = file.readline().split()
            n = int(count)
            held = n + lineage.made_before(n)
            is_most = held >= _MOST * (len(lineage.commits) + len(lineage.versions))
            return n if is_most and stamp == self._stamp(lineage.commits[:n]) else 0
        return 0

    def _header(self, before: list[Commit], body: bytes) -> bytes:
        return b"%s %d" % (self._stamp(before), zlib.crc32(body))

    def _stamp(self, commits: list[Commit]) -> bytes:
        return short_hash(self._key, *(commit.hash for commit in commits), length=20).encode()


def _named(kind: type[Row], rows: list[tuple[Any, ...]]) -> list[Row]:
    """As `kind._make` would, without a call into Python for each row."""
    return list(map(tuple.__new__, repeat(kind), rows))
