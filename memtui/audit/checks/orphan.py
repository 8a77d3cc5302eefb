"""`orphan`: a note that the agent cannot find, because nothing leads to it."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from memtui.audit.checks.check import Sighting
from memtui.audit.checks.finding import Fix
from memtui.audit.checks.subject import Subject
from memtui.changes.growth import link_from_index
from memtui.notes.document import Document
from memtui.notes.links import find_links
from memtui.notes.snapshot import Snapshot

_FOR_PEOPLE = re.compile(
    r"(?i)(?:^|/)(?:readme|license|changelog|contributing|agents|claude)\.\w+$"
)
_MENTION = re.compile(r"(?<![\w./-])[\w./-]+(?:\.md|\.markdown|/)(?![A-Za-z\d])")


def find(subject: Subject) -> Iterator[Sighting]:
    snapshot = subject.snapshot
    if not snapshot.index or snapshot.layout.indexing == "none":
        return
    reached = {path for note in subject.notes.documents for path in _leads(snapshot, note)}
    for note in subject.notes.documents:
        path = note.path
        is_read = snapshot.role(path) == "index" or snapshot.layout.is_always_loaded(path)
        if not (is_read or _FOR_PEOPLE.search(path) or reached & _spellings(path)):
            fix = Fix(
                f"Link it from {snapshot.index}",
                lossless=True,
                rewrite=partial(link_from_index, path=path),
            )
            message = f"Nothing links to {path}, so the agent is unlikely ever to read it"
            yield Sighting(path, message, fix=fix, at=(path, 1))


def _leads(snapshot: Snapshot, note: Document) -> set[str]:
    """An agent follows a path in plain text, or a folder's name, as well as it does a link."""
    leads: set[str] = set()
    for block in note.blocks:
        leads.update(snapshot.resolve(link, note.path) or "" for link in find_links(block.text))
        if ".m" in block.text or "/" in block.text:
            for mention in _MENTION.findall(block.text):
                mention = mention.lstrip("./")
                leads |= {mention, mention.removeprefix(snapshot.layout.link_prefix)}
    return leads - _spellings(note.path)


def _spellings(path: str) -> set[str]:
    return {path, posixpath.basename(path), f"{posixpath.dirname(path)}/"}
