"""A snapshot's entries by number, so that a job can ask about all of them and parse only a few."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, count
from typing import TypeVar, overload
from zlib import crc32

from memtui.history.store import Store
from memtui.notes.entry import Entry
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import short_hash

T = TypeVar("T")
# Smaller groups are quicker to work out again after a change, and larger ones to look through.
_GROUP_BYTES = 2**16


class EntryRows(Sequence[Entry]):
    """As `snapshot.entries`. What is worked out from them is kept for groups of files, by content.

    It is kept under its function's name, so what that says of an entry may depend only on the
    entry's file and the settings.
    """

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._store = store
        self._entries: dict[int, Entry] = {}

    def parts(self, work_out: Callable[[Snapshot, list[Entry]], T]) -> list[T]:
        """`work_out` of the entries of each group, in order."""

        def of_files(paths: list[str]) -> T:
            documents = map(self.snapshot.document, paths)
            return work_out(self.snapshot, [e for document in documents for e in document.entries])

        return self._kept(work_out, of_files)

    def column(self, work_out: Callable[[Snapshot, Entry], T]) -> list[T]:
        """`work_out` of each entry."""

        def of_files(paths: list[str]) -> list[T]:
            documents = map(self.snapshot.document, paths)
            return [work_out(self.snapshot, e) for document in documents for e in document.entries]

        return list(chain.from_iterable(self._kept(work_out, of_files)))

    def where(self, test: Callable[[Snapshot, Entry], bool]) -> list[int]:
        return list(compress(count(), self.column(test)))

    def with_id(self, start: str) -> dict[str, Entry]:
        """As `snapshot.by_id`, for the ids that start so."""
        ids = enumerate(self.column(_id))
        return {name: self[row] for row, name in ids if name.startswith(start)}

    def path(self, row: int) -> str:
        return self.snapshot.paths[bisect_right(self._starts, row) - 1]

    def of_file(self, path: str) -> range:
        n = self._file_number.get(path)
        return range(0) if n is None else range(self._starts[n], self._starts[n + 1])

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.snapshot.entries)

    @overload
    def __getitem__(self, row: int) -> Entry: ...
    @overload
    def __getitem__(self, row: slice) -> list[Entry]: ...
    def __getitem__(self, row: int | slice) -> Entry | list[Entry]:
        if isinstance(row, slice) or row < 0:
            return self.snapshot.entries[row]
        if row not in self._entries:
            entries = self.snapshot.document(path := self.path(row)).entries
            self._entries.update(zip(self.of_file(path), entries, strict=True))
        return self._entries[row]

    @cached_property
    def _starts(self) -> list[int]:
        """Each file's first row, and then how many there are."""

        def sizes(paths: list[str]) -> list[int]:
            return [len(self.snapshot.document(path).entries) for path in paths]

        return list(accumulate(chain.from_iterable(self._kept(sizes, sizes)), initial=0))

    @cached_property
    def _file_number(self) -> dict[str, int]:
        return {path: n for n, path in enumerate(self.snapshot.paths)}

    def _kept(self, named: Callable[..., object], of_files: Callable[[list[str]], T]) -> list[T]:
        kind, groups = f"{named.__module__}.{named.__qualname__}", self._groups
        # A look at the past must not push out what is kept for the present.
        is_present = self.snapshot.commit is None
        found = self._store.cache.values(
            kind, self._keys, lambda name: of_files(groups[name]), lambda name: is_present
        )
        return list(found.values())

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        """By first file. One ends when it is full, or by chance, so that few ever shift."""
        groups: dict[str, list[str]] = {}
        first, held = "", 0
        for path in self.snapshot.paths:
            size = len(self.snapshot.document(path).data)
            if not first or held + size > _GROUP_BYTES:
                first, held = path, 0
            groups.setdefault(first, []).append(path)
            held += size
            if crc32(path.encode("utf-8", "surrogatepass")) % (4 * _GROUP_BYTES) < size:
                first = ""
        return groups

    @cached_property
    def _keys(self) -> dict[str, str]:
        settings, keys = self._store.settings_stamp(self.snapshot), {}
        for name, paths in self._groups.items():
            stamps = [d.blob or d.data for d in map(self.snapshot.document, paths)]
            keys[name] = short_hash(settings, paths, stamps, length=32)
        return keys


def _id(_: Snapshot, entry: Entry) -> str:
    return entry.id
