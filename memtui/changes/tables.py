"""The shape of a table."""

import re

from memtui.notes.block import Block
from memtui.notes.text import normal

CELL_EDGE = re.compile(r"(?<!\\)\|")


def columns(head: Block) -> list[str]:
    names = head.text.strip().split("\n")[0].strip().strip("|")
    return [normal(name) for name in CELL_EDGE.split(names)]


def fit_the_same_rows(first: Block, second: Block) -> bool:
    """A renamed column still fits; one added, dropped or moved does not."""
    old, new = columns(first), columns(second)
    return len(old) == len(new) and all(
        x == y or x not in new for x, y in zip(old, new, strict=True)
    )
