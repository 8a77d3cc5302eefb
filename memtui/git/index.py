"""Stage and commit, waiting for the locks that an agent's git may hold."""

import os
import random
import re
import time
from collections.abc import Collection, Iterator

from memtui.errors import GitError
from memtui.git.objects import as_person
from memtui.git.repository import Inherit, Repository, Result
from memtui.language.secrets import mask

# How long to wait for git's locks, which an agent holds for some milliseconds at a time.
LOCK_PATIENCE_SECONDS = 5.0
# Two commits at once share one message file, so one of them may find it empty.
_CONTENTION = re.compile(r"\.lock'|cannot lock ref|empty commit message|new.index file")
_FULL_DISK = re.compile(r"No space left|Out of diskspace|quota exceeded")
_NOTHING_TO_COMMIT = re.compile(rb"^no(?:thing| changes)(?: added)? to commit", re.M)
_SUMMARY = re.compile(rb"^\[[^\n]*? ([0-9a-f]{4,})\] ", re.M)
SUBMODULE = "submodule"
MEMTUI = ("memtui", "memtui@localhost")


def attempts() -> Iterator[None]:
    """Turns at one of git's locks, at uneven moments so as not to keep step with an agent."""
    deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
    yield
    while time.monotonic() < deadline:
        time.sleep(random.uniform(0.005, 0.06))
        yield


def is_contention(result: Result) -> bool:
    return bool(_CONTENTION.search(result.err)) and not _FULL_DISK.search(result.err)


def refusal(result: Result | None) -> GitError:
    """It does not say what became of the files, which only the caller knows."""
    if result is None:
        return GitError("Git sees no change to commit")
    if lock := re.search(r"'([^']+\.lock)': File exists", result.err):
        return GitError(
            f"Git's lock {lock[1]} is held",
            "Try again; if no git is running, delete that file yourself.",
        )
    said = result.err or result.out.decode(errors="replace").strip() or "no reason was given"
    if _FULL_DISK.search(said):
        return GitError(f"The disk is full: {mask(said)}", "Free some space, and try again.")
    return GitError(f"Git or a hook refused the commit: {mask(said)}")


def unwatched(repository: Repository) -> dict[str, str]:
    """Path → why git does not look at it in the work tree: a submodule, or the flag's name."""
    found = {}
    for row in repository.paths("ls-files", "-z", "-v", "--stage"):
        if row[2:8] == "160000":
            found[row.split("\t", 1)[1]] = SUBMODULE
        elif row[0] in "Ssh":
            found[row.split("\t", 1)[1]] = "assume-unchanged" if row[0] == "h" else "skip-worktree"
    return found


def stage(repository: Repository, paths: Collection[str], inherit: Inherit) -> None:
    """Make the index agree with the work tree about `paths`."""
    listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
    insist(repository, inherit, "update-index", "--add", "--remove", "-z", "--stdin", stdin=listing)


def insist(repository: Repository, inherit: Inherit, *args: str, stdin: bytes = b"") -> None:
    """Run a command that needs one of git's locks."""
    for _ in attempts():
        result = repository.run(*args, stdin=stdin, check=False, **inherit)
        if not result.status:
            return
        if not (is_contention(result) or _FULL_DISK.search(result.err)):
            raise GitError(f"Git refused: {result.err}")
        if not is_contention(result):
            break
    raise refusal(result)


def has_identity(repository: Repository) -> bool:
    names = ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")
    return not any(repository.run("var", name, check=False).status for name in names)


def try_commit(
    repository: Repository, paths: Collection[str], text: str, inherit: Inherit
) -> Result | None:
    """None if HEAD already has all that `paths` hold."""
    status = repository.status(paths)
    if not status:
        return None
    env = as_person(*MEMTUI) if repository.plain and not has_identity(repository) else {}
    if new := [path for path, code in status.items() if code in ("??", "!!")]:
        added = repository.run_on_paths(new, "add", "--force", "--intent-to-add", **inherit)
        if added.status:
            return added
    options = ("--only", "--cleanup=whitespace", "--message", text)
    result = repository.run_on_paths(status, "commit", *options, env=env, **inherit)
    return None if result.status and _NOTHING_TO_COMMIT.search(result.out) else result


def made_commit(repository: Repository, result: Result) -> str:
    """From git's own summary, since HEAD may have moved on already."""
    summary = _SUMMARY.search(result.out)
    made = repository.resolve(summary[1].decode()) if summary else None
    return made or repository.text("rev-parse", "HEAD")
