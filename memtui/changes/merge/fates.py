"""Correct the pairing with what history knows, which followed each entry commit by commit."""

from collections.abc import Mapping
from typing import NamedTuple

from memtui.changes.merge.slots import Slot, Slots
from memtui.changes.merge.tree import Forest, Node
from memtui.notes.entry import Entry


class Fates(NamedTuple):
    """What entries have become in `a`."""

    # None for an entry that is gone.
    of_base: Mapping[Entry, Entry | None]
    # For entries that the base lacks, and that have returned since.
    of_b: Mapping[Entry, Entry]


def follow_fates(slots: Slots, fates: Fates) -> None:
    for entry, fate in fates.of_base.items():
        if not (node := _node(slots.to_a.base, entry)):
            continue
        slot = slots.of[node]
        if fate is None:
            # The same words in another place were written afresh, and are no move.
            if slot.a and slots.to_a.changed.get(node) == "moved" and slots.is_newcomer(slot.a):
                slots.add(Slot(a=slot.a))
                slot.a = None
        elif slot.a is None and slots.to_a.changed.get(node) == "removed":
            _claim(slots, slot, fate)
    for entry, fate in fates.of_b.items():
        if (node := _node(slots.to_b.side, entry)) and not slots.of[node].base:
            _claim(slots, slots.of[node], fate)


def _claim(slots: Slots, slot: Slot, fate: Entry) -> None:
    node = _node(slots.to_a.side, fate)
    if node and not (slots.of[node].base or slots.of[node].b):
        slot.a = node
        slots.add(slot)


def _node(forest: Forest, entry: Entry) -> Node | None:
    node = forest.at.get((entry.path, entry.index))
    return node if node and node.block.text == entry.text else None
