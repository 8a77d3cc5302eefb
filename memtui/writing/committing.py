"""Commit chosen files and nothing else, while an agent commits in the same repository."""

from collections.abc import Collection

from memtui.errors import DecisionNeededError, GitError, MemtuiError
from memtui.git.filters import Filters
from memtui.git.index import (
    attempts,
    has_identity,
    is_contention,
    made_commit,
    refusal,
    stage,
    try_commit,
)
from memtui.git.log import ACTION_TRAILER, commits_touching_root
from memtui.git.repository import Inherit, Repository
from memtui.language.secrets import mask
from memtui.notes.display import one_line, shortened
from memtui.writing.overlap import holds
from memtui.writing.records import Record

_SUBJECT_LENGTH = 72


def require_ready(repository: Repository) -> str:
    """The branch that a commit would go to, or the reason why there can be none."""
    if operation := repository.operation():
        raise DecisionNeededError(
            f"A {operation} is in progress", "Finish or abort it first: see `memtui resolve`."
        )
    if repository.has_unmerged_files():
        raise DecisionNeededError("Git has unresolved conflicts here", "See `memtui resolve`.")
    branch = repository.branch()
    if branch is None:
        raise MemtuiError(
            "HEAD is detached, so a commit would be on no branch", "Run `git switch BRANCH` first."
        )
    require_identity(repository)
    return branch


def require_identity(repository: Repository) -> None:
    if not repository.plain and not has_identity(repository):
        raise GitError(
            "Git has no identity to commit with",
            'Run `git config --global user.name "Your Name"`, and the same for user.email.',
        )


def safe_subject(subject: str) -> str:
    """History cannot be edited, so a subject holds no secret. Masking comes before cutting."""
    line = " ".join(one_line(mask(subject)).split())
    return shortened(line, _SUBJECT_LENGTH)


def message(action: str, subject: str, *trailers: str, body: str = "") -> str:
    ending = "\n".join([f"{ACTION_TRAILER}: {action}", *trailers, ""])
    return "\n\n".join(filter(None, (safe_subject(subject), body, ending)))


def commit_pending(repository: Repository, paths: Collection[str], inherit: Inherit) -> str | None:
    """Commit what someone else left in `paths`, marked as not a person's doing."""
    names = next(iter(paths)) if len(paths) == 1 else f"{len(paths)} files"
    text = message("pending", f"Record changes found in {names}")
    return commit_paths(repository, paths, text, inherit)


def commit_paths(
    repository: Repository, paths: Collection[str], text: str, inherit: Inherit
) -> str | None:
    """None if HEAD already has all that they hold."""
    for _ in attempts():
        head = repository.head()
        result = try_commit(repository, paths, text, inherit)
        if result is None or result.status == 0:
            return made_commit(repository, result) if result else None
        if not is_contention(result) and repository.head() == head:
            break
    raise refusal(result)


def commit_action(repository: Repository, record: Record, text: str, inherit: Inherit) -> str:
    """The commit that holds the action, which is the agent's if that was quicker."""
    result = None
    for _ in attempts():
        head = repository.head()
        if commit := landed(repository, record, head):
            return commit
        result = try_commit(repository, record.after, text, inherit)
        if result and result.status == 0:
            return made_commit(repository, result)
        if result is None and (head := repository.head()) != record.head and head:
            # Line-end conversion can hide the action's bytes in a commit that holds them.
            return landed(repository, record, head) or head
        if not (result and is_contention(result)) and repository.head() == head:
            break
    if commit := landed(repository, record, repository.head()):
        return commit
    raise refusal(result)


def unstage_new_files(repository: Repository, record: Record) -> None:
    """Git had to be told of the action's new files, which are now gone again."""
    new = [path for path, data in record.before.items() if data is None]
    if gone := [path for path, code in repository.status(new).items() if code == " D"]:
        head = repository.head()
        committed = repository.tree(head) if head else {}
        stage(repository, [path for path in gone if path not in committed], {})


def landed(repository: Repository, record: Record, head: str | None) -> str | None:
    """The first commit since the action began that holds all of it."""
    if head is None or head == record.head:
        return None
    filters = Filters(repository)
    filters.expect(record.after)
    for commit in commits_touching_root(repository, record.head, head):
        tree = repository.tree(commit)
        if all(
            holds(
                filters.read(path, tree[path]) if path in tree else None, record.before[path], data
            )
            for path, data in record.after.items()
        ):
            return commit
    return None
