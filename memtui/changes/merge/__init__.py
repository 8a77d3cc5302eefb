"""The one three-way merge by entry: revert, undo, dreams and conflicts all go through it."""

from memtui.changes.merge.conflict import Conflict, Decision, Decisions, Settled, Take
from memtui.changes.merge.fates import Fates
from memtui.changes.merge.merger import Merged, Merger, merge, merge_file
from memtui.changes.merge.policy import MERGE, REVERT, Policy

__all__ = [
    "MERGE",
    "REVERT",
    "Conflict",
    "Decision",
    "Decisions",
    "Fates",
    "Merged",
    "Merger",
    "Policy",
    "Settled",
    "Take",
    "merge",
    "merge_file",
]
