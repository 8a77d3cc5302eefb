"""The few points on which a revert differs from a merge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    # What `a` removed stays removed, unasked, whatever `b` did to it.
    removal_stands: bool = False
    # What `b` adds is left out if `a` has gained the same entry anywhere, in any wording.
    notices_returns: bool = False
    # Logs stay as `a` has them, unless their changes are chosen.
    skips_logs: bool = False
    # A file that cannot be merged by entry, and that both changed, stays as `a` has it.
    keeps_other_files: bool = False
    # What reasons call the two sides.
    a_name: str = "one side"
    b_name: str = "the other"


MERGE = Policy()
REVERT = Policy(True, True, True, True, "a later commit", "the revert")
