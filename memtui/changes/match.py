"""Which entry became which, between two versions of some files.

Stages run from certain to likely: alignment within a file, the same text elsewhere, merges and
splits, then rewordings by words, by label and by place. Whatever is left was added or removed.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memtui.changes.align import Stretch, align
from memtui.changes.labels import label, same_subject, unique_labels
from memtui.changes.similarity import (
    Rarity,
    name_different_things,
    neighbours,
    share_characters,
    without_numbers,
)
from memtui.notes.block import Block
from memtui.notes.document import Document
from memtui.notes.layout import Layout
from memtui.notes.metadata import lost_metadata

LinkKind = Literal["added", "removed", "reworded", "reformatted", "moved", "merged", "split"]

REWORDING = 0.5
REWORDING_ALONE = 0.38
REWORDING_SAME_SOURCE = 0.2
BEYOND_DOUBT = 0.8
LEAST_SHARED = 0.3
PART_CONTAINED = 0.75
PART_OWN = 0.4


class Spot(NamedTuple):
    """An entry that alignment left over. `gap` counts the aligned stretches above it."""

    path: str
    position: int
    gap: int
    block: Block


Pair = tuple[Spot, Spot]


class Link(NamedTuple):
    kind: LinkKind
    before: tuple[Spot, ...]
    after: tuple[Spot, ...]


@dataclass
class Matching:
    # Per file, the stretches of blocks (structure too) that did not change.
    kept: dict[str, list[Stretch]] = field(default_factory=dict)
    # Every other entry of either side is in exactly one link.
    links: list[Link] = field(default_factory=list)
    # Files that vanished, each with the new file that took most of its entries.
    renames: dict[str, str] = field(default_factory=dict)


def match(
    before: Mapping[str, Document], after: Mapping[str, Document], layout: Layout
) -> Matching:
    """Give only the files that differ: the rest would cost time and change the weights."""
    return _Matcher(before, after, layout).run()


class _Matcher:
    def __init__(
        self, before: Mapping[str, Document], after: Mapping[str, Document], layout: Layout
    ) -> None:
        self.before, self.after, self.layout = before, after, layout
        self.result = Matching()
        # Ordered sets of the entries still unexplained.
        self.old: dict[Spot, None] = {}
        self.new: dict[Spot, None] = {}
        self._logs: dict[str, bool] = {}
        self._unaligned: tuple[list[Spot], ...] = ()

    def run(self) -> Matching:
        for path in sorted(self.before.keys() | self.after.keys()):
            self._align(path)
        if self.old and self.new:
            self._unaligned = (list(self.old), list(self.new))
            self._pair_equal()
        if self.old and self.new:
            self._pair_alike()
        links = self.result.links
        links += [Link("removed", (spot,), ()) for spot in self.old]
        links += [Link("added", (), (spot,)) for spot in self.new]
        return self.result

    def _align(self, path: str) -> None:
        old = self.before[path].blocks if path in self.before else []
        new = self.after[path].blocks if path in self.after else []
        kept = self.result.kept[path] = align(old, new)
        i = j = 0
        for gap, (x, y, length) in enumerate([*kept, (len(old), len(new), 0)]):
            for n in range(i, x):
                if old[n].is_entry:
                    self.old[Spot(path, n, gap, old[n])] = None
            for n in range(j, y):
                if new[n].is_entry:
                    self.new[Spot(path, n, gap, new[n])] = None
            i, j = x + length, y + length

    def _link(self, kind: LinkKind, before: Sequence[Spot], after: Sequence[Spot]) -> None:
        self.result.links.append(Link(kind, tuple(before), tuple(after)))
        for spot in before:
            del self.old[spot]
        for spot in after:
            del self.new[spot]

    def _is_log(self, spot: Spot) -> bool:
        if spot.path not in self._logs:
            self._logs[spot.path] = self.layout.role(spot.path) == "log"
        return self._logs[spot.path]

    def _home(self, spot: Spot) -> str:
        return self.result.renames.get(spot.path, spot.path)

    def _pair_equal(self) -> None:
        if {spot.block.normal for spot in self.old}.isdisjoint(s.block.normal for s in self.new):
            return
        self._pair_by(lambda spot: (spot.path, spot.gap, spot.block.normal))
        self._pair_by(lambda spot: (spot.path, spot.block.normal))
        self._find_renames()
        self._pair_by(lambda spot: (self._home(spot), spot.block.normal))
        for old, new in self._groups(lambda spot: spot.block.normal):
            # Logs repeat themselves from day to day, which is no move.
            if len(old) > 1 or len(new) > 1 or (self._is_log(old[0]) and self._is_log(new[0])):
                old, new = ([s for s in side if not self._is_log(s)] for side in (old, new))
            if len(old) > 1 and len(new) == 1:
                self._link("merged", old, new)
            else:
                self._pair_up(old, new)

    def _groups(self, key: Callable[[Spot], object]) -> list[tuple[list[Spot], list[Spot]]]:
        groups: dict[object, tuple[list[Spot], list[Spot]]] = {}
        for side, spots in enumerate((self.old, self.new)):
            for spot in spots:
                groups.setdefault(key(spot), ([], []))[side].append(spot)
        return [(old, new) for old, new in groups.values() if old and new]

    def _pair_by(self, key: Callable[[Spot], object]) -> None:
        for old, new in self._groups(key):
            self._pair_up(old, new)

    def _pair_up(self, old: list[Spot], new: list[Spot]) -> None:
        """Pair equal texts: those with the same metadata or heading first, the rest in order."""
        clues: list[Callable[[Spot, Mapping[str, Document]], object]] = [lambda spot, side: None]
        if len(old) + len(new) > 2:
            clues[:0] = [lambda spot, side: (spot.block.suffix, _heading(spot, side)), _heading]
        for clue in clues:
            waiting: dict[object, list[Spot]] = {}
            for spot in reversed([spot for spot in new if spot in self.new]):
                waiting.setdefault(clue(spot, self.after), []).append(spot)
            for spot in old:
                if spot in self.old and (partners := waiting.get(clue(spot, self.before))):
                    partner = partners.pop()
                    self._link(self._kind_of_equal(spot, partner), [spot], [partner])

    def _kind_of_equal(self, old: Spot, new: Spot) -> LinkKind:
        if old.block.suffix and lost_metadata(old.block.meta, new.block.meta):
            return "reworded"
        if old.path != new.path or old.block.signature == new.block.signature:
            return "moved"
        stayed = old.gap == new.gap or _heading(old, self.before) == _heading(new, self.after)
        return "reformatted" if stayed else "moved"

    def _find_renames(self) -> None:
        if not self.before.keys() - self.after.keys():
            return
        votes = Counter(
            (old[0].path, new[0].path)
            for old, new in self._groups(lambda spot: spot.block.normal)
            if len(old) == len(new) == 1
        )
        fresh = {self.after[path].data: path for path in self.after if path not in self.before}
        renames = self.result.renames
        for path, document in self.before.items():
            if path not in self.after and document.data in fresh:
                renames[path] = fresh.pop(document.data)
        for (source, target), shared in votes.most_common():
            is_free = source not in renames and target not in renames.values()
            if is_free and source not in self.after and target not in self.before:
                texts = Counter(entry.text for entry in self.before[source].entries)
                if 2 * shared >= sum(times == 1 for times in texts.values()):
                    renames[source] = target

    def _pair_alike(self) -> None:
        old, new = list(self.old), list(self.new)
        close = neighbours([s.block.words for s in old], [s.block.words for s in new])
        pairs = filter(_worth_scoring, ((old[i], new[j]) for i, j in close))
        if allowed := [pair for pair in pairs if self._may_link(*pair)]:
            self._pair_scored(allowed, Counter((spot.path, spot.gap) for spot in (*old, *new)))
        else:
            self._pair_by_label()

    def _pair_scored(self, pairs: list[Pair], crowd: Counter[tuple[str, int]]) -> None:
        """`crowd` counts the unexplained entries of both sides in each gap."""
        rarity = self._rarity({spot.path for pair in pairs for spot in pair})
        scores = {(a, b): rarity.dice(a.block.words, b.block.words) for a, b in pairs}
        self._pair_wholes(scores, rarity)
        pairs.sort(key=lambda pair: -scores[pair] - self._nearness(*pair))
        for a, b in self._still_open(pair for pair in pairs if scores[pair] >= REWORDING):
            if scores[a, b] >= BEYOND_DOUBT or not self._share_a_template(a, b):
                self._link("reworded", [a], [b])
        self._pair_by_label()
        for a, b in filter(self._is_in_place, self._still_open(pairs)):
            is_alike = _alike_in_place(a.block, b.block, rarity, crowd[a.path, a.gap] == 2)
            if is_alike and not self._share_a_template(a, b):
                self._link("reworded", [a], [b])

    def _still_open(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        """Lazily, so that linking one pair closes the later ones that share an entry with it."""
        return ((a, b) for a, b in pairs if a in self.old and b in self.new)

    def _is_in_place(self, pair: Pair) -> bool:
        old, new = pair
        same_gap = (old.path, old.gap) == (new.path, new.gap)
        return same_gap and _heading(old, self.before) == _heading(new, self.after)

    def _pair_wholes(self, scores: Mapping[Pair, float], rarity: Rarity) -> None:
        for whole, parts in _wholes({(b, a): s for (a, b), s in scores.items()}, rarity):
            if all(part in self.old for part in parts):
                self._link("merged", parts, [whole])
        for whole, parts in _wholes(scores, rarity):
            if whole in self.old and all(part in self.new for part in parts):
                self._link("split", [whole], parts)

    def _rarity(self, paths: set[str]) -> Rarity:
        """Over the entries that differ, and all the others in `paths`."""
        unchanged = [
            block.terms
            for path in paths
            for _, start, length in self.result.kept[path]
            for block in self.after[path].blocks[start : start + length]
            if block.is_entry
        ]
        sides = ([spot.block.terms for spot in side] for side in self._unaligned)
        return Rarity(*sides, shared=unchanged)

    def _pair_by_label(self) -> None:
        """An entry whose value was rewritten is known by its label, if no sibling shares that."""
        waiting = {spot[:2]: spot for spot in self.new if label(spot.block)}
        by_file: dict[tuple[str, str], dict[int, Spot]] = {}
        for spot in self.old if waiting else ():
            if label(spot.block) and self._home(spot) in self.after:
                by_file.setdefault((spot.path, self._home(spot)), {})[spot.position] = spot
        for (source, home), spots in by_file.items():
            later = unique_labels(self.after[home])
            for key, position in unique_labels(self.before[source]).items():
                old, new = spots.get(position), waiting.get((home, later.get(key, -1)))
                if old is None or new is None or new not in self.new:
                    continue
                if self._may_link(old, new) and same_subject(old.block, new.block):
                    self._link("reworded", [old], [new])

    def _may_link(self, old: Spot, new: Spot) -> bool:
        if self._home(old) != new.path and (self._is_log(old) or self._is_log(new)):
            return False
        return not name_different_things(old.block, new.block)

    def _nearness(self, old: Spot, new: Spot) -> float:
        """A small bonus that settles close scores by place and by metadata."""
        same_file = self._home(old) == new.path
        same_meta = bool(old.block.suffix) and old.block.suffix == new.block.suffix
        return 0.05 * (same_file + (same_file and old.gap == new.gap) + same_meta)

    def _share_a_template(self, old: Spot, new: Spot) -> bool:
        """Whether the two only share the words of a form that other entries fill in too."""
        first, second = old.block.words, new.block.words
        own, shared = min(len(first - second), len(second - first)), first & second
        # The fewer words the two have of their own, the closer a third must keep to the form.
        longest = 2 * len(shared) if own == 2 else math.inf
        return own >= 2 and any(
            block.is_entry
            and block is not spot.block
            and shared <= block.words
            and len(block.words) <= longest
            for spot, side in ((old, self.before), (new, self.after))
            for block in side[spot.path].blocks
        )


def _heading(spot: Spot, side: Mapping[str, Document]) -> tuple[str, ...]:
    return side[spot.path].entry_by_index[spot.position].headings[-1:]


def _worth_scoring(pair: Pair) -> bool:
    """No weighting lifts a stray shared word or two to a rewording, unless the place agrees."""
    old, new = pair
    first, second = old.block.words, new.block.words
    is_close = len(first & second) > LEAST_SHARED * min(len(first), len(second))
    return is_close or (old.gap == new.gap and old.path == new.path)


def _alike_in_place(old: Block, new: Block, rarity: Rarity, is_alone: bool) -> bool:
    """Where an entry stands just where another stood, less shows that it is the same one."""
    shorter, longer = sorted((old.words, new.words), key=len)
    if len(shorter) >= 3 and rarity.contained(shorter, longer) >= PART_CONTAINED:
        return True
    if is_alone and share_characters(old, new):
        return True
    same_source = bool(old.suffix) and old.suffix == new.suffix
    alone = REWORDING_SAME_SOURCE if same_source else REWORDING_ALONE
    needed = alone if is_alone else REWORDING
    prose = rarity.dice(without_numbers(old.words), without_numbers(new.words))
    return rarity.dice(old.words, new.words) >= needed or prose >= REWORDING


def _wholes(scores: Mapping[Pair, float], rarity: Rarity) -> list[tuple[Spot, list[Spot]]]:
    """From scored (whole, part) pairs, the entries that are made of several parts."""
    best: dict[Spot, float] = {}
    inside: dict[Spot, list[Spot]] = {}
    for (whole, part), score in scores.items():
        best[part] = max(best.get(part, 0), score)
        if rarity.contained(part.block.words, whole.block.words) >= PART_CONTAINED:
            inside.setdefault(whole, []).append(part)
    found = []
    for whole, candidates in inside.items():
        parts: list[Spot] = []
        covered: frozenset[str] = frozenset()
        for part in sorted(candidates, key=lambda part: -scores[whole, part]):
            brought = (part.block.words & whole.block.words) - covered
            lead = best[part] - scores[whole, part]
            has_better = lead > (0 if best[part] >= BEYOND_DOUBT else 0.2)
            if not has_better and rarity.contained(part.block.words, brought) >= PART_OWN:
                parts.append(part)
                covered |= brought
        if len(parts) > 1:
            found.append((whole, sorted(parts, key=lambda part: part[:2])))
    return found
