"""Users' text as styled text: never markup, no control characters, and secrets masked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
from rich.text import Text

from memtui import clock
from memtui.changes.tables import CELL_EDGE
from memtui.errors import MemtuiError
from memtui.language.secrets import mask
from memtui.notes.display import one_line, visible
from memtui.notes.links import CODE_SPAN
from memtui.notes.text import CJK
from memtui.tui.actions import key_name

# A row is cut long before this, and styling the rest would only cost time.
_ROW_CHARACTERS = 400
_TARGET = r"\((?:[^\s()]|\([^\s()]*\))+\)"
_SPELLED = re.compile(rf"\*\*(?=\S)(?P<bold>[^*]+)\*\*|\[(?P<label>[^\[\]]+)\]{_TARGET}")
_BOLD = re.compile(r"\*\*(?=\S)((?:[^*]|\*(?!\*))+)\*\*")
# Left for `re` to compile on first use, since classes this wide take milliseconds.
_IS_CJK = f"[{CJK}]"
_UNBROKEN = rf"(?:[{CJK}][，。、；：！？）」』]*|[^\s{CJK}]+)\s*|\s+"
_SOFT_BREAK = re.compile(r"^([^\n]{60,})\n(?![-*+|>#`]\W|\d+[.)] |\n)", re.M)


class Secrets:
    are_revealed = False


def masked(text: str) -> str:
    return text if Secrets.are_revealed else mask(text)


def plain(text: str, style: str = "") -> Text:
    return Text(visible(masked(text)), style)


def line(text: str, style: str = "") -> Text:
    return Text(one_line(masked(text)[:_ROW_CHARACTERS]), style)


def prose(text: str, style: str = "") -> Text:
    """An entry as written, with its code and links picked out."""
    return _highlighted(plain(text, style))


def prose_line(text: str, style: str = "") -> Text:
    """An entry on one row, where bold and links are shown and not spelled."""
    source, row, end = line(text).plain, Text(style=style), 0
    for found in _SPELLED.finditer(source):
        row.append(source[end : found.start()])
        row.append(found["bold"] or found["label"], "bold" if found["bold"] else "info")
        end = found.end()
    return _highlighted(row.append(source[end:]))


def unspelled(text: Text) -> Text:
    """`**bold**` shown and not spelled, with all other styles kept."""
    code = [found.span() for found in CODE_SPAN.finditer(text.plain)]
    bold = [m for m in _BOLD.finditer(text.plain) if not any(a < m.start() < b for a, b in code)]
    parts = text.divide(n for m in bold for n in (m.start(), *m.span(1), m.end()))
    for inner in parts[2::4]:
        inner.stylize("bold")
    return Text(style=text.style).join(parts[::2])


def excerpt(text: str, words: Sequence[str], width: int) -> Text:
    """On one line and about so long: the stretch with the most of `words`, which are picked out."""
    source = unspelled(_highlighted(Text(re.sub(" {2,}", " ", one_line(masked(text))))))
    hits = pick_out(source, words, "bold")
    room = width * len(source) // max(source.cell_len, 1)

    def worth(start: int) -> float:
        """The rarest words come first, and count for most."""
        inside = (any(start <= m.start() and m.end() <= start + room for m in own) for own in hits)
        return sum(1 / (n + 2) for n, is_inside in enumerate(inside) if is_inside)

    starts = sorted(m.start() - room // 4 for own in hits for m in own[:20])
    start = max([0, *(min(max(n, 0), max(len(source) - room, 0)) for n in starts)], key=worth)
    start = source.plain.find(" ", start, start + 12) + 1 or start if start else 0
    return shortened(Text("…") + source[start:] if start else source, width)


def shortened(text: Text, width: int) -> Text:
    text = text.copy()
    text.truncate(max(width, 1), overflow="ellipsis")
    return text


def wrapped(console: Console, lead: Text, body: Text, width: int) -> list[Text]:
    """`body` beside `lead`, and never under it."""
    room, rows = max(width - lead.cell_len, 1), list[Text]()
    for part in body.split(allow_blank=True):
        # Rich breaks lines only at spaces, of which Chinese has none.
        has_cjk = not part.plain.isascii() and re.search(_IS_CJK, part.plain)
        pieces = part.divide(_breaks(part.plain, room)) if has_cjk else [part]
        rows += (row for piece in pieces for row in piece.wrap(console, room))
    for row in rows:
        row.rstrip()
    return [Text.assemble(" " * lead.cell_len if n else lead, row) for n, row in enumerate(rows)]


def _breaks(text: str, width: int) -> Iterator[int]:
    used = 0
    for word in re.finditer(_UNBROKEN, text):
        if used and used + cell_len(word[0].rstrip()) > width:
            yield word.start()
            used = 0
        used += cell_len(word[0])


def reflowed(text: Text) -> Text:
    """Lines that were broken only for their length are joined. Every style keeps its place."""
    text.plain = _SOFT_BREAK.sub(r"\1 ", text.plain)
    return text


def pick_out(text: Text, words: Sequence[str], style: str) -> list[list[re.Match[str]]]:
    """Returns where each word is."""
    patterns = (rf"(?<![a-z0-9]){re.escape(w)}" if w.isascii() else re.escape(w) for w in words)
    hits = [list(re.finditer(pattern, text.plain, re.I)) for pattern in patterns]
    for found in chain.from_iterable(hits):
        text.stylize(style, *found.span())
    return hits


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in CELL_EDGE.split(row.strip().removeprefix("|"))]


def _highlighted(text: Text) -> Text:
    text.highlight_regex(CODE_SPAN, "code")
    text.highlight_regex(r"\[\[[^\[\]\n]+\]\]", "info")
    text.highlight_regex(rf"(?<=\]){_TARGET}", "muted")
    return text


def indented(text: RenderableType, columns: int = 2) -> RenderableType:
    return Padding(text, (0, 0, 0, columns), expand=False)


@dataclass(frozen=True)
class Hanging:
    """`body`, wrapped beside `lead` and never under it."""

    lead: Text
    body: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from wrapped(console, self.lead + " ", self.body, options.max_width)


def hints(labels: Mapping[str, str]) -> Text:
    pairs = (Text.assemble((key_name(key), "key"), " ", (s, "muted")) for key, s in labels.items())
    return Text("  ").join(pairs)


def day(when: date) -> str:
    year = "" if when.year == clock.today().year else f" {when.year}"
    return f"{when:%a} {when.day} {when:%b}{year}"


def explained(error: MemtuiError) -> str:
    return f"{error.message}\n{error.hint}".strip()


def meter(share: float, width: int, style: str = "info") -> Text:
    filled = min(max(round(share * width), int(share > 0)), width)
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), "faint"))
