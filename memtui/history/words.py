"""The memory's word index, and answers from it that are kept until a word of theirs changes."""

import time
from array import array
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

from memtui.errors import GitError
from memtui.history.history import History
from memtui.history.lineage import unpack
from memtui.language.index import Postings, WordIndex
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.links import is_link_only
from memtui.notes.outline import lead_in
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import short_hash

T = TypeVar("T")
Name = TypeVar("Name", bound=Hashable)


class _Moment(NamedTuple):
    """Enough of a memory to tell later which of its entries have changed."""

    # Each commit's hash, and when it reached the main line.
    commits: list[tuple[str, int]]
    # How many versions they made. The numbers after that are used again.
    settled: int
    # Each file's blob, its packed versions, and a stamp for any of those that are not settled.
    files: dict[str, tuple[str, bytes, str]]
    # The files that git does not have.
    uncommitted: dict[str, bytes]


class _Kept(NamedTuple):
    moment: _Moment
    # Name → its key, its answer, and the checksums of what was asked of the index for it.
    answers: dict[Any, tuple[object, Any, bytes]]


class Words:
    """Get it through `history.derived`."""

    def __init__(self, history: History) -> None:
        self._history, self._snapshot = history, history.snapshot
        self._changes: tuple[_Moment, set[int] | None] | None = None

    @cached_property
    def index(self) -> WordIndex:
        rows = self._history.rows
        return WordIndex(rows, rows.parts(_postings), partial(around, self._snapshot))

    @cached_property
    def steady(self) -> WordIndex:
        """A little less exact, so that its answers can be `kept`."""
        return self.index.steadied()

    def stamp(self, path: str) -> object:
        """Changes with a file, and with when its entries were written."""
        return self._moment.files.get(path)

    def kept(
        self, kind: str, keys: Mapping[Name, object], work_out: Callable[[Name], T]
    ) -> dict[Name, T]:
        """By name, as `work_out` would answer now.

        An answer may depend on its key, on `steady`, and on the entries that it finds there: their
        text, what stands above them, whether they are judged, and when they were written.
        """
        if not keys:
            return {}
        index, store = self.steady, self._history.store
        counted, read = cache(_checksum), cache(partial(_checksum, is_read=True))

        def answer(name: Name) -> tuple[object, T, bytes]:
            with index.noting() as asked:
                value = work_out(name)
            sums = array("I", [*map(counted, asked.counted), *map(read, asked.read)])
            return keys[name], value, sums.tobytes()

        def revise(old: _Kept | None) -> _Kept:
            changed = self._changed_since(old.moment) if old else None
            standing = {
                name: row
                for name, row in (old.answers.items() if old and changed is not None else ())
                if name in keys and row[0] == keys[name]
                if not changed or changed.isdisjoint(memoryview(row[2]).cast("I"))
            }
            if old and old.moment == self._moment and len(standing) == len(keys):
                return old
            return _Kept(self._moment, {n: standing.get(n) or answer(n) for n in keys})

        # A look at the past must not push out what is kept for the present.
        kind += " then" if self._snapshot.commit else ""
        whole = (store.settings_stamp(self._snapshot), time.tzname, time.timezone)
        kept = store.cache.revised(kind, short_hash(index.size, index.usual_length, whole), revise)
        return {name: kept.answers[name][1] for name in keys}

    @cached_property
    def _moment(self) -> _Moment:
        history, lineage = self._history, self._history.lineage
        times = zip(lineage.commits, history.landed, strict=True)
        commits = [(commit.hash, landed) for commit, landed in times if commit.hash]
        settled = lineage.made_before(len(commits))
        pending = lineage.steps[-1].files if len(commits) < len(lineage.commits) else {}
        stamp = short_hash(len(commits), pending, lineage.commits[-1].time, length=32)
        stamps = {version.path: stamp for version in lineage.versions[settled:]}
        tree, snapshot = lineage.last_tree, self._snapshot
        files = {path: (*tree[path], stamps.get(path, "")) for path in snapshot.paths}
        return _Moment(commits, settled, files, {p: snapshot.document(p).data for p in pending})

    def _changed_since(self, then: _Moment) -> set[int] | None:
        """The checksums of what the index would now answer otherwise. None if anything may."""
        if not self._changes or self._changes[0] != then:
            is_past = then.commits == self._moment.commits[: len(then.commits)]
            try:
                self._changes = then, set(self._changed_words(then)) if is_past else None
            except GitError:
                return None
        return self._changes[1]

    def _changed_words(self, then: _Moment) -> Iterator[int]:
        now, store = self._moment, self._history.store

        def load(path: str) -> Document:
            blob, data = then.files[path][0], then.uncommitted.get(path)
            read = store.layout.document
            return store.document(path, blob) if data is None else read(path, data, blob)

        before = Snapshot(store.layout, {p: state[0] for p, state in then.files.items()}, load)
        gone, came = list[Entry](), list[Entry]()
        for path in {path for path, _ in then.files.items() ^ now.files.items()}:
            old, new = _traits(before, then, path), _traits(self._snapshot, now, path)
            # What follows a change counts as changed too, so an answer may name a position.
            pairs = enumerate(zip(old, new, strict=False))
            same = next((n for n, (a, b) in pairs if a != b), min(len(old), len(new)))
            gone += before.document(path).entries[same:]
            came += self._snapshot.document(path).entries[same:]
        lost = WordIndex(gone, [_postings(before, gone)])
        won = WordIndex(came, [_postings(self._snapshot, came)])
        for word in {*lost.vocabulary, *won.vocabulary}:
            yield _checksum(word, is_read=True)
            count, rounded = self.steady.count(word), self.steady.as_counted
            if rounded(count) != rounded(count - won.count(word) + lost.count(word)):
                yield _checksum(word)


def _traits(snapshot: Snapshot, moment: _Moment, path: str) -> list[object]:
    """For each entry of a file, all that an answer may depend on."""
    _, packed, stamp = moment.files.get(path, ("", b"", ""))
    document, versions = snapshot.document(path), unpack(packed)
    is_reference = snapshot.is_reference(path)
    return [
        (
            *(entry.index, entry.block.kind, entry.block.raw, entry.headings),
            *(lead_in(document, entry), snapshot.is_judged(entry), is_reference),
            versions[entry.index],
            versions[entry.index] >= moment.settled and stamp,
        )
        for entry in document.entries
    ]


def _checksum(word: str, is_read: bool = False) -> int:
    """Two that agree by chance only cost time."""
    return crc32(word.encode("utf-8", "surrogatepass"), is_read)


def _postings(snapshot: Snapshot, entries: list[Entry]) -> Postings:
    return Postings.of(entries, partial(around, snapshot), lambda e: not is_link_only(e.text))


def around(snapshot: Snapshot, entry: Entry) -> list[str]:
    """The texts that an entry is also known by."""
    return [*entry.headings[-1:], *lead_in(snapshot.document(entry.path), entry)[-1:]]
