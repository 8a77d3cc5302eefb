"""The user's settings and folders. Nothing here is ever read from a memory repository."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from memtui.errors import MemtuiError, NewerFormatError

FORMAT = 1


@dataclass(frozen=True)
class Config:
    """Top-level keys apply everywhere; a `[memory."PATH"]` table overrides them for one memory."""

    layout: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    dream_patterns: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    checks_off: tuple[str, ...] = ()
    theme: str = ""
    # The packages that own these tables check what is inside them.
    model: Mapping[str, Any] = field(default_factory=dict)
    models: Mapping[str, Any] = field(default_factory=dict)
    lifetimes: Mapping[str, Any] = field(default_factory=dict)
    transcripts: tuple[str, ...] = ()


def config_path() -> Path:
    chosen = os.environ.get("MEMTUI_CONFIG")
    return Path(chosen) if chosen else platformdirs.user_config_path("memtui") / "config.toml"


def cache_folder() -> Path:
    return platformdirs.user_cache_path("memtui")


def data_folder() -> Path:
    return platformdirs.user_data_path("memtui")


def read_config_text() -> str:
    """The config file's text, however an editor saved it; empty when there is none."""
    path = config_path()
    try:
        data = path.read_bytes()
        wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
        return re.sub(r"\r\n?", "\n", data.decode("utf-16" if wide else "utf-8-sig"))
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise MemtuiError(f"Cannot read {path}: {error}", "It must be a UTF-8 file.") from None


def load_config(root: Path | None = None) -> Config:
    path = config_path()
    try:
        table = tomllib.loads(read_config_text())
    except tomllib.TOMLDecodeError as error:
        raise MemtuiError(f"{path} is not valid TOML: {error}") from None
    version = table.pop("version", FORMAT)
    if not isinstance(version, int):
        raise MemtuiError(f"{path}: `version` must be a whole number, without quotes")
    if version > FORMAT:
        raise NewerFormatError(str(path), version)
    memories = table.pop("memory", {})
    if not isinstance(memories, dict) or not all(isinstance(t, dict) for t in memories.values()):
        raise MemtuiError(f'{path}: `memory` takes tables, such as [memory."~/agent-memory"]')
    for folder, overrides in memories.items():
        if root and Path(os.path.expanduser(folder)).resolve() == root:
            table.update(overrides)
    config = Config(**{key: _checked(path, key, value) for key, value in table.items()})
    for pattern in config.dream_patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise MemtuiError(f"{path}: bad dream pattern {pattern!r}: {error}") from None
    return config


def _checked(path: Path, key: str, value: Any) -> Any:
    known = [setting.name for setting in fields(Config)]
    if key not in known:
        raise MemtuiError(f"{path}: unknown setting {key!r}", f"Known: {', '.join(known)}.")
    default = getattr(Config(), key)
    if isinstance(default, tuple):
        values = [value] if isinstance(value, str) else value
        if isinstance(values, list) and all(isinstance(item, str) for item in values):
            return tuple(values)
        raise MemtuiError(f"{path}: `{key}` must be a list of strings")
    if not isinstance(value, type(default)):
        wanted = "a string" if isinstance(default, str) else "a table"
        raise MemtuiError(f"{path}: `{key}` must be {wanted}")
    return value
