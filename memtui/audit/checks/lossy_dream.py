"""`lossy-dream`: a dream rewrote entries, and names, numbers, code or sources went missing."""

from collections.abc import Iterator

from memtui.audit.checks.check import Sighting, Subject
from memtui.audit.checks.drops import Detail, describe, details, dropped
from memtui.audit.checks.rewrites import Rewrite, dream_rewrites, topic_words


def find(subject: Subject) -> Iterator[Sighting]:
    for rewrite in subject.view.history.derived(dream_rewrites):
        if lost := _lost(rewrite):
            count = len(rewrite.before)
            what = "reworded this" if count == 1 else f"merged {count} entries into this"
            message = f"A dream ({rewrite.commit.short}) {what} and dropped {describe(lost)}"
            yield Sighting(rewrite.entry.block.normal, message, (rewrite.entry,))


def _lost(rewrite: Rewrite) -> list[Detail]:
    entry, _, before, beside = rewrite
    lost = dropped(before, [entry.text, *entry.headings], entry.meta) if before else []
    if not lost:
        return []
    # One value in place of another is an update.
    old = {detail for part in before for detail in details(part)}
    new = [detail.kind for detail in details(entry) if detail not in old]
    kinds = [detail.kind for detail in lost]
    lost = [d for d in lost if d.kind == "source" or kinds.count(d.kind) > new.count(d.kind)]
    # What the run put into another entry on the same topic is not lost.
    topic = frozenset[str]().union(*map(topic_words, before))
    kin = [other.block.raw for other in beside if len(other.block.words & topic) > 1]
    gone = dropped(before, kin) if lost else []
    return [detail for detail in lost if detail in gone]
