"""Which project a memory is about."""

import json
import os
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from memtui.errors import GitError
from memtui.git.repository import Repository, enclosing_work_tree
from memtui.history.store import Store
from memtui.notes.layouts.claude_code import project_pattern
from memtui.project.project import Project

_opened: WeakKeyDictionary[Store, dict[Path | None, Project | None]] = WeakKeyDictionary()


def project_of(store: Store, folder: Path | None = None) -> Project | None:
    """The project in `folder`, or else the memory's own. It is read anew after each commit."""
    opened = _opened.setdefault(store, {})
    known = opened.get(folder)
    if folder not in opened or (known and not known.is_current()):
        top = folder or project_folder(store.root)
        opened[folder] = Project(top, _repository(top, store.repository), store) if top else None
    return opened[folder]


def project_folder(root: Path) -> Path | None:
    """The folder that an agent keeps the memory at `root` for, or else the repository around it."""
    if root.name == "memory":
        name, shelf = root.parent.name, root.parent.parent
        if shelf.name == "projects" and name.startswith("-"):
            return _by_slug(Path(root.anchor), name) or _around(root)
        if shelf.name == "tmp" and (listed := _by_id(shelf.parent / "projects.json", name)):
            return listed
    return _around(root)


def _around(root: Path) -> Path | None:
    """A repository of dotfiles surrounds every folder, and is the project of none."""
    top = enclosing_work_tree(root)
    return None if top == Path.home().resolve() else top


def _by_slug(folder: Path, slug: str) -> Path | None:
    """Claude Code writes every odd character of a path as `-`, so only the disk can undo that."""
    with suppress(OSError), os.scandir(folder) as children:
        for child in sorted(children, key=lambda child: child.name):
            start = project_pattern(child.path).removesuffix("-*")
            if not f"{slug}-".startswith(f"{start}-") or not os.path.isdir(child.path):
                continue
            if start == slug or start != project_pattern(child.path):
                return None if Path(child.path) == Path.home() else Path(child.path).resolve()
            if found := _by_slug(Path(child.path), slug):
                return found
    return None


def _by_id(listing: Path, name: str) -> Path | None:
    """Gemini CLI lists its projects, each with the name of its folder."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for path, short in json.loads(listing.read_bytes())["projects"].items():
            if short == name and os.path.isdir(path):
                return Path(path).resolve()
    return None


def _repository(top: Path, own: Repository) -> Repository | None:
    """None where git will not open it, since a witness is never a reason to fail."""
    if top == own.top and not own.plain:
        return Repository(top, own.git_dir, own.common_dir)
    try:
        return Repository.discover(top)
    except GitError:
        return None
