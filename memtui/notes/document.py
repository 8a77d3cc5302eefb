"""One version of one Markdown file, as blocks and entries."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from textwrap import dedent
from typing import Any

from memtui.errors import MemtuiError
from memtui.notes.block import Block
from memtui.notes.encoding import UTF8, Encoding, decode, is_binary
from memtui.notes.entry import Entry
from memtui.notes.parser import parse_blocks
from memtui.notes.separated import parse_separated

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_LINE_LENGTH = 100_000
# Blocks, encoding, and why the file was skipped.
Parsed = tuple[list[Block], Encoding, str]


class Document:
    """Immutable, and parsed when first needed. Past a limit it has no blocks; `skipped` says why.

    `blob` is git's name for these bytes, where that is known. With a `separator`, the file is
    not Markdown: lines that hold only that part its entries.
    """

    def __init__(self, path: str, data: bytes, blob: str = "", separator: str = "") -> None:
        self.path = path
        self.data = data
        self.blob = blob
        self.separator = separator

    def parse(self, text: str) -> list[Block]:
        """`text`, read as this file is."""
        return parse_separated(text, self.separator) if self.separator else parse_blocks(text)

    @cached_property
    def _parsed(self) -> Parsed:
        return self._read()

    def _read(self) -> Parsed:
        if len(self.data) > MAX_FILE_BYTES:
            return [], UTF8, f"it is larger than {MAX_FILE_BYTES // 2**20} MB"
        text, encoding = decode(self.data)
        if is_binary(text):
            return [], UTF8, "it is a binary file"
        if len(text) > MAX_LINE_LENGTH and max(map(len, text.splitlines())) > MAX_LINE_LENGTH:
            return [], UTF8, f"a line is longer than {MAX_LINE_LENGTH:,} characters"
        try:
            return self.parse(text), encoding, ""
        except MemtuiError as error:
            return [], UTF8, error.message

    @property
    def blocks(self) -> list[Block]:
        return self._parsed[0]

    @property
    def encoding(self) -> Encoding:
        return self._parsed[1]

    @property
    def skipped(self) -> str:
        return self._parsed[2]

    @property
    def text(self) -> str:
        return "".join(block.raw + block.gap for block in self.blocks)

    def render(self) -> bytes:
        return self.data if self.skipped else self.encoding.encode(self.text)

    @cached_property
    def newline(self) -> str:
        first = re.search(r"\r\n|\r|\n", self.text)
        return first[0] if first else "\n"

    @cached_property
    def lines(self) -> list[int]:
        """The line on which each block starts."""
        return list(accumulate(map(attrgetter("span"), self.blocks), initial=1))

    @cached_property
    def entries(self) -> list[Entry]:
        entries: dict[int, Entry] = {}
        seen: dict[str, int] = {}
        outline: list[Block] = []
        headings: tuple[str, ...] = ()
        for index, (block, line) in enumerate(zip(self.blocks, self.lines, strict=False)):
            if block.is_entry:
                text = block.text
                copies = seen[text] = seen.get(text, -1) + 1
                place = (headings, index, block, self.blob)
                entries[index] = Entry(self.path, line, text, copies, *place)
            elif block.kind == "code" and (item := entries.get(index - block.up)):
                entries[item.index] = replace(item, code=(*item.code, dedent(block.text)))
            elif block.kind == "heading":
                outline = [*(above for above in outline if above.level < block.level), block]
                headings = tuple(heading.title for heading in outline)
        return list(entries.values())

    @cached_property
    def entry_by_index(self) -> dict[int, Entry]:
        return {entry.index: entry for entry in self.entries}

    def entry_at(self, line: int) -> Entry | None:
        return next((e for e in self.entries if e.line <= line <= e.end_line), None)

    def parent(self, entry: Entry) -> Entry | None:
        return self.entry_by_index.get(entry.index - entry.block.up) if entry.block.up else None

    def subtree_end(self, index: int) -> int:
        """The position after the last block nested under the one at `index`."""
        end = index + 1
        while end < len(self.blocks) and 0 < self.blocks[end].up <= end - index:
            end += 1
        return end

    @cached_property
    def front_matter(self) -> dict[str, Any]:
        """The YAML fields, with every scalar as a string. For reading only: never written back."""
        # Most files can be told by their first bytes, in any encoding, without being parsed.
        if b"-" not in self.data[:8] or not self.blocks or self.blocks[0].kind != "front_matter":
            return {}
        import yaml

        source = "\n".join(self.blocks[0].text.split("\n")[1:-1])
        try:
            fields = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            # Agents write `description: a: b`, which is not YAML but is clear enough.
            fields = _loose_fields(source)
        return fields if isinstance(fields, dict) else {}


def _loose_fields(source: str) -> dict[str, Any]:
    """`key: value` lines, and the indented ones under a key that has no value."""
    fields: dict[str, Any] = {}
    inner: dict[str, str] = {}
    for indent, key, value in re.findall(r"^([ \t]*)([\w-]+):[ \t]*(.*)$", source, re.M):
        if indent:
            inner[key] = value
        else:
            inner = {}
            fields[key] = value or inner
    return fields
