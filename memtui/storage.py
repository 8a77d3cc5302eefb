"""Files of memtui's own: versioned, written whole or not at all, private, and locked.

They quote memory, so only their owner may read them. What they hold is named by ids, which
people may shorten.
"""

import gzip
import json
import os
import random
import stat
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from memtui.errors import DamagedFileError, MemtuiError, NewerFormatError, NotFoundError

T = TypeVar("T")
Json = dict[str, Any]
_TYPE_NAMES: Mapping[object, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


def private_folder(path: Path) -> Path:
    """Make `path` if need be, and close it to other users."""
    path.mkdir(parents=True, exist_ok=True, mode=0o700)
    with suppress(PermissionError):  # another user's, or a disk without modes
        path.chmod(0o700)
    return path


def replace_file(path: Path, data: bytes, *, keep_mode: bool = True) -> None:
    """A new file is private. One that the user also edits keeps the mode that it has."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(prefix=".new-", dir=path.parent)
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if keep_mode and path.exists():
                os.chmod(draft, stat.S_IMODE(path.stat().st_mode))
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise MemtuiError(f"Cannot write {path}: {error.strerror}") from None


def stamp_of(path: Path) -> str:
    """It changes when the file does. Empty for a file that has gone."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def encode_json(version: int, data: Mapping[str, Any], *, packed: bool = False) -> bytes:
    text = json.dumps({"version": version, **data}).encode()
    return gzip.compress(text, 3, mtime=0) if packed else text


def save_json(path: Path, version: int, data: Mapping[str, Any]) -> None:
    """A name that ends in `.gz` is packed."""
    replace_file(path, encode_json(version, data, packed=path.suffix == ".gz"), keep_mode=False)


def load_json(
    path: Path, version: int, build: Callable[[Json], T], hint: str = "", shape: object = dict
) -> T | None:
    """What `build` makes of the file, less its version; None if there is no such file.

    `hint` says what to do about a damaged one. For `shape`, see `check_shape`.
    """
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise MemtuiError(f"Cannot read {path}: {error.strerror}") from None
    try:
        data = json.loads(gzip.decompress(stored) if path.suffix == ".gz" else stored)
        check_shape(data, dict)
        check_version(data.pop("version", None), version, str(path))
        check_shape(data, shape)
        return build(data)
    except KeyError as error:
        cause = f"it lacks {error}"
    except (gzip.BadGzipFile, zlib.error, EOFError):
        cause = "it cannot be unpacked"
    except RecursionError:
        cause = "it is nested too deeply"
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        cause = str(error)
    raise DamagedFileError(f"{path} is damaged: {cause}", hint)


def check_version(found: object, newest: int, what: str) -> None:
    """Raises NewerFormatError, or ValueError for what is no version at all."""
    if type(found) is not int:
        raise ValueError("its format version must be a whole number")
    if found > newest:
        raise NewerFormatError(what, found)


def check_shape(value: object, shape: object, where: str = "") -> None:
    """Raise ValueError, naming the place, unless a JSON value has the types that `shape` gives.

    A shape is a type or None, `[shape]`, `{"key": shape}`, `{str: shape}` for any key, or a
    tuple of alternatives. A key that only one of the two has is passed over.
    """
    choices = shape if isinstance(shape, tuple) else (shape,)
    by_type = {choice if isinstance(choice, type) else type(choice): choice for choice in choices}
    if type(value) not in by_type and not (type(value) is int and float in by_type):
        wanted, found = " or ".join(map(_TYPE_NAMES.__getitem__, by_type)), _TYPE_NAMES[type(value)]
        raise ValueError(f"{where.lstrip('.') or 'it'} should be {wanted}, not {found}")
    inner = by_type.get(type(value))
    if isinstance(value, list) and isinstance(inner, list):
        for number, item in enumerate(value):
            check_shape(item, inner[0], f"{where}[{number}]")
    elif isinstance(value, dict) and isinstance(inner, dict):
        for key, item in value.items():
            if key in inner or str in inner:
                check_shape(item, inner.get(key, inner.get(str)), f"{where}.{key}")


@contextmanager
def holding(path: Path, patience: float, refusal: str) -> Iterator[int]:
    """A lock between processes and threads, which the system frees when its holders end.

    A child process that is given the descriptor holds it too.
    """
    import filelock

    with ExitStack() as cleanup:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
            cleanup.callback(os.close, descriptor)
            deadline = time.monotonic() + patience
            while not filelock.lock_descriptor(descriptor, blocking=False):
                if time.monotonic() > deadline:
                    raise MemtuiError(refusal, "Try again when it has finished.")
                time.sleep(random.uniform(0.01, 0.05))
        except OSError as error:
            raise MemtuiError(f"Cannot write {path}: {error.strerror}") from None
        # Closing is not enough: a hook may have left a child running with the descriptor.
        cleanup.callback(filelock.unlock_descriptor, descriptor)
        yield descriptor


def find_id(name: str, known: Mapping[str, T], noun: str, shortest: int = 4) -> T | None:
    """What an id, or its start, names. Several ids may lead to one thing."""
    if name in known:
        return known[name]
    starting = (item for key, item in known.items() if key.startswith(name))
    found = {id(item): item for item in starting} if len(name) >= shortest else {}
    if len(found) > 1:
        raise NotFoundError(f"More than one {noun} has an id that starts with {name}", "Give more.")
    return next(iter(found.values()), None)


def resolve_id(name: str, known: Mapping[str, T], noun: str, hint: str, shortest: int = 4) -> T:
    """As `find_id`, where finding nothing is an error. `hint` says where the ids are listed."""
    if (found := find_id(name, known, noun, shortest)) is None:
        raise NotFoundError(f"No {noun} is called {name!r}", hint)
    return found
