"""Make the kept slots a tree again: each needs a parent, and none may hold itself."""

from dataclasses import replace

from memtui.changes.merge.draft import Draft, find_circle
from memtui.changes.merge.questions import Answers
from memtui.changes.merge.slots import Slot
from memtui.changes.merge.tree import Node


def repair(draft: Draft, answers: Answers, prunes: bool) -> None:
    """`prunes` leaves out what `b` adds only to hold entries, if none of those came."""
    kept = answers.kept
    for slot, own in kept.items():
        heir = draft.heirs.get(own.parent) if own.parent and own.parent not in kept else None
        if heir in kept and heir is not slot:
            kept[slot] = replace(own, parent=heir)
    for slot in answers.decided:
        if slot.node.shape == "file" and slot in kept and not (slot.a and slot.b):
            _give_opening(draft, answers, slot.node)
    if prunes:
        _prune(draft, answers)
    while True:
        for slot in list(kept):
            _give_parents(draft, answers, slot)
        if not (circle := find_circle(kept)):
            return
        for slot in circle:
            kept[slot] = replace(kept[slot], place=slot.node, parent=draft.slots.parent(slot.node))


def _prune(draft: Draft, answers: Answers) -> None:
    """Frames that are still needed come back with their first child."""
    for slot, own in list(answers.kept.items()):
        if slot.a or not own.source.is_frame or not own.source.entries():
            continue
        inside = [draft.slots.of[node] for node in own.source.descendants()]
        staying = [s for s in inside if s in answers.kept and answers.kept[s].place is s.b]
        if not any(s.node.block.is_entry or s.node.block.kind == "code" for s in staying):
            for empty in (slot, *(s for s in staying if not s.a)):
                answers.kept.pop(empty, None)


def _give_parents(draft: Draft, answers: Answers, slot: Slot) -> None:
    """What gives entries their meaning comes back for them. Under any other, they move up."""
    kept = answers.kept
    while (parent := kept[slot].parent) and parent not in kept:
        node = parent.node
        is_needed = node.is_frame or (node.shape == "label" and parent not in answers.decided)
        kept[parent] = replace(draft.whole(node), is_ghost=not is_needed)
        if node.shape == "file":
            _give_opening(draft, answers, node)
        slot = parent


def _give_opening(draft: Draft, answers: Answers, file: Node) -> None:
    for node in file.children:
        slot = draft.slots.of[node]
        if node.shape in ("front_matter", "title") and slot not in answers.decided:
            answers.kept.setdefault(slot, draft.whole(node))
