"""The few points on which a revert differs from a merge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    # `b` is older than the base. Then a later removal stands, what is already back is noticed,
    # and a heading or file returns, or stays, unasked for the entries that need it.
    goes_back: bool = False
    # Logs stay as `a` has them, unless their changes are chosen.
    skips_logs: bool = False
    # What reasons call the two sides.
    a_name: str = "side a"
    b_name: str = "side b"


MERGE = Policy()
REVERT = Policy(goes_back=True, skips_logs=True)
