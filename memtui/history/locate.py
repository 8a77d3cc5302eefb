"""From a path, or from nothing, to the memory that is meant."""

from dataclasses import replace
from pathlib import Path

from memtui.config import load_config
from memtui.errors import NotFoundError
from memtui.git.repository import Repository
from memtui.history.store import Store
from memtui.notes.layouts import LAYOUTS


def open_store(path: str | Path | None) -> Store:
    root = Path(path or ".").expanduser().resolve()
    if not root.is_dir():
        raise NotFoundError(f"There is no folder at {root}", "Try `memtui demo`.")
    if not (root / "MEMORY.md").exists() and (root / "memory").is_dir():
        root /= "memory"
    repository = Repository.discover(root)
    if repository is None:
        raise NotFoundError(f"{root} is not in a git repository")
    config, files = load_config(root), set(repository.work_files())
    layout = next(layout for layout in LAYOUTS if layout.recognise(files))
    layout = replace(
        layout, include=config.include or layout.include, exclude=layout.exclude + config.exclude
    )
    return Store(repository, layout, config)
