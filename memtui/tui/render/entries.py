"""An entry as a row, and in detail with its verdict and history."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from memtui.audit.item import Item
from memtui.errors import NotFoundError
from memtui.history.history import Event
from memtui.notes.entry import Entry
from memtui.notes.outline import opens_list
from memtui.tui.render.text import (
    Hanging,
    cells,
    day,
    indented,
    line,
    masked,
    plain,
    prose,
    prose_line,
    shortened,
)
from memtui.tui.render.word_diff import apart_from, is_rewrite, word_diff
from memtui.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from memtui.memory import Memory

# A queue item also stands for a dream's removal of an entry.
Subject = Item | Entry

VERDICT_SIGNS = {
    "ok": ("✓", "good"),
    "wrong": ("✗", "bad"),
    "stale": ("◷", "caution"),
    "noise": ("≈", "muted"),
    "unsure": ("?", "info"),
    "disputed": ("≠", "bad"),
}
KIND_SIGNS = {
    "added": ("+", "good"),
    "restored": ("↺", "good"),
    "removed": ("−", "bad"),
    "came-and-went": ("±", "caution"),
    "reworded": ("~", "caution"),
    "reformatted": ("=", "muted"),
    "moved": ("→", "info"),
    "merged": ("⊕", "caution"),
    "split": ("÷", "caution"),
}
WRITER_STYLES = {"dream": "dream", "session": "", "person": "info"}
_LEAD_IN_A_ROW = 24
_MOST_IN_A_ROW = 7


def entry_of(subject: Subject) -> Entry:
    return subject.entry if isinstance(subject, Item) else subject


def is_removal(subject: Subject) -> bool:
    return isinstance(subject, Item) and subject.kind == "removed"


def subject_key(subject: Subject) -> tuple[str, bool]:
    return entry_of(subject).id, is_removal(subject)


def verdict_sign(verdict: Verdict | None) -> Text:
    return Text(*VERDICT_SIGNS[verdict.value]) if verdict else Text(" ")


def entries_of(subject: Subject) -> Sequence[Entry]:
    """All that a verdict on `subject` covers."""
    fact = subject.fact if isinstance(subject, Item) else None
    return fact.entries if fact else [entry_of(subject)]


def row_text(entry: Entry, memory: "Memory | None" = None, is_done: bool = False) -> Text:
    """With `memory`, after what it hangs from."""
    text = masked(entry.text)
    text = " · ".join(filter(None, cells(text))) if entry.block.kind == "row" else text
    return Text.assemble(row_lead(entry, memory), prose_line(text, "muted" if is_done else ""))


def row_lead(entry: Entry, memory: "Memory | None") -> Text:
    if not (memory and (lead := nearest_lead(memory, entry))):
        return Text()
    return Text.assemble(shortened(prose_line(lead), _LEAD_IN_A_ROW), " › ", style="muted")


def subject_text(memory: "Memory", item: Item, is_done: bool) -> Text:
    """A label is followed by its list, and a note that is one fact goes by its description."""
    if item.fact and item.fact.description:
        return prose_line(item.fact.description, "muted" if is_done else "")
    first, *rest = entries_of(item)[:_MOST_IN_A_ROW]
    others = Text(" · ", "muted").join(row_text(entry, None, is_done) for entry in rest)
    gap = "" if not rest else " " if opens_list(first.block) else " · "
    return Text.assemble(row_text(first, memory, is_done), (gap, "muted"), others)


def lead_in(memory: "Memory | None", entry: Entry) -> Iterator[RenderableType]:
    """On lines of their own, to stand above the entry."""
    leads = memory.lead_in(entry) if memory else []
    return (prose_line(lead, "muted") for lead in leads)


def nearest_lead(memory: "Memory", entry: Entry) -> str:
    """What `entry` hangs from directly, apart from a table's head."""
    leads = [lead for lead in memory.lead_in(entry) if not lead.startswith("|")]
    return leads[-1] if leads else ""


def note_name(entry: Entry) -> Text:
    return line(entry.path.rpartition("/")[2].removesuffix(".md"), "muted")


def place(entry: Entry, width: int = 200) -> Text:
    """Where there is little room, the folders give way to the headings."""
    name = re.sub(r"[\W_]", "", entry.path.rpartition("/")[2].removesuffix(".md")).casefold()
    headings = [h for h in entry.headings if re.sub(r"[\W_]", "", h).casefold() != name]
    whole, short = entry.place, entry.place.rpartition("/")[2]
    for where, above in ((whole, headings), (whole, headings[-2:]), (short, headings[-2:])):
        text = Text(" › ").join([line(where, "bold"), *map(prose_line, above)])
        if text.cell_len <= width:
            return text
    return Text(" › ").join([line(short, "bold"), *map(prose_line, headings[-1:])])


def story_of(memory: "Memory", entry: Entry) -> list[Event]:
    """Empty until history is read, and for a row that the next reload will replace."""
    try:
        return memory.blame(entry) if memory.history_ready() else []
    except NotFoundError:
        return []


def origin(story: Sequence[Event]) -> Text:
    """Its history, folded to a line for the pane's border."""
    if not story:
        return Text()
    first, *later = story
    if not first.commit.hash:
        return Text("not committed yet", "caution")
    words = f"written {day(first.commit.date.date())} by {first.agent}"
    if changes := [event for event in later if event.kind not in ("reformatted", "moved")]:
        last = changes[-1]
        times = sum(event.kind == last.kind for event in changes)
        often = {1: "", 2: " twice, last"}.get(times, f" {times} times, last")
        who = "a dream" if last.writer == "dream" else last.agent
        by = "" if who == first.agent else f" by {who}"
        words += f", {last.kind}{often} {day(last.commit.date.date())}{by}"
    return line(words)


def verdict_remark(verdict: Verdict, before: str = "") -> tuple[Text, Text]:
    return verdict_sign(verdict), Text.assemble(before, _verdict_words(verdict))


def last_change(story: Sequence[Event], entry: Entry, since: date) -> Event | None:
    """The rewording or merge that gave `entry` its words, if a dream did or it is from `since`."""
    wordings = (e for e in story if e.entry.text == entry.text and e.kind != "removed")
    event = next((e for e in wordings if all(b.text != entry.text for b in e.before)), None)
    if event is None or not event.before or event.kind == "reformatted" or since == date.max:
        return None
    return event if event.writer == "dream" or event.commit.date.date() >= since else None


def lit(change: Event | None) -> Text | None:
    """The entry's text with what changed lit; None to show it as it is."""
    if change is None or change.entry.block.kind == "row":
        return None
    before, after = [entry.text for entry in change.before], change.entry.text
    if _is_told_apart(change):
        return apart_from(after, before, "inserted")
    return word_diff(before[0], after)


def _is_told_apart(change: Event) -> bool:
    """Whether the earlier words are shown below the entry, and not inside it."""
    is_plain = change.kind == "reworded" and change.entry.block.kind != "row"
    return not is_plain or is_rewrite(change.before[0].text, change.entry.text)


def remarks(
    subject: Subject, verdict: Verdict | None, story: Sequence[Event], change: Event | None
) -> Iterator[tuple[Text, Text]]:
    if verdict:
        yield verdict_remark(verdict)
    elif isinstance(subject, Item) and subject.earlier:
        yield verdict_remark(subject.earlier, "Earlier: ")
    if isinstance(subject, Item) and is_removal(subject):
        what = "A dream removed this" if subject.writer == "dream" else "This went in a sharp loss"
        yield Text("−", "bad"), Text(f"{what}. o if that was right; r restores it.")
    elif story and story[-1].kind == "removed":
        yield Text("−", "bad"), Text("No longer in memory; r restores it.")
    elif change and _is_told_apart(change):
        for earlier in change.before[:_MOST_IN_A_ROW]:
            yield Text(" was", "muted"), apart_from(earlier.text, [change.entry.text], "bad")


def _verdict_words(verdict: Verdict) -> Text:
    words = Text.assemble((verdict.value, VERDICT_SIGNS[verdict.value][1]))
    words += line(f", said {verdict.by} on {day(verdict.at.astimezone().date())}", "muted")
    return words + plain(f": {verdict.note}") if verdict.note else words


def history(story: Sequence[Event], limit: int | None = None) -> Iterator[RenderableType]:
    """Newest first. Without a `limit`, each commit's subject is shown too."""
    recent = list(reversed(story))
    hidden = len(recent) - 1 - limit if limit is not None else 0
    for n, event in enumerate(recent):
        if limit is not None and limit <= n < len(recent) - 1:
            if n == limit:
                yield Text(f"⋮ {hidden} more; b shows them all", "muted")
            continue
        yield _event_line(event)
        if limit is None and event.commit.hash:
            yield indented(plain(f"{event.commit.date:%H:%M}  {event.commit.subject}", "muted"))
        yield from map(indented, _event_change(event, show_text=limit is None))


def _event_line(event: Event) -> Text:
    commit = event.commit
    return Text.assemble(
        (f"{day(commit.date.date()):<11}", "muted"),
        " ",
        (f"{event.writer:<8}", WRITER_STYLES[event.writer]),
        (f"{event.kind:<12}", KIND_SIGNS[event.kind][1]),
        line(f"{commit.short} {event.agent}", "muted"),
        no_wrap=True,
        overflow="ellipsis",
    )


def _event_change(event: Event, show_text: bool) -> Iterator[RenderableType]:
    for path in dict.fromkeys(entry.path for entry in event.before):
        if path != event.entry.path:
            yield line(f"{path} → {event.entry.path}", "info")
    if event.kind in ("merged", "split"):
        yield from (Hanging(Text("from", "muted"), prose(entry.text)) for entry in event.before)
    elif event.kind == "reworded":
        yield word_diff(event.before[0].text, event.entry.text, elide=not show_text)
    elif show_text and not event.before and event.kind == "added":
        yield prose(event.entry.text)


def facts(memory: "Memory", entry: Entry) -> Iterator[RenderableType]:
    rows = {"source": memory.sources(entry)}
    rows |= {key: values for key, values in entry.meta.items() if key != "source"}
    rows["links to"] = memory.targets(entry)
    return _table(rows)


def backlinks(memory: "Memory", entry: Entry) -> Iterator[RenderableType]:
    """Apart from the other facts, since finding these means parsing every note."""
    return _table({"backlinks": list(dict.fromkeys(e.path for e in memory.backlinks(entry)))})


def _table(rows: dict[str, list[str]]) -> Iterator[RenderableType]:
    for key, values in rows.items():
        if values:
            yield Hanging(line(f"{key:<11}", "muted"), plain(", ".join(values)))
