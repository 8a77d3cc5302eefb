"""`lossy-dream`: a dream rewrote entries, and names, numbers, code or sources went missing."""

from collections.abc import Iterator

from memtui.audit.checks.check import Sighting
from memtui.audit.checks.drops import Detail, describe, details, dropped
from memtui.audit.checks.rewrites import Rewrite, dream_rewrites, topic_words
from memtui.audit.checks.subject import Subject
from memtui.git.log import Commit
from memtui.notes.entry import Entry


def find(subject: Subject) -> Iterator[Sighting]:
    rows: dict[Commit, dict[Entry, list[Detail]]] = {}
    for rewrite in subject.view.history.derived(dream_rewrites):
        entry, commit, before, _ = rewrite
        if not (lost := _lost(rewrite)):
            continue
        if entry.block.kind == "row":
            rows.setdefault(commit, {})[entry] = lost
        else:
            what = (
                "reworded this" if len(before) == 1 else f"merged {len(before)} entries into this"
            )
            yield Sighting(entry.block.normal, _message(commit, what, lost), (entry,))
    # A dream trims a table in one sweep, and a person accepts or reverts that as a whole.
    for commit, trimmed in rows.items():
        lost = list(dict.fromkeys(detail for own in trimmed.values() for detail in own))
        what = "shortened this row" if len(trimmed) == 1 else f"shortened {len(trimmed)} rows"
        reasons = {row: _message(commit, "shortened this row", own) for row, own in trimmed.items()}
        yield Sighting(commit.hash, _message(commit, what, lost), tuple(trimmed), reasons=reasons)


def _message(commit: Commit, what: str, lost: list[Detail]) -> str:
    return f"A dream ({commit.short}) {what} and dropped {describe(lost)}"


def _lost(rewrite: Rewrite) -> list[Detail]:
    entry, _, before, beside = rewrite
    lost = dropped(before, [entry.text, *entry.headings], entry.meta) if before else []
    if not lost:
        return []
    # One value in place of another is an update, and a line with new figures is today's status.
    old = {detail for part in before for detail in details(part)}
    renewed = {detail.kind for detail in details(entry) if detail not in old}
    is_status = "number" in renewed and len(before) == 1
    lost = [d for d in lost if d.kind == "source" or not (is_status or d.kind in renewed)]
    # What the run put into another entry on the same topic is not lost.
    topic = frozenset[str]().union(*map(topic_words, before))
    kin = [other.block.raw for other in beside if len(other.block.words & topic) > 1]
    gone = dropped(before, kin) if lost else []
    return [detail for detail in lost if detail in gone]
