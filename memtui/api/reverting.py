"""Revert, restore and undo."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Unpack

from memtui.api.base import Base, Ref
from memtui.history.runs import Run
from memtui.writing.action import Outcome, WriteOptions

if TYPE_CHECKING:
    from memtui.changes.merge import Decisions
    from memtui.curate.reversal import Reverted
    from memtui.curate.revert import RevertPlan
    from memtui.curate.undo import Undoable


class Reverting(Base):
    def plan_revert(self, run: Run | str) -> "RevertPlan":
        """The changes of a run, a commit or a range `A..B`, to choose from and preview.

        An end of a range may also be a day, which stands for its end.
        """
        from memtui.curate.revert import RevertPlan, find_span

        history = self._view().history
        return RevertPlan(history, find_span(history, run) if isinstance(run, str) else run)

    def revert(
        self,
        run: Run | str,
        *,
        only: str | Collection[str] | None = None,
        decisions: "Decisions | None" = None,
        keep_later: bool = False,
        **options: Unpack[WriteOptions],
    ) -> "Reverted":
        """Take back a run, or `only` the changes with these ids, as one commit.

        Entries that were edited again since need `decisions`, by conflict id, or `keep_later`.
        """
        only = [only] if isinstance(only, str) else only
        return self.plan_revert(run).commit(only, decisions, keep_later, **options)

    def restore(self, refs: Ref | Sequence[Ref], **options: Unpack[WriteOptions]) -> Outcome:
        """Bring removed entries back to their place and heading, as one commit."""
        from memtui.curate.restore import restore

        memory = self.pinned()
        return restore(memory._view().history, memory._entries_named(refs), **options)

    def undo(
        self,
        commit: str | None = None,
        *,
        decisions: "Decisions | None" = None,
        keep_later: bool = False,
        **options: Unpack[WriteOptions],
    ) -> "Reverted":
        """Take back memtui's last action that still stands, or the one in `commit`."""
        from memtui.curate.reversal import Request
        from memtui.curate.undo import undo

        return undo(self._store, commit, Request(None, decisions, keep_later), **options)

    def next_undo(self) -> "Undoable | None":
        """What `undo` would take back."""
        from memtui.curate.undo import next_action

        return next_action(self._store.repository)
