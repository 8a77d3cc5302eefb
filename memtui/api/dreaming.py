"""Dream passes and their proposals."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from memtui.api.base import Ref
from memtui.api.evidence import model_reading
from memtui.api.models import Models
from memtui.writing.action import Outcome, WriteOptions

if TYPE_CHECKING:
    from memtui.dream.decisions import DreamTally
    from memtui.dream.proposal import Dream, Proposal
    from memtui.dream.waiting import WaitingDream
    from memtui.llm import ModelSettings
    from memtui.llm.series import Progress, Sending
    from memtui.transcripts.reader import Transcript

Places = str | Path | Iterable[str | Path]


class Dreaming(Models):
    def dream(
        self,
        transcripts: Places = (),
        *,
        model: ModelSettings | str | None = None,
        progress: Progress | None = None,
        announce: Callable[[Sending], None] | None = None,
    ) -> Dream:
        """Run a pass, by rules alone unless given a `model`. No memory file changes.

        `announce` hears what will be sent, before the first call. It and `progress` cancel by
        raising CancelledError. Proposals that still wait are carried over, with their decisions.
        """
        from memtui.dream.dream_pass import DreamPass

        model = self._named_model(model)
        with (kept := self._waiting_dream()).alone():
            dream_pass = DreamPass(view := self._fresh_view(), kept, _listed(transcripts), progress)
            dream_pass.run_rules()
            if model:
                series = dream_pass.series(model_reading(view, model))
                if announce:
                    announce(series.sending)
                dream_pass.ask_model(series)
            return dream_pass.publish()

    def rehearse_dream(
        self,
        transcripts: Places = (),
        *,
        model: ModelSettings | str | None = None,
        progress: Progress | None = None,
    ) -> tuple[Dream, Sending | None]:
        """What the rules would propose, and `model` be sent. Nothing is sent or saved."""
        from memtui.dream.dream_pass import DreamPass

        model, view = self._named_model(model), self._fresh_view()
        dream_pass = DreamPass(view, self._waiting_dream(), _listed(transcripts), progress)
        dream_pass.run_rules()
        series = dream_pass.series(model_reading(view, model)) if model else None
        return dream_pass.dream, series.sending if series else None

    def propose(
        self,
        ref: Ref,
        reason: str,
        evidence_path: str,
        quote: str,
        text: str | None = None,
        *,
        by: str = "an agent",
    ) -> Proposal:
        """Leave a correction, or with no `text` a removal, for a person to decide on.

        It is refused unless `quote` is in that file of the memory or of its project.
        """
        from memtui.dream.dream_pass import DreamPass
        from memtui.evidence.reading.answer import agents_doubt
        from memtui.evidence.reading.record import changing_record

        entry, view = self.entry(ref), self._fresh_view()
        stored, doubt = agents_doubt(view, entry, reason, (evidence_path, quote), text or "", by)
        with (kept := self._waiting_dream()).alone():
            proposal = DreamPass(view, kept, (), None).add(doubt)
            with changing_record(self._store) as record:
                record.add(stored)
        return proposal

    def waiting_dream(self) -> Dream | None:
        """The latest pass, with the proposals that have not been applied."""
        return self._waiting_dream().load(self._view().snapshot)

    def accept(self, ids: str | Iterable[str], option: int | None = None) -> Dream:
        """`option` is the position, from 0, of the side to keep in a contradiction."""
        from memtui.dream.decisions import accepted

        return self._waiting_dream().decide(
            _listed(ids), lambda proposal: accepted(proposal, option)
        )

    def accept_safe(self) -> Dream:
        """Accept each undecided proposal that provably loses nothing."""
        from memtui.dream.decisions import accepted_if_safe

        return self._waiting_dream().decide(None, accepted_if_safe)

    def accept_edited(self, proposal_id: str, text: str, option: int | None = None) -> Dream:
        """Accept with your own words. An entry that was to be removed is corrected instead."""
        from memtui.dream.decisions import edited

        return self._waiting_dream().decide(
            [proposal_id], lambda proposal: edited(proposal, text, option)
        )

    def reject(self, ids: str | Iterable[str]) -> Dream:
        """A rejected proposal is not made again."""
        from memtui.dream.decisions import rejected

        return self._waiting_dream().decide(_listed(ids), rejected)

    def undecide(self, ids: str | Iterable[str]) -> Dream:
        """Take back the decisions on these proposals, and any edit."""
        from memtui.dream.decisions import undecided

        return self._waiting_dream().decide(_listed(ids), undecided)

    def apply_dream(self, **options: Unpack[WriteOptions]) -> Outcome:
        """Write the accepted proposals as one commit. The others go on waiting."""
        return self._waiting_dream().apply(**options)

    def branch_dream(self, name: str, dream: Dream | None, *, dry_run: bool = False) -> Outcome:
        """Commit a pass's proposals to a branch, for `review`. The work tree stays as it is."""
        from memtui.dream.branch import put_on_branch

        return put_on_branch(self._store, dream, name, dry_run)

    def discard_dream(self) -> None:
        """Drop what waits. The next pass finds again all that was not rejected."""
        self._waiting_dream().discard()

    def dream_due(self) -> list[str]:
        """Why it is time for a dream; empty if it is not."""
        from memtui.dream.due import reasons_to_dream

        return reasons_to_dream(self._view(), self._waiting_dream().ledger())

    def dream_tally(self) -> list[DreamTally]:
        """How many proposals were accepted and rejected on each day, oldest first."""
        from memtui.dream.decisions import tally

        return tally(self._view().records)

    def transcript(self, source: str) -> Transcript | None:
        """The local transcript that an entry's source or a session id names, with its turns."""
        from memtui.transcripts.places import find_transcripts, match_source
        from memtui.transcripts.reader import read_transcript

        known = self._waiting_dream().ledger().transcripts
        files = [*find_transcripts(self._store), *(Path(path) for path in known if path)]
        by_session = (Path(path) for path in known if source and known[path].source == source)
        path = next(filter(Path.is_file, by_session), None) or match_source(source, files)
        return read_transcript(path) if path else None

    def _waiting_dream(self) -> WaitingDream:
        from memtui.dream.waiting import WaitingDream

        return WaitingDream(self._store, self._log)


def _listed(values: Places) -> list[str]:
    return [str(values)] if isinstance(values, str | Path) else [str(value) for value in values]
