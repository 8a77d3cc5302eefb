"""Reading an entry's text: only once, and apart from what it merely quotes."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from memtui.notes.links import CODE_SPAN

_Answer = TypeVar("_Answer")
_PLAIN = str.maketrans("\n\t\u00a0\u202f’", "    '")
_QUOTED = re.compile(
    r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|「[^」\n]{1,300}」|《[^》\n]{1,300}》'
    r"|(?<!\w)['‘][^'’\n]{1,300}['’](?!\w)|\[\[[^\[\]\n]+\]\]|\]\([^()\s]+\)|https?://[!-~]+"
)


def remembered(read: Callable[[str], _Answer]) -> Callable[[str], _Answer]:
    """Keep the answer for each text, so that checking again reads only what is new."""
    return lru_cache(maxsize=100_000)(read)


def own_words(text: str) -> str:
    """`text` with code, quotations and link targets blanked out, and plain spaces. Offsets stay."""
    return _QUOTED.sub(_blank, CODE_SPAN.sub(_blank, text)).translate(_PLAIN)


def _blank(found: re.Match[str]) -> str:
    return "·" * len(found[0])
