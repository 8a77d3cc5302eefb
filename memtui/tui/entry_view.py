"""A view whose main list stands for entries, so that the entry actions work on it."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from rich.console import RenderableType

from memtui.audit.item import Item
from memtui.errors import MemtuiError, NotFoundError
from memtui.history.history import Event
from memtui.notes.entry import Entry
from memtui.tui.base_app import NotNowError
from memtui.tui.render import entries
from memtui.tui.render.context import InContext
from memtui.tui.render.entries import Subject, entries_of, entry_of, subject_key
from memtui.tui.render.evidence import Quote
from memtui.tui.render.text import prose
from memtui.tui.view import BaseView, Data
from memtui.tui.widgets.rows import Rows

if TYPE_CHECKING:
    from memtui.evidence.evidence import Evidence
    from memtui.evidence.suspects import Suspect
    from memtui.memory import Memory

T = TypeVar("T")
_REMEMBERED = 200
_MOST_LIT = 12
# Lines, since a heading may stand between two entries.
_AHEAD = 2


class _Found(NamedTuple):
    """What takes too long to look up while a key waits."""

    memory: "Memory | None" = None
    quotes: Sequence[Quote] = ()
    facts: Sequence[RenderableType] = ()
    has_looked: bool = False


_NONE = _Found()


class EntryView(BaseView[Data], Generic[Data, T]):
    rows: Rows[T]
    # The last verdict's subjects, and where it left the cursor.
    just_judged: tuple[Sequence[Subject], Hashable] = ((), None)

    def __init__(self, *lists: Rows[Any]) -> None:
        super().__init__(*lists)
        self._found: dict[Hashable, _Found] = {}

    def present(self, data: Data, is_unasked: bool) -> None:
        # What was looked up before history was read lacks its evidence.
        self._found = {key: found for key, found in self._found.items() if found.has_looked}
        super().present(data, is_unasked)

    def subject_of(self, item: T) -> Subject | None:
        return item if isinstance(item, Item | Entry) else None

    def subject(self) -> Subject:
        """The entry under the cursor."""
        current = self.rows.current
        if self.has_class("-zoomed") and self.pane not in (self.rows, self.detail):
            raise NotNowError("No entry is in sight. Z shows every pane again.")
        if current is None or (subject := self.subject_of(current)) is None:
            raise NotNowError("There is no entry under the cursor")
        return subject

    def subjects(self) -> list[Subject]:
        """The selection, or else the entry under the cursor."""
        chosen = filter(None, map(self.subject_of, self.rows.chosen))
        return list(chosen) if self.rows.selected else [self.subject()]

    def note(self) -> str:
        """The file that the cursor is in."""
        return entry_of(self.subject()).path

    def judged(self) -> None:
        """Move on after a verdict."""
        had_selection = bool(self.rows.selected)
        self.rows.select([])
        self.rows.step(0 if had_selection else 1)

    def story(self, entry: Entry) -> list[Event]:
        return entries.story_of(self.session.memory, entry)

    def suspect(self, subject: Subject) -> "Suspect | None":
        """What is already known to speak against `subject`."""

    def lit_since(self) -> date:
        """A rewording from this day on is lit."""
        return date.max

    def describe_entry(self, subject: Subject, backlinks: bool = False) -> None:
        """At once with what is at hand, and again when the evidence has been found."""
        self._show_entry(subject)
        self._look_up(subject, backlinks)

    def _look_up(self, shown: Subject, backlinks: bool) -> None:
        """For `shown`, and then for the rows below it, so that the next key finds theirs ready."""
        memory, row = self.session.memory, self.rows.current_key
        wanted = (shown, *self._below())
        missing = (s for s in wanted if self._found.get(subject_key(s), _NONE).memory is not memory)
        if (subject := next(missing, None)) is None:
            self.workers.cancel_group(self, "fetch detail")
            self.call_after_refresh(self._prepare_next, row)
            return
        suspect, key = self.suspect(subject), subject_key(subject)

        def show(found: _Found) -> None:
            self._found = {**dict(list(self._found.items())[-_REMEMBERED:]), key: found}
            if not self.is_loading and self.rows.current_key == row:
                if subject is shown:
                    self._show_entry(subject, from_top=False)
                self._look_up(shown, backlinks)

        # Of a list, the item that is doubted or else the longest says most.
        longest = max(entries_of(subject), key=lambda own: len(own.text))
        focus = suspect.entry if suspect and suspect.evidence else longest
        about = next((own for own in entries_of(subject) if own.id == focus.id), entry_of(subject))
        self.fetch(lambda: _find(memory, subject, about, backlinks), show, aside="detail")

    def _below(self) -> list[Subject]:
        return list(filter(None, map(self.subject_of, self.rows.below(_AHEAD))))

    def _prepare_next(self, row: Hashable) -> None:
        """To draw a pane takes as long as to paint it, so that is done before the key."""
        if self.is_loading or self.rows.current_key != row or not (below := self._below()):
            return
        # What fails here fails again, and is reported, if the person does go there.
        with suppress(MemtuiError, OSError):
            if following := self._in_context(below[0]):
                self.detail.prepare([following])

    def _show_entry(self, subject: Subject, from_top: bool = True) -> None:
        entry, detail = entry_of(subject), self.detail
        if not (shown := self._in_context(subject)):
            self.say_empty("This entry has changed", prose(entry.text))
            return
        place = entries.place(entry, (detail.size.width or 78) - 4)
        detail.label(place, entries.origin(self.story(entry)))
        detail.show([shown], from_top)

    def _in_context(self, subject: Subject) -> InContext | None:
        """None if it was never committed, and its file has changed again."""
        memory, entry, suspect = self.session.memory, entry_of(subject), self.suspect(subject)
        found = self._found.get(subject_key(subject), _NONE)
        story, since = self.story(entry), self.lit_since()
        document = memory.document(entry)
        own = [e for e in entries_of(subject) if document.entry_by_index.get(e.index) == e]
        if not own:
            return None
        changes = {e: entries.last_change(self.story(e), e, since) for e in own[:_MOST_LIT]}
        fact = subject.fact if isinstance(subject, Item) else None
        against = suspect.evidence if suspect else ()
        distinct: dict[Hashable, Quote] = {}
        for quote in (*(_quote(memory, e, True) for e in against), *found.quotes):
            distinct.setdefault((quote.evidence.kind, quote.evidence.text), quote)
        verdict = self.session.verdict(subject)
        return InContext(
            document,
            {e: entries.lit(changes.get(e)) for e in own},
            fact.description if fact else "",
            list(entries.remarks(subject, verdict, story, changes.get(entry))),
            suspect.reasons if suspect else (),
            [word for e in against[:1] if e.kind in ("project", "commit") for word in e.words],
            suspect.doubt.remedy if suspect and suspect.doubt else "",
            list(distinct.values()) if distinct or found.has_looked else None,
            found.facts,
            self.detail.room,
        )

    def bookmark(self) -> Callable[[], bool]:
        """Puts the cursor back on the row where it is now, and says whether that is still there."""
        return partial(self.rows.go_to, self.rows.current_key)

    def copied(self) -> str:
        return "\n".join(entry.text for subject in self.subjects() for entry in entries_of(subject))

    async def do_open(self) -> None:
        subject = self.subject()
        await self.app.open_note(entry_of(subject).path, entries_of(subject), self.bookmark())

    def do_select(self) -> None:
        self.subject()
        assert self.rows.current is not None
        self.rows.selected ^= {self.rows.key(self.rows.current)}
        self.enter(self.rows)
        self.rows.step(1)

    def do_widen(self) -> None:
        here = entry_of(self.subject())
        listed = [(item, entry_of(s)) for item in self.rows.items if (s := self.subject_of(item))]
        note = [(item, entry) for item, entry in listed if entry.path == here.path]
        heading = [pair for pair in note if pair[1].headings[: len(here.headings)] == here.headings]
        for name, group in (("under this heading", heading), ("in this note", note)):
            if not {self.rows.key(item) for item, _ in group} <= self.rows.selected:
                self.rows.select([item for item, _ in group])
                self.app.say(f"Selected the {len(group)} listed {name}")
                return
        self.rows.select([])


def _find(memory: "Memory", subject: Subject, entry: Entry, backlinks: bool) -> _Found:
    try:
        facts = [
            *entries.facts(memory, entry),
            *(entries.backlinks(memory, entry) if backlinks else ()),
        ]
        if not memory.history_ready():
            return _Found(memory, (), facts)
        own = entries_of(subject)
        found = (e for e in memory.evidence(entry, 5 + len(own[1:7])) if e.entry not in own)
        return _Found(memory, [_quote(memory, evidence) for evidence in found], facts, True)
    except NotFoundError:  # a row that the next reload will replace
        return _Found(memory)


def _quote(memory: "Memory", evidence: "Evidence", is_against: bool = False) -> Quote:
    lead = entries.nearest_lead(memory, evidence.entry) if evidence.entry else ""
    return Quote(evidence, lead, is_against)
