"""Replace files that an agent may be writing at this very moment, and lose none of its bytes."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from memtui.changes.edits import note_path
from memtui.errors import MemtuiError

_MOST_OPEN_FILES = 64


class Disk:
    """An agent that opened a file before it was replaced still writes to the old one.

    So replaced files stay open, and `close` carries over whatever reached them late.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._replaced: list[tuple[Path, BinaryIO]] = []

    def target(self, path: str) -> Path:
        """Where `path` is, provided that it is a regular file under the root, or nothing yet."""
        target = self.root / path
        note_path(path)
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
        try:
            old = target.open("rb")
        except FileNotFoundError:
            return expected is None and _create(target, wanted, staged)
        self._replaced.append((target, old))
        is_replaced = False
        try:
            is_replaced = _replace(target, old, expected, wanted, staged)
        finally:
            if not is_replaced:
                self._replaced.pop()[1].close()
        if is_replaced:
            _carry_over(target, old)
        if len(self._replaced) > _MOST_OPEN_FILES:
            self._release()
        return is_replaced

    def close(self) -> None:
        while self._replaced:
            self._release()

    def _release(self) -> None:
        target, old = self._replaced.pop(0)
        with old:
            _carry_over(target, old)


def write_durably(path: Path, data: bytes) -> None:
    """Over the old bytes in place, so that a full disk does not matter if they are as many."""
    with open(path, "r+b" if path.exists() else "wb") as file:
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def appended(earlier: bytes | None, later: bytes | None) -> bytes | None:
    """The whole lines that `later` has after `earlier`; None if it differs in any other way."""
    if earlier is None or later is None or not later.startswith(earlier):
        return None
    tail = later[len(earlier) :]
    is_apart = not (tail and earlier) or earlier.endswith(b"\n") or tail[:1] in b"\r\n"
    return tail if is_apart else None


def _create(target: Path, wanted: bytes | None, staged: Path) -> bool:
    if wanted is None:
        staged.unlink()
        return True
    target.parent.mkdir(parents=True, exist_ok=True)
    _move(staged, target)
    return True


def _replace(
    target: Path, old: BinaryIO, expected: bytes | None, wanted: bytes | None, staged: Path
) -> bool:
    status = os.fstat(old.fileno())
    tail = appended(expected, old.read())
    if tail is None or (tail and not (wanted or b"").endswith(b"\n") and wanted != b""):
        return False
    if tail:
        write_durably(staged, (wanted or b"") + tail)
    if not os.path.samestat(status, target.stat()):
        return False
    if os.name == "nt":
        old.close()  # Windows cannot replace an open file
    if wanted is None:
        target.unlink()
        staged.unlink()
    else:
        _move(staged, target, status)
    return True


def _move(staged: Path, target: Path, like: os.stat_result | None = None) -> None:
    _copy_access(staged, like)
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
            _copy_access(beside, like)
            os.replace(beside, target)
        finally:
            beside.unlink(missing_ok=True)
        staged.unlink()


def _copy_access(path: Path, like: os.stat_result | None) -> None:
    if like:
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(path, like.st_uid, like.st_gid)
        path.chmod(stat.S_IMODE(like.st_mode))


def _carry_over(target: Path, old: BinaryIO) -> None:
    if not old.closed and (late := old.read()):
        with target.open("ab") as file:
            file.write(late)
