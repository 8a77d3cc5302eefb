"""History in bulk, through plumbing that no user setting can reshape."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from memtui import clock
from memtui.git.renames import folder_renames, pathspec
from memtui.git.repository import Repository, read_object

ACTION_TRAILER = "Memtui-Action"
_YEAR_2998 = 32_440_608_000
_ACTION = re.compile(rf"^{ACTION_TRAILER}:[ \t]*(\S+)", re.M | re.I)
# Commit → path → its new blob, or None if it went.
Changed = dict[str, dict[str, str | None]]


class Commit(NamedTuple):
    """An empty `hash` stands for the uncommitted work tree."""

    hash: str
    parents: tuple[str, ...]
    author: str
    email: str
    time: int
    subject: str
    # What memtui did, if memtui made the commit.
    action: str

    @property
    def date(self) -> datetime:
        return clock.local(self.time)

    @property
    def short(self) -> str:
        return self.hash[:7] or "uncommitted"


def read_commits(repository: Repository, *revisions: str) -> list[Commit]:
    layout = "--format=%x00%H%x00%P%x00%an%x00%ae%x00%ct%x00%s%x00%b%x00"
    out = repository.run("rev-list", "--encoding=UTF-8", layout, *revisions, "--").out
    cells = out.decode(errors="replace").split("\0")
    rows = (cells[n : n + 7] for n in range(1, len(cells), 8))
    return [
        Commit(name, tuple(parents.split()), author, email, _time(time), subject, _action(body))
        for name, parents, author, email, time, subject, body in rows
    ]


def _time(seconds: str) -> int:
    """Git accepts dates that no calendar library does."""
    return min(max(int(seconds or 0), 0), _YEAR_2998)


def _action(body: str) -> str:
    """Read here, because settings change what git takes for a trailer."""
    found = _ACTION.search(body.rstrip().rpartition("\n\n")[2])
    return found[1] if found else ""


def changed_files(repository: Repository, commits: Sequence[Commit]) -> Changed:
    """Against each commit's first parent, under the root by any of its names. The tip is last."""
    changed = _changed_under(repository, commits, repository.prefix)
    for rename in folder_renames(repository, commits[-1].hash) if commits else ():
        since = ("rev-list", "--ancestry-path", f"{rename.commit}..{commits[-1].hash}")
        renamed = {rename.commit, *repository.text(*since).split()}
        earlier = [commit for commit in commits if renamed.isdisjoint(commit.parents[:1])]
        for name, files in _changed_under(repository, earlier, rename.old_prefix).items():
            changed[name] = files | changed.get(name, {})
    return changed


def _changed_under(repository: Repository, commits: Sequence[Commit], prefix: str) -> Changed:
    pairs = "".join(" ".join((commit.hash, *commit.parents[:1])) + "\n" for commit in commits)
    options = ("--stdin", "-r", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    scope = (f"--relative={prefix}", "--", pathspec(repository, prefix)) if prefix else ()
    cells = iter(
        repository.run("diff-tree", *options, *scope, stdin=pairs.encode()).out.split(b"\0")
    )
    changed: Changed = {}
    files: dict[str, str | None] = {}
    for cell in cells:
        if cell.startswith(b":"):
            _, mode, _, blob, _ = cell.decode().split()
            files[os.fsdecode(next(cells))] = blob if mode.startswith("100") else None
        elif cell:
            files = changed[cell.decode().strip()] = {}
    return changed


def stream_blobs(repository: Repository, names: Sequence[str]) -> Iterator[bytes]:
    """The blobs in order. Git unpacks the next ones while the caller works."""
    process = repository.start("cat-file", "--batch", "--buffer")
    requests = process.stdin

    def ask() -> None:
        # The reader may stop early and close the pipe.
        with suppress(OSError, ValueError), requests:
            requests.write("".join(f"{name}\n" for name in names).encode())

    threading.Thread(target=ask, daemon=True).start()
    try:
        for _ in names:
            yield read_object(process.stdout)
    finally:
        process.kill()
