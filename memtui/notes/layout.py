"""What a layout declares about one agent's memory folder."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache

from memtui.notes.entry import Role

_DATED_NAME = re.compile(
    r"(?:^|/)(?:[^/]*\D)?(?:19|20)\d\d[-_/.]?[01]\d(?:[-_/.]?[0-3]\d)?(?:\D[^/]*)?$"
)


@dataclass(frozen=True)
class DreamSign:
    """How one writer's dream commits look: patterns that match from the start of the field."""

    why: str
    subject: str = ""
    author: str = ""


@dataclass(frozen=True)
class Layout:
    """Patterns are globs from the memory root, in any letter case; `**` crosses folders."""

    name: str
    # Whether a folder with these files is such a memory.
    recognise: Callable[[Collection[str]], bool]
    include: tuple[str, ...] = ("**/*.md", "**/*.markdown")
    exclude: tuple[str, ...] = ("**/.*/**", "**/node_modules/**")
    index: tuple[str, ...] = ("MEMORY.md",)
    logs: tuple[str, ...] = ("**/logs/**", "DREAMS.md")
    always_loaded: tuple[str, ...] = ("MEMORY.md",)
    dream_signs: tuple[DreamSign, ...] = ()
    # For a writer whose commits carry no sign: text that only its dreams add to a note.
    dream_marker: str = ""

    def holds(self, path: str) -> bool:
        return matches(self.include, path) and not matches(self.exclude, path)

    def role(self, path: str) -> Role:
        if matches(self.index, path):
            return "index"
        return "log" if matches(self.logs, path) or _DATED_NAME.search(path) else "note"

    def is_always_loaded(self, path: str) -> bool:
        return matches(self.always_loaded, path)


@lru_cache(maxsize=65_536)
def matches(globs: tuple[str, ...], path: str) -> bool:
    return any(_glob(glob).fullmatch(path) for glob in globs)


@lru_cache
def _glob(glob: str) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob + "**" if glob.endswith("/") else glob)
    return re.compile("".join(wildcards.get(p, re.escape(p)) for p in parts), re.I | re.S)
