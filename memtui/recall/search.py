"""Search as you type. What a query needs is worked out once, and kept for the next key."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from memtui import clock
from memtui.git.log import Commit
from memtui.history.rows import EntryRows
from memtui.notes.entry import Entry
from memtui.notes.outline import titles
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import fold
from memtui.recall import patterns
from memtui.recall.patterns import Pattern
from memtui.recall.query import Filter, Query
from memtui.view import View


class Catalog:
    """Entries, as columns to search. Rows are positions in `entries`."""

    def __init__(self, view: View, snapshot: Snapshot, entries: Sequence[Entry]) -> None:
        self._view = view
        self._snapshot = snapshot
        self.entries = entries

    def search(self, query: Query) -> list[Entry]:
        return [self.entries[row] for row in self.find(query, range(len(self.entries)))]

    def find(self, query: Query, among: Iterable[int]) -> list[int]:
        """Notes before logs, whole words before parts of words, and otherwise in order."""
        rows: Sequence[int] = list(among)
        for condition in query.filters:
            if test := self._test(condition):
                rows = [row for row in rows if test(row) != condition.negated]
        if query.words or query.phrases:
            rows = self._matching(rows, query)
        best = set(_holding(self._texts, rows, map(patterns.whole, query.words)))
        roles = self._roles
        return sorted(rows, key=lambda row: 2 * (roles[row] == "log") + (row not in best))

    def _matching(self, rows: Sequence[int], query: Query) -> Sequence[int]:
        """The first of three ever looser readings that finds anything."""
        wanted = [patterns.exact(part) for part in (*query.words, *query.phrases)]
        if found := _holding(self._texts, rows, wanted) or _holding(self._placed, rows, wanted):
            return found
        wanted = [patterns.exact(phrase) for phrase in query.phrases]
        for word in query.words:
            is_known = any(word in text for text in self._placed)
            wanted += [patterns.exact(word)] if is_known else patterns.loose(word, self._vocabulary)
        return _holding(self._texts, rows, wanted)

    def _test(self, condition: Filter) -> Callable[[int], bool] | None:
        """None for a day that is still being typed."""
        name, value = condition.name, condition.value
        if name == "file":
            fits = lru_cache(None)(lambda path: _is_named(fold(path), value))
            return lambda row: fits(self._paths[row])
        if name == "source":
            return lambda row: value in self._sources[row]
        if name in ("since", "until"):
            if not (day := condition.day):
                return None
            start, end = clock.start_of(day), clock.end_of(day)
            if name == "since":
                return lambda row: self._commits[row].time >= start
            return lambda row: self._commits[row].time < end
        choices = condition.choices
        if name == "by":
            names = [part for part in value.split(",") if part]
            is_named = lru_cache(None)(lambda agent: any(_is_called(agent, n) for n in names))
            return lambda row: self._writers[row] in choices or is_named(self._agents[row])
        column = self._roles if name == "is" else self._verdicts
        return lambda row: column[row] in choices

    def _column(self, work_out: Callable[[Snapshot, Entry], str]) -> list[str]:
        if isinstance(self.entries, EntryRows):
            return self.entries.column(work_out)
        return [work_out(self._snapshot, entry) for entry in self.entries]

    @cached_property
    def _texts(self) -> list[str]:
        return self._column(_text)

    @cached_property
    def _placed(self) -> list[str]:
        return list(map(str.__add__, self._texts, self._column(_surroundings)))

    @cached_property
    def _vocabulary(self) -> set[str]:
        return patterns.vocabulary(self._texts)

    @cached_property
    def _paths(self) -> list[str]:
        return self._column(_path)

    @cached_property
    def _roles(self) -> list[str]:
        return list(map(lru_cache(None)(self._snapshot.role), self._paths))

    @cached_property
    def _sources(self) -> list[str]:
        return self._column(_sources)

    @cached_property
    def _commits(self) -> list[Commit]:
        """The commit that wrote each entry's present words; a move or a reformat is not one."""
        history = self._view.history
        versions = (history.versions[history.version(entry)] for entry in self.entries)
        return [history.commit(version.wording) for version in versions]

    @cached_property
    def _writers(self) -> list[str]:
        return [self._view.history.writer(commit) for commit in self._commits]

    @cached_property
    def _agents(self) -> list[str]:
        return [self._view.history.agent(commit) for commit in self._commits]

    @cached_property
    def _verdicts(self) -> list[str]:
        verdicts = map(self._view.verdict, self.entries)
        return [verdict.value if verdict else "unjudged" for verdict in verdicts]


def _text(_: Snapshot, entry: Entry) -> str:
    return fold("\n".join((entry.text, *entry.code)))


def _surroundings(snapshot: Snapshot, entry: Entry) -> str:
    """Its file's name, its headings, its lead-in and its metadata."""
    above = titles(snapshot.document(entry.path), entry)
    return fold("\0".join(("", entry.path, *above, entry.block.suffix)))


def _path(_: Snapshot, entry: Entry) -> str:
    return entry.path


def _sources(snapshot: Snapshot, entry: Entry) -> str:
    return fold("\0".join(snapshot.sources(entry)))


def _holding(texts: list[str], rows: Sequence[int], wanted: Iterable[Pattern]) -> Sequence[int]:
    for pattern in wanted:
        search = pattern.search
        rows = [row for row in rows if search(texts[row])]
    return rows


def _is_called(agent: str, name: str) -> bool:
    """`claude`, `code` and `claude-code` all name Claude Code."""
    whole, part = (re.sub(r"[\s_-]+", " ", fold(text)) for text in (agent, name))
    return f" {part}" in f" {whole}" or (not part.isascii() and part in whole)


def _is_named(path: str, value: str) -> bool:
    return value in path or fnmatchcase(path, value) or fnmatchcase(path, f"*/{value}")
