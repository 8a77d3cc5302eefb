"""`lossy-dream`: a dream rewrote entries, and names, numbers, code or sources went missing."""

import re
from collections.abc import Iterator

from memtui.audit.checks.check import Sighting
from memtui.audit.checks.drops import Detail, describe, details, dropped
from memtui.audit.checks.rewrites import Rewrite, dream_rewrites, topic_words
from memtui.audit.checks.subject import Subject
from memtui.git.log import Commit
from memtui.notes.entry import Entry

# An entry that is dense with details may be trimmed of a few; a plain one needs them all.
_FEW_DETAILS = 6
_A_FAIR_PART = 1 / 3
_PROGRESS = re.compile(
    r"(?<!is )(?<!are )(?<!be )\b(?:shipped|merged|done|completed)\b|已完成|已上线"
)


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
    """A source always counts. Other details do unless the dream was only keeping up to date."""
    entry, _, before, beside = rewrite
    lost = dropped(before, [entry.text, *entry.headings], entry.meta) if before else []
    if not lost:
        return []
    # What the run put into another entry on the same topic is not lost.
    topic = frozenset[str]().union(*map(topic_words, before))
    gone = dropped(before, [e.block.raw for e in beside if len(e.block.words & topic) > 1])
    lost = [detail for detail in lost if detail in gone]
    old = {detail for part in before for detail in details(part) if detail.kind != "source"}
    renewed = {detail.kind for detail in details(entry) if detail not in old} - {"source"}
    lost = [detail for detail in lost if detail.kind not in renewed]
    is_status = ("number" in renewed and len(before) == 1) or _is_progress(entry)
    is_slight = len(old) > _FEW_DETAILS and len(old.intersection(lost)) < len(old) * _A_FAIR_PART
    return [d for d in lost if d.kind == "source"] if is_status or is_slight else lost


def _is_progress(entry: Entry) -> bool:
    """A line that tracks work sheds its items as they get done."""
    return entry.block.kind != "row" and bool(_PROGRESS.search(entry.text))
