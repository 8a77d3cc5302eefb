"""Edits by entry, and the new bytes that they give. Every other byte stays as it was."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from memtui.errors import DecisionNeededError, MemtuiError
from memtui.notes.block import BULLET, LINE, Block
from memtui.notes.document import Document
from memtui.notes.encoding import UNDECODED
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
    """Add a list item at the end of a section or a file, making either if need be."""

    path: str
    text: str
    meta: Meta = field(default_factory=dict)
    heading: str | None = None


Edit = Reword | Remove | Append


def apply_edits(snapshot: Snapshot, edits: Iterable[Edit]) -> dict[str, bytes | None]:
    """The files that `edits` change. Entries are found again in `snapshot`, or it refuses."""
    by_path: dict[str, list[Edit]] = {}
    for edit in edits:
        path = note_path(edit.path) if isinstance(edit, Append) else edit.entry.path
        by_path.setdefault(path, []).append(edit)
    files: dict[str, bytes | None] = {}
    for path, own in by_path.items():
        document = snapshot.document(path)
        if document.skipped:
            raise MemtuiError(f"{path} cannot be edited: {document.skipped}")
        text = _edit_entries(document, [edit for edit in own if not isinstance(edit, Append)])
        if path not in snapshot.files:
            text = _new_note(path)
        for edit in own:
            if isinstance(edit, Append):
                text = _append(text, edit, document.newline)
        if (data := document.encoding.encode(text)) != snapshot.data(path):
            files[path] = data
    return files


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
        alike = [t for t in twins if (t.headings, t.meta) == (entry.headings, entry.meta)]
        twins = alike if len(alike) == 1 else [t for t in alike if t.occurrence == entry.occurrence]
    if not twins:
        raise DecisionNeededError(
            f"The entry at {entry.place} has changed since you saw it", "Look at it again."
        )
    return twins[0]


def _edit_entries(document: Document, edits: list[Reword | Remove]) -> str:
    blocks = document.blocks
    raws, gaps = [block.raw for block in blocks], [block.gap for block in blocks]
    removed = set()
    for edit in edits:
        index = find_again(document, edit.entry).index
        if isinstance(edit, Remove):
            removed.add(index)
        else:
            raws[index] = _reworded(Block(blocks[index].kind, raws[index]), edit, document.newline)
    for index in sorted(removed, reverse=True):
        _lift_children(raws, document, index)
    above = None
    for index in range(len(blocks)):
        if index not in removed:
            above = index
            continue
        if above is not None and (index == len(blocks) - 1 or not gaps[above]):
            gaps[above] = gaps[index]
        raws[index] = gaps[index] = ""
    return "".join(raw + gap for raw, gap in zip(raws, gaps, strict=True))


def _lift_children(raws: list[str], document: Document, index: int) -> None:
    end = document.subtree_end(index)
    if end > index + 1:
        own, child = (_indent(document.blocks[n].raw) for n in (index, index + 1))
        shift = re.compile(rf"^[ \t]{{0,{max(child - own, 0)}}}")
        for n in range(index + 1, end):
            raws[n] = "".join(shift.sub("", line) for line in LINE.findall(raws[n]))


def _indent(raw: str) -> int:
    return len(raw) - len(raw.lstrip(" \t"))


def _reworded(block: Block, edit: Reword, newline: str) -> str:
    text, typed = (block.text, "") if edit.text is None else split_metadata(_tidy(edit.text))
    suffix = update_metadata(block.suffix, {**parse_metadata(typed), **edit.meta})
    raw = block.rewritten(text, suffix, newline)
    if edit.text is not None:
        _require_one_entry(raw, block.kind if block.prefix.strip() or "|" in block.tail else None)
    return raw


def _tidy(text: str) -> str:
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", UNDECODED.sub("\ufffd", text))]
    if not any(lines):
        raise MemtuiError("An entry needs some text", "To remove an entry, use `memtui rm`.")
    return "\n".join(line for line in lines if line)


def _require_one_entry(raw: str, kind: str | None) -> None:
    blocks = parse_blocks(raw.lstrip())
    if len(blocks) != 1 or not blocks[0].is_entry or (kind and blocks[0].kind != kind):
        raise MemtuiError(
            "That text would not stay one entry",
            "No line may start a list, heading or code block, and a table row keeps its `|` cells.",
        )


def _new_note(path: str) -> str:
    words = re.sub(r"[-_]+", " ", posixpath.splitext(posixpath.basename(path))[0]).strip()
    return f"# {words[:1].upper()}{words[1:]}\n"


def _append(text: str, edit: Append, newline: str) -> str:
    blocks = parse_blocks(text)
    end = _section_end(blocks, edit.heading)
    before = "".join(block.raw + block.gap for block in blocks[:end])
    after = text[len(before) :]
    last = blocks[:end][-1] if blocks[:end] else None
    gap = last.gap if last else ""
    before = before[: len(before) - len(gap)]
    if before and not before.endswith(("\n", "\r")):
        before += newline
    top = next((b for b in reversed(blocks[:end]) if not b.up), None)
    in_list = top is not None and top.kind == "item" and ">" not in top.prefix
    if end is None:
        before += f"{newline if before else ''}## {edit.heading}{newline}"
        in_list = False
    marker = "- "
    if top and in_list:
        marker = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), top.prefix)
    elif before:
        before += newline
    body = re.sub(rf"^(?:{BULLET})+", "", " ".join(_tidy(edit.text).split("\n")))
    line = marker + body + render_metadata(edit.meta) + newline
    _require_one_entry(line, "item")
    return before + line + (gap or (newline if after and not in_list else "")) + after


def _section_end(blocks: list[Block], heading: str | None) -> int | None:
    """Where a section's own entries end; None if there is no such section.

    With no heading: above `## Index`, whose links come last, or else the end of the file.
    """
    titles = [(n, b.title.casefold()) for n, b in enumerate(blocks) if b.kind == "heading"]
    if heading is None:
        index = (n for n, title in titles if title == "index" and blocks[n].level > 1)
        return next(index, len(blocks))
    start = next((n for n, title in titles if title == heading.casefold()), None)
    return None if start is None else next((n for n, _ in titles if n > start), len(blocks))
