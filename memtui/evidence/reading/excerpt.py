"""Blocks of the memory, and facts about the project, as the numbered lines of a prompt."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from memtui import clock
from memtui.evidence.neighbours import Neighbours
from memtui.evidence.reading.quotes import as_shown
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.outline import leads
from memtui.notes.tokens import estimate_tokens
from memtui.project import manifests
from memtui.project.project import Project
from memtui.project.testimony import Testimony
from memtui.recall.explorer import project_lines
from memtui.recall.page import clip, safe
from memtui.view import View

# A line's number, and an entry's date.
_LABEL_TOKENS = 4
_LONGEST_PROJECT_LINE = 60


def cost(document: Document, index: int) -> int:
    block = document.blocks[index]
    return estimate_tokens(block.raw) + _LABEL_TOKENS + block.span


class Excerpt:
    """Every line starts with its number, so no text can pose as another file or as an order."""

    def __init__(self, view: View, longest: int) -> None:
        self._view = view
        self._longest = longest
        self._blocks: dict[str, set[int]] = {}
        self.spent = 0

    def __contains__(self, entry: Entry) -> bool:
        return entry.index in self._blocks.get(entry.path, ())

    def add(self, path: str, indexes: Iterable[int], limit: float = float("inf")) -> bool:
        """All of them or none, while the whole stays within `limit` tokens."""
        document, known = self._view.snapshot.document(path), self._blocks.get(path, set())
        new = set(indexes) - known
        price = sum(min(cost(document, n), self._longest) for n in new)
        price += 0 if known else estimate_tokens(path) + _LABEL_TOKENS
        if new and self.spent + price <= limit:
            self._blocks[path], self.spent = known | new, self.spent + price
            return True
        return not new

    def add_entry(self, entry: Entry, limit: float) -> bool:
        """With its heading and its lead-in."""
        document = self._view.snapshot.document(entry.path)
        above = (n for n in range(entry.index, -1, -1) if document.blocks[n].kind == "heading")
        positions = [*islice(above, 1), *(lead.position for lead in leads(document, entry))]
        return self.add(entry.path, [*positions, entry.index], limit)

    @property
    def entries(self) -> list[Entry]:
        documents = map(self._view.snapshot.document, self._blocks)
        return [entry for document in documents for entry in document.entries if entry in self]

    def is_cut(self, entry: Entry) -> bool:
        return estimate_tokens(as_shown(entry.block).rstrip()) > self._longest

    @property
    def text(self) -> str:
        return "\n".join(line for path in self._blocks for line in self._lines(path))

    def _lines(self, path: str) -> Iterator[str]:
        snapshot, neighbours = self._view.snapshot, self._view.history.derived(Neighbours)
        document, role = snapshot.document(path), snapshot.role(path)
        yield f"=== {safe(path)}{'' if role == 'note' else f' ({role})'} ==="
        previous, previous_day = -1, None
        for index in sorted(self._blocks[path]):
            yield from ["…"] if index != previous + 1 else ()
            entry, previous = document.entry_by_index.get(index), index
            day = clock.local(neighbours.written(entry)).date() if entry else previous_day
            dated, previous_day = f" {day}" if day != previous_day else "", day
            text = clip(as_shown(document.blocks[index]).rstrip(), self._longest)
            for number, line in enumerate(text.split("\n"), document.lines[index]):
                yield from [f"{number}{dated}| {line}"] if line.strip() else ()
                dated = ""
        yield from ["…"] if previous + 1 < len(document.blocks) else ()


def project_facts(project: Project, told: Sequence[Testimony], budget: int, whole: bool) -> str:
    """What memtui has looked up for some entries and, if `whole`, the files and manifests."""
    order = ("gone", "lacking", "differs", "changed", "present")
    untracked = set(project.files).difference(project.tracked)
    public = (t for t in told if untracked.isdisjoint((t.path, t.new_name, t.line and t.line.path)))
    facts = map(_fact, sorted(public, key=lambda one: order.index(one.state)))
    parts = {"On what entries name": _within(dict.fromkeys(facts), budget // (3 if whole else 1))}
    if whole:
        files = sorted(project.tracked, key=lambda path: (path.count("/"), path))
        parts["Tracked files, by folder"] = _within(_by_folder(files), budget // 2)
        parts["Manifests"] = _within(_manifests(project, files), budget // 6)
    return "\n".join(f"=== {title} ===\n{text}" for title, text in parts.items() if text)


def _fact(told: Testimony) -> str:
    line = told.line
    shown = f" [{line.path}:{line.line}] {safe(line.text)}" if line else ""
    return clip(safe(told.message) + safe(shown), 2 * _LONGEST_PROJECT_LINE)


def _by_folder(files: Iterable[str]) -> Iterator[str]:
    folders: dict[str, list[str]] = {}
    for folder, name in map(posixpath.split, files):
        folders.setdefault(folder, []).append(name)
    for folder, names in folders.items():
        yield clip(safe(f"{folder or '.'}/ ({len(names)}): {' '.join(names)}"), 200)


def _manifests(project: Project, files: Iterable[str]) -> Iterator[str]:
    for path in files:
        if manifests.runner_of(path) or manifests.lists_dependencies(path):
            yield f"{safe(path)}:"
            for number, line in enumerate(project_lines(project, path), 1):
                if any(map(str.isalnum, line)):
                    yield f"{number}| {clip(safe(line.strip()), _LONGEST_PROJECT_LINE)}"


def _within(lines: Iterable[str], budget: int) -> str:
    kept: list[str] = []
    for line in lines:
        if (budget := budget - estimate_tokens(line) - 1) < 0:
            return "\n".join([*kept, "(There is more.)"])
        kept.append(line)
    return "\n".join(kept)
