"""Pairs of nodes between the base and one side, and the repair of pairs that slid.

Where lines repeat, as in a log of runs, alignment may pair a line with its twin in the next
section. The tree knows better.
"""

from collections import Counter

from memtui.changes.match import LinkKind
from memtui.changes.merge.tree import Forest, Node


class Kinship:
    def __init__(self, base: Forest, side: Forest) -> None:
        self.base, self.side = base, side
        self.partner: dict[Node, Node] = {}
        self.origin: dict[Node, Node] = {}
        # The entries, of both forests, that the matcher found changed.
        self.changed: dict[Node, LinkKind] = {}
        # For what alignment left over: nodes with the same value stand in the same place.
        self.gap: dict[Node, tuple[str, int]] = {}
        # For an entry that the matcher calls added or removed: its twin that really is.
        self.stand_in: dict[Node, Node] = {}

    def pair(self, old: Node, new: Node) -> None:
        self.partner[old], self.origin[new] = new, old

    def is_free(self, node: Node) -> bool:
        is_paired = node in self.partner or node in self.origin
        return not is_paired and self.changed.get(node, "added") in ("added", "removed")

    def part_strangers(self, labels_only: bool) -> None:
        """`Rules for Ana:` was not reworded to `Rules for Bo:` if the two lists share nothing."""
        for old, kind in list(self.changed.items()):
            new = self.partner.get(old)
            if kind != "reworded" or not (new and old.children and new.children):
                continue
            if labels_only and old.shape != "label":
                continue
            if set(new.descendants()).isdisjoint(map(self.partner.get, old.descendants())):
                del self.partner[old], self.origin[new]
                self.changed[old], self.changed[new] = "removed", "added"

    def realign_parents(self) -> None:
        """Of parents that read the same, pair those that hold the same children."""
        for forest, pairs in ((self.base, self.partner), (self.side, self.origin)):
            for node in reversed(forest.nodes):
                if not (node.parent and node.children and node in pairs):
                    continue
                votes = Counter(pairs[child].parent for child in node.children if child in pairs)
                for twin, count in votes.most_common(1):
                    if twin and count > votes[pairs[node]] and self._may_replace(pairs[node], twin):
                        self._replace(pairs[node], twin)

    def realign_children(self) -> None:
        """An entry has not moved if its twin stands under the parent that it had."""
        free: dict[tuple[Node | None, str], list[Node]] = {}
        for node in filter(self.is_free, self.gap):
            free.setdefault((node.parent, node.content), []).append(node)
        for forest, pairs in ((self.base, self.partner), (self.side, self.origin)):
            for node in forest.nodes if free else ():
                other, home = pairs.get(node), pairs.get(node.parent or node)
                if other and other.parent and home and other.parent is not home:
                    twins = free.get((home, other.content), [])
                    if twin := next((t for t in twins if self._may_replace(other, t)), None):
                        self._replace(other, twin)

    def _may_replace(self, paired: Node, twin: Node) -> bool:
        is_same = (paired.shape, paired.content) == (twin.shape, twin.content)
        return is_same and paired not in self.changed and twin in self.gap and self.is_free(twin)

    def _replace(self, paired: Node, twin: Node) -> None:
        if paired in self.origin:
            self.pair(self.origin.pop(paired), twin)
        else:
            self.pair(twin, self.partner.pop(paired))
        self.gap[paired] = self.gap.pop(twin)
        if twin in self.changed:
            self.changed[paired] = self.changed.pop(twin)
            self.stand_in[twin] = paired
