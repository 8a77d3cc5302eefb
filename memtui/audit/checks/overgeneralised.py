"""`overgeneralised`: a dream turned something that happened into a rule."""

from collections.abc import Iterator

from memtui.audit.checks.check import Sighting, Subject, quote
from memtui.audit.checks.finding import Fix
from memtui.audit.checks.rewrites import dream_rewrites
from memtui.audit.checks.tense import is_incident, rule_word
from memtui.changes.edits import Reword

# This many incidents are a pattern, and a rule drawn from them is what a dream is for.
_A_PATTERN = 3


def find(subject: Subject) -> Iterator[Sighting]:
    for entry, commit, before, _ in dream_rewrites(subject.view.history):
        if not rule_word(entry.text) or any(rule_word(old.text) for old in before):
            continue
        incidents = [old for old in before if is_incident(old.text)]
        if 0 < len(incidents) < _A_PATTERN:
            was = incidents[0].text
            message = f"A dream ({commit.short}) turned one incident into a rule: {quote(was)}"
            fix = Fix(f"Go back to {quote(was)}", (Reword(entry, was),))
            is_same_kind = len(before) == 1 and before[0].block.kind == entry.block.kind
            yield Sighting(entry.block.normal, message, (entry,), fix if is_same_kind else None)
