"""Evidence, suspects, and a model's reading with its doubts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from memtui.api.auditing import Auditing
from memtui.api.base import Ref
from memtui.api.checking import given_folder
from memtui.api.models import Models
from memtui.errors import MemtuiError, NotFoundError
from memtui.writing.action import Outcome, WriteOptions

if TYPE_CHECKING:
    from memtui.evidence.evidence import Evidence
    from memtui.evidence.reading.doubt import Doubt
    from memtui.evidence.reading.reading import ModelReading
    from memtui.evidence.suspects import Suspect
    from memtui.llm import ModelSettings
    from memtui.view import View


class Doubting(Auditing, Models):
    def evidence(
        self, ref: Ref, limit: int = 5, project: str | Path | None = None
    ) -> list[Evidence]:
        """What bears on an entry, best first: other entries, logs, the project and its source."""
        from memtui.evidence.gather import gather

        _require_positive(limit)
        return gather(self._view(), self.entry(ref), limit, given_folder(project))

    def suspects(self, limit: int | None = 20, project: str | Path | None = None) -> list[Suspect]:
        """The entries most likely to be bad, old ones too. A `limit` of None ranks them all.

        One that has a verdict is left out; after `ok` or `unsure`, until new evidence arrives.
        """
        from memtui.evidence.suspects import Ranking

        _require_positive(limit)
        return Ranking(self._view(), given_folder(project)).suspects(limit)

    def reading(
        self, model: ModelSettings | str | None = None, project: str | Path | None = None
    ) -> ModelReading | None:
        """What a model has yet to read. Nothing is sent until its `run()`.

        With no `model`: the config's, or else `claude` or `codex` on the PATH, or else None.
        """
        from memtui.llm import available_models

        model = self._named_model(
            model or next(iter(available_models(self._store.config).values()), None)
        )
        return model_reading(self._view(), model, given_folder(project)) if model else None

    def doubt(self, ref: Ref) -> Doubt | None:
        """What a reading, or an agent's proposal, says against an entry."""
        from memtui.evidence.reading.record import standing_doubts
        from memtui.project.locate import project_of

        return standing_doubts(self._view(), project_of(self._store)).get(self.entry(ref))

    def accept_doubt(self, ref: Ref, **options: Unpack[WriteOptions]) -> Outcome:
        """Write the correction that a reading gave for an entry, and record your verdict."""
        from memtui.changes.edits import Reword
        from memtui.curate.editing import correct, remove

        before, entry = self.pinned(), self.entry(ref)
        doubt = before.doubt(entry)
        if doubt is None or not doubt.edits:
            raise NotFoundError(f"No correction waits for {entry.place}", "Edit it yourself.")
        before._view().load_history()
        if isinstance(first := doubt.edits[0], Reword):
            outcome = correct(self._store, first, doubt.entries[1:], **options)
        else:
            outcome = remove(self._store, doubt.entries, **options)
        if not options.get("dry_run"):
            before.flag(doubt.entries, doubt.verdict)
        return outcome


def model_reading(view: View, model: ModelSettings, folder: Path | None = None) -> ModelReading:
    from memtui.evidence.reading.reading import ModelReading
    from memtui.project.locate import project_of

    return ModelReading(view, project_of(view.store, folder), model)


def _require_positive(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise MemtuiError(f"The limit must be 1 or more, not {limit}")
