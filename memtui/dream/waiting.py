"""The waiting dream of one memory: load it, decide on it, apply it, discard it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Unpack

from memtui.curate.apply_dream import apply_dream, plan_dream, why_out_of_date
from memtui.dream.decisions import decision_record
from memtui.dream.proposal import Dream, Proposal
from memtui.dream.proposal_file import load_dream, save_dream
from memtui.dream.read_ledger import Ledger
from memtui.errors import DamagedFileError, DecisionNeededError, MemtuiError, NotFoundError
from memtui.history.store import Store
from memtui.notes.display import count
from memtui.notes.snapshot import Snapshot
from memtui.storage import holding
from memtui.verdicts.audit_log import AuditLog
from memtui.writing.action import Outcome, WriteOptions

_PATIENCE_SECONDS = 30


class WaitingDream:
    """Every change is saved at once. Deciding can go on while a pass runs; applying cannot."""

    def __init__(self, store: Store, log: AuditLog) -> None:
        self._store = store
        self._log = log
        self._folder = store.repository.state_dir / "dream"
        self._path = self._folder / "proposals.json"

    def ledger(self) -> Ledger:
        return Ledger(self._folder / "transcripts-read.json")

    def alone(self) -> AbstractContextManager[object]:
        """Held by whatever changes the ledger, or which proposals there are."""
        return holding(self._folder / "pass.lock", 0.5, "A dream pass is running on this memory")

    def deciding(self) -> AbstractContextManager[object]:
        refusal = "Another memtui is saving this dream"
        return holding(self._folder / "proposals.lock", _PATIENCE_SECONDS, refusal)

    def load(self, now: Snapshot) -> Dream | None:
        dream = load_dream(self._path)
        if dream is None:
            return None
        proposals = (
            replace(p, out_of_date=why_out_of_date(p.steps, dream.base, now))
            for p in dream.proposals
        )
        return replace(dream, proposals=tuple(proposals))

    def save(self, dream: Dream) -> None:
        save_dream(self._path, dream)

    def decide(self, names: Iterable[str] | None, decided: Callable[[Proposal], Proposal]) -> Dream:
        """Pass the named proposals, or all, through `decided`. If it raises, none is changed."""
        with self.deciding():
            now = self._store.work_tree()
            dream = self._waiting(now)
            chosen = dream.proposals if names is None else [dream.proposal(name) for name in names]
            changed = {proposal.id: decided(proposal) for proposal in chosen}
            for proposal in (p for p in changed.values() if p.edited and not p.out_of_date):
                plan_dream({proposal.id: proposal.steps}, dream.base, now)
            self._record_rejections(chosen, changed)
            proposals = tuple(changed.get(proposal.id, proposal) for proposal in dream.proposals)
            self.save(dream := replace(dream, proposals=proposals))
            return dream

    def apply(self, **options: Unpack[WriteOptions]) -> Outcome:
        """What is undecided, or out of date, goes on waiting."""
        with self.alone(), self.deciding():
            dream = self._waiting(self._store.work_tree())
            accepted = dream.accepted
            stale = [p for p in dream.proposals if p.decision == "accepted" and p.out_of_date]
            notes = [f"Proposal {p.id} is out of date. {p.out_of_date}." for p in stale]
            if stale and not accepted:
                raise DecisionNeededError(" ".join(notes), "Nothing was written. Dream again.")
            if not accepted:
                return Outcome(None, notes=("No proposal has been accepted.",))
            steps = {proposal.id: proposal.steps for proposal in accepted}
            outcome = apply_dream(self._store, steps, dream.base, **options)
            if not options.get("dry_run"):
                notes += self._clear(dream, accepted)
            return replace(outcome, notes=(*outcome.notes, *notes))

    def discard(self) -> None:
        """What was not rejected will be found again."""
        with self.alone(), self.deciding():
            ledger = self.ledger()
            ledger.forget_unfinished("model")
            try:
                dream = load_dream(self._path)
            except DamagedFileError:
                ledger.unmark_all()
            else:
                waiting = (p for p in dream.proposals if p.decision != "rejected") if dream else ()
                ledger.unmark(reading for proposal in waiting for reading in proposal.readings)
            ledger.save()
            self._path.unlink(missing_ok=True)

    def _waiting(self, now: Snapshot) -> Dream:
        if dream := self.load(now):
            return dream
        raise NotFoundError("No proposals are waiting", "Run `memtui dream` first.")

    def _record_rejections(self, before: Sequence[Proposal], after: dict[str, Proposal]) -> None:
        records = [
            decision_record(proposal, "reopened" if proposal.decision == "rejected" else "rejected")
            for proposal in before
            if (proposal.decision == "rejected") != (after[proposal.id].decision == "rejected")
        ]
        if records:
            self._log.append(records, f"dream: decided {count(len(records), 'proposal')}")

    def _clear(self, dream: Dream, applied: Sequence[Proposal]) -> list[str]:
        """The commit is made, so a failure to keep count is only worth a note."""
        names = {proposal.id for proposal in applied}
        left = tuple(proposal for proposal in dream.proposals if proposal.id not in names)
        try:
            self.save(replace(dream, proposals=left))
            records = [decision_record(proposal, "applied") for proposal in applied]
            self._log.append(records, f"dream: applied {count(len(records), 'proposal')}")
        except MemtuiError as error:
            return [f"The dream was applied, but its record could not be kept: {error.message}"]
        return []
