"""Extend a lineage, commit by commit."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from memtui.changes.align import Stretch
from memtui.changes.match import LinkKind
from memtui.git.log import Commit
from memtui.history.lineage import (
    STRUCTURE,
    EventKind,
    FileState,
    Lineage,
    Step,
    Tree,
    Version,
    unpack,
)
from memtui.notes.document import Document
from memtui.notes.layout import Layout
from memtui.notes.links import without_targets
from memtui.notes.outline import have_one_subject, is_field
from memtui.notes.text import short_hash

# When memtui brings back earlier words, or an earlier removal, what was decided about it holds.
_GOING_BACK = ("undo", "revert", "restore")
# The fields of a `Version` that its file alone gives: `path` and all after it.
Sighting = tuple[str, str, int, int, str, str, bool, str, str]
# Its sources in the parent, as (path, position), and what they became or what was removed.
Link = tuple[LinkKind, list[tuple[str, int]], list[Sighting]]


class AgainstParent(NamedTuple):
    """A commit against one parent."""

    kept: dict[str, list[Stretch]]
    links: list[Link]


class Examined(NamedTuple):
    """What a commit did to entries."""

    # The number of blocks in each file that differs from a parent's.
    sizes: dict[str, int]
    sides: list[AgainstParent]
    adds_dream_marker: bool
    dream_shape: str = ""
    losses: tuple[tuple[str, str], ...] = ()


def text_hash(text: str) -> str:
    return short_hash(" ".join(text.split()), length=16)


def advance(tree: Tree, files: Mapping[str, FileState | None]) -> Tree:
    """`tree`, updated in place."""
    for path, state in files.items():
        if state:
            tree[path] = state
        else:
            tree.pop(path, None)
    return tree


class Builder:
    """It can add only the commits that it is told are `coming`."""

    def __init__(
        self,
        start: Lineage,
        layout: Layout,
        read: Callable[[str, str], Document],
        coming: Iterable[Examined],
    ) -> None:
        self.lineage = start.prefix(len(start.commits))
        self._role = cache(layout.role)
        self._read = read
        self._births: Counter[str] = Counter()
        # Words that left the memory, each with the version that a return continues.
        self._gone: dict[str, int] = {}
        self._continued = set(start.children)
        links = (link for examined in coming for side in examined.sides for link in side.links)
        asked = {words for _, _, seen in links for _, _, _, _, _, words, _, _, _ in seen}
        # Only those that had the words now coming, or followed on them, can explain a return.
        had = [n for n, version in enumerate(start.versions) if version.normal_hash in asked]
        for number in sorted({*had, *(n for own in had for n in start.children.get(own, ()))}):
            self._note(number, start.versions[number])

    def add(
        self,
        commit: Commit,
        trees: Sequence[Tree],
        changed: Mapping[str, str | None],
        examined: Examined,
    ) -> Tree:
        """Count `commit`, given its parents' trees. The first is updated in place, and returned."""
        self.lineage.number[commit.hash] = len(self.lineage.commits)
        self.lineage.commits.append(commit)
        ids = _inherit(examined, trees)
        self._explain(examined.sides, trees, ids)
        files: dict[str, FileState | None] = {
            path: (blob, ids[path].tobytes() if path in ids else b"") if blob else None
            for path, blob in changed.items()
        }
        signs = (examined.adds_dream_marker, examined.dream_shape, examined.losses)
        self.lineage.steps.append(Step(files, len(self.lineage.versions), *signs))
        return advance(trees[0], files)

    def _explain(
        self, sides: list[AgainstParent], trees: Sequence[Tree], ids: dict[str, "array[int]"]
    ) -> None:
        links = [
            (kind, tuple(memoryview(tree[path][1]).cast("i")[n] for path, n in sources), seen)
            for side, tree in zip(sides, trees, strict=True)
            for kind, sources, seen in side.links
        ]
        for kind, parents, seen in sorted(links, key=lambda link: not link[1]):
            for sighting in seen if kind != "removed" else ():
                path, _, position = sighting[:3]
                if ids[path][position] == STRUCTURE:
                    ids[path][position] = self._append(kind, parents, sighting)
        is_merge = len(sides) > 1
        surviving = {n for numbers in ids.values() for n in numbers} if is_merge else set()
        for kind, parents, seen in links:
            # What a branch already removed or changed, its merge does not remove again.
            if kind == "removed" and not (
                is_merge and (parents[0] in self._continued or parents[0] in surviving)
            ):
                self._append(kind, parents, seen[0])

    def _append(self, kind: EventKind, parents: tuple[int, ...], sighting: Sighting) -> int:
        versions = self.lineage.versions
        number = len(versions)
        version = Version(len(self.lineage.commits) - 1, kind, parents, number, *sighting)
        if kind == "added" and self._is_return(version):
            gone = self._gone[version.normal_hash]
            version = version._replace(kind="restored", parents=(gone,), own_date="")
        if version.kind != "added":
            version = version._replace(wording=self._wording(version))
        versions.append(version)
        self._note(number, version)
        return number

    def _is_return(self, new: Version) -> bool:
        words = new.normal_hash
        if words not in self._gone or self._births[words] != 1 or self._role(new.path) == "log":
            return False
        if self.lineage.commits[-1].action in _GOING_BACK:
            return True
        document = self._read(new.path, new.blob)
        block, gone = document.blocks[new.position], self.lineage.versions[self._gone[words]]
        if not (block.up or is_field(block.text)):
            return True
        earlier = self._read(gone.path, gone.blob)
        return have_one_subject(earlier, gone.position, document, new.position)

    def _wording(self, new: Version) -> int:
        versions, kind, parents = self.lineage.versions, new.kind, new.parents
        if kind == "reworded" and self.lineage.commits[-1].action == "mv":
            # Respelling a link so that it leads where it led says nothing new.
            old = versions[parents[0]]
            was, now = (self._read(v.path, v.blob).blocks[v.position].text for v in (old, new))
            if without_targets(was) == without_targets(now):
                return old.wording
        earlier = list(parents) if kind in ("moved", "reformatted", "reworded") else []
        if self.lineage.commits[-1].action in _GOING_BACK:
            earlier = sorted({n for p in parents for n in self.lineage.ancestors(p)}, reverse=True)
        for old in (versions[n] for n in earlier):
            if old.normal_hash == new.normal_hash and (old.kind == "removed") == (
                kind == "removed"
            ):
                return old.wording
        return len(versions)

    def _note(self, number: int, version: Version) -> None:
        versions, words = self.lineage.versions, version.normal_hash
        for parent in version.parents:
            self._continued.add(parent)
            if versions[parent].normal_hash != words and versions[parent].judged:
                self._gone[versions[parent].normal_hash] = parent
        if self._role(version.path) == "log":
            return
        if version.kind == "removed":
            self._gone[words] = number
            return
        self._gone.pop(words, None)
        if version.kind == "added":
            self._births[words] += 1
        else:
            self._births[words] = self._births[words] or 1


def _inherit(examined: Examined, trees: Sequence[Tree]) -> dict[str, "array[int]"]:
    """The versions that carry over unchanged. The first parent has the last word."""
    ids = {path: array("i", [STRUCTURE]) * size for path, size in examined.sizes.items()}
    for tree, side in zip(reversed(trees), reversed(examined.sides), strict=True):
        for path in ids:
            if path not in side.kept:
                ids[path] = unpack(tree[path][1])
            elif side.kept[path]:
                earlier = unpack(tree[path][1])
                for i, j, length in side.kept[path]:
                    ids[path][j : j + length] = earlier[i : i + length]
    return ids
