"""A project's files as they are now: their list, their lines, and what they declare."""

import os
import posixpath
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from memtui.git.log import Commit, commit_of_line, read_commits
from memtui.git.repository import Repository
from memtui.history.store import Store
from memtui.project import manifests, source
from memtui.project.manifests import Declared
from memtui.project.past import LARGEST_FILE, Past
from memtui.project.source import SourceLine
from memtui.project.symbols import Symbols

_MOST_FILES = 100_000


class Project:
    """Each part is read when first asked for. `past` is None without a history.

    The memory's own notes are no part of it, even where they lie inside it.
    """

    def __init__(self, top: Path, repository: Repository | None, store: Store) -> None:
        self.top = top
        self._repository = repository
        self._head = repository.head() if repository else None
        self.past = Past(repository, self._head, store.cache) if repository and self._head else None
        self.memory_root, self._layout = store.root, store.layout
        self.symbols = Symbols(self, store.cache)
        self._real = cache(os.path.realpath)

    def is_current(self) -> bool:
        """Without commits to go by, it never is."""
        return bool(self._repository and self._head and self._repository.head() == self._head)

    @cached_property
    def files(self) -> list[str]:
        """Tracked or not, less the ignored ones and the memory's notes. Paths start at `top`."""
        return [path for path in self._listing if not self._is_note(path)]

    @cached_property
    def tracked(self) -> dict[str, None]:
        """Its own files that git tracks: all that a model may be shown."""
        known = set(self._repository.tracked_files()) if self._repository else set()
        return dict.fromkeys(path for path in self.files if path in known and source.is_own(path))

    @cached_property
    def has_code(self) -> bool:
        return any(map(source.is_source, self.tracked))

    @cached_property
    def _listing(self) -> dict[str, None]:
        every = self._repository.work_files() if self._repository else self._walk()
        return dict.fromkeys(sorted(islice(every, _MOST_FILES)))

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.top):
            folders[:] = [f for f in folders if f[0] != "." and source.is_own(f"{f}/")]
            start = Path(folder).relative_to(self.top)
            yield from ((start / name).as_posix() for name in names)

    def _is_note(self, path: str) -> bool:
        whole, root = f"{self.top}/{path}", f"{self.memory_root}/"
        return whole.startswith(root) and self._layout.holds(whole.removeprefix(root))

    def has(self, path: str) -> bool:
        """Whether it is there, or is listed and only left out of a sparse checkout."""
        return path in self._listing or os.path.lexists(f"{self.top}/{path}")

    def holds(self, path: str) -> bool:
        """Whether it is a listed file, or a folder with one. Git leaves empty folders behind."""
        return path in self.ending_in(path)

    def ending_in(self, path: str) -> list[str]:
        """The files and folders that `path` may be short for."""
        return ending_in(self._by_name, path)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return by_name(self._listing)

    def ignored(self, paths: list[str]) -> set[str]:
        """Those of `paths` that git is told to leave out, as files or as folders."""
        asked = [*paths, *(f"{path}/" for path in paths)]
        found = self._repository.ignored(asked) if self._repository else []
        return {path.rstrip("/") for path in found}

    def lines(self, path: str) -> list[str]:
        """Empty for what is not listed, is no text, is very large or holds secrets."""
        return text.split("\n") if (text := self._text(path)) else []

    def _text(self, path: str) -> str:
        return source.as_text(self.data(path))

    def data(self, path: str) -> bytes:
        file = f"{self.top}/{path}"
        with suppress(OSError):
            # A symlink may lead anywhere, so it is never followed.
            folder = os.path.dirname(file)
            if path not in self._listing or not source.is_own(path) or self._real(folder) != folder:
                return b""
            status = os.lstat(file)
            if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:
                data = Path(file).read_bytes()
                return b"" if b"\0" in data[:8000] else data
        return b""

    def search(
        self, words: Iterable[str], most: int = 10, among: Iterable[str] | None = None
    ) -> dict[str, list[SourceLine]]:
        """The first `most` lines that hold each word, letter for letter. Code comes first."""
        found: dict[str, list[SourceLine]] = {word: [] for word in words if word.strip()}
        for path in sorted(self.files if among is None else among, key=_is_no_source):
            text = self._text(path)
            for word in [w for w, own in found.items() if len(own) < most and w in text]:
                lines = (SourceLine(path, n, s.strip()) for n, s in enumerate(text.split("\n"), 1))
                found[word] += islice((s for s in lines if word in s.text), most - len(found[word]))
        return found

    @cached_property
    def commands(self) -> dict[str, Declared]:
        """The one nearest the top, where several files declare the same."""
        paths = sorted(filter(manifests.runner_of, self.files), key=lambda p: -p.count("/"))
        return {
            n: d for path in paths for n, d in manifests.commands(path, self._text(path)).items()
        }

    @cached_property
    def dependencies(self) -> dict[str, list[Declared]]:
        found: dict[str, list[Declared]] = {}
        for path in filter(manifests.lists_dependencies, self.files):
            for name, declared in manifests.dependencies(path, self._text(path)):
                found.setdefault(name, []).append(declared)
        return found

    def blame(self, line: SourceLine) -> Commit | None:
        """The commit that wrote a line, if one has."""
        name = self._repository and commit_of_line(self._repository, line.path, line.line)
        return read_commits(self._repository, "-1", name)[0] if self._repository and name else None

    def quote(self, declared: Declared) -> SourceLine:
        text = "".join(self.lines(declared.path)[declared.line - 1 : declared.line])
        return SourceLine(declared.path, declared.line, text.strip()[:300])


def _is_no_source(path: str) -> bool:
    return not source.is_source(path)


def by_name(files: Iterable[str]) -> dict[str, list[str]]:
    """Last part → the files, and the folders above them, that end in it."""
    found: dict[str, dict[str, None]] = {}
    for path in files:
        while path and path not in (known := found.setdefault(path.rpartition("/")[2], {})):
            known[path], path = None, path.rpartition("/")[0]
    return {name: list(paths) for name, paths in found.items()}


def ending_in(named: dict[str, list[str]], path: str) -> list[str]:
    return [p for p in named.get(posixpath.basename(path), ()) if f"/{p}".endswith(f"/{path}")]
