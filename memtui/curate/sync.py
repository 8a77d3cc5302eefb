"""Fetch, merge by entry and push: the memory's branch, and the verdicts beside it."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Unpack

from memtui.changes.diff import Change, diff
from memtui.checks import gate
from memtui.curate import parking
from memtui.curate.merging import merge_in
from memtui.curate.resolve.resolver import finish, resolution
from memtui.curate.resolve.state import Resolution
from memtui.errors import GitError, MemtuiError
from memtui.git import operation, parked
from memtui.git.log import commits_between
from memtui.git.remote import Remote
from memtui.history.store import Store
from memtui.notes.display import count
from memtui.verdicts.audit_log import BRANCH, AuditLog
from memtui.writing import committing
from memtui.writing.action import WriteOptions, check_options

_ROUNDS = 12

# Told each step in plain words. It may raise CancelledError.
Step = Callable[[str], object]


@dataclass(frozen=True)
class Synced:
    """If there are `conflicts`, a merge is waiting and the branch has not been pushed."""

    remote: str
    # How many commits came in and went out.
    pulled: int = 0
    pushed: int = 0
    # What the incoming commits did to the memory.
    changes: tuple[Change, ...] = ()
    conflicts: Resolution = field(default_factory=Resolution)
    notes: tuple[str, ...] = ()
    # The branches on which this sync set disputed changes aside.
    parked: tuple[str, ...] = ()


def sync(store: Store, step: Step, park: bool = False, **options: Unpack[WriteOptions]) -> Synced:
    check_options(options)
    repository = store.repository
    if repository.plain:
        raise MemtuiError("This folder is not a git repository, so it has no remote to sync with")
    result = Synced("")
    if repository.operation() or repository.has_unmerged_files():
        result = Synced("", conflicts=resolution(store))
        if options.get("dry_run") or not operation.is_sync_merge(repository):
            return result
        if not result.conflicts.undecided:
            finish(store, **options)
            result = Synced("")
        elif not park or (result := _parked(store, result, **options)).conflicts:
            return result
    remote = Remote.of(repository, committing.require_ready(repository))
    result = replace(result, remote=f"{remote.name}/{remote.branch}")
    for attempt in range(_ROUNDS):
        step(f"Fetching from {remote.name}")
        tips = remote.fetch(remote.branch, BRANCH, folders=(parked.FOLDER,))
        result = _pull(store, result, remote, tips.get(remote.branch), step, **options)
        if options.get("dry_run"):
            return _screened(store, result, tips.get(remote.branch))
        if park and result.conflicts.undecided:
            result = _parked(store, result, **options)
        step(f"Pushing to {remote.name}")
        verdicts = AuditLog(repository).append([], "Join verdicts")
        is_shared = not verdicts or verdicts == tips.get(BRANCH) or remote.push(verdicts, BRANCH)
        if result.conflicts:
            return result
        head, upstream = repository.head(), tips.get(remote.branch)
        outgoing = _outgoing(remote, head, upstream)
        result = _screened(store, result, upstream)
        result = _push_parked(store, result, remote, upstream)
        if not (head and outgoing) or remote.push(head, remote.branch):
            result = replace(result, pushed=result.pushed + len(outgoing))
            if is_shared:
                if upstream:
                    parked.drop_settled(remote)
                return result
        time.sleep(random.uniform(0, 0.05 * attempt))
    raise GitError(f"Others kept pushing to {remote.name} first", "Nothing is lost. Sync again.")


def _parked(store: Store, so_far: Synced, **options: Unpack[WriteOptions]) -> Synced:
    branch = parking.park(store, so_far.conflicts, **options)
    if branch is None:
        return replace(so_far, conflicts=resolution(store))
    what = count(len(so_far.conflicts.undecided), "conflict")
    note = f"Parked {what} on {branch}. `memtui resolve` in any clone lists what waits there."
    so_far = replace(so_far, notes=(*so_far.notes, note), parked=(*so_far.parked, branch))
    return replace(so_far, conflicts=Resolution())


def _push_parked(store: Store, so_far: Synced, remote: Remote, upstream: str | None) -> Synced:
    """These go first, so that the remote never has a merge without what it left out."""
    for branch, tip in parked.unpushed(remote):
        so_far = replace(so_far, notes=(*so_far.notes, *gate.heed_push(store, tip, upstream)))
        if not remote.push(tip, branch):
            raise GitError(f"{remote.name} has another {branch}", "Nothing is lost. Sync again.")
        parked.unpark(store.repository, branch)
    return so_far


def _outgoing(remote: Remote, head: str | None, upstream: str | None) -> list[str]:
    """The commits that a push would publish, provided that they keep to the memory."""
    repository = remote.repository
    if head is None:
        return []
    commits = commits_between(repository, upstream, head)
    if commits and repository.prefix:
        touched = remote.files_not_pushed(head)
        if outside := sorted({p for p in touched if not p.startswith(repository.prefix)}):
            names = ", ".join(outside[:5]) + (" and more" if outside[5:] else "")
            raise MemtuiError(
                f"Unpushed commits touch files outside the memory: {names}",
                "memtui pushes only memory. Push those commits with git yourself.",
            )
    return commits


def _pull(
    store: Store,
    so_far: Synced,
    remote: Remote,
    upstream: str | None,
    step: Step,
    **options: Unpack[WriteOptions],
) -> Synced:
    repository, head = store.repository, store.repository.head()
    outgoing = _outgoing(remote, head, upstream)
    behind = len(commits_between(repository, head, upstream)) if upstream else 0
    if options.get("dry_run"):
        so_far = replace(so_far, pushed=len(outgoing))
    if not (upstream and behind):
        return so_far
    fork = repository.merge_base(head, upstream) if head else None
    if head and fork is None:
        raise MemtuiError(
            f"{so_far.remote} shares no history with this memory", "Check the remote's address."
        )
    before, after = store.at(fork), store.at(upstream)
    changes = (*so_far.changes, *diff(before, after))
    so_far = replace(so_far, pulled=so_far.pulled + behind, changes=changes)
    hint = f"Nothing was merged. Accept or reject it with `memtui review {so_far.remote}`."
    unsafe = gate.heed(store, gate.unsafe_findings(store, before, after), "coming in", hint)
    so_far = replace(so_far, notes=(*so_far.notes, *unsafe))
    if options.get("dry_run"):
        return so_far
    step(f"Merging {so_far.remote}")
    incoming = {path: after.data(path) for path in before.differing(after)}
    message = committing.message("sync", f"Merge {so_far.remote}")
    notes, conflicts = merge_in(store, upstream, incoming, message, **options)
    return replace(so_far, notes=(*so_far.notes, *notes), conflicts=conflicts)


def _screened(store: Store, so_far: Synced, upstream: str | None) -> Synced:
    """Name each secret or injection that a push would publish, or stop for it."""
    head = store.repository.head()
    notes = gate.heed_push(store, head, upstream) if head and head != upstream else []
    return replace(so_far, notes=tuple(dict.fromkeys([*so_far.notes, *notes])))
