"""What a check is, what it gives back, and the parts that sightings are made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from memtui.changes.edits import Remove
from memtui.checks.finding import Fix, Severity
from memtui.checks.scope import Scope
from memtui.language.secrets import mask
from memtui.notes.display import one_line, shortened
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.snapshot import Files, Snapshot

_QUOTE_LENGTH = 70


@dataclass(frozen=True)
class Sighting:
    """One occurrence of a fault. Those with the same `key` become one finding."""

    key: str
    message: str
    entries: tuple[Entry, ...] = ()
    fix: Fix | None = None
    # The path and line, where they are not the first entry's.
    at: tuple[str, int] | None = None
    # Where it differs from the check's.
    severity: Severity | None = None
    # What to say beside each entry, where the message speaks of several.
    reasons: Mapping[Entry, str] = field(default_factory=dict)
    # Worth a look, but too often wrong to report.
    is_hint: bool = False
    # What it may share with other findings, in words that follow their number: "links in a.md…".
    cause: str = ""


@dataclass(frozen=True)
class Check:
    code: str
    severity: Severity
    # How far a finding lifts its entries among the suspects.
    weight: float
    find: Callable[[Scope], Iterable[Sighting]]
    # It questions whether an entry is true, so the verdict `ok` answers it.
    settled_by_ok: bool = False
    # It also reads the verdicts or the project, which change while the memory does not.
    looks_outside: bool = False
    # The part that does, where the rest does not.
    find_outside: Callable[[Scope], Iterable[Sighting]] | None = None


def spot(document: Document, position: int, offset: int = 0) -> tuple[str, int]:
    """The path and line of a character in a block."""
    before = document.blocks[position].raw[:offset]
    breaks = before.count("\n") + before.count("\r") - before.count("\r\n")
    return document.path, document.lines[position] + breaks


def entries_at(document: Document, position: int) -> tuple[Entry, ...]:
    """The entry that a block is; none if it is structure."""
    entry = document.entry_by_index.get(position)
    return (entry,) if entry else ()


def removal(entries: tuple[Entry, ...]) -> Fix | None:
    return Fix("Remove the entry", tuple(map(Remove, entries))) if entries else None


def rewriting(title: str, document: Document, position: int, mend: Callable[[str], str]) -> Fix:
    """A fix to a block's own characters, which reaches metadata, code and front matter too."""
    path, raw = document.path, document.blocks[position].raw

    def rewrite(snapshot: Snapshot) -> Files:
        current = snapshot.document(path)
        parts = [(mend(b.raw) if b.raw == raw else b.raw) + b.gap for b in current.blocks]
        text = "".join(parts)
        return {} if text == current.text else {path: current.encoding.encode(text)}

    return Fix(title, rewrite=rewrite)


def quote(text: str) -> str:
    """`text` for a message."""
    return f"“{shortened(one_line(mask(text)), _QUOTE_LENGTH)}”"


def listed(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
