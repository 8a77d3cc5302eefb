"""An entry's own words, apart from what it only quotes."""

import re

from memtui.notes.links import CODE_SPAN

_QUOTED = re.compile(
    r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|「[^」\n]{1,300}」|《[^》\n]{1,300}》'
    r"|(?<!\w)['‘][^'’\n]{1,300}['’](?!\w)|\[\[[^\[\]\n]+\]\]|\]\([^()\s]+\)|https?://[!-~]+"
)


def own_words(text: str) -> str:
    """`text` with code, quotations and link targets blanked out. Every offset stays."""
    return _QUOTED.sub(_blank, CODE_SPAN.sub(_blank, text))


def _blank(found: re.Match[str]) -> str:
    return "·" * len(found[0])
