"""Set a merge's disputed changes aside on a branch, and bring them back once they are decided."""

from contextlib import suppress
from typing import Unpack

from memtui.changes.merge import MERGE, Decision, Merger
from memtui.curate.merging import merge_in
from memtui.curate.resolve import resolver
from memtui.curate.resolve.commit_message import PARKED, account
from memtui.curate.resolve.decisions import load_decisions
from memtui.curate.resolve.sides import next_parked, sides_of_operation
from memtui.curate.resolve.state import Resolution
from memtui.errors import DecisionNeededError, MemtuiError
from memtui.git import parked
from memtui.git.branches import commit_onto
from memtui.git.log import read_commits
from memtui.git.operation import read_operation
from memtui.history.store import Store
from memtui.writing import committing
from memtui.writing.action import Outcome, WriteOptions
from memtui.writing.writer import writing


def park(store: Store, waiting: Resolution, **options: Unpack[WriteOptions]) -> str | None:
    """Finish sync's merge with the incoming side of whatever is undecided, and give the branch
    that holds this clone's side. None if nothing could be parked.
    """
    repository = store.repository
    with writing(store):
        snapshot, current = store.work_tree(), read_operation(repository)
        if not (current and current.base and current.a and current.b) or current.left_to_git:
            return None
        decisions = load_decisions(repository, current.key)
        sides = sides_of_operation(store, snapshot, current).snapshots(snapshot)
        files = Merger(sides[0], sides[1], sides[2], MERGE).undecided_changes(decisions)
        (origin,) = read_commits(repository, "-1", waiting.undecided[0].a.commit or current.a)
        message = committing.safe_subject(f"Parked: {origin.subject}")
        commit = commit_onto(repository, current.base, files, message, author=origin)
        branch = parked.park_commit(repository, commit, current.a, current.b)
    aside = {question.conflict.id: Decision("b") for question in waiting.undecided}
    conflicts = [question.conflict for question in waiting.questions]
    told = [account(conflicts, decisions), account(conflicts, aside, f"{PARKED} {branch}")]
    try:
        merged = resolver.finish_operation(store, decisions | aside, told, **options)
    finally:
        if repository.head() == current.a:
            parked.unpark(repository, branch)
    if not merged:  # An agent's commit ended the merge, and holds both sides.
        parked.unpark(repository, branch)
    return branch if merged else None


def finish(store: Store, **options: Unpack[WriteOptions]) -> Outcome:
    """`resolver.finish`, or else the merge of the parked branch that `resolution` shows."""
    repository, snapshot = store.repository, store.work_tree()
    found = None if read_operation(repository) else next_parked(store, snapshot)
    if found is None:
        return resolver.finish(store, **options)
    planned = resolver.preview(store)
    if options.get("dry_run"):
        return planned
    before, after = store.at(repository.merge_base("HEAD", found.tip)), store.at(found.tip)
    incoming = {path: after.data(path) for path in before.differing(after)}
    message = committing.message("review", f"Settle {found.branch}")
    decisions = load_decisions(repository, found.tip)
    notes, left = merge_in(
        store, found.tip, incoming, message, decisions=decisions, fast_forward=False, **options
    )
    if left:
        raise DecisionNeededError("The memory changed meanwhile", "See `memtui resolve`.")
    with suppress(MemtuiError), writing(store):
        resolver.forget_decisions(repository, found.tip)
    return Outcome(repository.head(), planned.changes, (*notes, "Sync to share this decision."))
