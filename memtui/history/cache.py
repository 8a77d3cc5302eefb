"""What was worked out before, kept by content outside the work tree.

It holds words of the memory, so it is private. Losing it, whole or in part, costs only time.
"""

import os
import pickle
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from memtui.config import cache_folder
from memtui.errors import MemtuiError
from memtui.notes.text import short_hash
from memtui.storage import private_folder

T = TypeVar("T")
_KEPT_SECONDS = 90 * 24 * 3600
# For another process's write. Past that, doing the work is quicker than waiting for it.
_WAIT_SECONDS = 0.5
_SHUNNED_SECONDS = 10
_TABLE = "create table if not exists kept (kind, name, key, sum, value, primary key (kind, name))"
_SELECT = "select sum, value from kept where kind = ? and name = ? and key = ?"
_REPLACE = "replace into kept values (?, ?, ?, ?, ?)"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Cache:
    """One memory's. Each name of a kind has one value, which holds while its key is the same.

    Values must pickle, and nobody may change them. Threads and processes can share it.
    """

    def __init__(self, root: Path) -> None:
        self._open: tuple[object, sqlite3.Connection] | None = None
        self._root = root
        self._path = cache_path(root, "sqlite")
        self._busy = threading.Lock()
        self._shunned_until = 0.0
        self._held: dict[str, dict[str, tuple[str, Any]]] = {}

    def value(self, kind: str, key: str, work_out: Callable[[], T], name: str = "") -> T:
        return self.values(kind, {name: key}, lambda _: work_out())[name]

    def values(
        self,
        kind: str,
        keys: Mapping[str, str],
        work_out: Callable[[str], T],
        is_final: Callable[[str], bool] = lambda name: True,
    ) -> dict[str, T]:
        """By name, in the order of `keys`. Only a result that `is_final` is kept."""
        held = self._held.setdefault(kind, {})
        found = {n: row[1] for n, key in keys.items() if (row := held.get(n)) and row[0] == key}
        if missing := {name: key for name, key in keys.items() if name not in found}:
            stored = self._read(kind, missing)
            new = {name: work_out(name) for name in missing if name not in stored}
            final = {name: (keys[name], value) for name, value in new.items() if is_final(name)}
            held |= {name: (keys[name], value) for name, value in stored.items()} | final
            self._write(kind, final)
            found |= stored | new
        return {name: found[name] for name in keys}

    def revised(self, kind: str, key: str, revise: Callable[[T | None], T]) -> T:
        """`revise` of the value that is kept, or of None. What it gives is kept in its place."""
        held_key, old = self._held.setdefault(kind, {}).get("", (None, None))
        if held_key != key:
            old = self._read(kind, {"": key}).get("")
        self._held[kind][""] = kept = (key, revise(old))
        if kept[1] is not old:
            self._write(kind, {"": kept})
        return kept[1]

    def clear(self) -> None:
        with self._busy:
            self._held.clear()
            self._close()
            for path in cache_folder().glob(cache_path(self._root, "*").name):
                try:
                    path.unlink(missing_ok=True)
                except OSError as error:
                    raise MemtuiError(f"Cannot delete {path}: {error.strerror}") from None

    def _read(self, kind: str, keys: Mapping[str, str]) -> dict[str, Any]:
        found = {}

        def read(database: sqlite3.Connection) -> None:
            for name, key in keys.items():
                row = _row(kind, name, key)
                for checksum, data in database.execute(_SELECT, row):
                    if isinstance(data, bytes) and checksum == _checksum(row, data):
                        found[name] = pickle.loads(data)

        self._try(read)
        return found

    def _write(self, kind: str, values: Mapping[str, tuple[str, Any]]) -> None:
        rows = []
        for name, (key, value) in values.items():
            row, data = _row(kind, name, key), pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            rows.append((*row, _checksum(row, data), data))
        if rows:
            self._try(lambda database: database.executemany(_REPLACE, rows))

    def _try(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """In one transaction. A damaged file is started afresh; any other fault is waited out."""
        with self._busy:
            if time.monotonic() < self._shunned_until:
                return
            try:
                with self._connection() as database:
                    database.execute("begin")
                    work(database)
            # An error that quotes a damaged schema fails to decode.
            except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
                self._close()
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE:
                    with suppress(OSError):
                        self._path.unlink()
                        return
                self._shunned_until = time.monotonic() + _SHUNNED_SECONDS

    def _connection(self) -> sqlite3.Connection:
        """A new one after a fork, and when the file was deleted."""
        if not self._path.exists():
            self._close()
            private_folder(self._path.parent)
            self._path.touch(0o600)
            prune()
        identity = (os.getpid(), self._path.stat().st_ino)
        if not self._open or self._open[0] != identity:
            self._close()
            database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS, check_same_thread=False)
            self._open = identity, database
            database.execute("pragma page_size = 16384")
            # Checksums catch what a power cut leaves.
            database.execute("pragma synchronous = off")
            database.execute(_TABLE)
        return self._open[1]

    def _close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None

    __del__ = _close


def _row(kind: str, name: str, key: str) -> tuple[bytes, ...]:
    texts = (kind, name, f"{code_stamp()} {key}")
    return tuple(text.encode("utf-8", "surrogatepass") for text in texts)


def _checksum(row: tuple[bytes, ...], data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(b"\0".join(row)))


def cache_path(root: Path, suffix: str) -> Path:
    return cache_folder() / f"{short_hash(root, length=20)}.{suffix}"


def prune() -> None:
    """Most files this old are of folders that are gone, and any other is only built again."""
    for path in cache_folder().iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()


@cache
def code_stamp(*packages: str) -> int:
    """Changes whenever the code in `packages` does; with none named, any of memtui's."""
    top = Path(__file__).parent.parent
    stamp = zlib.crc32(repr(sys.version_info[:2]).encode())
    for package in packages or [""]:
        for folder, inner, names in os.walk(top / package):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            for name in sorted(name for name in names if name.endswith(".py")):
                with open(f"{folder}/{name}", "rb", buffering=0) as source:
                    stamp = zlib.crc32(source.read(), stamp)
    return stamp
