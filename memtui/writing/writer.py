"""Carry out a plan as one commit: plan, journal, replace, commit."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Unpack

from memtui import clock
from memtui.changes.diff import Change, diff
from memtui.errors import CautionError, MemtuiError, PendingChangesError
from memtui.git.repository import Inherit, Repository
from memtui.history.store import Store
from memtui.notes.snapshot import Files, Snapshot
from memtui.storage import holding
from memtui.writing import committing, snapshots
from memtui.writing.action import Outcome, Plan, WriteOptions, check_options
from memtui.writing.disk import Disk
from memtui.writing.git_merge import settle_merge
from memtui.writing.landing import UNCHANGED, cannot_write, carry_out, settle_journal
from memtui.writing.overlap import holds
from memtui.writing.records import Record
from memtui.writing.writable import require_writable

# How often an action is planned, if its files keep changing under it.
PLANS = 10
# An agent that has just written a file usually commits it within this time.
_AGENT_SECONDS = 0.3
PATIENCE_SECONDS = 120.0
_held: ContextVar[tuple[Repository, Inherit] | None] = ContextVar("held", default=None)


def write(
    store: Store,
    action: str,
    subject: str,
    plan: Plan,
    *,
    undoes: int | str | None = None,
    body: str = "",
    agent: str = "",
    **options: Unpack[WriteOptions],
) -> Outcome:
    """Carry out `plan` as one commit, or raise and leave the files as they were.

    `undoes` is the id of the record that this action takes back, or else the commit.
    """
    check_options(options)
    repository = store.repository
    if options.get("dry_run"):
        snapshot = store.work_tree()
        after = _planned(store, snapshot, action, plan)
        cautions = heed_layout(store, snapshot, after, yes=True)
        return Outcome(None, _changes(snapshot, after), cautions)
    notes: list[str] = []
    with _telling(notes), writing(store) as inherit:
        branch = committing.require_ready(repository)
        for _ in range(PLANS):
            snapshot = store.work_tree()
            after = _planned(store, snapshot, action, plan)
            if not after:
                return Outcome(None, notes=tuple(notes))
            before = {path: snapshot.data(path) for path in after}
            cautions = heed_layout(store, snapshot, after, options.get("yes", False))
            notes += settle_pending(store, after, options.get("commit_pending", False), inherit)
            about = (action, committing.safe_subject(subject), int(clock.now().timestamp()))
            place = (branch, repository.head())
            record = Record(*about, before, after, *place, undoes, body=body, agent=agent)
            if landing := carry_out(repository, record, inherit):
                notes += _overwritten(store, record)
                return Outcome(landing.commit, _changes(snapshot, after), (*cautions, *notes))
        raise overtaken()


def overtaken() -> MemtuiError:
    return MemtuiError("The files kept changing while memtui wrote", f"{UNCHANGED} Try again soon.")


@contextmanager
def _telling(done: list[str]) -> Iterator[None]:
    """An error must also say what was done before it."""
    try:
        yield
    except MemtuiError as error:
        if done:
            rest = error.hint.replace(UNCHANGED, "Nothing else was changed.")
            error.hint = " ".join([*done, rest]).strip()
        raise


@contextmanager
def writing(store: Store, patience: float = PATIENCE_SECONDS) -> Iterator[Inherit]:
    """Hold the write lock, with any action that a crash cut short settled first.

    A step may ask for the lock that its caller holds. Agents know nothing of it.
    """
    repository, held = store.repository, _held.get()
    try:
        with ExitStack() as cleanup:
            if held and held[0] is repository:
                inherit = held[1]
            else:
                lock = repository.git_dir / "memtui" / "write.lock"
                refusal = "Another memtui is still writing here"
                descriptor = cleanup.enter_context(holding(lock, patience, refusal))
                inherit = {"pass_fds": (descriptor,)} if os.name == "posix" else {}
                settle_journal(repository, inherit)
                settle_merge(repository, inherit)
                cleanup.callback(_held.reset, _held.set((repository, inherit)))
            yield inherit
    except OSError as error:
        raise cannot_write(error, store.root) from None


def heed_layout(store: Store, snapshot: Snapshot, files: Files, yes: bool) -> tuple[str, ...]:
    """Raise unless the layout allows `files`. Returns the cautions that `yes` overruled."""
    objections = store.objections(snapshot, files)
    if refusals := [objection.reason for objection in objections if objection.refuses]:
        raise MemtuiError(" ".join(refusals))
    cautions = tuple(objection.reason for objection in objections)
    if cautions and not yes:
        raise CautionError(" ".join(cautions), "Give --yes to write all the same.")
    return cautions


def _planned(store: Store, snapshot: Snapshot, action: str, plan: Plan) -> Files:
    files = {path: data for path, data in plan(snapshot).items() if data != snapshot.data(path)}
    for path in files:
        Disk(store.root).target(path)
    require_writable(store.repository, action, {path: snapshot.data(path) for path in files}, files)
    return files


def _changes(snapshot: Snapshot, after: Files) -> tuple[Change, ...]:
    return tuple(diff(snapshot, snapshot.with_files(after)))


def _overwritten(store: Store, record: Record) -> list[str]:
    """An agent that read a file before the action may have saved its old copy over it."""
    disk = Disk(store.root)
    return [
        f"Someone else changed {path} at the same moment: check that your change is still there."
        for path, after in record.after.items()
        if not holds(disk.read(path), record.before[path], after)
    ]


def settle_pending(
    store: Store, paths: Collection[str], may_commit: bool, inherit: Inherit
) -> list[str]:
    """Keep others' uncommitted changes out of the action's commit. Returns what to tell."""
    repository = store.repository
    if repository.plain:
        snapshots.record(store, paths, **inherit)
        return []
    deadline = time.monotonic() + _AGENT_SECONDS
    while pending := [path for path, code in repository.status(paths).items() if code != "!!"]:
        names = ", ".join(pending)
        if may_commit:
            commit = committing.commit_pending(repository, pending, inherit)
            return [f"First committed the changes to {names} as {commit[:10]}."] if commit else []
        if time.monotonic() > deadline:
            raise PendingChangesError(
                f"There are uncommitted changes in {names}",
                "Give --commit-pending to commit them first, separately.",
            )
        time.sleep(0.03)
    return []
