"""Replace files that an agent may be writing at this very moment, and lose none of its bytes."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from memtui.errors import MemtuiError
from memtui.writing.overlap import appended, combined

_MOST_OPEN_FILES = 64


@dataclass
class _Replaced:
    """A file that is no longer at `target`, and the bytes of it that are accounted for."""

    target: Path
    file: BinaryIO
    seen: bytes

    def carry_over(self, is_last_look: bool) -> None:
        if self.file.closed:
            return
        self.file.seek(0)
        data = self.file.read()
        if data.startswith(self.seen):
            if late := data[len(self.seen) :]:
                with self.target.open("ab") as current:
                    current.write(late)
            self.seen = data
        elif data and is_last_look:
            now = self.target.read_bytes() if self.target.exists() else None
            write_durably(self.target, combined(self.target.name, self.seen, data, now) or b"")

    def rescue(self) -> None:
        """Where the file may still be in place, or its own writer may have replaced it."""
        self.file.seek(0)
        late = set(self.file.read().splitlines()).difference(self.seen.splitlines())
        if late.difference(self.target.read_bytes().splitlines() if self.target.exists() else ()):
            self.target.parent.mkdir(parents=True, exist_ok=True)
            self.carry_over(is_last_look=True)


class Disk:
    """An agent that opened a file before it was replaced still writes to the old one.

    So replaced files stay open, and `close` carries over whatever reached them late.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._replaced: list[_Replaced] = []

    def target(self, path: str) -> Path:
        """Where `path` is, provided that it is a regular file under the root, or nothing yet."""
        target = self.root / path
        if not target.is_relative_to(self.root) or {"..", ".git"} & set(Path(path.lower()).parts):
            raise MemtuiError(f"{path!r} is not a file inside the memory")
        if os.path.realpath(target) != str(target):
            raise MemtuiError(f"{path} is behind a symbolic link, which memtui never follows")
        if target.exists() and not target.is_file():
            raise MemtuiError(f"{path} is not a regular file")
        return target

    def read(self, path: str) -> bytes | None:
        try:
            return self.target(path).read_bytes()
        except FileNotFoundError:
            return None

    def swap(self, path: str, expected: bytes | None, wanted: bytes | None, staged: Path) -> bool:
        """Move `staged`, which holds `wanted`, over the file, if that still holds `expected`.

        Lines appended since are kept. On success `staged` is gone.
        """
        target = self.target(path)
        with ExitStack() as cleanup:
            try:
                file = cleanup.enter_context(target.open("rb"))
            except FileNotFoundError:
                return expected is None and _create(target, wanted, staged)
            old = _Replaced(target, file, file.read())
            if not _replace(old, expected, wanted, staged):
                return False
            cleanup.pop_all()
        self._replaced.append(old)
        old.carry_over(is_last_look=False)
        if len(self._replaced) > _MOST_OPEN_FILES:
            self._release()
        return True

    @contextmanager
    def keeping_late_lines(self, paths: Iterable[str]) -> Iterator[None]:
        """While git replaces `paths`: it looks at them all, and only then starts to write."""
        targets: list[tuple[float, Path]] = []
        for path in paths if os.name != "nt" else ():  # Windows cannot replace an open file
            with suppress(MemtuiError, OSError):
                targets.append(((target := self.target(path)).stat().st_mtime, target))
        with ExitStack() as cleanup:
            for _, target in sorted(targets)[-_MOST_OPEN_FILES:]:
                with suppress(OSError):
                    file = cleanup.enter_context(target.open("rb"))
                    cleanup.callback(_Replaced(target, file, file.read()).rescue)
            yield

    def close(self) -> None:
        while self._replaced:
            self._release()

    def _release(self) -> None:
        old = self._replaced.pop(0)
        with old.file:
            old.carry_over(is_last_look=True)


def write_durably(path: Path, data: bytes) -> None:
    """Over the old bytes in place, so that a full disk does not matter if they are as many."""
    with open(path, "r+b" if path.exists() else "wb") as file:
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, where the system offers that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def copy_access(path: Path, like: os.stat_result | None) -> None:
    if like:
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(path, like.st_uid, like.st_gid)
        path.chmod(stat.S_IMODE(like.st_mode))


def _create(target: Path, wanted: bytes | None, staged: Path) -> bool:
    if wanted is None:
        staged.unlink()
        return True
    target.parent.mkdir(parents=True, exist_ok=True)
    _move(staged, target)
    return True


def _replace(old: _Replaced, expected: bytes | None, wanted: bytes | None, staged: Path) -> bool:
    target, status = old.target, os.fstat(old.file.fileno())
    tail = appended(expected, old.seen)
    if tail is None or (tail and appended(wanted, (wanted or b"") + tail) is None):
        return False
    if tail:
        write_durably(staged, (wanted or b"") + tail)
    if not os.path.samestat(status, target.stat()):
        return False
    if os.name == "nt":
        old.file.close()  # Windows cannot replace an open file
    if wanted is None:
        target.unlink()
        staged.unlink()
    else:
        _move(staged, target, status)
    return True


def _move(staged: Path, target: Path, like: os.stat_result | None = None) -> None:
    copy_access(staged, like)
    try:
        os.replace(staged, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The git directory is on another disk, and only a rename within one disk is atomic.
        beside = target.with_name(".memtui-new")
        try:
            beside.unlink(missing_ok=True)
            write_durably(beside, staged.read_bytes())
            copy_access(beside, staged.stat())
            os.replace(beside, target)
        finally:
            beside.unlink(missing_ok=True)
        staged.unlink()
