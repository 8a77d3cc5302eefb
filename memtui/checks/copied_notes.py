"""Duplicates in bulk. A copied note or folder, or notes that overlap, are one fault."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from memtui.changes.edits import Edit, Remove
from memtui.changes.note_files import remove_note
from memtui.checks.check import Sighting, listed, quote
from memtui.checks.finding import Fix
from memtui.checks.scope import Scope
from memtui.discovery.instructions import instruction_files
from memtui.language.compare import compare, statement, wording
from memtui.language.prose import word_count
from memtui.notes.display import count
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.links import Link, find_links, is_pointer
from memtui.notes.outline import leads_others, opens_list, subject
from memtui.notes.snapshot import Files, Snapshot

# So many repeats between two files have one cause.
A_RUN = 3
_FEWEST_WORDS = 3
_MOST_HOLDERS = 20
# Two notes with mostly the same headings fill in one form, unless nearly every entry agrees too.
_SAME_FORM, _NEARLY_ALL = 0.5, 0.8


def whole_copies(scope: Scope) -> dict[str, str]:
    """Each note that says nothing of its own → the note that says it all."""
    snapshot, notes = scope.snapshot, scope.notes.documents
    said = scope.notes.per_file(_normal_texts)
    holders: dict[str, list[Document]] = {}
    for note in notes:
        for words in set(said[note.path]):
            holders.setdefault(words, []).append(note)
    linked = cache(partial(_linked, scope))

    def standing(note: Document) -> tuple[int, bool, int, str]:
        """The least is the one to keep: the fuller, then the one that is linked."""
        return -len(note.entries), note.path not in linked(), len(note.path), note.path

    found: dict[str, str] = {}
    for note in notes:
        if len(said[note.path]) < A_RUN or scope.notes.is_form(note.path):
            continue
        others = min((holders[words] for words in said[note.path]), key=len)
        fuller = (other for other in others[:_MOST_HOLDERS] if _is_copy(snapshot, note, other))
        original = min(fuller, key=standing, default=None)
        if original and standing(original) < standing(note):
            found[note.path] = original.path
    return found


def _normal_texts(snapshot: Snapshot, path: str) -> list[str]:
    return [entry.block.normal for entry in snapshot.document(path).entries]


def _is_copy(snapshot: Snapshot, note: Document, other: Document) -> bool:
    is_loaded = snapshot.role(note.path) == "index" or snapshot.layout.is_always_loaded(note.path)
    if other is note or is_loaded:
        return False
    a, b = (subject(each, each.entries[0]).qualifiers for each in (note, other))
    return not (a and b and a != b) and _contents(note) <= _contents(other)


def _linked(scope: Scope) -> set[str | None]:
    by_file = scope.per_file(_links_in).items()
    return {scope.snapshot.resolve(link, path) for path, links in by_file for link in links}


def _links_in(snapshot: Snapshot, path: str) -> list[Link]:
    return [link for entry in snapshot.document(path).entries for link in find_links(entry.text)]


def _contents(note: Document) -> set[object]:
    places = ((entry, subject(note, entry)) for entry in note.entries)
    entries = {(e.block.normal, e.block.suffix, at.lead, at.is_forbidden) for e, at in places}
    return {*entries, *(block.text for block in note.blocks if block.kind == "code")}


def copied(snapshot: Snapshot, copy: str, original: str) -> Sighting:
    entries = snapshot.document(copy).entries
    here, there = copy.split("/"), original.split("/")
    while here and there and here[-1] == there[-1]:
        here, there = here[:-1], there[:-1]
    # Those of one folder, and all the copies of one note, are one finding.
    key = f"{here} {there}" if len(here) <= copy.count("/") else original
    fix = Fix(
        "Delete each copy",
        tuple(map(Remove, entries)),
        rewrite=partial(_delete_copy, copy, original),
        keeps=tuple(snapshot.document(original).entries),
    )
    message = f"{copy} is a copy: all its {len(entries):,} entries are in {original}"
    return Sighting(f"copy of {key}", message, fix=fix, at=(copy, 1))


def _delete_copy(copy: str, original: str, snapshot: Snapshot) -> Files:
    is_still = _contents(snapshot.document(copy)) <= _contents(snapshot.document(original))
    return remove_note(snapshot, copy) if is_still and copy in snapshot.files else {}


def is_one_form(first: Document, second: Document) -> bool:
    """Such as two drafts of one page, or the same runbook for two clients."""
    a, b = ({e.headings[-1] for e in note.entries if e.headings[1:]} for note in (first, second))
    x, y = ({entry.block.normal for entry in note.entries} for note in (first, second))
    is_near_copy = len(x & y) >= _NEARLY_ALL * min(len(x), len(y))
    return len(a & b) > 1 and len(a & b) >= _SAME_FORM * len(a | b) and not is_near_copy


def overlap(pairs: Sequence[tuple[Entry, Entry]], edits: Sequence[Edit]) -> Sighting:
    """`pairs` are entries of one note, each with a copy in another."""
    kept, copies = (tuple(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    path, others = kept[0].path, listed(dict.fromkeys(entry.path for entry in copies), most=3)
    message = (
        f"{count(len(kept), 'entry')} of {path} are also in {others},"
        f" such as {quote(kept[0].text)} at {copies[0].place}"
    )
    fix = Fix(
        f"Keep those in {path}, and remove the {len(copies)} copies", tuple(edits), keeps=kept
    )
    return Sighting(f"overlap {path} {others}", message, fix=fix, at=(path, kept[0].line))


def find_in_instructions(scope: Scope) -> Iterator[Sighting]:
    """What is always loaded, though the agent reads it in an instruction file already."""
    snapshot = scope.snapshot
    for file in instruction_files(scope.view.store, snapshot.commit, scope.project):
        told = {wording(entry.text): entry for entry in file.entries}
        for entry in scope.notes.always_loaded:
            note, other = snapshot.document(entry.path), told.get(wording(entry.text))
            if not (other and _says_something(note, entry)):
                continue
            if compare(statement(note, entry), statement(file, other), True).answer == "same":
                message = f"{quote(entry.text)} is loaded twice: it is also at {other.place}"
                fix = Fix("Remove it from the memory", (Remove(entry),))
                key, cause = f"{file.path} {entry.block.normal}", f"entries repeat {file.path}"
                yield Sighting(key, message, (entry,), fix, cause=cause)


def _says_something(note: Document, entry: Entry) -> bool:
    is_structure = leads_others(note, entry) or opens_list(entry.block) or is_pointer(entry.text)
    is_step = entry.block.is_numbered
    return word_count(entry.text) >= _FEWEST_WORDS and not (is_structure or is_step)
