"""Merge the order of one parent's children."""

import heapq
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

from memtui.changes.merge.content import pick
from memtui.changes.merge.draft import Kept
from memtui.changes.merge.slots import Slot, Slots
from memtui.changes.merge.tree import Node

_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)|^[\W_]*()(\d\d)-(\d\d)\b")


def arrange(
    slots: Slots, parent: Slot, children: Mapping[Slot, Kept], goes_back: bool
) -> list[Slot]:
    """Siblings that both sides have in order are anchors; the rest go between them."""

    def listed(node: Node | None) -> list[Slot]:
        return [slots.of[n] for n in node.children if slots.of[n] in children] if node else []

    base, a = listed(parent.base), listed(parent.a)
    moves = slots.to_b.changed
    b = [s for s in listed(parent.b) if s.is_chosen or not s.b or moves.get(s.b) != "moved"]
    still_a, still_b = _in_step(base, a), _in_step(base, b)
    b = [slot for slot in b if slot.is_chosen or slot in still_b]
    in_a, in_b = set(a), set(b)
    anchors = _in_step([s for s in a if (s in still_a) == (s in still_b)], b)
    from_b = {s for s in in_b - anchors if s not in in_a or (s in still_a and s not in still_b)}
    ours, theirs = _runs(a, anchors, in_a - from_b), _runs(b, anchors, from_b)
    merged: list[Slot] = []
    for anchor, run in ours.items():
        merged += [anchor] if anchor else []
        merged += _interleave(run, theirs[anchor], (a, b), goes_back)
    merged += [slot for slot in children if slot not in in_a and slot not in in_b]
    if base not in (a, b) and all(map(_date, merged)):
        only_returns = goes_back and from_b.isdisjoint(in_a)
        direction = _direction(a) if only_returns else pick(*map(_direction, (base, a, b)))
        merged = _by_date(merged, direction)
    return sorted(merged, key=lambda slot: _rank(slot, children[slot]))


def _in_step(first: list[Slot], second: list[Slot]) -> set[Slot]:
    """The most slots that stand in the same order in both."""
    from rapidfuzz.distance import LCSseq

    place = {slot: n for n, slot in enumerate(first)}
    shared = [place[slot] for slot in second if slot in place]
    stretches = LCSseq.editops(shared, sorted(shared)).as_matching_blocks()
    return {first[n] for kept in stretches for n in shared[kept.a : kept.a + kept.size]}


def _runs(side: list[Slot], anchors: set[Slot], own: set[Slot]) -> dict[Slot | None, list[Slot]]:
    """Per anchor, and for the start, the slots of `own` that follow it."""
    run: list[Slot] = []
    runs: dict[Slot | None, list[Slot]] = {None: run}
    for slot in side:
        if slot in anchors:
            run = runs[slot] = []
        elif slot in own:
            run.append(slot)
    return runs


def _interleave(
    ours: list[Slot], theirs: list[Slot], sides: Sequence[list[Slot]], goes_back: bool
) -> list[Slot]:
    if not (ours and theirs):
        return ours or theirs
    # What comes back is older than what was written since.
    first, second = (theirs, ours) if goes_back else (ours, theirs)
    if all(map(_date, (*ours, *theirs))):
        falls = _trend(sides) < 0
        runs = (second, first) if falls and goes_back else (first, second)
        return list(heapq.merge(*runs, key=_date, reverse=falls))
    for run, other in ((first, second), (second, first)):
        if any(slot.node.shape == "title" for slot in run):
            return run + other
    # Items that continue the list above must not end up below the other side's new label.
    if any(slot.node.block.kind != "item" for slot in first):
        heads = [list(takewhile(lambda s: s.node.block.kind == "item", r)) for r in (first, second)]
        return [*heads[0], *heads[1], *first[len(heads[0]) :], *second[len(heads[1]) :]]
    return first + second


def _date(slot: Slot) -> tuple[int, ...]:
    block = slot.node.block
    found = _DATE.search(block.text if block.kind == "row" else block.text[:40])
    return tuple(int(part or 0) for part in found.groups() if part is not None) if found else ()


def _direction(side: list[Slot]) -> int:
    """1 if dates only rise down the list, -1 if they only fall, and otherwise 0."""
    steps = {(above < below) - (above > below) for above, below in pairwise(map(_date, side))}
    return sum(steps)


def _by_date(merged: list[Slot], direction: int) -> list[Slot]:
    """A list in date order stays so, even if it ran the other way when some rows were written."""
    return sorted(merged, key=_date, reverse=direction < 0) if direction else merged


def _trend(sides: Sequence[list[Slot]]) -> int:
    """Above zero if dates mostly rise down the list, below if they fall."""
    steps = (step for side in sides for step in pairwise(filter(None, map(_date, side))))
    return sum((above < below) - (above > below) for above, below in steps)


def _rank(slot: Slot, kept: Kept) -> tuple[int, int]:
    """Whatever followed a section, or a deeper one a shallower, would become part of it."""
    shape = pick(*((node or kept.place).shape for node in (slot.base, slot.a, slot.wanted)))
    if shape == "section" and kept.block.kind == "heading":
        return 2, -kept.block.level
    return int(shape != "front_matter"), 0
