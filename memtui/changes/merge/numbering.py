"""List numbers are no identity, so a merged list is numbered afterwards."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise

from memtui.changes.merge.draft import Kept
from memtui.changes.merge.slots import Slot, Slots
from memtui.notes.block import Block

_NUMBER = re.compile(r"[ \t>]*(\d+)[.)]")

_List = list[tuple[Slot, int]]


def renumbered(slots: Slots, parent: Slot, children: dict[Slot, Kept]) -> dict[Slot, Kept]:
    kept = dict(children)
    merged = _lists((slot, kept[slot].block) for slot in children if not kept[slot].is_ghost)
    sides = [side for side in (parent.a, parent.b) if side and merged]
    written = [own for s in sides for own in _lists((slots.of[n], n.block) for n in s.children)]
    for own in merged:
        members = {slot for slot, _ in own}
        sources = [[n for _, n in s] for s in written if not members.isdisjoint(dict(s))]
        if own in written or not _needs_numbers([n for _, n in own], sources):
            continue
        start = sources[0][0] if sources else own[0][1]
        for number, (slot, _) in enumerate(own, start):
            kept[slot] = replace(kept[slot], block=_numbered(kept[slot].block, number))
    return kept


def _lists(blocks: Iterable[tuple[Slot, Block]]) -> list[_List]:
    found = [(slot, _NUMBER.match(block.prefix)) for slot, block in blocks]
    return [
        [(slot, int(number[1])) for slot, number in run if number]
        for is_numbered, run in groupby(found, key=lambda pair: bool(pair[1]))
        if is_numbered
    ]


def _needs_numbers(numbers: list[int], sources: list[list[int]]) -> bool:
    """Lists that say `1.` throughout, count down, or skip numbers on purpose keep their style."""
    steps = {below - above for source in sources for above, below in pairwise(source)}
    if steps <= {1}:
        return True
    return max(steps) > 0 and any(above >= below for above, below in pairwise(numbers))


def _numbered(block: Block, number: int) -> Block:
    return Block("item", re.sub(r"\d+", str(number), block.raw, count=1))
