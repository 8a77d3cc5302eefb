"""The check of a doubt's evidence: that its quote is there, or that what it misses is not."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from memtui.evidence.evidence import Evidence
from memtui.evidence.reading.doubt import StoredDoubt
from memtui.language.secrets import mask, mask_keeping_lines
from memtui.llm.series import InvalidError
from memtui.notes.block import LINE_END, Block
from memtui.notes.display import visible
from memtui.notes.entry import Entry
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import terms
from memtui.project import source
from memtui.project.project import Project
from memtui.recall.explorer import project_lines
from memtui.recall.page import safe

NOT_THERE = "with a quote that is not in its source"
_NOT_ABSENT = "with an absence that does not hold"
# A shorter quotation is found anywhere, and so shows nothing.
FEWEST_QUOTED_TERMS = 2
_LONGEST_QUOTE = 1000
# Models drop emphasis and join lines as they copy.
_LOOSE = r"[\s*`]*"


def as_shown(block: Block) -> str:
    """A block and the blank lines after it, line for line, as a model may see them."""
    return visible(mask_keeping_lines(LINE_END.sub("\n", block.raw + block.gap)))


class Quotes:
    """Everything is compared with its secrets masked, so no answer can confirm a guess at one."""

    def __init__(self, snapshot: Snapshot, project: Project | None) -> None:
        self._snapshot = snapshot
        self._project = project
        self._texts: dict[tuple[bool, str], str] = {}

    def evidence(self, doubt: StoredDoubt, entries: Sequence[Entry]) -> Evidence:
        """Raises InvalidError. Whatever is claimed must hold, even if the rest would do."""
        absence = self._absence(doubt.absent, entries) if doubt.absent else None
        found = absence if absence and not doubt.quote else self._quoted(doubt, entries)
        is_itself = found.entry in entries
        if doubt.kind == "repeated" and (is_itself or found.kind == "log" or not found.line):
            raise InvalidError("calling an entry a copy of nothing that stays")
        found = absence if absence and is_itself else found
        return replace(found, about=found.about or f"quoted by {doubt.by}")

    def _quoted(self, doubt: StoredDoubt, entries: Sequence[Entry]) -> Evidence:
        path = posixpath.normpath(re.sub(r":[\d-]+$", "", doubt.evidence_path) or doubt.path)
        letters = re.sub(_LOOSE, "", doubt.quote.strip("…"))
        is_whole = any(doubt.quote.strip() == entry.text for entry in entries)
        is_telling = is_whole or len(terms(doubt.quote)) >= FEWEST_QUOTED_TERMS
        if not (is_telling and 0 < len(letters) <= _LONGEST_QUOTE):
            raise InvalidError(NOT_THERE)
        pattern = re.compile(_LOOSE.join(map(re.escape, letters)))
        own = None
        for is_memory in (True, False):
            text, line, counted = self._text(is_memory, path), 1, 0
            for found in pattern.finditer(text):
                line, counted = line + text.count("\n", counted, found.start()), found.start()
                if not is_memory:
                    return Evidence("project", path, line, found[0])
                evidence = self._in_memory(path, line, found[0])
                if evidence.entry not in entries:
                    return evidence
                own = own or evidence
        if own is None:
            raise InvalidError(NOT_THERE)
        return own

    def _in_memory(self, path: str, line: int, text: str) -> Evidence:
        entry = self._snapshot.document(path).entry_at(line)
        is_log = self._snapshot.role(path) == "log"
        return Evidence("log" if is_log else "entry", path, line, text, entry=entry)

    def _text(self, is_memory: bool, path: str) -> str:
        """Names are looked up among known files, so none can lead anywhere else."""
        if (is_memory, path) not in self._texts:
            text = ""
            if is_memory and path in self._snapshot.files and self._snapshot.layout.holds(path):
                text = "".join(map(as_shown, self._snapshot.document(path).blocks))
            elif not is_memory and self._project:
                text = "\n".join(map(safe, project_lines(self._project, path)))
            self._texts[is_memory, path] = text
        return self._texts[is_memory, path]

    def _absence(self, absent: str, entries: Sequence[Entry]) -> Evidence:
        name = absent.strip("`").removeprefix("./").removesuffix("()").rstrip("/")
        is_named = len(name) > 2 and any(name in mask(entry.text) for entry in entries)
        # Nothing is known of what lies outside the project.
        if not is_named or re.match(r"[/~$]|\w+:[/\\]|.*\.\.", name) or self._exists(name):
            raise InvalidError(_NOT_ABSENT)
        about = f"The {'project' if self._project else 'memory'} has no {name}"
        return Evidence("project", name, None, about, about=about, words=(name,))

    def _exists(self, name: str) -> bool:
        project = self._project
        if any(f"/{name}/" in f"/{path}/" for path in self._snapshot.files):
            return True
        if not (project and project.has_code):
            # With no code to search, only a note can be missed.
            return not name.endswith(".md") or bool(project and project.ending_in(name))
        if project.has(name) or project.ending_in(name) or project.ignored([name]):
            return True
        if re.fullmatch(r"\w+", name, re.A):
            is_file = any(posixpath.basename(p).startswith(f"{name}.") for p in project.files)
            return is_file or bool(project.symbols.uses(name))
        if source.is_source(name) or name.endswith(".md"):
            return False
        # `npm run seed` and `Cart.total` are there if their last word is.
        last = re.findall(r"[\w:-]+", name)[-1:] if "/" not in name else []
        hits = project.search([name, *last], 1).values()
        return any(source.may_use_symbols(line.path) for lines in hits for line in lines)
