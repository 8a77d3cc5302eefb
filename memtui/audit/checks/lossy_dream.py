"""`lossy-dream`: a dream rewrote entries, and names, numbers, code or sources went missing."""

from collections.abc import Iterator

from memtui.audit.checks.check import Sighting, Subject
from memtui.audit.checks.drops import Detail, describe, details, dropped
from memtui.audit.checks.rewrites import Rewrite, dream_rewrites
from memtui.history.history import History
from memtui.notes.entry import Entry


def find(subject: Subject) -> Iterator[Sighting]:
    history = subject.view.history
    for rewrite in dream_rewrites(history):
        if lost := _lost(history, rewrite):
            count = len(rewrite.before)
            what = "reworded this" if count == 1 else f"merged {count} entries into this"
            message = f"A dream ({rewrite.commit.short}) {what} and dropped {describe(lost)}"
            yield Sighting(rewrite.entry.block.normal, message, (rewrite.entry,))


def _lost(history: History, rewrite: Rewrite) -> list[Detail]:
    entry = rewrite.entry
    lost = dropped(rewrite.before, [entry.text, *entry.headings], entry.meta)
    if not lost:
        return []
    # One value in place of another is an update, and what the run put elsewhere is not lost.
    old = {detail for before in rewrite.before for detail in details(before)}
    renewed = {detail.kind for detail in details(entry) if detail not in old} - {"source"}
    others = [history.entry(n) for n in rewrite.beside]
    texts = [other.text + other.block.suffix for other in others if _is_kin(other, rewrite)]
    gone = dropped(rewrite.before, texts)
    return [detail for detail in lost if detail in gone and detail.kind not in renewed]


def _is_kin(other: Entry, rewrite: Rewrite) -> bool:
    return any(other.block.words & before.block.words for before in rewrite.before)
