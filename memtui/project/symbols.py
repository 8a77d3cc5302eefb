"""Which lines of a project's code use a symbol. Each file's symbols are kept by its stamp."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from memtui.history.cache import Cache
from memtui.notes.text import short_hash
from memtui.project import source
from memtui.project.source import SourceLine

if TYPE_CHECKING:
    from memtui.project.project import Project

_USES_KEPT = 3
# How many files are opened at a time in search of a definition.
_BATCH = 25
# Leaves only words, several times faster than a pattern would find them.
_WORDS_APART = bytes(c if bytes([c]).isalnum() or c == ord("_") else 32 for c in range(256))
# Path → its stamp, and its symbols between spaces. The likeliest to define one comes first.
_ByFile = dict[str, tuple[str, str]]


class Symbols:
    def __init__(self, project: "Project", kept: Cache) -> None:
        self._project, self._cache = project, kept
        self._uses: dict[str, list[SourceLine]] = {}
        self._code = lru_cache(maxsize=256)(self._read_code)

    @cached_property
    def _by_file(self) -> _ByFile:
        return self._cache.revised("project symbols", str(self._project.top), self._up_to_date)

    def _up_to_date(self, old: _ByFile | None) -> _ByFile:
        project, known, new = self._project, old or {}, {}
        for path in sorted(filter(source.may_use_symbols, project.files), key=_unlikeliness):
            with suppress(OSError):
                status = os.lstat(f"{project.top}/{path}")
                stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
                was, held = known.get(path, ("", ""))
                new[path] = stamp, held if was == stamp else self._read_symbols(path)
        return old if old is not None and new == old else new

    def _read_symbols(self, path: str) -> str:
        words = set(self._project.data(path).translate(_WORDS_APART).decode().split())
        return f" {' '.join(source.symbols_among(words))} "

    def uses(self, symbol: str) -> list[SourceLine]:
        """A few lines of live code, a definition first. A comment keeps no symbol alive."""
        if symbol not in self._uses:
            self.look_up([symbol])
        return self._uses[symbol]

    def look_up(self, symbols: Iterable[str]) -> None:
        """Many at once cost little more than one."""
        holders: dict[str, list[str]] = {name: [] for name in symbols if name not in self._uses}
        wanted = frozenset(holders)
        for path, (_, held) in self._by_file.items() if wanted else ():
            is_few = len(wanted) < _BATCH
            own = (s for s in wanted if f" {s} " in held) if is_few else held.split()
            for symbol in wanted.intersection(own):
                holders[symbol].append(path)
        keys = {
            symbol: short_hash(self._project.top, paths, [self._by_file[p][0] for p in paths])
            for symbol, paths in holders.items()
        }
        self._uses |= self._cache.values("project uses", keys, lambda s: self._find(s, holders[s]))

    def _find(self, symbol: str, paths: list[str]) -> list[SourceLine]:
        found = list[SourceLine]()
        while paths and not found:
            batch, paths = paths[:_BATCH], paths[_BATCH:]
            found = [line for path in batch for line in self._best_in(path, symbol)]
        found.sort(key=lambda u: (_unlikeliness(u.path), not source.defines(u.text, symbol)))
        return found[:_USES_KEPT]

    def _best_in(self, path: str, symbol: str) -> Iterator[SourceLine]:
        lines, code = self._code(path)
        using = [n for n, line in enumerate(code) if symbol in line and source.has(line, symbol)]
        for n in sorted(using[:20], key=lambda n: not source.defines(code[n], symbol))[:1]:
            yield SourceLine(path, n + 1, lines[n].strip()[:300])

    def _read_code(self, path: str) -> tuple[list[str], list[str]]:
        lines = self._project.lines(path)
        return lines, source.without_comments(path, "\n".join(lines)).split("\n")


def _unlikeliness(path: str) -> tuple[bool, bool]:
    return not source.is_source(path), source.is_test(path)
