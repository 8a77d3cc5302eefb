"""Word-level differences between two texts."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from memtui.notes.text import CJK
from memtui.tui.render.text import plain

# A token carries the space after it, so that spaces are never what two texts have in common.
_TOKEN = rf"(?:[{CJK}]|[^\W{CJK}]+|\S)\s*|\s+"
_CONTEXT = 30
# Between two changes, anything this short would only break them up.
_GLUE = 3
# Past this share, old and new words interleaved cannot be read.
_REWRITTEN = 0.5


class _Stretch(NamedTuple):
    is_same: bool
    gone: str
    come: str


def word_diff(before: str, after: str, elide: bool = False) -> Text:
    """One text: what went is struck out, and what came is underlined."""
    stretches = _stretches(_tokens(before), _tokens(after))
    text = Text()
    for is_same, gone, come in stretches:
        if is_same:
            is_long = elide and len(come) > 3 * _CONTEXT
            text.append(f"{come[:_CONTEXT]} … {come[-_CONTEXT:]}" if is_long else come)
            continue
        if gone and text.plain[-1:].isalnum() and gone[0].isalnum() and gone[0].isascii():
            text.append(" ")
        text += _lit(
            gone.rstrip() + " " if come and gone[-1:].isascii() and gone else gone, "deleted"
        )
        text += _lit(come, "inserted")
    return text


def is_rewrite(before: str, after: str) -> bool:
    stretches = _stretches(_tokens(before), _tokens(after))
    changed = [stretch for stretch in stretches if not stretch.is_same]
    return len(changed) > 2 and sum(len(s.gone) for s in changed) > _REWRITTEN * len(before)


def _lit(words: str, style: str) -> Text:
    """With no colour, git's own marks stand in."""
    core = words.rstrip()
    has_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    marks = "{}" if has_colour or not core else "[-{}-]" if style == "deleted" else "{{+{}+}}"
    return Text.assemble((marks.format(core), style), words[len(core) :])


def apart_from(text: str, others: Sequence[str], style: str) -> Text:
    """`text`, with the words that none of `others` has picked out."""
    known = {token.strip().casefold() for other in others for token in _tokens(other)}
    marked = Text()
    for token in _tokens(text):
        word = token.rstrip()
        marked.append(word, style if others and word.casefold() not in known else "")
        marked.append(token[len(word) :])
    return marked


def differing(text: str, other: str, style: str) -> Text:
    """`text`, with what `other` does not have in the same place picked out. For code."""
    parts = _stretches(_tokens(other), _tokens(text), spaces_count=True)
    return Text.assemble(*((own, "" if is_same else style) for is_same, _, own in parts))


def _tokens(text: str) -> list[str]:
    return re.findall(_TOKEN, plain(text).plain)


def _stretches(old: list[str], new: list[str], spaces_count: bool = False) -> list[_Stretch]:
    from rapidfuzz.distance import Indel

    stretches: list[_Stretch] = []
    sides = (side if spaces_count else [token.strip() for token in side] for side in (old, new))
    steps = Indel.opcodes(*sides).as_list()
    for n, (kind, i, i_end, j, j_end) in enumerate(steps):
        gone, come = "".join(old[i:i_end]), "".join(new[j:j_end])
        is_glue = 0 < n < len(steps) - 1 and len(come.strip().encode()) <= _GLUE
        is_same = kind == "equal" and not is_glue
        if stretches and not is_same and not stretches[-1].is_same:
            _, earlier_gone, earlier_come = stretches.pop()
            gone, come = earlier_gone + gone, earlier_come + come
        stretches.append(_Stretch(is_same, gone, come))
    return stretches
