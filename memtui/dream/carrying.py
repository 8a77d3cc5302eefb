"""A new pass takes over the proposals that wait, since it will not read their sources again."""

from dataclasses import replace

from memtui.changes.edits import Append
from memtui.curate.dreamed import Base, Steps, entry_now
from memtui.dream.board import Board
from memtui.dream.proposal import Proposal
from memtui.notes.snapshot import Snapshot


def carry_over(board: Board, proposal: Proposal, base: Base) -> bool:
    """Put `proposal` on the board, with its entries where they stand now, if it still applies."""
    ways = [_moved_on(option.steps, base, board.snapshot) for option in proposal.options]
    if proposal.out_of_date or None in ways:
        return False
    proposal = replace(proposal, options=board.options(*filter(None, ways)))
    return not board.clashes(proposal) and board.add(proposal)


def _moved_on(steps: Steps, base: Base, snapshot: Snapshot) -> Steps | None:
    now = {entry: found for entry in steps.entries if (found := entry_now(entry, base, snapshot))}
    if len(now) < len(steps.entries):
        return None
    edits = (e if isinstance(e, Append) else replace(e, entry=now[e.entry]) for e in steps.edits)
    return replace(steps, edits=tuple(edits), keeps=tuple(now[entry] for entry in steps.keeps))
