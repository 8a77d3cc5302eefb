"""Entries and their history."""

from datetime import timedelta

from memtui.api.base import Base, Ref
from memtui.changes.diff import Change, diff
from memtui.history.days import Day, When, changes_between, list_days, snapshot_at
from memtui.history.history import Event
from memtui.history.runs import Run
from memtui.notes.entry import Entry


class Reading(Base):
    def entries(self, at: When | None = None) -> list[Entry]:
        """Every entry, logs included: now, at the end of a day, or at a revision."""
        view = self._view()
        return list((view.snapshot if at is None else snapshot_at(view.history, at)).entries)

    def removed(self) -> list[Entry]:
        """The entries that were removed and have not come back, newest first."""
        return [event.entry for event in self._view().history.removed.values()]

    def skipped(self) -> dict[str, str]:
        """The files that could not be read as memory, each with the reason."""
        return self._view().snapshot.skipped

    def backlinks(self, ref: Ref) -> list[Entry]:
        """The entries that link to the note that holds `ref`."""
        return list(self._view().snapshot.backlinks.get(self.entry(ref).path, ()))

    def blame(self, ref: Ref) -> list[Event]:
        """How an entry came to be, oldest first."""
        return self._view().history.blame(self.entry(ref))

    def diff(self, start: When | None = None, end: When | None = None) -> list[Change]:
        """The changes after `start`, up to `end` or now. By default, the last active day's."""
        history = self._view().history
        if start is None:
            days = list_days(history)
            if not days:
                return []
            start = days[-1].date - timedelta(days=1)
        return changes_between(history, snapshot_at(history, start), snapshot_at(history, end))

    def days(self) -> list[Day]:
        """The days on which memory changed, oldest first."""
        return list_days(self._view().history)

    def runs(self) -> list[Run]:
        """The dream runs, oldest first."""
        return list(self._view().history.runs)

    def changes(self, run: Run) -> list[Change]:
        """What a run did, from its diff and never from its message."""
        return diff(self._store.at(run.base), self._store.at(run.tip))

    def history_caveats(self) -> list[str]:
        """Why blame may not reach an entry's true origin."""
        repository = self._store.repository
        if repository.shallow_boundary():
            return ["This clone is shallow: older history is missing (git fetch --unshallow)."]
        if repository.plain:
            return ["History begins at memtui's first snapshot of this folder."]
        return []
