"""Lay the merged tree out as each file's blocks, in order and indented."""

from collections.abc import Iterator
from typing import NamedTuple

from memtui.changes.merge.draft import Draft, Kept
from memtui.changes.merge.numbering import renumbered
from memtui.changes.merge.order import arrange
from memtui.changes.merge.questions import Answers
from memtui.changes.merge.slots import Slot
from memtui.changes.merge.tree import Node, indent
from memtui.notes.block import LINE, Block


class Piece(NamedTuple):
    slot: Slot
    source: Node
    raw: str


def outline(draft: Draft, answers: Answers) -> dict[Slot, list[Piece]]:
    """Per file, its blocks."""
    children: dict[Slot | None, dict[Slot, Kept]] = {}
    for slot, kept in answers.kept.items():
        children.setdefault(kept.parent, {})[slot] = kept

    def below(parent: Slot, margin: int, lifted_to: str | None = None) -> Iterator[Piece]:
        siblings: dict[Slot, Kept] = {}
        for slot in arrange(draft.slots, parent, children[parent], draft.policy.goes_back):
            siblings[slot] = children[parent][slot]
            if second := answers.seconds.get(slot):
                siblings[Slot(b=second.source)] = second
        above: tuple[Kept, str] | None = None
        for slot, kept in renumbered(draft.slots, parent, siblings).items():
            lead = _lead(kept, margin, above) if lifted_to is None else lifted_to
            if not kept.is_ghost:
                yield Piece(slot, kept.source, _indented(kept.block.raw, lead))
                above = kept, lead
            if slot in children:
                yield from below(slot, _margin(kept.block, lead), lead if kept.is_ghost else None)

    files = children.get(None, {})
    return {file: list(below(file, 0)) if file in children else [] for file in files}


def _width(text: str) -> int:
    return len(text.expandtabs(4))


def _margin(block: Block, lead: str) -> int:
    """The column at which the children of `block` start, if it is indented by `lead`."""
    return _width(lead + (block.prefix.lstrip(" \t") if block.kind == "item" else ""))


def _lead(kept: Kept, margin: int, above: tuple[Kept, str] | None) -> str:
    """Its own indentation, shifted as far as its parent was."""
    own, parent = indent(kept.place.block.raw), kept.place.parent
    assert parent
    if shift := margin - _margin(parent.block, indent(parent.block.raw)):
        own = " " * max(_width(own) + shift, 0)
    if above and above[0].block.kind == "item" and above[0].place.parent is not parent:
        # The sides may indent differently, and that must not nest one sibling in another.
        was_deeper = _width(indent(above[0].place.block.raw)) != _width(
            indent(kept.place.block.raw)
        )
        if was_deeper and _width(own) >= _margin(above[0].block, above[1]):
            return above[1]
    return own


def _indented(raw: str, lead: str) -> str:
    own = indent(raw)
    if own == lead:
        return raw
    lines = LINE.findall(raw)
    return "".join(lead + line.removeprefix(own) if line.strip() else line for line in lines)
