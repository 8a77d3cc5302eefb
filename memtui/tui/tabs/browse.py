"""Browse: the notes, their entries and links; search; any past day; what was removed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from memtui.notes.display import count
from memtui.notes.entry import Entry
from memtui.recall.patterns import match_spans
from memtui.recall.query import parse_query
from memtui.tui.entry_view import EntryView
from memtui.tui.prompts.forms import fill_in
from memtui.tui.render import entries, file_tree
from memtui.tui.render.file_tree import REMOVED, TreeRow
from memtui.tui.render.rows import Label, Row
from memtui.tui.render.text import day, excerpt, hints, line, masked, plain, shortened
from memtui.tui.tabs.search_results import Elsewhere, Line, line_key, results
from memtui.tui.widgets.bar import as_many_as_fit
from memtui.tui.widgets.dialogs import Field, Picker
from memtui.tui.widgets.rows import Rows
from memtui.tui.widgets.search_line import SearchLine

if TYPE_CHECKING:
    from memtui.memory import Memory

_FILTERS = 'Words, "a phrase", file: verdict: by: source: is: since: until:'
_BESIDE_A_RESULT = 26
_READ = "Read this note"


@dataclass(frozen=True)
class Position:
    """Where the person is, so that Esc can return there."""

    path: str = ""
    entry_id: str = ""
    query: str = ""
    day: date | None = None
    tab: str = "browse"


class Listing(NamedTuple):
    nodes: list[TreeRow]
    entries: list[Entry]
    skipped: dict[str, str]
    # The line of each file past which the agent does not load it.
    cuts: dict[str, int]


class BrowseTab(EntryView[Listing, Line]):
    scopes = ("Browse", "On an entry")
    footer = "search open back day edit remove blame source add move context ask undo"
    needs_history = False

    def __init__(self) -> None:
        self._files = Rows(file_tree.node_row, lambda node: node.path, self._file_moved, "side")
        self.rows = Rows(self._draw, line_key, self.describe)
        super().__init__(self._files, self.rows)
        self._query = self.search_line = SearchLine(_FILTERS, self._query_changed)
        self._listing = Listing([], [], {}, {})
        self._place = Position()
        self._trail: list[Position] = []

    def load(self, memory: "Memory") -> Listing:
        when = self._place.day
        found, files = memory.entries(when), memory.files(when)
        cuts = {} if when else {load.path: load.cut.start for load in memory.loads() if load.cut}
        return Listing(file_tree.nodes(files, found), found, memory.skipped(), cuts)

    def show(self, listing: Listing) -> None:
        self._listing = listing
        self._files.label("Notes")
        self._files.fill(listing.nodes)
        self._list(keep_place=True)

    def _file_moved(self) -> None:
        node = self._files.current
        if node and node.path != self._place.path:
            # The first note is chosen by the load, perhaps while a search is being typed.
            if self._place.path:
                self._query.set("")
            self._place = replace(self._place, path=node.path, query=self._query.value)
            self._list()

    def _query_changed(self, query: str) -> None:
        if query != self._place.query:
            self._place = replace(self._place, query=query)
            self._list()

    def _list(self, keep_place: bool = False) -> None:
        self.stop_fetching()
        self.set_class(bool(self._place.query), "-searching")
        node = self._files.current
        if self._place.query.strip() or self._place.path == REMOVED:
            self._search(keep_place)
        elif node:
            held = [entry for entry in self._listing.entries if node.holds(entry)]
            lines = list(file_tree.under_headings(held, show_paths=node.role is None))
            cut = self._listing.cuts.get(node.path, 0)
            hidden = (n for n, x in enumerate(lines) if isinstance(x, Entry) and x.end_line >= cut)
            if cut and (first := next(hidden, None)) is not None:
                lines.insert(first, Label("✂ The agent does not load what follows", "bad"))
            self._fill(line(node.path), lines, keep_place)

    def _search(self, keep_place: bool) -> None:
        place, memory, others = self._place, self.session.memory, self.session.others
        query, in_removed = place.query, place.path == REMOVED

        def search() -> list[Line | Label]:
            if in_removed:
                return list(memory.search(query, among=memory.removed()))
            return results(memory, others, query, place.day)

        title = Text("Removed entries" if in_removed else "Results")
        self.fetch(search, lambda lines: self._fill(title, lines, keep_place))

    def _fill(self, title: Text, lines: Sequence[Line | Label], keep_place: bool) -> None:
        before = self.rows.current
        self.rows.label(title, count(sum(not isinstance(x, Label) for x in lines), "entry"))
        self.rows.fill(lines, from_top=not keep_place)
        if self._place.entry_id:
            self.rows.go_to(self._place.entry_id)
            self._place = replace(self._place, entry_id="")
        elif keep_place and isinstance(before, Entry) and not self.rows.go_to(before.id):
            self.rows.go_to((self.session.follow(before) or before).id)

    def _draw(self, item: Line) -> Row:
        entry, query = (item if isinstance(item, Entry) else item.entry), self._place.query
        verdict = self.session.verdict(item) if isinstance(item, Entry) else None
        memory = self.session.memory if isinstance(item, Entry) else item.memory
        text = entries.row_text(entry)
        is_mixed = bool(query) or self._place.path == REMOVED
        lead = entries.row_lead(entry, memory if is_mixed else None)
        if query:
            room = self.rows.size.width - _BESIDE_A_RESULT - lead.cell_len
            text = _matching_part(query, entry, room) or text
        for start, end in match_spans(query, text.plain) if query else ():
            text.stylize("match", start, end)
        indent = "" if is_mixed else " " * min(len(entry.block.prefix.expandtabs(2)) - 2, 8)
        name = _note_and_day(memory, entry) if is_mixed else Text()
        return Text.assemble(entries.verdict_sign(verdict), " ", indent, lead, text), name

    def summary(self, width: int) -> Text:
        listing, when = self._listing, self._place.day
        files = sum(node.role is not None for node in listing.nodes)
        problems = [f.problem for f in parse_query(self._place.query).filters if f.problem]
        parts = [
            Text(f" As on {day(when)}", "caution") if when else Text(" Now", "bold"),
            Text("changes go to today's memory" if when else "", "caution"),
            *(line(problem, "caution") for problem in problems),
            Text(f"{count(len(listing.entries), 'entry')} in {count(files, 'note')}"),
            *(line(f"skipped {path}: {why}", "caution") for path, why in listing.skipped.items()),
            Text(f"{self.session.memory.layout} layout", "muted"),
        ]
        return as_many_as_fit(parts, width, " · ")

    def describe(self) -> None:
        current, path = self.rows.current, self._place.path
        if isinstance(current, Entry):
            self.describe_entry(current, backlinks=True)
        elif current:
            self.detail.label(line(f"{current.memory.root.name}: {current.entry.place}", "bold"))
            offer = hints({"enter": "switch to that memory"})
            self.detail.show([plain(current.entry.text, "bold"), Text(), offer])
        elif self._place.query:
            self.say_empty("Nothing matches", "Try fewer words.", hints({"escape": "clear"}))
        elif path in self._listing.skipped:
            self.say_empty("This file was skipped", plain(self._listing.skipped[path]))
        elif path == REMOVED:
            self.say_empty("Nothing has been removed", "What goes from memory is listed here.")
        else:
            self.say_empty("No entries here", hints({"+": "add one"}))

    def do_search(self) -> None:
        self._query.open()
        self.enter(self.rows)

    async def go_back(self) -> bool:
        if await super().go_back():
            return True
        if self._trail and not self._place.query:
            await self._go(self._trail.pop())
        elif self._query.is_open:
            self._query.close()
        elif self._place.day:
            await self._go(replace(self._place, day=None))
        else:
            return False
        return True

    async def reveal(self, entry: Entry | str, came_from: str) -> None:
        """Show a note; or an entry where it stands now, or among the removed ones."""
        if isinstance(entry, str):
            return await self._visit(Position(entry), came_from)
        now = self.session.follow(entry)
        return await self._visit(
            Position(now.path, now.id) if now else Position(REMOVED, entry.id), came_from
        )

    async def _visit(self, place: Position, came_from: str = "browse") -> None:
        current = self.rows.current
        here = replace(self._place, entry_id=line_key(current) if current else "", tab=came_from)
        self._trail = [*self._trail, here] if came_from == "browse" else [here]
        await self._go(place)

    async def _go(self, place: Position) -> None:
        is_other_day, self._place = place.day != self._place.day, replace(place, tab="browse")
        self._query.set(place.query)
        if is_other_day:
            await self.app.reload()
            self._place = replace(place, tab="browse")
        self._files.go_to(place.path)
        self._list()
        self.enter(self.rows)
        if place.tab != "browse":
            await self.app.go_to(place.tab)

    async def do_open(self) -> None:
        current, memory = self.rows.current, self.session.memory
        if self.pane is self._files:
            if (node := self._files.current) and node.role and not self._place.day:
                await self.app.open_note(node.path, (), lambda: False)
            else:
                self.enter(self.rows)
        elif isinstance(current, Elsewhere):
            await self.app.use_memory(current.memory)
            await self.app.show_entry(current.entry)
        elif current and self._place.query:
            await self._visit(
                replace(self._place, path=current.path, entry_id=current.id, query="")
            )
        elif entry := entries.entry_of(self.subject()):
            ways = {f"→ {path}": Position(path) for path in memory.targets(entry)}
            if len(ways) != 1:
                ways |= {f"← {e.place}": Position(e.path, e.id) for e in memory.backlinks(entry)}
            names = [*ways] if memory.targets(entry) else [_READ, *ways]
            way = names[0] if len(names) == 1 else await self.app.ask(Picker("Go to", names))
            if way == _READ:
                await super().do_open()
            elif way:
                await self._visit(replace(ways[way], day=self._place.day))

    async def do_day(self) -> None:
        field = Field("Day", example="2026-10-05, yesterday or 7d; nothing for now")

        async def go(when: str) -> None:
            await self._go(replace(self._place, day=self.session.memory.window(when or None).since))

        await fill_in(self.app, "See the memory as it was", [field], go)

    @property
    def query_text(self) -> str:
        return self._place.query

    def note(self) -> str:
        node = self._files.current
        if self.pane is self._files and node and node.path != REMOVED:
            return node.path
        return super().note()


def _matching_part(query: str, entry: Entry, width: int) -> Text | None:
    """The words around a match that would lie beyond the row's end."""
    text = masked(entry.text)
    spans = match_spans(query, text)
    if not spans or Text(text[: spans[0][1]]).cell_len < width * 2 // 3:
        return None
    return excerpt(text, list(dict.fromkeys(text[a:b] for a, b in spans)), max(width, 20))


def _note_and_day(memory: "Memory", entry: Entry) -> Text:
    """The day on which it got its present words."""
    name, story = shortened(entries.note_name(entry), 14), entries.story_of(memory, entry)
    written = next((event.commit.date for event in story if event.entry.text == entry.text), None)
    return name + Text(f" {day(written.date())[4:]:>6}" if written else "", "info")
