"""Edits by entry, and the new bytes that they give. Every other byte stays as it was."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from memtui.changes.emptied import emptied
from memtui.changes.sections import neutral_place, section_end
from memtui.changes.tables import CELL_EDGE
from memtui.errors import DecisionNeededError, MemtuiError
from memtui.notes import separated
from memtui.notes.block import BULLET, ENTRY_KINDS, LINE, LINE_END, Block, item_line
from memtui.notes.document import Document
from memtui.notes.encoding import readable
from memtui.notes.entry import Entry
from memtui.notes.metadata import (
    Meta,
    parse_metadata,
    render_metadata,
    split_metadata,
    update_metadata,
)
from memtui.notes.parser import parse_blocks
from memtui.notes.snapshot import Snapshot


@dataclass(frozen=True)
class Reword:
    """Set an entry's text, some of its metadata keys, or both. No values drops a key."""

    entry: Entry
    text: str | None = None
    meta: Meta = field(default_factory=dict)


@dataclass(frozen=True)
class Remove:
    """Remove one entry. Whatever was nested under it stays, one level up."""

    entry: Entry


@dataclass(frozen=True)
class Append:
    """Add a list item to a file, at the end of a section if named. Either is made if need be."""

    path: str
    text: str
    meta: Meta = field(default_factory=dict)
    heading: str | None = None


Edit = Reword | Remove | Append


def apply_edits(
    snapshot: Snapshot, edits: Iterable[Edit], tidy: bool = False
) -> dict[str, bytes | None]:
    """The files that `edits` change. Entries are found again in `snapshot`, or it refuses.

    With `tidy`, what the removals leave empty goes too.
    """
    by_path: dict[str, list[Edit]] = {}
    for edit in edits:
        path = note_path(edit.path) if isinstance(edit, Append) else edit.entry.path
        by_path.setdefault(path, []).append(edit)
    files: dict[str, bytes | None] = {}
    for path, own in by_path.items():
        document = snapshot.document(path)
        require_editable(document)
        in_place = [edit for edit in own if not isinstance(edit, Append)]
        text = _edit_entries(snapshot, path, in_place, tidy)
        if path not in snapshot.files and not document.separator:
            text = f"# {title_of(path)}\n"
        for edit in own:
            if isinstance(edit, Append) and document.separator:
                entry = _passage(edit.text) + render_metadata(edit.meta)
                text = separated.with_entry(text, entry, document.separator, document.newline)
            elif isinstance(edit, Append):
                text = _append(text, edit, document.newline, snapshot.role(path) == "log")
        if (data := document.encoding.encode(text)) != snapshot.data(path):
            files[path] = data
    return files


def require_editable(document: Document) -> None:
    if document.skipped:
        raise MemtuiError(f"{document.path} cannot be edited: {document.skipped}")


def note_path(name: str) -> str:
    """`name` as a path under the memory root, or an error if it would leave the root."""
    path = posixpath.normpath(name.replace("\\", "/"))
    parts = path.lower().split("/")
    if path == "." or re.match(r"/|~|[A-Za-z]:", path) or ".." in parts or ".git" in parts:
        raise MemtuiError(
            f"{name!r} is not a file inside the memory", "Give a path such as tools/ci.md."
        )
    if re.search(r"[\x00-\x1f]", path):
        raise MemtuiError(f"{name!r} holds a control character")
    return path


def find_again(document: Document, entry: Entry) -> Entry:
    """`entry` in a later version of its file."""
    twins = [other for other in document.entries if other.text == entry.text]
    if len(twins) > 1 or entry.occurrence:
        # Another copy may have come or gone above it, so the count alone proves nothing.
        twins = [t for t in twins if (t.headings, t.meta) == (entry.headings, entry.meta)]
        if len(twins) > 1:
            twins = [twin for twin in twins if twin == entry]
    elif twins and twins[0].headings != entry.headings and _has_section(document, entry):
        # What is left may be a copy that was under another heading all along.
        twins = []
    if not twins:
        raise DecisionNeededError(
            f"The entry at {entry.place} has changed since you saw it", "Look at it again."
        )
    return twins[0]


def _has_section(document: Document, entry: Entry) -> bool:
    titles = {block.title for block in document.blocks if block.kind == "heading"}
    return titles.issuperset(entry.headings)


def start_with_marker(snapshot: Snapshot, entry: Entry) -> int:
    """The position of an entry's first block: some comments belong to the entry below them."""
    blocks, own = snapshot.document(entry.path).blocks, snapshot.layout.entry_comments
    start = entry.index
    while start and blocks[start - 1].kind == "marker":
        if not blocks[start - 1].text.lstrip().startswith(own):
            break
        start -= 1
    return start


def _edit_entries(snapshot: Snapshot, path: str, edits: list[Reword | Remove], tidy: bool) -> str:
    document = snapshot.document(path)
    blocks = document.blocks
    raws, removed, reworded = [block.raw for block in blocks], set[int](), set[int]()
    for edit in edits:
        entry = find_again(document, edit.entry)
        index = entry.index
        if isinstance(edit, Remove):
            removed.update(range(start_with_marker(snapshot, entry), index + 1))
        else:
            raws[index] = _reworded(Block(blocks[index].kind, raws[index]), edit, document)
            reworded.add(index)
    if tidy and removed:
        removed |= emptied(document, removed) - reworded
    expected = [
        Block(block.kind, raws[n]).text if n in reworded else block.text
        for n, block in enumerate(blocks)
        if block.kind in ENTRY_KINDS and n not in removed
    ]
    for index in sorted(removed, reverse=True):
        _lift_children(raws, document, index)
    # Without a blank line between them, the neighbours of a removed entry may run together.
    for spacer in ("", document.newline):
        text = _joined(raws, [block.gap for block in blocks], removed, spacer)
        # Fenced blocks are not compared: one comes to stand alone when its item goes.
        if not edits or [b.text for b in document.parse(text) if b.kind in ENTRY_KINDS] == expected:
            return text
    raise MemtuiError(
        f"That would change how the entries around it in {document.path} are read",
        "Make this change in an editor.",
    )


def _joined(raws: list[str], gaps: list[str], removed: set[int], spacer: str) -> str:
    above = None
    for index in range(len(raws)):
        if index not in removed:
            above = index
        elif above is not None and index == len(raws) - 1:
            gaps[above] = gaps[index]
        elif above is not None:
            gaps[above] = gaps[above] or gaps[index] or spacer
    return "".join(raws[n] + gaps[n] for n in range(len(raws)) if n not in removed)


def _lift_children(raws: list[str], document: Document, index: int) -> None:
    end = document.subtree_end(index)
    if end > index + 1:
        own, child = (_indent(document.blocks[n].raw) for n in (index, index + 1))
        shift = re.compile(rf"^((?:[ \t]*> ?)*)[ \t]{{0,{max(child - own, 0)}}}")
        for n in range(index + 1, end):
            raws[n] = "".join(shift.sub(r"\1", line) for line in LINE.findall(raws[n]))


def _indent(raw: str) -> int:
    return len(raw) - len(raw.lstrip(" \t>"))


def _reworded(block: Block, edit: Reword, document: Document) -> str:
    newline, separator = document.newline, document.separator
    if block.kind == "code":
        return _reworded_code(block, edit, newline)
    if edit.text is None:
        end = len(block.raw) - len(block.tail)
        suffix = update_metadata(block.suffix, edit.meta)
        return block.raw[: end - len(block.suffix)] + suffix + block.tail
    text = _passage(edit.text) if separator else _tidy(edit.text)
    if block.kind == "item":
        text = re.sub(r"^[-*+•][ \t]+", "", text)
    text, typed = split_metadata(text)
    suffix = update_metadata(block.suffix, {**edit.meta, **parse_metadata(typed)})
    raw = block.rewritten(text, suffix, newline)
    if separator:
        separated.require_one_entry(raw, separator)
    elif block.kind != "row":
        _require_one_entry(raw, block.kind)
    elif "\n" in text or len(CELL_EDGE.findall(raw)) != len(CELL_EDGE.findall(block.raw)):
        raise MemtuiError(
            "A table row stays one line, with the same cells", "Write a `|` in a cell as `\\|`."
        )
    return raw


def _reworded_code(block: Block, edit: Reword, newline: str) -> str:
    """Code keeps its indentation and blank lines, and its fences if the new text has none."""
    text = block.text if edit.text is None else edit.text
    _tidy(text)
    text = LINE_END.sub("\n", readable(text)).strip("\n")
    if not text.lstrip(" \t>").startswith(("```", "~~~")):
        opening, *_, closing = block.text.split("\n")
        text = f"{opening}\n{text}\n{closing}"
    typed = Block("code", text)
    suffix = update_metadata(block.suffix, {**edit.meta, **typed.meta})
    raw = block.rewritten(typed.text, suffix, newline)
    if [(b.kind, b.is_entry) for b in parse_blocks(raw)] != [("code", True)]:
        raise MemtuiError(
            "That text would not stay one fenced block", "It needs a fence at each end, only."
        )
    return raw


def _tidy(text: str) -> str:
    lines = [line.lstrip(" \t") for line in LINE_END.split(readable(text.strip()))]
    if not any(lines):
        raise MemtuiError("An entry needs some text", "To remove an entry, use `memtui rm`.")
    return "\n".join(line for line in lines if line)


def _passage(text: str) -> str:
    """Between separators an entry may hold blank lines."""
    _tidy(text)
    return "\n".join(line.strip() for line in LINE.findall(readable(text.strip())))


def _require_one_entry(raw: str, kind: str) -> None:
    blocks = parse_blocks(raw.lstrip())
    if len(blocks) != 1 or blocks[0].kind != kind:
        raise MemtuiError(
            "That text would not stay one entry",
            "No line may start a list, a heading, a table or a code block.",
        )


def title_of(path: str) -> str:
    words = re.sub(r"[-_]+", " ", posixpath.splitext(posixpath.basename(path))[0]).strip()
    return words[:1].upper() + words[1:]


def _append(text: str, edit: Append, newline: str, is_log: bool) -> str:
    blocks = parse_blocks(text)
    end = section_end(blocks, edit.heading) if edit.heading else neutral_place(blocks, is_log)
    before = "".join(block.raw + block.gap for block in blocks[:end])
    after = text[len(before) :]
    last = blocks[:end][-1] if blocks[:end] else None
    gap = last.gap if last else ""
    before = before[: len(before) - len(gap)]
    if before and not before.endswith(("\n", "\r")):
        before += newline
    top = _outermost_at_end(blocks[:end])
    in_list = top is not None and top.kind == "item" and ">" not in top.prefix
    if end is None:
        before += f"{newline if before else ''}## {edit.heading}{newline}"
        in_list = False
    marker = "- "
    if top and in_list:
        marker = re.sub(r"\d+|\w+、", _next_number, top.prefix)
    elif before:
        before += newline
    body = re.sub(rf"^(?:{BULLET})+", "", " ".join(map(str.strip, _tidy(edit.text).split("\n"))))
    line = item_line(marker, body) + render_metadata(edit.meta) + newline
    _require_one_entry(line, "item")
    return before + line + (gap or (newline if after and not in_list else "")) + after


def _next_number(number: re.Match[str]) -> str:
    """A list counted in Chinese numerals goes on with a bullet."""
    return str(int(number[0]) + 1) if number[0].isdecimal() else "- "


def _outermost_at_end(blocks: list[Block]) -> Block | None:
    """The last block or, where `blocks` end in a list, its last least indented item."""
    tops = [block for block in reversed(blocks) if not block.up]
    items = takewhile(lambda block: block.kind == "item", tops)
    return min(items, key=lambda item: _indent(item.raw), default=next(iter(tops), None))
