"""Ask, remember the answers, then finish or abort."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Unpack

from memtui import clock
from memtui.changes.diff import diff
from memtui.changes.merge import MERGE, Conflict, Decision, Settled, merge
from memtui.curate.resolve.authors import label_sides
from memtui.curate.resolve.commit_message import HEADINGS, account
from memtui.curate.resolve.decisions import load_decisions, save_decisions
from memtui.curate.resolve.sides import (
    Commits,
    Sides,
    marked_files,
    next_parked,
    sides_of_markers,
    sides_of_operation,
    sides_of_parked,
)
from memtui.curate.resolve.state import Question, Resolution
from memtui.errors import DecisionNeededError, MemtuiError
from memtui.git import operation
from memtui.git.operation import STASH_POP, UNNAMED, Operation, read_operation
from memtui.git.parked import Parked
from memtui.git.repository import Repository
from memtui.history.store import Store
from memtui.notes.display import count
from memtui.notes.snapshot import Files, Snapshot
from memtui.storage import resolve_id
from memtui.writing import committing
from memtui.writing.action import Outcome, WriteOptions, check_options
from memtui.writing.landing import carry_out
from memtui.writing.records import Record
from memtui.writing.writable import require_writable
from memtui.writing.writer import PLANS, heed_layout, overtaken, write, writing

MARKERS = "markers"
PARKED = "parked"
_MARKERS_SUBJECT = "Resolve committed conflict markers"


@dataclass(frozen=True)
class _Work:
    """The merge as it stands, with the decisions made so far."""

    sides: Sides
    # What the decisions are saved under, and the parked branch if they are about one.
    scope: str
    parked: Parked | None
    decisions: dict[str, Decision]
    conflicts: tuple[Conflict, ...]
    settled: tuple[Settled, ...]
    checked_out: Snapshot
    files: Files

    def finished_files(self) -> Files:
        if undecided := sum(conflict.id not in self.decisions for conflict in self.conflicts):
            raise DecisionNeededError(
                f"{count(undecided, 'conflict')} must be decided first", "See `memtui resolve`."
            )
        return self.files


def resolution(store: Store) -> Resolution:
    snapshot, current = store.work_tree(), read_operation(store.repository)
    return _shown(store.repository, snapshot, current, _merge(store, snapshot, current))


def decide(store: Store, name: str, decision: Decision | None, dry_run: bool) -> Resolution:
    """Save the decision on the conflict whose id starts with `name`. None takes it back."""
    with writing(store):
        snapshot, current = store.work_tree(), read_operation(store.repository)
        work = _merge(store, snapshot, current)
        hint = "`memtui resolve` lists them as they are now."
        conflict = resolve_id(name, {c.id: c for c in work.conflicts}, "conflict", hint, shortest=1)
        decisions = {key: made for key, made in work.decisions.items() if key != conflict.id}
        if decision:
            decisions[conflict.id] = decision
        # Merging comes first, because a decision that it refuses must not be saved.
        work = _merge(store, snapshot, current, decisions)
        if not dry_run:
            save_decisions(store.repository, work.scope, decisions)
    return _shown(store.repository, snapshot, current, work)


def finish(store: Store, **options: Unpack[WriteOptions]) -> Outcome:
    """Write the result and let git go on. A rebase may then stop at its next commit."""
    check_options(options)
    if read_operation(store.repository):
        outcome = preview(store) if options.get("dry_run") else finish_operation(store, **options)
        if outcome is not None:
            return outcome

    def plan(now: Snapshot) -> Files:
        return _merge(store, now, None).finished_files() if marked_files(now) else {}

    work = _merge(store, store.work_tree(), None)
    body = account(work.conflicts, work.decisions)
    outcome = write(store, "resolve", _MARKERS_SUBJECT, plan, body=body, **options)
    if outcome.commit:
        with suppress(MemtuiError), writing(store):
            forget_decisions(store.repository, MARKERS)
    return outcome


def preview(store: Store) -> Outcome:
    """What finishing would change."""
    return _preview(_merge(store, store.work_tree(), read_operation(store.repository)))


def forget_decisions(repository: Repository, scope: str) -> None:
    """For after the commit, which a full disk must not make seem to have failed."""
    with suppress(OSError, MemtuiError):
        save_decisions(repository, scope, {})


def abort(store: Store) -> Outcome:
    repository = store.repository
    with writing(store) as inherit:
        current = read_operation(repository)
        if current is None:
            raise MemtuiError("No git operation is in progress, so there is nothing to abort")
        copies = _copy_changed_files(store) if current.kind != UNNAMED else None
        operation.abort(repository, current, inherit)
        save_decisions(repository, current.key, {})
    kept = [f"The files as they stood are kept in {copies}"] if copies else []
    return Outcome(None, notes=(f"The {current.kind} was aborted.", *kept))


def _shown(
    repository: Repository, snapshot: Snapshot, current: Operation | None, work: _Work
) -> Resolution:
    def question(conflict: Conflict) -> Question:
        commits = work.sides.commits.get(conflict.path, Commits())
        sides = label_sides(repository, snapshot, conflict, commits)
        return Question(conflict, *sides, work.decisions.get(conflict.id))

    questions = tuple(map(question, work.conflicts))
    if current:
        about = (current.kind, operation.describe(repository, current))
        ending = (current.left_to_git, current.kind != UNNAMED)
        return Resolution(*about, questions, work.settled, *ending)
    if work.parked:
        description = f"Changes were parked on {work.parked.branch}"
        return Resolution(
            PARKED, description, questions, work.settled if questions else _brought(work)
        )
    if paths := list(work.sides.versions):
        description = f"Conflict markers were left in {', '.join(paths)}"
        return Resolution(MARKERS, description, questions, work.settled)
    return Resolution()


def _brought(work: _Work) -> tuple[Settled, ...]:
    """Later changes may have taken away what a parked change was in conflict with."""
    reason = "No longer in conflict, so it is {} when you finish"
    changes = _preview(work).changes
    return tuple(Settled(c.entry.path, reason.format(c.kind), c.entry.text) for c in changes)


def _merge(
    store: Store,
    snapshot: Snapshot,
    current: Operation | None,
    decisions: dict[str, Decision] | None = None,
) -> _Work:
    parked = None if current else next_parked(store, snapshot)
    scope = current.key if current else parked.tip if parked else MARKERS
    if decisions is None:
        decisions = load_decisions(store.repository, scope)
    if current:
        sides = sides_of_operation(store, snapshot, current)
    elif parked:
        sides = sides_of_parked(store, snapshot, parked.tip)
    else:
        sides = sides_of_markers(store, snapshot, decisions)
    base, a, b = sides.snapshots(snapshot)
    merged = merge(base, a, b, MERGE, decisions)
    files = {path: versions.a for path, versions in sides.versions.items()} | merged.files
    conflicts, settled = (*sides.conflicts, *merged.conflicts), (*sides.settled, *merged.settled)
    return _Work(sides, scope, parked, decisions, conflicts, settled, a, files)


def finish_operation(
    store: Store,
    decisions: dict[str, Decision] | None = None,
    told: Sequence[str] = (),
    **options: Unpack[WriteOptions],
) -> Outcome | None:
    """None if someone else has ended it, as any commit of an agent's ends a merge.

    `decisions` stand in for the saved ones, and `told` for the commit's account of them.
    """
    repository = store.repository
    with writing(store) as inherit:
        for _ in range(PLANS):
            snapshot, current = store.work_tree(), read_operation(repository)
            if current is None:
                return None
            if current.makes_commit:
                committing.require_identity(repository)
            work = _merge(store, snapshot, current, decisions)
            after = {path: snapshot.data(path) for path in current.unmerged}
            after |= {p: d for p, d in work.finished_files().items() if d != snapshot.data(p)}
            cautions = heed_layout(store, snapshot, after, options.get("yes", False))
            before = {path: snapshot.data(path) for path in after}
            require_writable(repository, "resolve", before, after)
            paragraphs = told or [account(work.conflicts, work.decisions)]
            operation.add_to_message(repository, paragraphs, HEADINGS)
            record = Record(
                *("resolve", current.key, int(clock.now().timestamp()), before, after),
                *(repository.branch(), current.a),
                index=operation.index_rows(repository, after),
            )
            if landing := carry_out(repository, record, inherit):
                forget_decisions(repository, current.key)
                commit = landing.commit
                if not commit and current.kind == "merge" and not repository.operation():
                    # An agent's commit ended the merge a moment ago, perhaps with its markers.
                    body = "\n\n".join(filter(None, paragraphs))
                    text = committing.message("resolve", _MARKERS_SUBJECT, body=body)
                    commit = committing.commit_paths(repository, after, text, inherit)
                    commit = commit or repository.head()
                return Outcome(commit, _preview(work).changes, (*cautions, *_notes(current)))
    raise overtaken()


def _preview(work: _Work) -> Outcome:
    result = work.checked_out.with_files(work.finished_files())
    return Outcome(None, tuple(diff(work.checked_out, result)))


def _notes(finished: Operation) -> list[str]:
    if finished.left_to_git:
        names = ", ".join(finished.left_to_git)
        return [f"The memory's files are resolved and staged. Git still has conflicts in {names}."]
    if finished.makes_commit:
        return []
    notes = ["The result is staged, and not committed."]
    if finished.kind == STASH_POP:
        notes.append("The stash is kept: `git stash drop` removes it.")
    return notes


def _copy_changed_files(store: Store) -> Path | None:
    """Git's abort discards whatever the agent wrote meanwhile, so first keep a copy."""
    repository = store.repository
    top = repository.top
    changed = operation.discarded_by_abort(repository)
    paths = [path for path in changed if (top / path).is_file() and not (top / path).is_symlink()]
    if not paths:
        return None
    parent = repository.state_dir / "aborted"
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(prefix=f"{clock.now():%Y-%m-%d}-", dir=parent))
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(top / path, folder / path)
    return folder
