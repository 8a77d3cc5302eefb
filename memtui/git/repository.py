"""Run git in one repository. Paths in and out are relative to the memory root."""

import os
import re
import shutil
import subprocess
import threading
import weakref
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from memtui.errors import GitError
from memtui.processes import stop

_PATHS_PER_COMMAND = 200
_HASH = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")
# Git sets these for its hooks. Inherited, they would point every command at the hook's repository.
_HOOK_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
    *("GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"),
)
# What git leaves in its directory while an operation waits. A rebase may hold one of the others.
_OPERATIONS = {
    "rebase-apply/applying": "git am",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}

# Options for `Repository.run`. A git that holds the lock too keeps the next memtui waiting
# until it has finished, even if the one that started it is killed.
Inherit = dict[str, Any]


@dataclass(frozen=True)
class Result:
    status: int
    out: bytes
    err: str


class Repository:
    """Safe to share between threads. Commands run in `root`, the memory's own folder.

    `prefix` is the root's path within the work tree: empty, or ending in `/`.
    A `plain` folder is not in git itself: `git_dir` is the history that memtui keeps for it.
    """

    def __init__(
        self, root: Path, git_dir: Path, common_dir: Path, prefix: str = "", plain: bool = False
    ) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.prefix = prefix
        self.plain = plain
        self._answers: dict[tuple[str, ...], tuple[object, bool]] = {}
        self._reader: Any = None
        self._end_reader: Callable[[], object] = lambda: None
        self._reading = threading.Lock()

    @classmethod
    def discover(cls, root: Path) -> "Repository | None":
        """The repository whose work tree holds `root`, if any."""
        asked = ("--absolute-git-dir", "--git-common-dir", "--show-prefix", "--is-inside-work-tree")
        result = cls(root, root, root).run("rev-parse", *asked, check=False)
        if result.status:
            if "not a git repository" in result.err:
                return None
            raise GitError(f"git cannot open {root}: {result.err}")
        git_dir, common, prefix, inside = os.fsdecode(result.out).split("\n")[:4]
        if inside != "true":
            raise GitError(f"{root} has no work tree", "Clone it, and open the clone.")
        return cls(root, Path(git_dir), (root / common).resolve(), prefix)

    @property
    def top(self) -> Path:
        """The top of the work tree."""
        return (self.root, *self.root.parents)[self.prefix.count("/")]

    @property
    def state_dir(self) -> Path:
        """Where work in progress is kept. Memories that share a repository each get their own."""
        folder = self.git_dir / "memtui"
        return (
            folder / "roots" / self.prefix.strip("/").replace("/", "%") if self.prefix else folder
        )

    def start(self, *args: str, env: Mapping[str, str] | None = None, **options: Any) -> Any:
        """Start git with pipes, speaking English, since its messages are read."""
        place = [f"--git-dir={self.git_dir}", f"--work-tree={self.root}"] if self.plain else []
        command = ["git", *place, "--no-optional-locks", "--literal-pathspecs", *args]
        inherited = {
            name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES
        }
        own = {"GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "C", "LC_ALL": "C", **(env or {})}
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            # In its own session git has no terminal to prompt on, and outlives a killed memtui
            # long enough to release its locks.
            return subprocess.Popen(
                command,
                cwd=self.root,
                env=inherited | own,
                start_new_session=True,
                **pipes | options,
            )
        except OSError as error:
            if shutil.which("git"):
                raise GitError(f"Cannot start git in {self.root}: {error.strerror}") from None
            raise GitError("git was not found", "Install git and put it on your PATH.") from None

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        check: bool = True,
        timeout: float | None = None,
        env: Mapping[str, str] | None = None,
        **options: Any,
    ) -> Result:
        process = self.start(*args, env=env, **options)
        name = next(arg for arg in args if not arg.startswith("-"))
        try:
            out, err = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            stop(process)
            raise GitError(f"git {name} gave no answer in {timeout:g} seconds") from None
        result = Result(process.returncode, out, err.decode(errors="replace").strip())
        if check and result.status:
            raise GitError(f"git {name} failed: {result.err or out.decode(errors='replace')}")
        return result

    def run_on_paths(self, paths: Collection[str], *args: str, **options: Any) -> Result:
        """Run a command that takes pathspecs on any number of files. The status is not checked."""
        # Hooks would inherit --literal-pathspecs, and their own `*.md` would then match nothing.
        listing = b"".join(b":(literal)" + os.fsencode(path) + b"\0" for path in paths)
        source = ("--pathspec-from-file=-", "--pathspec-file-nul")
        return self.run(
            "--no-literal-pathspecs", *args, *source, stdin=listing, check=False, **options
        )

    def text(self, *args: str, **options: Any) -> str:
        return os.fsdecode(self.run(*args, **options).out).strip()

    def paths(self, *args: str, **options: Any) -> list[str]:
        """The output of a command that was given `-z`."""
        return [os.fsdecode(path) for path in self.run(*args, **options).out.split(b"\0") if path]

    def setting(self, name: str) -> str:
        return self.text("config", "--get", name, check=False)

    def set_setting(self, name: str, value: str) -> None:
        """For this clone and its linked worktrees."""
        self.run("config", "--local", "--replace-all", name, value)

    def identity(self) -> tuple[str, str]:
        """The name and address that a commit would carry. Both are empty if git has none."""
        name, _, rest = self.text("var", "GIT_AUTHOR_IDENT", check=False).partition(" <")
        return name, rest.partition(">")[0]

    def hash_name(self) -> str:
        if head := self.head():
            return "sha1" if len(head) == 40 else "sha256"
        return self.text("rev-parse", "--show-object-format")

    def remotes(self) -> list[str]:
        return self.text("remote").splitlines()

    def resolve(self, revision: str) -> str | None:
        """The full hash of a commit, or None if `revision` names none."""
        if "\0" in revision:
            return None
        wanted = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return self.text("rev-parse", *wanted, check=False) or None

    def head(self) -> str | None:
        plain = self._plain_branch()
        return plain[1] if plain else self.resolve("HEAD")

    def _plain_branch(self) -> tuple[str, str] | None:
        """The checked-out branch and its commit, if both are plain files. Every view asks."""
        with suppress(OSError):
            named = os.fsdecode((self.git_dir / "HEAD").read_bytes()).rstrip("\n")
            if (branch := named.removeprefix("ref: refs/heads/")) != named:
                commit = (self.common_dir / "refs/heads" / branch).read_bytes().strip()
                if _HASH.fullmatch(commit):
                    return branch, commit.decode()
        return None

    def merge_base(self, first: str, second: str) -> str | None:
        return self.text("merge-base", first, second, check=False) or None

    def is_ancestor(self, commit: str, of: str = "HEAD") -> bool:
        return not self.run("merge-base", "--is-ancestor", commit, of, check=False).status

    def branch(self) -> str | None:
        """None when HEAD is detached."""
        if plain := self._plain_branch():
            return plain[0]
        return self.text("symbolic-ref", "--quiet", "--short", "HEAD", check=False) or None

    def operation(self) -> str | None:
        """The git operation that is under way, such as "merge". Cheap enough to poll."""
        return next((name for sign, name in _OPERATIONS.items() if self._shows(sign)), None)

    def _shows(self, sign: str) -> bool:
        tables = self.git_dir / "reftable" / "tables.list"
        if sign in ("CHERRY_PICK_HEAD", "REVERT_HEAD") and tables.exists():
            return self._polled(tables, "rev-parse", "--verify", "--quiet", sign)
        return (self.git_dir / sign).exists()

    def _polled(self, source: Path, *command: str) -> bool:
        """Whether `command` prints anything. It is run again only when `source` has changed."""
        try:
            status = source.stat()
        except FileNotFoundError:
            return False
        stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
        known = self._answers.get(command)
        if not known or known[0] != stamp:
            known = self._answers[command] = (stamp, bool(self.run(*command, check=False).out))
        return known[1]

    def has_unmerged_files(self) -> bool:
        """Anywhere in the repository, not only under the root."""
        return bool(self.run("--no-literal-pathspecs", "ls-files", "--unmerged", ":/").out)

    def has_conflicts_in_root(self) -> bool:
        """Cheap enough to poll."""
        return self._polled(self.git_dir / "index", "ls-files", "--unmerged")

    def status(self, paths: Collection[str]) -> dict[str, str]:
        """Path → git's two status letters, for those of `paths` that differ from HEAD."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
        names, found = list(paths), {}
        for start in range(0, len(names), _PATHS_PER_COMMAND):
            batch = names[start : start + _PATHS_PER_COMMAND]
            for row in self.paths("status", *options, "--", *batch):
                found[row[3:].removeprefix(self.prefix)] = row[:2]
        return {path: found[path] for path in names if path in found}

    def ignored(self, paths: Collection[str]) -> list[str]:
        """Those of `paths` that match a rule to ignore them. A plain folder has no such rules."""
        if self.plain or not paths:
            return []
        listing = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
        found = self.run(*command, stdin=listing, check=False).out
        return [os.fsdecode(path[2:]) for path in found.split(b"\0") if path]

    def shallow_boundary(self) -> frozenset[str]:
        """The commits whose parents a shallow clone left behind."""
        listing = self.common_dir / "shallow"
        return frozenset(listing.read_text().split()) if listing.exists() else frozenset()

    def tree(self, commit: str, prefix: str | None = None) -> dict[str, str]:
        """Path → blob for the regular files under the root, or under another `prefix`."""
        prefix = self.prefix if prefix is None else prefix
        listing = self.paths("ls-tree", "-r", "-z", "--full-tree", commit, "--", prefix or ".")
        rows = (row.split("\t", 1) for row in listing)
        return {p.removeprefix(prefix): about.split()[2] for about, p in rows if about[:3] == "100"}

    def was_executable(self, path: str) -> bool:
        """Whether a file that HEAD lacks was executable when it was deleted."""
        last = self.text("rev-list", "--max-count=1", "HEAD", "--", path, check=False)
        listed = last and self.text("ls-tree", f"{last}^", "--", path, check=False)
        return listed.startswith("100755")

    def work_files(self) -> dict[str, str]:
        """Tracked and untracked files under the root, less the ignored ones.

        Each that a sparse checkout may leave out comes with its blob.
        """
        options = ("-t", "--stage", "--cached", "--others", "--exclude-standard")
        files = {}
        for row in self.paths("ls-files", "-z", *options):
            about, path = ("", row[2:]) if row[0] == "?" else row.split("\t", 1)
            files[path] = about.split()[2] if about.startswith("S 100") else ""
        return files

    def tracked_files(self, under: str = ".") -> list[str]:
        return self.paths("ls-files", "-z", "--", under)

    def ignored_files(self) -> list[str]:
        """The untracked files under the root that git is told to pass over."""
        return self.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard")

    def checked_out(self, path_from_top: str, blob: str) -> bytes:
        """A blob as git would write it to the work tree: its line ends, encoding and filter."""
        result = self.run("cat-file", "--filters", f"--path={path_from_top}", blob, check=False)
        # Unless a filter is marked as required, git only mentions that it failed.
        if result.status or "error: " in result.err:
            raise GitError(
                f"Git could not check out a version of {path_from_top}: {result.err}",
                "Make its filter or encoding work in this clone.",
            )
        return result.out

    def blob(self, name: str) -> bytes:
        with self._reading:
            if self._reader is None:
                self._reader = self.start("cat-file", "--batch")
                self._end_reader = weakref.finalize(self, end_reading, self._reader)
            try:
                self._reader.stdin.write(name.encode() + b"\n")
                self._reader.stdin.flush()
                return self.read_object(self._reader.stdout, name)
            except BaseException:
                # A half-read answer would be taken for the next one.
                self._end_reader()
                self._reader = None
                raise

    def read_object(self, stream: IO[bytes], name: str) -> bytes:
        """One answer from `git cat-file --batch`."""
        header = stream.readline().split()
        if len(header) == 3:
            return stream.read(int(header[2]) + 1)[:-1]
        if self.text("config", "--get-regexp", r"\.(promisor|partialclone)$", check=False):
            raise GitError(
                f"This is a partial clone, and git could not fetch {name[:10]} from its remote",
                "Try again when the remote can be reached.",
            )
        raise GitError(f"git could not read {name}", "Check the repository with `git fsck`.")

    def close(self) -> None:
        with self._reading:
            self._end_reader()
            self._reader = None


def enclosing_work_tree(folder: Path) -> Path | None:
    """Quicker than asking git, and it also finds one that git will not open."""
    return next((top for top in (folder, *folder.parents) if os.path.exists(top / ".git")), None)


def end_reading(process: Any) -> None:
    """End a git that only reads, and close its pipes."""
    with suppress(OSError), process:
        process.kill()
