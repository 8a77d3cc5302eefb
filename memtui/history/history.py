"""Questions about the past of entries: where one came from, who wrote it, what is gone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from memtui import clock
from memtui.errors import NotFoundError
from memtui.git.log import Commit
from memtui.history.lineage import STRUCTURE, EventKind, Lineage, unpack
from memtui.history.rows import EntryRows
from memtui.history.runs import Run, find_runs
from memtui.history.store import Store
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.outline import have_one_subject

T = TypeVar("T")
Writer = Literal["session", "dream", "person"]
# Agents use these commands too, and a snapshot only records what someone else wrote.
_NOT_A_PERSON = ("", "add", "snapshot", "pending", "sync", "init")


def is_curation(commit: Commit) -> bool:
    """Whether a person made `commit` through memtui."""
    return commit.action not in _NOT_A_PERSON


@dataclass(frozen=True)
class Event:
    """One step in an entry's life. For a removal, `entry` is what was removed."""

    kind: EventKind
    commit: Commit
    writer: Writer
    entry: Entry
    before: tuple[Entry, ...]
    # Who wrote it, by name.
    agent: str = ""


@dataclass(frozen=True)
class Loss:
    commit: Commit
    path: str
    kind: str
    # The versions that are its removals, less those that have come back.
    removals: tuple[int, ...]


class History:
    """Immutable. `snapshot` is the work tree, which the lineage ends with."""

    def __init__(self, store: Store, lineage: Lineage, rows: EntryRows) -> None:
        self.store = store
        self.lineage = lineage
        self.rows, self.snapshot = rows, rows.snapshot
        self.versions = lineage.versions
        self._people = {name.casefold() for name in store.config.people}
        self._derived: dict[object, Any] = {}

    def derived(self, build: "Callable[[History], T]") -> T:
        """`build(self)`, worked out once. It outlives verdicts, which change no history."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    @cached_property
    def runs(self) -> list[Run]:
        return find_runs(self.lineage, self.store.config.dream_patterns, self._is_person)

    @cached_property
    def run_of(self) -> dict[str, Run]:
        return {commit.hash: run for run in self.runs for commit in run.commits}

    def commit(self, version: int) -> Commit:
        return self.lineage.commits[self.versions[version].commit]

    def written(self, version: int) -> float:
        """When a version was written: by its commit, unless git was not there to see it."""
        committed, own = self.commit(version).time, self.versions[version].own_date
        if own and self._began_late:
            return min(committed, clock.start_of(date.fromisoformat(own)))
        return committed

    @cached_property
    def _began_late(self) -> bool:
        repository = self.store.repository
        return repository.plain or bool(repository.shallow_boundary())

    def arrived(self, version: int) -> float:
        """When the agent could first read a version: a branch's work counts from its merge."""
        record = self.versions[version]
        return self.written(version) if record.own_date else self.landed[record.commit]

    def writer(self, commit: Commit) -> Writer:
        if commit.hash in self.run_of:
            return "dream"
        return "person" if self._is_person(commit) else "session"

    def _is_person(self, commit: Commit) -> bool:
        names = (commit.author.casefold(), commit.email.casefold())
        # An agent may add under the name and address of the person who runs it.
        is_agents = commit.action == "add" and commit.agent
        return is_curation(commit) or not (is_agents or self._people.isdisjoint(names))

    @cached_property
    def losses(self) -> list[Loss]:
        """Each time that a file lost much at once, other than through memtui. Oldest first."""
        lineage, found = self.lineage, []
        for n, (commit, step) in enumerate(zip(lineage.commits, lineage.steps, strict=True)):
            for path, kind in () if is_curation(commit) else step.losses:
                # To drop whole notes is a dream's job, and its run lists them.
                if kind != "deleted" or commit.hash not in self.run_of:
                    own = lineage.made_by(n)
                    gone = (v for v in own if v in self._standing and self.versions[v].path == path)
                    found.append(Loss(commit, path, kind, tuple(gone)))
        return found

    @cached_property
    def _standing(self) -> frozenset[int]:
        return frozenset(self.removals)

    @cached_property
    def audited_removals(self) -> list[int]:
        """The removals that an audit asks about: those of dreams, and of sharp losses."""
        lost = {n for loss in self.losses for n in loss.removals}
        wordings = ((n, self.versions[n].wording) for n in self.removals)
        return [n for n, first in wordings if n in lost or self.commit(first).hash in self.run_of]

    def agent(self, commit: Commit) -> str:
        """Who wrote `commit`, by name. What git did not see is put down to the layout's agent."""
        is_unseen = not commit.hash or commit.action in ("snapshot", "pending")
        return self.store.layout.title if is_unseen else commit.agent or commit.author

    @cached_property
    def landed(self) -> list[int]:
        """Per commit, when it reached the main line: a branch's work lands with its merge."""
        times: list[int] = []
        for n in self.lineage.mainline:
            times += [self.lineage.commits[n].time] * (n + 1 - len(times))
        return times

    @cached_property
    def active(self) -> list[int]:
        """The commits that changed a file; the work tree is one only if an entry changed there."""
        commits, steps = self.lineage.commits, self.lineage.steps
        newest = self.versions[-1].commit if self.versions else None
        return [
            n for n, step in enumerate(steps) if step.files and (commits[n].hash or n == newest)
        ]

    @cached_property
    def live(self) -> dict[int, tuple[str, int]]:
        """The versions in the work tree, each with its file and block position."""
        return {
            version: (path, position)
            for path, (_, packed) in self.lineage.last_tree.items()
            for position, version in enumerate(unpack(packed))
            if version != STRUCTURE
        }

    @cached_property
    def _every_file(self) -> dict[tuple[str, str], bytes]:
        states = (
            (path, state) for step in self.lineage.steps for path, state in step.files.items()
        )
        return {(path, state[0]): state[1] for path, state in states if state}

    def knows(self, entry: Entry) -> bool:
        """Whether `entry`'s file was ever, in this history, as `entry` saw it."""
        is_present = self.snapshot.files.get(entry.path) == entry.blob
        return is_present or (entry.path, entry.blob) in self._every_file

    def version(self, entry: Entry) -> int:
        """The version that `entry` is, whichever snapshot it came from."""
        blob, packed = self.lineage.last_tree.get(entry.path, ("", b""))
        if blob != entry.blob:
            packed = self._every_file.get((entry.path, entry.blob), b"")
        if packed:
            return memoryview(packed).cast("i")[entry.index]
        # Its file was never committed in that form, and has changed since.
        for current in self.snapshot.document(entry.path).entries:
            if current.id == entry.id:
                return self.version(current)
        raise NotFoundError(f"The entry at {entry.place} has changed since you saw it")

    def wording(self, entry: Entry) -> int:
        """The version that first had `entry`'s words."""
        return self.versions[self.version(entry)].wording

    def entry(self, version: int) -> Entry:
        """A version where it stands now, if it still does; otherwise where it was written."""
        if version in self.live:
            path, position = self.live[version]
            return self.snapshot.document(path).entry_by_index[position]
        record = self.versions[version]
        return self.store.document(record.path, record.blob).entry_by_index[record.position]

    def is_live(self, entry: Entry) -> bool:
        return self.version(entry) in self.live

    def follow(self, entry: Entry) -> Entry | None:
        """What `entry` has become in the work tree; None if it is gone."""
        try:
            later = self.lineage.descendants([self.version(entry)])
        except NotFoundError:  # never committed where it stood, so only its words can find it
            return next((e for e in self.snapshot.entries if e.text == entry.text), None)
        return next((self.entry(n) for n in later if n in self.live), None)

    def event(self, version: int) -> Event:
        record, commit = self.versions[version], self.commit(version)
        before = () if record.kind == "removed" else tuple(map(self.entry, record.parents))
        entry, agent = self.entry(version), self.agent(commit)
        return Event(record.kind, commit, self.writer(commit), entry, before, agent)

    def removal_of(self, version: int) -> int | None:
        later = () if version in self.live else self.lineage.children.get(version, ())
        return next((n for n in reversed(later) if self.versions[n].kind == "removed"), None)

    def blame(self, entry: Entry) -> list[Event]:
        """Oldest first. A removed entry's story ends with its removal."""
        version = self.version(entry)
        story = self.lineage.ancestors(self.removal_of(version) or version)
        # Clocks can run backwards, but a version never comes before its parent.
        times: dict[int, int] = {}
        for n in story:
            times[n] = max([self.commit(n).time, *(times[p] for p in self.versions[n].parents)])
        return [self.event(n) for n in sorted(story, key=lambda n: (times[n], n))]

    @cached_property
    def removals(self) -> list[int]:
        """The removals that still stand, newest first."""
        children, live = self.lineage.children, self.live
        ends = {n for last, later in children.items() if last not in live for n in later}
        standing = (n for n in ends if self.versions[n].kind == "removed" and n not in children)
        return sorted(standing, reverse=True)

    @cached_property
    def removed(self) -> dict[str, Event]:
        """Entry id → its latest removal, for the entries that are not in the memory now."""
        events: dict[str, Event] = {}

        def holder_of(name: str) -> Entry | None:
            return events[name].entry if name in events else self.snapshot.by_id.get(name)

        for event in map(self.event, self.removals):
            entry = event.entry
            while (holder := holder_of(entry.id)) and self._are_namesakes(entry, holder):
                entry = replace(entry, occurrence=entry.occurrence + 1)
            if not holder:
                events[entry.id] = replace(event, entry=entry)
        return events

    def _are_namesakes(self, first: Entry, second: Entry) -> bool:
        """Whether equal words are two facts, as `Status: active` is under two headings."""
        here, there = (self._document(entry) for entry in (first, second))
        return not have_one_subject(here, first.index, there, second.index)

    def _document(self, entry: Entry) -> Document:
        now = self.snapshot.document(entry.path)
        return now if now.blob == entry.blob else self.store.document(entry.path, entry.blob)

    def superseded(self) -> Iterator[Entry]:
        """Entries as they stood before a rewording or a move, oldest first. Slow: it reads them."""
        for version in self.versions:
            if version.judged and version.kind not in ("removed", "restored"):
                yield from map(self.entry, version.parents)
