"""What an agent should read about a question, within a budget."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate, islice

from memtui import clock
from memtui.changes.diff import Change
from memtui.errors import MemtuiError
from memtui.history.days import list_days, snapshot_at
from memtui.notes.entry import Entry
from memtui.notes.outline import lead_entries
from memtui.notes.tokens import estimate_tokens
from memtui.recall.lines import change_line, entry_lines, event_lines
from memtui.recall.page import Line, Page
from memtui.recall.question import read_question
from memtui.recall.relevance import Relevance
from memtui.recall.trust import distrust

ALWAYS, RELEVANT, HISTORY = "Always loaded", "Relevant", "History"
_HISTORIES = 3
_SHORTEST_CLIP = 40
# After this many lines in a row did not fit, the page is full.
_PATIENCE = 30


@dataclass(frozen=True)
class Context:
    """`text` is masked and costs `tokens`; `entries` are the present ones in it, as written."""

    text: str
    tokens: int
    entries: tuple[Entry, ...]
    # What was cut or left out. `text` ends with these where there is room.
    notes: tuple[str, ...]


def build_context(relevance: Relevance, query: str, budget: int) -> Context:
    if budget < 0:
        raise MemtuiError(f"A budget cannot be negative, and this one is {budget}")
    material = _Material(relevance, query)
    page, notes = material.fill(budget)
    if notes:
        # Less room can only add a few digits, or one more note, to the ending.
        reserve = estimate_tokens(_ending(notes)) + 12
        page, notes = material.fill(budget - reserve) if budget >= 3 * reserve else (page, notes)
    text = page.text + _ending(notes)
    text = text if estimate_tokens(text) <= budget else page.text
    present = (line.entry for line in page.lines if line.section in (ALWAYS, RELEVANT))
    return Context(text, estimate_tokens(text), tuple(filter(None, present)), notes)


def _ending(notes: tuple[str, ...]) -> str:
    return f"({' '.join(notes)})\n" if notes else ""


class _Material:
    """All that could go on the page, most wanted first."""

    def __init__(self, relevance: Relevance, query: str) -> None:
        self._relevance = relevance
        self._view = view = relevance.view
        self._snapshot = view.snapshot
        self._today = today = clock.today()
        self._question = read_question(query, today)
        self._left_out: dict[str, str] = {}
        self._rows = view.rows
        self._always = self._trusted_rows(relevance.always_loaded)
        self._relevant = self._trusted_rows(relevance.now(self._question))

    def fill(self, budget: int) -> tuple[Page, tuple[str, ...]]:
        """The index may exceed the whole budget, so it shares the page with the answer."""
        longest = max(budget // 4, _SHORTEST_CLIP)
        page = Page(budget, longest, self._question.topic, (ALWAYS, RELEVANT))
        always, relevant, lines = self._always, self._relevant, self._with_lead_ins
        if not self._past:
            self._add_whole(page, [*always, *relevant], budget)
        if not self._add_whole(page, always, budget // 2):
            _add(page, map(lines, always), budget // 4, patience=1)
        if not self._add_whole(page, relevant[:1], budget // 2):
            _add(page, map(lines, relevant[:1]))
        _add(page, self._past, (budget - page.spent) * 2 // 3)
        _add(page, map(lines, relevant))
        _add(page, self._past)
        _add(page, map(lines, always), patience=1)
        return page, self._notes(page)

    def _add_whole(self, page: Page, rows: list[int], room: int) -> bool:
        """All of `rows`, none of them shortened, or nothing."""
        costs = (estimate_tokens(self._rows[row].text) for row in dict.fromkeys(rows))
        if any(total > room for total in accumulate(costs, initial=0)):
            return False
        lines = (line for row in rows for line in self._with_lead_ins(row))
        return page.add(lines, page.spent + room, whole=True)

    def _notes(self, page: Page) -> tuple[str, ...]:
        entries, rows = {line.entry for line in page.lines}, self._rows
        paths = {entry.path for entry in entries if entry}
        shown = {row for path in paths for row in rows.of_file(path) if rows[row] in entries}
        cut = {
            "always-loaded": len(set(self._always) - set(self._relevant) - shown),
            "relevant": len(set(self._relevant) - shown),
            "from history": sum(lines[-1] not in page for lines in self._past),
            "shortened": page.shortened,
        }
        counts = {"Entries cut to fit": cut, "Left out": Counter(self._left_out.values())}
        notes = [
            f"{title}: {', '.join(f'{n} {what}' for what, n in tally.items() if n)}."
            for title, tally in counts.items()
            if any(tally.values())
        ]
        if self._question.has_topic and not (self._relevant or self._past):
            notes.append("No entry matches the query.")
        return (*notes, *self._view.damage)

    def _is_trusted(self, entry: Entry, day: date | None = None) -> bool:
        """Without its lead-in an entry may say the opposite, so it goes where that goes."""
        above = lead_entries(self._view.note_of(entry), entry)
        reason = distrust(self._view, entry, day)
        if not reason and any(distrust(self._view, lead, day) for lead in above):
            reason = "with their lead-in"
        if reason:
            self._left_out[entry.id] = reason
        return not reason

    def _trusted_rows(self, rows: Iterable[int]) -> list[int]:
        """Thousands can be relevant, and most are never read."""
        unsure, today = self._relevance.questionable, self._today
        return [n for n in rows if n not in unsure or self._is_trusted(self._rows[n], today)]

    def _with_lead_ins(self, row: int) -> list[Line]:
        entry = self._rows[row]
        section = ALWAYS if self._snapshot.is_always_loaded(entry) else RELEVANT
        return entry_lines(self._view, self._snapshot, entry, section)

    @cached_property
    def _past(self) -> list[list[Line]]:
        """Groups of lines, each of which is shown together or not at all."""
        question, day = self._question, self._question.day
        if not (day or question.about_change):
            return []
        groups: list[list[Line]] = []
        if day and question.has_topic and day < self._today:
            groups += islice(self._as_it_stood(day), 20)
        if question.about_change and question.has_topic:
            groups[:0] = self._histories()
        if not question.has_topic or (day and question.about_change):
            groups += self._changes(day)
        return groups

    def _as_it_stood(self, day: date) -> Iterator[list[Line]]:
        then = snapshot_at(self._view.history, day)
        for entry in self._relevance.then(then, self._question):
            if then.role(entry.path) != "log" and self._is_trusted(entry, day):
                yield entry_lines(self._view, then, entry, f"As it stood on {day}")

    def _histories(self) -> Iterator[list[Line]]:
        history = self._view.history
        notes = filter(self._snapshot.is_judged, self._relevance.ever(self._question))
        for entry in islice(filter(self._is_trusted, notes), _HISTORIES):
            events = [event for event in history.blame(entry) if self._is_trusted(event.entry)]
            lines = list(event_lines(self._view, events, HISTORY))
            # Neither the origin nor the last step can stand alone; the rest go newest first.
            yield from [lines[:1] + lines[-1:]] if lines else ()
            yield from ([line] for line in reversed(lines[1:-1]))

    def _changes(self, day: date | None) -> Iterator[list[Line]]:
        """With no day, the last active one's."""
        start = day or max((d.date for d in list_days(self._view.history)), default=self._today)
        is_open = self._question.open_ended
        title = f"Changes {'since' if is_open else 'on'} {start}"
        for change in self._relevance.changes(start, None if is_open else start, self._question):
            before, after = (
                tuple(filter(self._is_trusted, s)) for s in (change.before, change.after)
            )
            if after or (before and not change.after):
                trusted = Change(change.kind, before, after)
                yield [change_line(self._view, trusted, title)]


def _add(
    page: Page, groups: Iterable[list[Line]], room: int | None = None, patience: int = _PATIENCE
) -> None:
    misses, limit = 0, None if room is None else page.spent + room
    for lines in groups:
        misses = 0 if page.add(lines, limit) else misses + 1
        if misses == patience:
            return
