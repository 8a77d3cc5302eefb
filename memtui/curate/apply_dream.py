"""Carry out the accepted proposals of a dream, as one commit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from memtui.changes.edits import Append, Edit, Remove, Reword, apply_edits
from memtui.changes.merge import MERGE, merge
from memtui.changes.moves import move_entries, move_section
from memtui.changes.note_files import append_entries, drop_emptied_facts, memory_path, remove_note
from memtui.changes.sections import MoveSection, section_span
from memtui.checks.check import quote
from memtui.checks.duplicate import merged_metadata
from memtui.errors import DecisionNeededError, MemtuiError
from memtui.history.store import Store
from memtui.language.compare import Statement, compare, statement
from memtui.notes.block import Block
from memtui.notes.display import count
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.links import find_links, is_pointer
from memtui.notes.metadata import update_metadata
from memtui.notes.snapshot import Files, Snapshot
from memtui.writing.action import Outcome, WriteOptions
from memtui.writing.writer import write

_POLICY = replace(MERGE, a_name="the memory since the dream", b_name="the dream")
# The files that a dream's entries stand in, as the dream saw them.
Base = Mapping[str, Document]


@dataclass(frozen=True)
class Steps:
    """What one proposal does."""

    edits: tuple[Edit, ...] = ()
    # Entries that must stay, because they hold the fact of one that is removed.
    keeps: tuple[Entry, ...] = ()
    section: MoveSection | None = None
    # A note that goes, with its line in the index, if the edits leave it empty.
    retires: str = ""

    @classmethod
    def moving(cls, entries: Sequence[Entry], path: str, heading: str | None = None) -> "Steps":
        """A move shows as removals and additions, and is carried out by the mover."""
        additions = (Append(path, entry.text, entry.meta, heading) for entry in entries)
        return cls((*map(Remove, entries), *additions))

    @property
    def moves_entries(self) -> bool:
        return bool(self.removed and self.additions)

    @property
    def removed(self) -> list[Entry]:
        return [edit.entry for edit in self.edits if isinstance(edit, Remove)]

    @property
    def rewords(self) -> list[Reword]:
        return [edit for edit in self.edits if isinstance(edit, Reword)]

    @property
    def additions(self) -> list[Append]:
        return [edit for edit in self.edits if isinstance(edit, Append)]

    @property
    def entries(self) -> list[Entry]:
        """Every entry that the steps rely on."""
        return list(dict.fromkeys([*(e.entry for e in self.rewords), *self.keeps, *self.removed]))


def reworded(edit: Reword) -> Entry:
    """The entry as `edit` would leave it, at its present place."""
    old = edit.entry.block
    raw = old.rewritten(edit.text or old.text, update_metadata(old.suffix, edit.meta), "\n")
    block = Block(old.kind, raw)
    occurrence = edit.entry.occurrence if block.text == old.text else 0
    return replace(edit.entry, text=block.text, occurrence=occurrence, block=block, blob="")


def why_out_of_date(steps: Steps, base: Base, now: Snapshot) -> str:
    """Empty while the steps still mean what they did."""
    for entry in steps.entries:
        if not entry_now(entry, base, now):
            return f"The entry at {entry.place} has changed since the dream"
    move = steps.section
    if move and (move.to in now.files or not section_span(now.document(move.path), move)):
        return f"The section {quote(move.headings[-1])} has changed since the dream"
    for addition in steps.additions if not steps.removed else ():
        note = now.document(addition.path)
        alike = (statement(note, entry) for entry in note.entries if entry.text == addition.text)
        if any(compare(Statement(addition.text), said).answer == "same" for said in alike):
            return f"{addition.path} has gained this entry since the dream"
        links = find_links(addition.text) if is_pointer(addition.text) else []
        if not all(now.resolve(link, addition.path) for link in links):
            return "The note that it links has gone since the dream"
    return ""


def entry_now(entry: Entry, base: Base, now: Snapshot) -> Entry | None:
    """`entry` in its file as that is now, if it still says the same under the same headings."""
    before, after = base[entry.path], now.document(entry.path)
    if before.data == after.data:
        return after.entry_by_index[entry.index]
    # Copies can only be told apart by their order, so none may have come or gone.
    old, new = (_copies(document, entry) for document in (before, after))
    return new[old.index(entry)] if len(old) == len(new) else None


def _copies(document: Document, entry: Entry) -> list[Entry]:
    same_text = (other for other in document.entries if other.text == entry.text)
    return [e for e in same_text if (e.meta, e.headings) == (entry.meta, entry.headings)]


def plan_dream(accepted: Mapping[str, Steps], base: Base, now: Snapshot) -> Files:
    """The files to write over `now` for the steps of each proposal, by its id."""
    _require_survivors(accepted)
    for name, steps in accepted.items():
        if reason := why_out_of_date(steps, base, now):
            raise DecisionNeededError(f"Proposal {name} is out of date. {reason}", "Dream again.")
    every = [steps for steps in accepted.values() if not steps.moves_entries]
    files = dict(_merged_edits(every, base, now))
    for steps in (steps for steps in accepted.values() if steps.moves_entries):
        entries = [entry_now(entry, base, now) or entry for entry in steps.removed]
        to = steps.additions[0]
        files |= move_entries(now.with_files(files), entries, to.path, to.heading)
    for section in (steps.section for steps in every if steps.section):
        files |= move_section(now.with_files(files), section)
    files |= append_entries(now.with_files(files), [a for s in every for a in s.additions])
    for path in (steps.retires for steps in every if steps.retires):
        if not (result := now.with_files(files)).document(path).entries:
            files |= remove_note(result, path)
    files = dict(drop_emptied_facts(now, files))
    for path in files:
        if now.role(memory_path(now, path)) == "log":
            raise MemtuiError(f"{path} is a log, which a dream never rewrites")
    return files


def apply_dream(
    store: Store, accepted: Mapping[str, Steps], base: Base, **options: Unpack[WriteOptions]
) -> Outcome:
    subject = f"Apply {count(len(accepted), 'dream proposal')}"
    return write(store, "dream", subject, lambda now: plan_dream(accepted, base, now), **options)


def _require_survivors(accepted: Mapping[str, Steps]) -> None:
    removers = {entry: name for name, steps in accepted.items() for entry in steps.removed}
    for name, steps in accepted.items():
        for kept in steps.keeps:
            if kept in removers:
                raise DecisionNeededError(
                    f"The fact {quote(kept.text)} would vanish: proposal {name} relies on the "
                    f"entry at {kept.place}, which proposal {removers[kept]} removes",
                    "Reject one of the two. Nothing was written.",
                )


def _merged_edits(every: Sequence[Steps], base: Base, now: Snapshot) -> Files:
    """Rewordings and removals, made where the dream saw them and merged into the present."""
    rewords: dict[Entry, list[Reword]] = {}
    for edit in (edit for steps in every for edit in steps.rewords):
        rewords.setdefault(edit.entry, []).append(edit)
    removed = [entry for steps in every for entry in steps.removed]
    edits: list[Edit] = [*map(_together, rewords.values()), *map(Remove, removed)]
    paths = {entry.path for entry in (*rewords, *removed)}
    then = now.with_files({p: base[p].data for p in paths if base[p].data != now.data(p)})
    merged = merge(then, now, then.with_files(apply_edits(then, edits)), _POLICY)
    for conflict in merged.conflicts:
        raise DecisionNeededError(
            f"{conflict.path} has changed since the dream. {conflict.reason}",
            "Dream again: your decisions are kept. Nothing was written.",
        )
    return merged.files


def _together(edits: Sequence[Reword]) -> Reword:
    """One edit for an entry that several proposals add metadata to."""
    if len(edits) == 1:
        return edits[0]
    entry, texts = edits[0].entry, {edit.text for edit in edits} - {None}
    if len(texts) > 1:
        raise DecisionNeededError(
            f"Two accepted proposals each reword the entry at {entry.place}",
            "Reject one of the two. Nothing was written.",
        )
    cleared = {k: v for edit in edits for k, v in edit.meta.items() if not v and k in entry.meta}
    meta = {**merged_metadata([*map(reworded, edits)]), **cleared}
    return Reword(entry, next(iter(texts), None), meta)
