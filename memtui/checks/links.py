"""`broken-link` and `orphan`: a link to no file, and a note that no link leads to."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial

from memtui.changes.edits import Remove, Reword
from memtui.changes.note_files import link_from_index
from memtui.checks.check import Sighting, listed, quote
from memtui.checks.finding import Fix
from memtui.checks.scope import Scope
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.layouts import NATIVE
from memtui.notes.links import Link, find_links, is_link_only, is_pointer, spell_target
from memtui.notes.snapshot import Snapshot

# Shell tests, nested arrays and templates only look like links; `~` and `/` lead out of memory.
_NO_NOTE = re.compile(r"^[-~$!\d\s,.]*$|^[-~$!]|[$<>{}*\"=]|\.{3}|…")
_A_WHOLE_FOLDER = 4


def find_broken(scope: Scope) -> Iterator[Sighting]:
    mender = _Mender(scope)
    broken = [
        (entry, link, _lost_folder(scope, entry, link))
        for entry in scope.notes.where(_has_links)
        for link in find_links(entry.text)
        if not _leads_somewhere(scope, entry, link)
    ]
    targets = Counter(folder for folder, _ in {(f, link.target) for _, link, f in broken})
    for entry, link, folder in broken:
        # A project's files, or another repository: the memory cannot tell whether they are there.
        is_elsewhere = targets[folder] >= _A_WHOLE_FOLDER or not _is_note(link)
        if folder and is_elsewhere and mender.is_foreign(link, folder):
            continue
        if mender.is_by_name(link):
            continue
        message = f"The link to {quote(link.target)} leads to no file"
        if folder and targets[folder] >= _A_WHOLE_FOLDER and not mender.successor(link):
            # One cause, and the links are the only record of what to look for: no fix.
            cause = f"Links name {targets[folder]} files in {folder}/, and there is no such folder"
            yield Sighting(f"{folder}/", cause, (entry,), reasons={entry: message})
        else:
            cause = f"links in {entry.path} lead to no file"
            if moved := mender.successor(link):
                cause = f"links lead to files that are now in {posixpath.dirname(moved) or '.'}/"
            yield Sighting(link.target, message, (entry,), mender.fix(entry, link), cause=cause)


def _has_links(_: Snapshot, entry: Entry) -> bool:
    return bool(find_links(entry.text))


def _is_note(link: Link) -> bool:
    return posixpath.splitext(link.target)[1].lower() in ("", ".md", ".markdown")


def _lost_folder(scope: Scope, entry: Entry, link: Link) -> str:
    """The outermost folder on the link's way that does not exist. A bare name may be a folder's."""
    is_bare = not (link.wiki or posixpath.splitext(link.target)[1])
    parts = f"{link.target}{'/' * is_bare}".split("/")
    folders = ("/".join(parts[:n]) for n in range(1, len(parts)))
    return next((folder for folder in folders if not _exists(scope, entry, folder)), "")


def _leads_somewhere(scope: Scope, entry: Entry, link: Link) -> bool:
    if scope.snapshot.resolve(link, entry.path) or _NO_NOTE.search(link.target):
        return True
    is_on_a_site = not link.wiki and link.target.startswith("/") and "." not in link.target
    return (
        is_on_a_site
        or _exists(scope, entry, link.target)
        or _exists(scope, entry, f"{link.target}.md")
    )


def _exists(scope: Scope, entry: Entry, path: str) -> bool:
    """A folder, and a file that is ignored, in a submodule or outside, are in no snapshot."""
    root, top = scope.view.store.root, scope.view.store.repository.top
    return any(os.path.exists(start / path) for start in (root, (root / entry.path).parent, top))


class _Mender:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._links = lru_cache(maxsize=1)(_by_target)

    def fix(self, entry: Entry, link: Link) -> Fix:
        text, links = entry.text, self._links(entry.text)
        broken = links[link.target]
        if path := self.successor(link):
            beside = posixpath.relpath(path, posixpath.dirname(entry.path) or ".")
            for other in broken:
                target = spell_target(path if other.wiki else beside, other.wiki)
                text = text[: other.start] + target + text[other.end :]
            return Fix(f"Point it to {path}", (Reword(entry, text),))
        # An index line's hook only describes the note that is gone.
        in_index = self._scope.snapshot.role(entry.path) == "index"
        if len(links) == 1 and (is_pointer if in_index else is_link_only)(text):
            return Fix("Remove the line", (Remove(entry),))
        for other in broken:
            text = _unlinked(text, other)
        return Fix("Keep the words and drop the link", (Reword(entry, text),))

    def successor(self, link: Link) -> str | None:
        """The one file that has the same name, or else the one that took the old file's entries."""
        name = _name(link.target)
        found = self._by_name.get(name) or self._moved_to.get(name, set())
        return next(iter(found)) if len(found) == 1 else None

    def is_by_name(self, link: Link) -> bool:
        """Where the agent follows no index, a wiki of its own finds a page by name, anywhere."""
        name = _name(link.target)
        is_bare = link.wiki and "/" not in link.target and name not in self._moved_to
        return is_bare and self._scope.snapshot.layout.indexing == "none" and name in self._by_name

    def is_foreign(self, link: Link, folder: str) -> bool:
        """Whether a Markdown link leads into a folder that was never part of the memory."""
        return not (
            link.wiki or posixpath.basename(folder) in self._folders or self.successor(link)
        )

    @cached_property
    def _folders(self) -> set[str]:
        paths = {version.path for version in self._scope.view.history.versions}
        return {name for path in paths for name in path.split("/")[:-1]}

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        paths: dict[str, set[str]] = {}
        for path in self._scope.snapshot.files:
            paths.setdefault(_name(path), set()).add(path)
        return paths

    @cached_property
    def _moved_to(self) -> dict[str, set[str]]:
        versions, files = self._scope.view.history.versions, self._scope.snapshot.files
        paths: dict[str, set[str]] = {}
        for version in versions:
            if version.kind == "moved" and version.path in files:
                old = versions[version.parents[0]].path
                if old not in files:
                    paths.setdefault(_name(old), set()).add(version.path)
        return paths


def _by_target(text: str) -> dict[str, list[Link]]:
    """Last first, so that changing one does not shift the next."""
    links: dict[str, list[Link]] = {}
    for link in reversed(find_links(text)):
        links.setdefault(link.target, []).append(link)
    return links


def _name(path: str) -> str:
    return re.sub(r"[-_ ]+", "-", posixpath.basename(path).casefold().removesuffix(".md"))


def _unlinked(text: str, link: Link) -> str:
    start, end = link.span
    if link.wiki:
        label = text[start + 2 : end - 2].rpartition("|")[2]
    elif (middle := text.rfind("](", start, link.start)) >= 0:
        label = text[start + 1 : middle]
    else:  # `[name]: path` is a line with no words to keep
        return text[:start] + text[end:]
    return text[:start].removesuffix("!") + (label or link.target) + text[end:]


_FOR_PEOPLE = re.compile(r"(?i)(?:^|/)(?:readme|license|changelog|contributing|agents)\.\w+$")
_MENTION = re.compile(r"(?<![\w./-])[\w./-]+(?:\.md|\.markdown|/)(?![A-Za-z\d])")


def find_orphans(scope: Scope) -> Iterator[Sighting]:
    snapshot = scope.snapshot
    if not snapshot.index or snapshot.layout.indexing == "none":
        return
    named = scope.notes.per_file(_named_in).items()
    reached = {lead for path, own in named for lead in _leads(snapshot, path, *own)}
    orphans = [
        note.path
        for note in scope.notes.documents
        if not (_needs_no_link(snapshot, note.path) or reached & _spellings(note.path))
    ]
    # One cause: this agent keeps no list of its notes, and may find them in some other way.
    is_habit = len(orphans) > 1 and not _lists_notes(snapshot.document(snapshot.index))
    if is_habit and _cites_notes(snapshot, snapshot.document(snapshot.index)):
        return
    for path in orphans:
        title = f"Link {'them' if is_habit else 'it'} from {snapshot.index}"
        fix = Fix(title, lossless=True, rewrite=partial(link_from_index, path=path))
        if is_habit:
            message = f"{snapshot.index} links no note, and nothing names {listed(orphans)}"
            yield Sighting(snapshot.index, message, fix=fix, at=(path, 1), severity="info")
        else:
            message = f"Nothing links to {path}, so the agent is unlikely ever to read it"
            yield Sighting(path, message, fix=fix, at=(path, 1), cause="notes have no link")


def _needs_no_link(snapshot: Snapshot, path: str) -> bool:
    is_read = snapshot.role(path) == "index" or snapshot.layout.is_always_loaded(path)
    is_read = is_read or posixpath.basename(path) in snapshot.layout.instructions
    return is_read or bool(_FOR_PEOPLE.search(path))


def _lists_notes(index: Document) -> bool:
    """Whether it has a link, or the section that is meant for links."""
    headings = {block.title for block in index.blocks if block.kind == "heading"}
    return NATIVE.index_heading in headings or any(find_links(e.text) for e in index.entries)


def _cites_notes(snapshot: Snapshot, index: Document) -> bool:
    """An agent that names notes by path opens the others by path too, and needs no links."""
    named = _leads(snapshot, index.path, *_named_in(snapshot, index.path))
    return any(named & _spellings(path) for path in snapshot.paths)


def _named_in(snapshot: Snapshot, path: str) -> tuple[list[Link], set[str]]:
    """An agent follows a path in plain text, or a folder's name, as well as it does a link."""
    texts = [block.text for block in snapshot.document(path).blocks]
    found = (m for text in texts if ".m" in text or "/" in text for m in _MENTION.findall(text))
    return [link for text in texts for link in find_links(text)], {m.lstrip("./") for m in found}


def _leads(snapshot: Snapshot, path: str, links: list[Link], mentions: set[str]) -> set[str]:
    leads = {snapshot.resolve(link, path) or "" for link in links}
    leads.update(mention.removeprefix(snapshot.layout.link_prefix) for mention in mentions)
    return (leads | mentions) - _spellings(path)


def _spellings(path: str) -> set[str]:
    return {path, posixpath.basename(path), f"{posixpath.dirname(path)}/"}
