"""Merge a commit into the memory's branch by entry: what sync and review share."""

from typing import Unpack

from memtui.changes.markers import marker_blocks
from memtui.changes.merge import Decisions
from memtui.curate.driver_setup import NAME, driver_command
from memtui.curate.resolve.decisions import save_decisions
from memtui.curate.resolve.resolver import abort, finish_operation, resolution
from memtui.curate.resolve.state import Resolution
from memtui.errors import GitError
from memtui.git import operation
from memtui.git.begin_merge import begin_merge
from memtui.history.store import Store
from memtui.notes.document import Document
from memtui.notes.snapshot import Files
from memtui.writing import committing
from memtui.writing.action import WriteOptions
from memtui.writing.disk import Disk
from memtui.writing.git_merge import merging
from memtui.writing.writer import heed_layout, settle_pending, writing


def merge_in(
    store: Store,
    commit: str,
    incoming: Files,
    message: str,
    *,
    decisions: Decisions | None = None,
    fast_forward: bool = True,
    **options: Unpack[WriteOptions],
) -> tuple[list[str], Resolution]:
    """Returns what to tell, and what a person must still decide while the merge waits.

    `incoming` holds the files that `commit` changed since the merge base.
    """
    repository = store.repository
    with writing(store) as inherit, merging(repository):
        notes = [*heed_layout(store, store.work_tree(), incoming, options.get("yes", False))]
        notes += settle_pending(store, incoming, options.get("commit_pending", False), inherit)
        committing.require_ready(repository)
        with Disk(store.root).keeping_late_lines(incoming):
            begin_merge(repository, commit, message, NAME, driver_command(), inherit, fast_forward)
        if decisions and (current := operation.read_operation(repository)):
            save_decisions(repository, current.key, decisions)
        waiting = _finish(store, **options)
        if not waiting and _has_new_markers(store, incoming):
            # An agent's commit ended the merge, with its conflicts as they stood.
            waiting = resolution(store)
    return notes, waiting


def _finish(store: Store, **options: Unpack[WriteOptions]) -> Resolution:
    """Commit the waiting merge, or else give what a person must decide first."""
    if not store.repository.operation():
        return Resolution()
    waiting = resolution(store)
    if not store.repository.operation():
        return Resolution()
    if waiting.undecided or waiting.left_to_git or not operation.is_sync_merge(store.repository):
        return waiting
    try:
        finish_operation(store, **options)
    except GitError as error:
        raise GitError(error.message, " ".join(abort(store).notes)) from None
    return Resolution()


def _has_new_markers(store: Store, incoming: Files) -> bool:
    now = store.work_tree().documents(incoming)
    marked = (path for path, document in now.items() if marker_blocks(document))
    return any(not marker_blocks(Document(path, incoming[path] or b"")) for path in marked)
