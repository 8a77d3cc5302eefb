"""`contradiction`: two entries that are the same but for a number, a negation or the order."""

import re
from collections.abc import Iterator
from itertools import combinations

from memtui.audit.checks.check import Sighting, Subject, quote, remembered
from memtui.audit.checks.claim import AND, NOT, NUMBER, Claim, claim, with_joints
from memtui.audit.checks.setting import same_section, same_subject, setting
from memtui.audit.checks.tense import is_incident
from memtui.notes.entry import Entry
from memtui.notes.snapshot import Snapshot

# More variants than this are a series, such as one line for each host.
_MOST_VARIANTS = 4
_MOST_COPIES = 20
_LONGEST_SWAP = 60
# A number after one of these tells which thing is meant, and claims nothing about it.
_NUMBERED = frozenset(
    claim(
        """# 第 step phase stage round day week sprint part item option rule case test task issue pr
        ticket bug fact note entry lesson chapter section cycle session host server shard worker
        room floor team user customer 步骤 阶段"""
    )
)
_DATE = re.compile(r"\d+[-/]\d+")


def find(subject: Subject) -> Iterator[Sighting]:
    alike: dict[Claim, dict[Claim, list[Entry]]] = {}
    for entry in subject.entries:
        alike.setdefault(_outline(entry.text), {}).setdefault(claim(entry.text), []).append(entry)
    for outline, variants in alike.items():
        if outline and len(variants) > 1:
            yield from _clashes(subject.snapshot, variants)


def contradict(first: str, second: str) -> str | None:
    """All that the two texts differ in, where that makes them disagree."""
    a, b = claim(first), claim(second)
    if a == b or _outline(first) != _outline(second):
        return None
    if (a.count(NOT) == 0) != (b.count(NOT) == 0) or abs(a.count(NOT) - b.count(NOT)) == 1:
        return "a negation" if _affirmed(a) == _affirmed(b) else None
    if sorted(a) == sorted(b):
        return "the order" if _is_swap(with_joints(first), with_joints(second)) else None
    are_events = is_incident(first) and is_incident(second)
    return "a number" if _is_other_number(a, b) and not are_events else None


@remembered
def _outline(text: str) -> Claim:
    """Equal for any two texts that could contradict, so that only those are compared."""
    return tuple(sorted(NUMBER if w[0] == NUMBER else w for w in claim(text) if w != NOT))


def _clashes(snapshot: Snapshot, variants: dict[Claim, list[Entry]]) -> Iterator[Sighting]:
    groups = list(variants.values())
    if len(groups) > _MOST_VARIANTS:
        # Even in a series, a line and its own negation disagree.
        by_words: dict[Claim, list[list[Entry]]] = {}
        for words, entries in variants.items():
            by_words.setdefault(_affirmed(words), []).append(entries)
        pairs = [(same[0], same[1]) for same in by_words.values() if len(same) > 1]
    else:
        pairs = list(combinations(groups, 2))
    for firsts, seconds in pairs:
        if how := contradict(firsts[0].text, seconds[0].text):
            sides = ((a, b) for a in firsts[:_MOST_COPIES] for b in seconds[:_MOST_COPIES])
            for a, b in (pair for pair in sides if _are_comparable(snapshot, *pair, how)):
                key = "\0".join(sorted((a.block.normal, b.block.normal)))
                message = f"{quote(a.text)} and {quote(b.text)} ({b.place}) differ only in {how}"
                yield Sighting(key, message, (a, b))


def _are_comparable(snapshot: Snapshot, first: Entry, second: Entry, how: str) -> bool:
    a, b = setting(snapshot, first), setting(snapshot, second)
    if how == "a number" and first.block.kind == "row":
        return False  # rows are records, one for each date or thing
    # "Port is 80" takes its subject from its heading.
    is_terse = how == "a number" and len(claim(first.text)) <= 2
    return same_section(a, b) or (same_subject(a, b) and not (is_terse and a.path == b.path))


def _affirmed(words: Claim) -> Claim:
    return tuple(word for word in words if word != NOT)


def _is_other_number(a: Claim, b: Claim) -> bool:
    differing = [n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y]
    if len(differing) != 1 or len(a) < 2:
        return False
    (n,) = differing
    if n == 0:
        return not _DATE.search(a[0])
    is_name = a[n - 1] in _NUMBERED and (n + 1 < len(a) or a[n - 1] == "#") and n <= 3
    return not is_name and a[n + 1 : n + 2] != ("号",)


def _is_swap(a: Claim, b: Claim) -> bool:
    """Whether two parts changed places around a word such as "before", and not within a list."""
    if a.count(AND) != b.count(AND):
        a, b = (tuple(word for word in words if word != AND) for words in (a, b))
    while a and a[0] == b[0]:
        a, b = a[1:], b[1:]
    while a and a[-1] == b[-1]:
        a, b = a[:-1], b[:-1]
    size = len(a)
    if size > _LONGEST_SWAP or any(a[n:] + a[:n] == b for n in range(size)):
        return False  # a clause that moved says the same
    pivots = [
        a[start:end]
        for start in range(1, size)
        for end in range(start + 1, size)
        if a[end:] + a[start:end] + a[:start] == b
    ]
    return bool(pivots) and not any(pivot[0] == pivot[-1] == AND for pivot in pivots)
