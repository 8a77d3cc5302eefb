"""What each decision does to one proposal."""

from dataclasses import replace

from memtui.dream.proposal import Proposal
from memtui.errors import DecisionNeededError, MemtuiError


def accepted(proposal: Proposal, option: int | None) -> Proposal:
    _require_current(proposal)
    option = proposal.chosen if option is None else option
    if proposal.is_choice and option is None:
        raise DecisionNeededError(
            f"Proposal {proposal.id} is a choice between entries that disagree",
            "Say which to keep with --keep NUMBER, or reject it to keep them all.",
        )
    if not proposal.is_choice:
        return replace(proposal, decision="accepted")
    if option not in range(len(proposal.options)):
        raise MemtuiError(f"Proposal {proposal.id} has only {len(proposal.options)} options")
    edited = proposal.edited if option == proposal.chosen else ""
    return replace(proposal, decision="accepted", chosen=option, edited=edited)


def edited(proposal: Proposal, text: str, option: int | None) -> Proposal:
    proposal = accepted(proposal, option)
    if proposal.editable_text is None:
        raise MemtuiError(f"Proposal {proposal.id} has no single entry to edit")
    if not text.strip():
        raise MemtuiError("An entry needs some text", "To leave it as it is, reject the proposal.")
    return replace(proposal, edited=text.strip())


def undecided(proposal: Proposal) -> Proposal:
    return replace(proposal, decision=None, chosen=None, edited="")


def rejected(proposal: Proposal) -> Proposal:
    return replace(undecided(proposal), decision="rejected")


def accepted_if_safe(proposal: Proposal) -> Proposal:
    is_open = not (proposal.decision or proposal.out_of_date)
    return accepted(proposal, None) if proposal.safe and is_open else proposal


def _require_current(proposal: Proposal) -> None:
    if proposal.out_of_date:
        raise DecisionNeededError(
            f"Proposal {proposal.id} is out of date. {proposal.out_of_date}", "Dream again."
        )
