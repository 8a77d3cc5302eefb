"""The few points on which a revert differs from a merge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    # `b` is older than the base. Then a later removal stands, what is already back is noticed,
    # and a heading or file returns, or stays, unasked for the entries that need it.
    goes_back: bool = False
    # Logs stay as `a` has them, unless their changes are chosen.
    skips_logs: bool = False
    # The true base is unknown, so entries that both sides add may be two wordings of one.
    doubts_additions: bool = False
    # What reasons call the two sides.
    a_name: str = "this side"
    b_name: str = "the other side"


MERGE = Policy()
REVERT = Policy(goes_back=True, skips_logs=True)
