"""All that is known about a memory at one moment. Each part is worked out when first needed."""

from collections.abc import Mapping
from functools import cached_property

from memtui.errors import GitError
from memtui.git.branches import unmerged_commits
from memtui.git.log import changed_files
from memtui.history.history import History
from memtui.history.rows import EntryRows
from memtui.history.store import Store
from memtui.history.tracer import Progress, Tracer
from memtui.notes.display import count
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.snapshot import Snapshot
from memtui.verdicts.audit_log import BRANCH, AuditLog, Record
from memtui.verdicts.verdict import Verdict, Verdicts, is_damaged


class View:
    """Immutable. What an `earlier` view worked out is reused wherever it still holds.

    It is of the work tree, unless given a `moment`: a commit, and the files that stand on it.
    """

    def __init__(
        self,
        store: Store,
        tracer: Tracer,
        log: AuditLog,
        earlier: "View | None" = None,
        moment: tuple[str | None, Snapshot] | None = None,
    ) -> None:
        self.store = store
        self.log = log
        self._tracer = tracer
        self.head, self.snapshot = moment or (store.repository.head(), store.work_tree())
        self.audit_tips: Mapping[str, str] = (
            earlier.audit_tips if earlier and moment else log.tips()
        )
        self._history: History | None = None
        self._at: dict[str | None, View] = {}
        self.rows = EntryRows(store, self.snapshot)
        if earlier and self.same_memory_as(earlier):
            self.snapshot, self.rows = earlier.snapshot, earlier.rows
            self._history = earlier._history

    def at(self, commit: str | None) -> "View":
        """The memory at any commit, merged or not, with today's verdicts. None is before all."""
        if commit not in self._at:
            self._at[commit] = self._of(commit, self.store.at(commit))
        return self._at[commit]

    def with_uncommitted(self, snapshot: Snapshot) -> "View":
        """As if the work tree held `snapshot`, whose files must be stamped by blob."""
        return self._of(self.head, snapshot)

    def _of(self, commit: str | None, snapshot: Snapshot) -> "View":
        return View(self.store, self._tracer, self.log, self, (commit, snapshot))

    def knowing(self, entry: Entry) -> "View":
        """This view, or that of the unmerged branch on which `entry` was read."""
        if not entry.blob or self.history.knows(entry):
            return self
        commit = self._unmerged.get((entry.path, entry.blob))
        return self.at(commit) if commit else self

    def unmerged_entries(self) -> dict[str, Entry]:
        """By id, the entries in the files that unmerged branches have changed."""
        documents = (self.store.document(path, blob) for path, blob in self._unmerged)
        return {entry.id: entry for document in documents for entry in document.entries}

    @cached_property
    def _unmerged(self) -> dict[tuple[str, str], str]:
        """A file's path and blob → a commit, not merged yet, that wrote it. Oldest first."""
        repository = self.store.repository
        changed = changed_files(repository, unmerged_commits(repository)[::-1])
        return {
            (path, blob): commit
            for commit, files in changed.items()
            for path, blob in files.items()
            if blob and self.store.layout.holds(path)
        }

    def same_memory_as(self, other: "View") -> bool:
        return self.head == other.head and self.snapshot.files == other.snapshot.files

    def same_as(self, other: "View") -> bool:
        return self.same_memory_as(other) and self.audit_tips == other.audit_tips

    @property
    def has_history(self) -> bool:
        """Whether `history` answers at once."""
        return self._history is not None

    def load_history(self, progress: Progress | None = None) -> History:
        if self._history is None:
            lineage = self._tracer.trace(self.head, self.snapshot, progress)
            self._history = History(self.store, lineage, self.rows)
        return self._history

    @property
    def history(self) -> History:
        return self.load_history()

    def around(self, entry: Entry) -> Snapshot:
        """A snapshot with `entry`'s file as it was then, or as it is now if git never had that."""
        if entry.blob in ("", self.snapshot.files.get(entry.path)):
            return self.snapshot
        try:
            document = self.store.document(entry.path, entry.blob)
        except GitError:
            return self.snapshot
        return Snapshot(self.store.layout, {entry.path: entry.blob}, lambda _: document)

    def note_of(self, entry: Entry) -> Document:
        """`entry`'s file, as `around` has it."""
        return self.around(entry).document(entry.path)

    @cached_property
    def records(self) -> list[Record]:
        return self.log.read(self.audit_tips)

    @cached_property
    def damage(self) -> list[str]:
        """A verdict that cannot be read must not vanish in silence."""
        lost = self.log.unreadable(self.audit_tips) + sum(map(is_damaged, self.records))
        said = f"Passed over {count(lost, 'damaged line')} on {BRANCH}: verdicts may be missing."
        return [said] if lost else []

    @cached_property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.history, self.records)

    def verdict(self, entry: Entry) -> Verdict | None:
        """Needs no history while nothing has been judged."""
        return self.knowing(entry).verdicts.of(entry) if self.records else None
