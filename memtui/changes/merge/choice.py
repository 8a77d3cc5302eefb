"""Which of `b`'s changes to apply."""

from collections.abc import Collection

from memtui.changes.diff import Change
from memtui.changes.merge.slots import Slot, Slots
from memtui.changes.merge.tree import Node

# Changes from the base to `b`, and paths. A path stands for all in that file but its entries.
Only = Collection[Change | str]


def leave_alone(slots: Slots, paths: Collection[str]) -> None:
    """Choose nothing that lies wholly in `paths`. What `b` moves out of them is copied."""
    for slot in slots:
        if slot.base and slot.b and slot.base.path in paths and slot.b.path not in paths:
            slots.add(Slot(b=slot.b))
            slot.b = None
        if nodes := [node for node in (slot.base, slot.b) if node]:
            slot.is_chosen = any(node.path not in paths for node in nodes)


def choose(slots: Slots, only: Only) -> None:
    """Choose those entries, and the structure that comes and goes with them."""
    base, b = slots.to_b.base, slots.to_b.side
    changes = [change for change in only if isinstance(change, Change)]
    picked = {base.at.get((e.path, e.index)) for change in changes for e in change.before}
    picked |= {b.at.get((e.path, e.index)) for change in changes for e in change.after}
    for tie in slots.to_b.ties:
        if not picked.isdisjoint(tie):
            picked.update(tie)
    paths = {path for path in only if isinstance(path, str)}
    chosen = {slots.of[slots.to_b.stand_in.get(node, node)] for node in picked if node}
    for slot in slots:
        nodes = [node for node in (slot.base, slot.b) if node]
        if any(node in slots.to_b.changed for node in nodes):
            slot.is_chosen = slot in chosen
        elif any(node.path in paths for node in nodes):
            slot.is_chosen = True
        elif len(nodes) == 1:
            slot.is_chosen = _comes_or_goes_along(slots, nodes[0], chosen)
        elif nodes and nodes[0].is_frame:
            held = [slots.of[entry] for entry in nodes[0].entries()]
            moved = (s in chosen and s.b and slots.to_b.changed.get(s.b) == "moved" for s in held)
            slot.is_chosen = bool(held) and all(moved)
        else:
            # An item whose parent comes or goes has to change its level.
            slot.is_chosen = slot in chosen or any(slots.parent(n) in chosen for n in nodes)


def _comes_or_goes_along(slots: Slots, node: Node, chosen: set[Slot]) -> bool:
    """Whether structure that `b` adds or removes belongs to chosen entries."""
    is_added = slots.of[node].base is None
    held = [slots.of[entry] in chosen for entry in node.entries()]
    if held:
        return any(held) if is_added else all(held)
    forest = slots.to_b.side if is_added else slots.to_b.base
    below = forest.at.get((node.path, node.position + 1))
    if node.block.text.startswith("<!--") and not node.block.gap and below and below.block.is_entry:
        return slots.of[below] in chosen
    if not node.parent or ((parent := slots.of[node.parent]).base and parent.b):
        return False
    if node.parent.block.is_entry:
        return parent in chosen
    around = [slots.of[entry] in chosen for entry in node.parent.entries()]
    if node.shape in ("title", "front_matter") or not around:
        return _comes_or_goes_along(slots, node.parent, chosen)
    return all(around)
