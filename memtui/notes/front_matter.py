"""Single fields of a note's front matter. The YAML is never re-serialised."""

import json
import re

from memtui.notes.document import Document

_PLAIN = re.compile(r"[^\W\d_][\w .,()/'+-]*(?<! )")
_KEYWORDS = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n"})


def front_matter_field(document: Document, key: str) -> str:
    """A field at the top level or under `metadata`; empty if it is missing or not text."""
    fields = document.front_matter
    nested = fields.get("metadata")
    value = fields.get(key) or (nested.get(key) if isinstance(nested, dict) else None)
    return value.strip() if isinstance(value, str) else ""


def render_front_matter(**fields: str) -> str:
    """Front matter for a new note."""
    lines = (f"{key}: {_scalar(value)}\n" for key, value in fields.items())
    return f"---\n{''.join(lines)}---\n"


def with_field(document: Document, key: str, value: str) -> bytes | None:
    """The file with a new value for a top-level field, if it has one. No other byte changes."""
    head = document.blocks[0].raw if document.front_matter else ""
    # A value goes on over the indented lines below it.
    old = re.search(rf"(?m)^{key}:([^\r\n]*(?:[\r\n]+[ \t]+\S[^\r\n]*)*)", head)
    if not old:
        return None
    start, end = (document.text.index(head) + n for n in old.span(1))
    text = f"{document.text[:start]} {_scalar(value)}{document.text[end:]}"
    return document.encoding.encode(text)


def _scalar(value: str) -> str:
    if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    printable = "".join(filter(str.isprintable, value))
    return json.dumps(printable, ensure_ascii=False)
