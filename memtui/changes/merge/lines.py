"""A three-way merge of the lines inside one paragraph, code block or front matter."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple


class Hunk(NamedTuple):
    """`lines` replace the base's from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


def merge_lines(
    base: Sequence[str],
    a: Sequence[str],
    b: Sequence[str],
    may_touch: Callable[[Hunk, Hunk], bool],
) -> list[str] | None:
    """None if the two sides' changes overlap, or touch where `may_touch` does not allow it."""
    ours, theirs = _hunks(base, a), _hunks(base, b)
    hunks = sorted(dict.fromkeys([*ours, *theirs]), key=lambda hunk: hunk[:2])
    for first, second in pairwise(hunks):
        are_rivals = (first in ours) != (second in ours)
        if first.end > second.start:
            return None
        if first.end == second.start and are_rivals and not may_touch(first, second):
            return None
    merged: list[str] = []
    done = 0
    for hunk in hunks:
        merged += [*base[done : hunk.start], *hunk.lines]
        done = hunk.end
    return [*merged, *base[done:]]


def _hunks(base: Sequence[str], side: Sequence[str]) -> list[Hunk]:
    steps = SequenceMatcher(None, base, side, autojunk=len(base) > 2000).get_opcodes()
    return [Hunk(i, end, tuple(side[j:stop])) for tag, i, end, j, stop in steps if tag != "equal"]
