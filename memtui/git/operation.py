"""A git operation that stopped at conflicts: what it merges, and how to finish or abort it."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memtui.errors import MemtuiError
from memtui.git import index
from memtui.git.log import ACTION_TRAILER
from memtui.git.repository import Inherit, Repository
from memtui.git.version import OLDEST_TO_MERGE, require_git
from memtui.storage import replace_file

STASH_POP = "stash pop"
# Git records nothing about `merge --squash`, `cherry-pick -n` or `switch --merge`.
UNNAMED = "merge into the work tree"
_INCOMING = {"merge": "MERGE_HEAD", "rebase": "REBASE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD"}
_NO_EDITOR = {"GIT_EDITOR": "true"}


class Stage(NamedTuple):
    """One version of an unmerged file. `number` is 1 for the base, 2 for a and 3 for b."""

    mode: str
    blob: str
    number: int
    # From the top of the repository.
    path: str

    @property
    def row(self) -> str:
        return f"{self.mode} {self.blob} {self.number}\t{self.path}\0"


@dataclass(frozen=True)
class Operation:
    """`base`, `a` and `b` are the commits being merged, where they are known."""

    kind: str
    base: str | None
    a: str | None
    b: str | None
    # The unmerged files that memtui can resolve, by their path from the memory root.
    unmerged: dict[str, dict[int, Stage]]
    # The others, by their path from the top: outside the root, or links and submodules.
    left_to_git: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"{self.kind} {self.a} {self.b}"

    @property
    def makes_commit(self) -> bool:
        return self.kind not in (STASH_POP, UNNAMED)


def read_operation(repository: Repository) -> Operation | None:
    stages = _stages(repository)
    kind = repository.operation() or (_kind_without_sign(repository, stages) if stages else None)
    if kind is None:
        return None
    left = {
        s.path for s in stages if not s.path.startswith(repository.prefix) or s.mode[:3] != "100"
    }
    unmerged: dict[str, dict[int, Stage]] = {}
    for stage in (stage for stage in stages if stage.path not in left):
        path = stage.path.removeprefix(repository.prefix)
        unmerged.setdefault(path, {})[stage.number] = stage
    a = repository.head()
    base, b = _base_and_incoming(repository, kind, a)
    return Operation(kind, base, a, b, unmerged, tuple(sorted(left)))


def is_sync_merge(repository: Repository) -> bool:
    """Whether the merge in progress is one that `sync` began, or `review` in the same way."""
    message = _read_state(repository, "MERGE_MSG") if repository.operation() == "merge" else ""
    return any(f"\n{ACTION_TRAILER}: {action}" in message for action in ("sync", "review"))


def merged_by_git(repository: Repository) -> str | None:
    """The tree that git's own merge put in the work tree, markers and all."""
    return repository.text("rev-parse", "--verify", "--quiet", "AUTO_MERGE", check=False) or None


def staged_paths(repository: Repository) -> list[str]:
    """From the top: what the index holds otherwise than HEAD, the unmerged files too."""
    return repository.paths("diff-index", "--cached", "-z", "--name-only", "HEAD")


def is_untouched(repository: Repository) -> bool:
    """Whether all that an abort would discard is as git's merge left it."""
    if not (tree := merged_by_git(repository)):
        return False
    since = repository.paths(
        "diff", "-z", "--name-only", "--no-renames", "--no-relative", tree, "--"
    )
    return set(since).isdisjoint(staged_paths(repository))


def add_to_message(repository: Repository, paragraphs: Sequence[str], headings: str) -> None:
    """Put `paragraphs` below the subject of the commit that is about to be made.

    They replace those whose start matches `headings`, which an earlier try left.
    """
    for name in ("MERGE_MSG", "rebase-merge/message", "rebase-apply/final-commit"):
        if message := _read_state(repository, name):
            subject, *rest = message.split("\n\n")
            others = (part for part in rest if not re.match(headings, part))
            text = "\n\n".join(filter(None, (subject, *paragraphs, *others)))
            replace_file(repository.git_dir / name, os.fsencode(text + "\n"))


def conclude(repository: Repository, paths: Collection[str], inherit: Inherit) -> str | None:
    """Mark `paths` resolved and go on with the operation. Returns the commit, if git made one."""
    require_git(OLDEST_TO_MERGE, "Merging by entry")
    index.stage(repository, paths, inherit)
    head, kind = repository.head(), repository.operation()
    if kind is None or repository.has_unmerged_files():
        return None
    for _ in index.attempts():
        command = ("--no-literal-pathspecs", *_next_step(repository, kind))
        result = repository.run(*command, check=False, env=_NO_EDITOR, **inherit)
        # Stopping at the next commit's conflict is progress too.
        if not result.status or repository.head() != head or repository.has_unmerged_files():
            return moved if (moved := repository.head()) != head else None
        if not index.is_contention(result):
            break
    raise index.refusal(result)


def restore_index(repository: Repository, rows: str) -> None:
    """Put files back in the index as `index_rows` found them."""
    index.insist(repository, {}, "update-index", "-z", "--index-info", stdin=os.fsencode(rows))


def index_rows(repository: Repository, paths: Collection[str]) -> str:
    wanted = {repository.prefix + path for path in paths}
    stages = _parse(repository.paths("ls-files", "--stage", "--full-name", "-z"))
    zeros = "0" * max((len(stage.blob) for stage in stages), default=40)
    # Mode 0 first clears whatever the index holds for a path by then.
    cleared = (Stage("0", zeros, 0, path) for path in sorted(wanted))
    return "".join(stage.row for stage in (*cleared, *stages) if stage.path in wanted)


def abort(repository: Repository, operation: Operation, inherit: Inherit) -> None:
    if operation.kind == UNNAMED:
        raise MemtuiError(
            "Git kept no record of what made these conflicts, so they cannot be aborted",
            "Resolve them, or see `git status`.",
        )
    if operation.kind != STASH_POP:
        index.insist(repository, inherit, operation.kind.removeprefix("git "), "--abort")
        return
    # Git has no abort for this. It applies a stash only to files without changes of their own.
    compared = ("diff-tree", "-r", "-z", "--name-only", str(operation.base), str(operation.b))
    stashed = {*repository.paths(*compared), *(stage.path for stage in _stages(repository))}
    staged = staged_paths(repository)
    listing = b"".join(b":(top,literal)%s\0" % os.fsencode(p) for p in stashed.intersection(staged))
    restore = ("--no-literal-pathspecs", "restore", "--source=HEAD", "--staged", "--worktree")
    source = ("--pathspec-from-file=-", "--pathspec-file-nul")
    index.insist(repository, inherit, *restore, *source, stdin=listing)


def discarded_by_abort(repository: Repository) -> list[str]:
    """The files, from the top, that differ from the commit that an abort goes back to."""
    signs = ("rebase-merge/orig-head", "rebase-apply/orig-head", "sequencer/head")
    start = next(filter(None, (_read_state(repository, sign) for sign in signs)), "HEAD")
    return list(dict.fromkeys(repository.paths("diff-index", "-z", "--name-only", start)))


def describe(repository: Repository, operation: Operation) -> str:
    """The operation in plain words."""
    branch = repository.branch() or "a detached HEAD"
    if operation.kind == "merge" and operation.b:
        naming = ("for-each-ref", "--count=1", "--format=%(refname:short)", "--points-at")
        names = ("--sort=-refname", "refs/heads", "refs/remotes")
        other = repository.text(*naming, operation.b, *names).removesuffix("/HEAD")
        return f"A merge of {other or operation.b[:7]} into {branch}"
    if operation.kind == "rebase":
        signs = ("rebase-merge/head-name", "rebase-apply/head-name")
        name = "".join(_read_state(repository, sign) for sign in signs)
        return f"A rebase of {name.removeprefix('refs/heads/')}"
    is_pick = operation.kind == "cherry-pick" and operation.b
    return f"A {operation.kind}{f' of {operation.b!s:.7}' if is_pick else ''} on {branch}"


def _read_state(repository: Repository, name: str) -> str:
    path = repository.git_dir / name
    return os.fsdecode(path.read_bytes()).strip() if path.is_file() else ""


def _parse(rows: list[str]) -> list[Stage]:
    cells = ((*about.split(), path) for about, path in (row.split("\t", 1) for row in rows))
    return [Stage(mode, blob, int(number), path) for mode, blob, number, path in cells]


def _stages(repository: Repository) -> list[Stage]:
    listing = ("ls-files", "--unmerged", "--full-name", "-z", ":/")
    return _parse(repository.paths("--no-literal-pathspecs", *listing))


def _kind_without_sign(repository: Repository, stages: list[Stage]) -> str:
    """A stash pop, if the newest stash explains every incoming version."""
    if not repository.resolve("refs/stash"):
        return UNNAMED
    sides = {1: "refs/stash^", 3: "refs/stash"}
    for number, commit in sides.items():
        rows = repository.paths("ls-tree", "-r", "-z", "--full-tree", commit)
        if not {s.blob for s in stages if s.number == number} <= {row.split()[2] for row in rows}:
            return UNNAMED
    return STASH_POP


def _base_and_incoming(
    repository: Repository, kind: str, head: str | None
) -> tuple[str | None, str | None]:
    if kind == "revert":
        return repository.resolve("REVERT_HEAD"), repository.resolve("REVERT_HEAD^")
    name = "refs/stash" if kind == STASH_POP else _INCOMING.get(kind)
    incoming = repository.resolve(name) if name else None
    if not (incoming and head):
        return None, None
    if kind == "merge":
        return repository.merge_base(head, incoming), incoming
    return repository.resolve(f"{incoming}^"), incoming


def _next_step(repository: Repository, kind: str) -> tuple[str, ...]:
    if kind == "merge":
        is_labelled = f"\n{ACTION_TRAILER}: " in _read_state(repository, "MERGE_MSG")
        trailer = () if is_labelled else ("--trailer", f"{ACTION_TRAILER}: resolve")
        return ("commit", "--no-edit", "--cleanup=strip", *trailer)
    # If the decisions leave nothing of a commit, git wants to be told to pass over it.
    # `rebase --skip` discards uncommitted changes, so there must be none.
    scope = ("HEAD",) if kind in ("rebase", "git am") else ("--cached", "HEAD")
    is_empty = not repository.run("diff", "--quiet", "--no-ext-diff", *scope, check=False).status
    skips = is_empty and not (repository.git_dir / "rebase-merge").exists()
    return kind.removeprefix("git "), "--skip" if skips else "--continue"
