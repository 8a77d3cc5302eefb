"""Entries whose words stayed: reformatted, moved, in a renamed file, or copies made one."""

from collections import Counter
from collections.abc import Callable, Mapping

from memtui.changes.match.leftovers import Leftovers, LinkKind, Spot, heading
from memtui.notes.document import Document
from memtui.notes.metadata import lost_metadata


def pair_equal(left: Leftovers) -> None:
    if {spot.block.normal for spot in left.old}.isdisjoint(s.block.normal for s in left.new):
        return
    _pair_by(left, lambda spot: (spot.path, spot.gap, spot.block.normal))
    _pair_by(left, lambda spot: (spot.path, spot.block.normal))
    _find_renames(left)
    _pair_by(left, lambda spot: (left.home(spot), spot.block.normal))
    for old, new in _groups(left, lambda spot: spot.block.normal):
        # Logs repeat themselves from day to day, which is no move.
        if len(old) > 1 or len(new) > 1 or (left.is_log(old[0]) and left.is_log(new[0])):
            old, new = ([s for s in side if not left.is_log(s)] for side in (old, new))
        if len(old) > 1 and len(new) == 1:
            left.link("merged", old, new)
        else:
            _pair_up(left, old, new)


def _groups(left: Leftovers, key: Callable[[Spot], object]) -> list[tuple[list[Spot], list[Spot]]]:
    groups: dict[object, tuple[list[Spot], list[Spot]]] = {}
    for side, spots in enumerate((left.old, left.new)):
        for spot in spots:
            groups.setdefault(key(spot), ([], []))[side].append(spot)
    return [(old, new) for old, new in groups.values() if old and new]


def _pair_by(left: Leftovers, key: Callable[[Spot], object]) -> None:
    for old, new in _groups(left, key):
        _pair_up(left, old, new)


def _pair_up(left: Leftovers, old: list[Spot], new: list[Spot]) -> None:
    """Pair equal texts: those with the same metadata or heading first, the rest in order."""
    clues: list[Callable[[Spot, Mapping[str, Document]], object]] = [lambda spot, side: None]
    if len(old) + len(new) > 2:
        clues[:0] = [lambda spot, side: (spot.block.suffix, heading(spot, side)), heading]
    for clue in clues:
        waiting: dict[object, list[Spot]] = {}
        for spot in reversed([spot for spot in new if spot in left.new]):
            waiting.setdefault(clue(spot, left.after), []).append(spot)
        for spot in old:
            if spot in left.old and (partners := waiting.get(clue(spot, left.before))):
                partner = partners.pop()
                left.link(_kind_of_equal(left, spot, partner), [spot], [partner])


def _kind_of_equal(left: Leftovers, old: Spot, new: Spot) -> LinkKind:
    if old.block.suffix and lost_metadata(old.block.meta, new.block.meta):
        return "reworded"
    if old.path != new.path or old.block.signature == new.block.signature:
        return "moved"
    stayed = old.gap == new.gap or left.share_heading(old, new)
    return "reformatted" if stayed else "moved"


def _find_renames(left: Leftovers) -> None:
    if not left.before.keys() - left.after.keys():
        return
    votes = Counter(
        (old[0].path, new[0].path)
        for old, new in _groups(left, lambda spot: spot.block.normal)
        if len(old) == len(new) == 1
    )
    fresh = {left.after[path].data: path for path in left.after if path not in left.before}
    renames = left.result.renames
    for path, document in left.before.items():
        if path not in left.after and document.data in fresh:
            renames[path] = fresh.pop(document.data)
    for (source, target), shared in votes.most_common():
        is_free = source not in renames and target not in renames.values()
        if is_free and source not in left.after and target not in left.before:
            texts = Counter(entry.text for entry in left.before[source].entries)
            if 2 * shared >= sum(times == 1 for times in texts.values()):
                renames[source] = target
