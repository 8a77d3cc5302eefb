"""Every version of every entry, and which came from which."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count
from operator import attrgetter
from typing import Literal, NamedTuple

from memtui.changes.match import LinkKind
from memtui.git.log import Commit

EventKind = LinkKind | Literal["restored"]
STRUCTURE = -1


class Version(NamedTuple):
    """An entry as one commit left it. Versions are numbered by their place in the lineage.

    A removal is a version too, and points at the place where the entry last stood.
    """

    commit: int
    kind: EventKind
    parents: tuple[int, ...]
    # The version that first had these words. Moves and reformats keep it; a verdict judges it.
    wording: int
    path: str
    blob: str
    position: int
    line: int
    text_hash: str
    normal_hash: str
    # False for logs and bare links.
    judged: bool
    # A key that it shares with the entries of its note that take one verdict with it, if any do.
    fact: str
    # The entry's own date, kept only where the commit may have come long after the writing.
    own_date: str


# A file's blob, and each block's version (or STRUCTURE), packed.
FileState = tuple[str, bytes]
Tree = dict[str, FileState]


class Step(NamedTuple):
    """What a commit changed against its first parent. None marks a file that went."""

    files: dict[str, FileState | None]
    # How many versions exist once this commit is counted.
    version_count: int
    # What its changes show of a dream, where they show one: by its markers, or by their shape.
    adds_dream_marker: bool
    dream_shape: str = ""
    # The files that lost much at once, each with a `LossKind`.
    losses: tuple[tuple[str, str], ...] = ()


def unpack(packed: bytes) -> "array[int]":
    return array("i", packed)


@dataclass(frozen=True)
class Lineage:
    """Commits stand in an order fixed by the graph alone: parents first, the first parent first.

    So a cached lineage is a prefix of a later one, and gives the same answers as a cold build.
    """

    commits: list[Commit] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)

    def prefix(self, length: int) -> "Lineage":
        versions = self.versions[: self.made_before(length)]
        return Lineage(self.commits[:length], self.steps[:length], versions)

    def made_before(self, commit: int) -> int:
        """How many versions the commits before this one made."""
        return self.steps[commit - 1].version_count if commit else 0

    @cached_property
    def number(self) -> dict[str, int]:
        """Hash → place in `commits`."""
        return {commit.hash: n for n, commit in enumerate(self.commits)}

    def made_by(self, commit: int) -> range:
        """The versions that a commit made."""
        return range(self.made_before(commit), self.steps[commit].version_count)

    def first_parents(self, tip: int) -> list[int]:
        """From the root commit up to `tip`."""
        line = []
        while tip >= 0:
            line.append(tip)
            parents = self.commits[tip].parents
            tip = self.number[parents[0]] if parents else -1
        return line[::-1]

    @cached_property
    def mainline(self) -> list[int]:
        return self.first_parents(len(self.commits) - 1)

    @cached_property
    def last_tree(self) -> Mapping[str, FileState]:
        return self._tree_after(self.mainline)

    def tree(self, commit: int) -> Tree:
        is_last = commit == len(self.commits) - 1
        return dict(self.last_tree) if is_last else self._tree_after(self.first_parents(commit))

    def _tree_after(self, line: list[int]) -> Tree:
        files: dict[str, FileState | None] = {}
        for n in line:
            files.update(self.steps[n].files)
        return {path: state for path, state in files.items() if state}

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        # Most have no parents, and this passes over those without a step in Python.
        for n in compress(count(), map(attrgetter("parents"), self.versions)):
            for parent in self.versions[n].parents:
                children.setdefault(parent, []).append(n)
        return children

    def ancestors(self, version: int) -> list[int]:
        """`version` and all that it came from, parents first."""
        found, waiting = {version}, [version]
        while waiting:
            fresh = set(self.versions[waiting.pop()].parents) - found
            found |= fresh
            waiting += fresh
        return sorted(found)

    def descendants(self, versions: Iterable[int]) -> list[int]:
        """`versions` and all that came from them, parents first."""
        found = set(versions)
        waiting = list(found)
        while waiting:
            fresh = set(self.children.get(waiting.pop(), ())) - found
            found |= fresh
            waiting += fresh
        return sorted(found)
