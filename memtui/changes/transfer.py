"""Carry entries or a note from one memory into another, in the other layout's form."""

import posixpath
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.changes.edits import Append, Reword, apply_edits, require_editable, title_of
from memtui.changes.moves import move_entry
from memtui.changes.note_files import link_from_index, start_note
from memtui.errors import MemtuiError
from memtui.notes.block import LINE_END, Block
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.front_matter import front_matter_field
from memtui.notes.metadata import Meta
from memtui.notes.outline import ends_in_colon, leads, opens_list
from memtui.notes.parser import parse_blocks
from memtui.notes.snapshot import Files, Snapshot

# What must be spelled out once an entry has left its history: its sources and its date.
Origin = Callable[[Entry], Meta]
# Where the mover finds what it is to place. It is never written.
_IN_TRANSIT = "in transit.md"


class Parcel(NamedTuple):
    """One entry as Markdown that stands alone, with all that is nested under it."""

    heading: str
    markdown: str
    meta: Meta


def with_dependants(document: Document, entry: Entry) -> list[Entry]:
    """`entry`, and what hangs from it: left behind, that would read differently."""
    below = (other for other in document.entries if other.index > entry.index)
    return [entry, *(e for e in below if any(n == entry.index for n, _ in leads(document, e)))]


def pack(source: Snapshot, entries: Sequence[Entry], origin: Origin) -> list[Parcel]:
    """`entries` are of one file. A label does not travel alone, but in front of each item."""
    parcels: list[Parcel] = []
    document, nested = source.document(entries[0].path), set[int]()
    labels = {lead.position for entry in entries for lead in leads(document, entry)}
    for entry in entries:
        if source.is_inert(entry):
            raise MemtuiError(f"{entry.place} no longer counts here, and would count there")
        end = document.subtree_end(entry.index)
        is_label = entry.index in labels and opens_list(entry.block) and end == entry.index + 1
        if entry.index not in nested and not is_label:
            nested.update(range(entry.index, end))
            parcels.append(_parcel(source, entry, {**entry.meta, **origin(entry)}))
    return parcels


def _parcel(source: Snapshot, entry: Entry, meta: Meta) -> Parcel:
    document = source.document(entry.path)
    above = leads(document, entry)
    heads = [document.blocks[n].raw for n, _ in above if document.blocks[n].kind == "table_head"]
    lead_in = [text for n, text in above if document.blocks[n].kind != "table_head"]
    # The title of an index, such as Memory, says nothing about what is under it.
    titles = entry.headings[source.role(entry.path) == "index" and _has_title(document) :]
    # Between separators, a fenced block is read as a passage like any other.
    is_fence = [block.kind for block in parse_blocks(entry.text)] == ["code"]
    if entry.block.kind in ("row", "code") or is_fence:
        markdown = textwrap.dedent("".join(heads)) + textwrap.dedent(entry.text) + "\n"
        return Parcel(_joined([*titles, *lead_in]), markdown, meta)
    children = document.blocks[entry.index + 1 : document.subtree_end(entry.index)]
    below = textwrap.dedent("".join(b.raw + b.gap for b in children).replace("\r\n", "\n"))
    body = f"{_joined([*lead_in, entry.text])}\n{below}".rstrip()
    return Parcel(_joined(titles), f"- {textwrap.indent(body, '  ').lstrip()}\n", meta)


def _has_title(document: Document) -> bool:
    first = next((block for block in document.blocks if block.kind == "heading"), None)
    return first is not None and first.level == 1


def _joined(parts: Sequence[str]) -> str:
    """Outermost first. A label needs no sign after it."""
    signs = (" " if ends_in_colon(part) else " › " for part in parts)
    leading = (" ".join(part.split()) + sign for part, sign in zip(parts[:-1], signs, strict=False))
    return "".join([*leading, *parts[-1:]])


def unpack(target: Snapshot, parcels: Sequence[Parcel], path: str) -> Files:
    """Put each parcel into the note at `path`. One that is there already is not repeated."""
    require_editable(target.document(path))
    files: dict[str, bytes | None] = {}
    for parcel in parcels:
        now = target.with_files(files)
        put = _as_passage if now.document(path).separator else _as_markdown
        files |= put(now, parcel, path)
    return files


def _as_passage(target: Snapshot, parcel: Parcel, path: str) -> Files:
    text = re.sub(r"(?m)\A- |^  ", "", parcel.markdown).strip()
    if parcel.heading:
        is_prose = parcel.markdown.startswith("- ")
        text = _joined([parcel.heading, text]) if is_prose else f"{parcel.heading}\n{text}"
    own = Block("paragraph", text).normal
    if twin := next((e for e in target.document(path).entries if e.block.normal == own), None):
        return _with_meta(target, twin, parcel.meta)
    return apply_edits(target, [Append(path, text, parcel.meta)])


def _as_markdown(target: Snapshot, parcel: Parcel, path: str) -> Files:
    transit = target.with_files({_IN_TRANSIT: parcel.markdown.encode()})
    first = next(iter(transit.document(_IN_TRANSIT).entries), None)
    if first is None:
        raise MemtuiError("That entry would not be read as one in Markdown")
    files = {} if path in target.files else {path: start_note(target, path, first.text)}
    note = target.with_files(files).document(path)
    heading = _own_part(parcel.heading, note)
    if twin := _twin(note, transit.document(_IN_TRANSIT), heading):
        return _with_meta(target, twin, parcel.meta)
    files[path] = _with_section(target.with_files(files), path, heading)
    transit = transit.with_files({**files, **_with_meta(transit, first, parcel.meta)})
    moved = move_entry(transit, transit.document(_IN_TRANSIT).entries[0], path, heading or None)
    return {name: data for name, data in moved.items() if name != _IN_TRANSIT}


def _own_part(heading: str, note: Document) -> str:
    """`heading`, less what the note's title says already."""
    title = next((b.title for b in note.blocks if b.kind == "heading" and b.level == 1), "")
    return "" if heading == title else heading.removeprefix(f"{title} › ")


def _twin(note: Document, parcel: Document, heading: str) -> Entry | None:
    wanted = [entry.block.normal for entry in parcel.entries]
    for n, entry in enumerate(note.entries):
        if entry.block.normal != wanted[0] or (heading and heading not in entry.headings):
            continue
        is_free = all(note.blocks[at].kind == "table_head" for at, _ in leads(note, entry))
        if is_free and [e.block.normal for e in note.entries[n : n + len(wanted)]] == wanted:
            return entry
    return None


def _with_meta(snapshot: Snapshot, entry: Entry, meta: Meta) -> Files:
    """Sources add up; for the rest, what the entry has stands."""
    sources = list(dict.fromkeys([*entry.meta.get("source", ()), *meta.get("source", ())]))
    return apply_edits(snapshot, [Reword(entry, meta={**meta, **entry.meta, "source": sources})])


def _with_section(target: Snapshot, path: str, heading: str) -> bytes:
    note = target.document(path)
    titles = {block.title.casefold() for block in note.blocks if block.kind == "heading"}
    if not heading or heading.casefold() in titles:
        return note.data
    # The list of notes, and what the agent rebuilds, stay last.
    last = (target.layout.machine_heading, target.role(path) == "index" and "Index")
    ends = (n for n, b in enumerate(note.blocks) if b.kind == "heading" and b.title in last)
    above = "".join(block.raw + block.gap for block in note.blocks[: next(ends, None)])
    parts = (above.rstrip(), f"## {heading}", note.text[len(above) :].rstrip())
    return note.encoding.encode((note.newline * 2).join(filter(None, parts)) + note.newline)


def note_name(source: Snapshot, path: str, target: Snapshot) -> str:
    """Its own name where the other agent would find that, and else the usual note."""
    layout, name = target.layout, posixpath.basename(path)
    usual = layout.default_note(title_of(path))
    if layout.separators or source.role(path) == "index":
        return name if name in layout.separators else usual
    folders = (posixpath.dirname(usual), *(glob.partition("*")[0] for glob in layout.include))
    return next(filter(layout.holds, (posixpath.join(folder, name) for folder in folders)), usual)


def carry_note(source: Snapshot, path: str, origin: Origin, target: Snapshot, to: str) -> Files:
    """As a whole into a new note; into one that exists, entry by entry."""
    note = source.document(path)
    if not (note.separator or target.document(to).separator):
        whole = _whole_note(source, path, origin, target, to)
        if target.data(to) in (None, whole):
            return {to: whole, **link_from_index(target.with_files({to: whole}), to)}
    if source.fact(path) and target.document(to).separator:
        text = "\n".join(entry.text for entry in note.entries)
        return unpack(target, [Parcel("", text, origin(note.entries[0]))], to)
    return unpack(target, pack(source, note.entries, origin), to)


def _whole_note(source: Snapshot, path: str, origin: Origin, target: Snapshot, to: str) -> bytes:
    note = source.document(path)
    stamped = apply_edits(source, [Reword(entry, meta=origin(entry)) for entry in note.entries])
    blocks = source.with_files(stamped).document(path).blocks
    body = "".join(b.raw + b.gap for b in blocks if b.kind != "front_matter").lstrip("\r\n")
    description = front_matter_field(note, "description")
    head = start_note(target, to, description or note.entries[0].text).decode()
    if head.startswith("#"):
        # With no front matter to hold it, the description becomes the title.
        title = f"# {' '.join(description.split())}\n" if description else ""
        head = title or ("" if _has_title(note) else head)
    text = (f"{head}\n" if head else "") + LINE_END.sub("\n", body)
    return text.encode(errors="surrogateescape")
