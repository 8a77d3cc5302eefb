"""Put disputes to a person as conflicts, apply the answers, and make what is kept a tree again."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from memtui.changes.merge.conflict import Conflict, Decision, Take
from memtui.changes.merge.draft import Dispute, Draft, Kept, find_circle
from memtui.changes.merge.slots import Slot
from memtui.changes.merge.tree import Node, indent
from memtui.errors import MemtuiError
from memtui.notes.block import BULLET, LINE_END, TYPED_BULLET, Block, item_line
from memtui.notes.encoding import readable
from memtui.notes.entry import Entry
from memtui.notes.text import short_hash

_STARTS_ITEM = re.compile(rf"[ \t>]*(?:{BULLET}|{TYPED_BULLET})")


def ask(draft: Draft) -> list[tuple[Conflict, Dispute]]:
    seen: Counter[str] = Counter()
    asked = []
    for dispute in sorted(draft.disputes, key=lambda dispute: _order(dispute.slots[0].node)):
        base, a, b = _sides(dispute)
        path = (a or b or base)[0].path
        name = short_hash(path, *(short_hash(*(n.content for n in s)) for s in (base, a, b)))
        seen[name] += 1
        choices = _choices(dispute, a, b)
        conflict = Conflict(
            short_hash(name, seen[name]),
            path,
            dispute.reason,
            *(_entries(base), _entries(a), _entries(b)),
            *(_text(base), _text(a), _text(b)),
            choices,
            {take: _drops(take, a, b) for take in choices if take != "edit"},
        )
        asked.append((conflict, dispute))
    return asked


def _order(node: Node) -> tuple[str, int]:
    return node.path, node.position


def _sides(dispute: Dispute) -> list[list[Node]]:
    sides = zip(*((slot.base, slot.a, slot.wanted) for slot in dispute.slots), strict=True)
    return [sorted(filter(None, nodes), key=_order) for nodes in sides]


def _entries(nodes: list[Node]) -> tuple[Entry, ...]:
    return tuple(n.document.entry_by_index[n.position] for n in nodes if n.block.is_entry)


def _text(nodes: list[Node]) -> str:
    if [node.shape for node in nodes] == ["file"]:
        return nodes[0].path
    parts = (node.block.raw.rstrip("\r\n") + "\n" + node.block.gap for node in nodes)
    return textwrap.dedent(LINE_END.sub("\n", readable("".join(parts)))).strip("\n")


def _choices(dispute: Dispute, a: list[Node], b: list[Node]) -> tuple[Take, ...]:
    if [node.content for node in a] == [node.content for node in b]:
        return ("a", "b", "neither") if _is_loose(dispute) else ("a", "b")
    if all(node.shape == "file" for node in (*a, *b)):
        return ("a", "b")
    return ("a", "b", "both", "neither", "edit") if a and b and _is_loose(dispute) else _EITHER


_EITHER: tuple[Take, ...] = ("a", "b", "edit")


def _is_loose(dispute: Dispute) -> bool:
    """Whether it is all entries and code, of which a file can have two as well as none."""
    return not any(s.node.is_frame or s.node.shape == "front_matter" for s in dispute.slots)


def _drops(take: Take, a: list[Node], b: list[Node]) -> tuple[str, ...]:
    staying = {node.content for node in {"a": a, "b": b, "both": a + b}.get(take, [])}
    texts = (node.content for node in (*a, *b) if node.shape != "file")
    return tuple(dict.fromkeys(readable(text) for text in texts if text not in staying))


class Answers:
    """The draft's slots, with a decision applied to each dispute."""

    def __init__(self, draft: Draft, decided: Iterable[tuple[Conflict, Dispute, Decision]]) -> None:
        self._draft = draft
        self.kept = dict(draft.kept)
        # Where `both` was chosen: the other version, which follows the kept one.
        self.seconds: dict[Slot, Kept] = {}
        self.decided: set[Slot] = set()
        for conflict, dispute, decision in decided:
            self._apply(dispute, _checked(conflict, dispute, decision), decision.text)

    def _apply(self, dispute: Dispute, take: Take, text: str) -> None:
        self.decided.update(dispute.slots)
        for slot in dispute.slots:
            self.kept.pop(slot, None)
            ours, theirs = slot.a, slot.wanted
            if node := {"a": ours, "b": theirs, "both": ours or theirs}.get(take):
                self.kept[slot] = self._version(dispute, slot, node)
            if take == "both" and ours and theirs and ours.content != theirs.content:
                place = self.kept[slot]
                self.seconds[slot] = replace(place, source=theirs, block=theirs.block)
        if take == "edit":
            _, a, b = _sides(dispute)
            node = next(node for node in (*a, *b) if node.shape != "file")
            slot = self._draft.slots.of[node]
            block = _edited(node, text, is_alone=len(a) < 2 and len(b) < 2)
            self.kept[slot] = replace(self._version(dispute, slot, node), block=block)

    def _version(self, dispute: Dispute, slot: Slot, node: Node) -> Kept:
        if dispute.is_about_text:
            return replace(self._draft.kept[slot], source=node, block=node.block)
        return self._draft.whole(node)


def _checked(conflict: Conflict, dispute: Dispute, decision: Decision) -> Take:
    take = decision.take
    if take == "edit" and not decision.text.strip():
        others = ", ".join(choice for choice in conflict.choices if choice != "edit")
        raise MemtuiError("The edited text is empty", f"Give some, or take one of: {others}.")
    if take in ("both", "neither") and _is_loose(dispute):
        return take
    return conflict.offered(take)


def _edited(node: Node, text: str, is_alone: bool) -> Block:
    text = LINE_END.sub("\n", readable(text)).strip("\n")
    if node.block.kind == "item" and is_alone and not _STARTS_ITEM.match(text):
        marker = node.block.prefix.lstrip()
        text = item_line(marker, text.strip().replace("\n", "\n" + " " * len(marker)))
    raw = textwrap.indent(text, indent(node.block.raw)) + "\n"
    return Block(node.block.kind, raw.replace("\n", node.document.newline))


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
