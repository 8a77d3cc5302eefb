"""Start a merge in a work tree where an agent may be writing.

When `git merge` meets a file that was written to meanwhile, it resets the whole work tree and
applies a stash from before, so those lines are gone. `git cherry-pick` merges in the same way,
but then only refuses. So the branch is picked as one change, and git is told that it is a merge.
"""

from memtui.errors import GitError
from memtui.git import index, objects
from memtui.git.operation import staged_paths
from memtui.git.repository import Inherit, Repository
from memtui.git.version import OLDEST_TO_MERGE, require_git

# One command, since a git that is running outlives a killed memtui. Status 1 means conflicts.
_PICK_AS_MERGE = """!pick() {
git cherry-pick --no-commit --strategy=ort "$1"
status=$?
[ $status -le 1 ] || exit $status
printf '%s\\n' "$3" >"$4/MERGE_MSG" && printf no-ff >"$4/MERGE_MODE" && echo "$2" >"$4/MERGE_HEAD"
}; pick"""
_MERGE = ("merge", "--no-squash", "--no-autostash", "--no-edit", "--no-log")


def begin_merge(
    repository: Repository,
    commit: str,
    message: str,
    driver: str,
    command: str,
    inherit: Inherit,
    fast_forward: bool = True,
) -> None:
    """Fast-forward, or merge with the shell `command` as git's `driver` and leave it waiting."""
    require_git(OLDEST_TO_MERGE, "Merging by entry")
    # `union` is replaced too, because it brings removed entries back.
    drivers = (f"merge.{name}.driver={command}" for name in (driver, "union"))
    settings = (f"merge.default={driver}", *drivers, f"alias.memtui-merge={_PICK_AS_MERGE}")
    options = ["--no-literal-pathspecs", *(part for one in settings for part in ("-c", one))]
    for _ in index.attempts():
        head = repository.head()
        merge = _command(repository, head, commit, message, fast_forward)
        result = repository.run(*options, *merge, check=False, **inherit)
        if not result.status or repository.has_unmerged_files():
            return
        if "would be overwritten" in result.err:
            raise GitError(
                f"Git would not merge over someone's changes: {result.err}",
                "The merge was not begun. Try again when they are committed.",
            )
        if not index.is_contention(result) and repository.head() == head:
            break
    error = index.refusal(result)
    # Git takes nothing back when it fails halfway, as on a full disk.
    error.hint = f"{error.hint} `git status` shows whether any files were changed.".strip()
    raise error


def _command(
    repository: Repository, head: str | None, commit: str, message: str, fast_forward: bool
) -> tuple[str, ...]:
    bases = repository.text("merge-base", "--all", head, commit).split() if head else []
    if not head or commit in bases or (fast_forward and head in bases):
        return *_MERGE, "--ff-only", commit
    if staged := staged_paths(repository):
        raise GitError(
            f"A merge would take in what is staged: {', '.join(staged[:5])}",
            "Commit or unstage that first.",
        )
    # Only `git merge` can join several bases, and checks signatures.
    if len(bases) > 1 or repository.setting("merge.verifySignatures") not in ("", "false"):
        return *_MERGE, "--strategy=ort", "--no-ff", "--no-commit", "-m", message, commit
    change = objects.write_commit(repository, f"{commit}^{{tree}}", bases, "incoming", index.MEMTUI)
    return "memtui-merge", change, commit, message, repository.git_dir.as_posix()
