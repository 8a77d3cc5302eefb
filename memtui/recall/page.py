"""Lines under headings, within a budget of tokens. All that a model reads is made here."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtui.language.secrets import mask
from memtui.notes.display import one_line
from memtui.notes.entry import Entry
from memtui.notes.outline import ends_in_colon
from memtui.notes.tokens import estimate_tokens
from memtui.recall.patterns import match_spans

_FENCE = re.compile(r"\n[ \t>]*(?:```|~~~)")
_LONGEST_HEADING = 40
# In characters: a whole page of text given as the query would be slow to look for.
_LONGEST_TOPIC = 300


@dataclass(frozen=True)
class Line:
    section: str
    heading: str
    # Lines under one heading are sorted by this: a file and a line in it.
    order: tuple[str, int]
    label: str
    text: str
    after: str = ""
    # The entry that a reader can open to check the line.
    entry: Entry | None = None
    depth: int = 0


class Page:
    """Secrets are masked, and a line stays one line, so no entry can pose as a heading.

    `sections` come first and in that order. A text is cut to `longest` tokens around `topic`.
    """

    def __init__(self, budget: int, longest: int, topic: str, sections: Sequence[str] = ()) -> None:
        self.budget = budget
        self.spent = 0
        self.shortened = 0
        self._longest = longest
        self._topic = topic[:_LONGEST_TOPIC]
        self._sections: dict[str, dict[str, dict[Line, str]]] = {name: {} for name in sections}

    def __contains__(self, line: Line) -> bool:
        return line in self._sections.get(line.section, {}).get(line.heading, {})

    def add(self, lines: Iterable[Line], limit: int | None = None, *, whole: bool = False) -> bool:
        """Add all of `lines` or none, while the page stays within `limit`."""
        fresh = [line for line in dict.fromkeys(lines) if line not in self]
        room = min(self.budget, self.budget if limit is None else limit) - self.spent
        # Masking is slow, so what plainly cannot fit is turned away before it.
        if sum(min(estimate_tokens(line.text), self._longest) for line in fresh) > 2 * room:
            return not fresh
        titles, texts, shortened = set(), [], 0
        for line in fresh:
            titles |= self._new_titles(line)
            text = _safe_code(line.text) if _FENCE.search(line.text) else safe(line.text)
            # The end of a lead-in is what says how to read the lines under it.
            kept = text if whole or ends_in_colon(text) else clip(text, self._longest, self._topic)
            shortened += kept != text
            shown = f"- [{safe(line.label)}] {kept}{safe(line.after)}".rstrip()
            texts.append(f"{'  ' * line.depth}{shown}\n")
        cost = sum(map(estimate_tokens, [*texts, *(title for *_, title in titles)]))
        if cost > room:
            return not fresh
        for line, text in zip(fresh, texts, strict=True):
            self._sections.setdefault(line.section, {}).setdefault(line.heading, {})[line] = text
        self.spent += cost
        self.shortened += shortened
        return True

    def _new_titles(self, line: Line) -> set[tuple[str, ...]]:
        headings = self._sections.get(line.section, {})
        titles: set[tuple[str, ...]] = set()
        if not headings:
            titles.add((line.section, _section_title(line.section)))
        if line.heading not in headings:
            titles.add((line.section, line.heading, _heading_title(line.heading)))
        return titles

    @property
    def lines(self) -> list[Line]:
        groups = (group for headings in self._sections.values() for group in headings.values())
        return [line for group in groups for line in _in_order(group)]

    @property
    def text(self) -> str:
        parts = []
        for section, headings in self._sections.items():
            parts += [_section_title(section)] if headings else []
            for heading, group in headings.items():
                parts += [_heading_title(heading), *(group[line] for line in _in_order(group))]
        return "".join(parts)


def safe(text: str) -> str:
    return one_line(mask(text))


def _safe_code(text: str) -> str:
    """Two commands run together would read as one."""
    return one_line(mask(text).replace("\n", " ⏎ "))


def clip(text: str, tokens: int, topic: str = "") -> str:
    """At most that much of `text`: its start, and the part that says most about `topic`."""
    if estimate_tokens(text) <= tokens:
        return text
    head, starts = _start_of(text, tokens // 4), [s for s, _ in match_spans(topic, text)][:200]
    width = len(_start_of(text, tokens - 1))
    best = max(starts, key=lambda s: sum(s <= t < s + width // 2 for t in starts), default=0)
    if best < width // 2:
        return f"{text[:width]}…"
    rest = text[max(best - width // 8, len(head)) :]
    part = _start_of(rest, tokens - tokens // 4 - 2)
    return f"{head}…{part}{'…' if part != rest else ''}"


def _start_of(text: str, tokens: int) -> str:
    length = bisect_right(range(len(text) + 1), tokens, key=lambda n: estimate_tokens(text[:n]))
    return text[: max(length - 1, 0)]


def _in_order(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line.order)


def _section_title(section: str) -> str:
    return f"# {section}\n" if section else ""


def _heading_title(heading: str) -> str:
    return f"## {clip(safe(heading), _LONGEST_HEADING)}\n" if heading else ""
