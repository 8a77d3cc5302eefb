"""From a path, or from nothing, to the memory that is meant."""

from dataclasses import replace
from pathlib import Path

from memtui.config import load_config
from memtui.errors import NotFoundError
from memtui.git.repository import Repository
from memtui.history.folder import DiskFolder
from memtui.history.store import Store
from memtui.notes.layouts import named, recognise


def open_store(path: str | Path | None) -> Store:
    root = Path(path or ".").expanduser().resolve()
    if not root.is_dir():
        raise NotFoundError(f"There is no folder at {root}", "Try `memtui demo`.")
    if not (root / "MEMORY.md").exists() and (root / "memory").is_dir():
        root /= "memory"
    repository = Repository.discover(root)
    if repository is None:
        raise NotFoundError(f"{root} is not in a git repository")
    config = load_config(root)
    layout = named(config.layout) if config.layout else recognise(DiskFolder(root))
    layout = replace(
        layout, include=config.include or layout.include, exclude=layout.exclude + config.exclude
    )
    return Store(repository, layout, config)
