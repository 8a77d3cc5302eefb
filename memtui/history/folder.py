"""A folder on disk, as a layout sees it."""

import os
from pathlib import Path

from memtui.git.repository import Repository

_MOST_BYTES = 16_384


class DiskFolder:
    """For one look: listings are remembered."""

    def __init__(self, path: Path, repository: Repository | None = None) -> None:
        self.path = path
        self._repository = repository
        self._listings: dict[str, frozenset[str]] = {}

    @property
    def location(self) -> str:
        return self.path.as_posix()

    def names(self, path: str = "") -> frozenset[str]:
        if path not in self._listings:
            try:
                with os.scandir(self.path / path) as listing:
                    names = [item.name + "/" * os.path.isdir(item) for item in listing]
            except OSError:
                names = []
            self._listings[path] = frozenset(names)
        return self._listings[path]

    def read(self, path: str) -> bytes:
        try:
            if not (self.path / path).is_file():  # a pipe would block
                return b""
            with open(self.path / path, "rb") as file:
                return file.read(_MOST_BYTES)
        except OSError:
            return b""

    def git_setting(self, name: str) -> str:
        return self._repository.setting(name) if self._repository else ""

    def is_running(self, process_id: int) -> bool:
        if os.name != "posix":
            return True  # Windows has no harmless signal, so assume the worst.
        try:
            os.kill(process_id, 0)
        except (ProcessLookupError, OverflowError):
            return False
        except PermissionError:
            pass
        return process_id > 0
