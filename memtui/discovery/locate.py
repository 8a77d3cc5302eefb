"""From a path, or from nothing, to the memory that is meant."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from memtui.config import Config, load_config
from memtui.discovery.earlier_root import rescue, was_used_first
from memtui.discovery.homes import homes, in_project, is_home, project_memories
from memtui.errors import MemtuiError, NotFoundError
from memtui.git.repository import Repository, enclosing_work_tree
from memtui.history import plain
from memtui.history.folder import DiskFolder
from memtui.history.store import Store
from memtui.notes.encoding import decode
from memtui.notes.layout import Layout
from memtui.notes.layouts import LAYOUTS, MARKDOWN, NATIVE, named, recognise
from memtui.notes.links import find_links

MOST_NOTES, MOST_FILES = 5_000, 50_000
_BUILD_FILE = re.compile(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements\.txt|Cargo\.toml|go\.mod"
    r"|pom\.xml|build\.(?:gradle.*|sbt|zig)|Gemfile|composer\.json|CMakeLists\.txt|Makefile"
    r"|meson\.build|mix\.exs|Package\.swift|pubspec\.yaml|deno\.json|.*\.(?:sln|csproj|cabal)|src/"
)
_SOURCE_FILE = re.compile(r".*\.(?:py|[jt]sx?|go|rs|java|kt|rb|php|swift|c|cc|cpp|h|cs)")
_PROJECT_PAGE = re.compile(
    r"(?:README|CHANGELOG|CONTRIBUTING|LICENSE|SECURITY|CODE_OF_CONDUCT|AGENTS|CLAUDE|GEMINI)\b.*",
    re.I,
)


class NoMemoryError(NotFoundError):
    """No path was given, and no memory is in reach."""

    def __init__(self) -> None:
        super().__init__(
            "There is no memory here",
            "Give its path, or try `memtui agents`, `memtui init` or `memtui demo`.",
        )


@dataclass(frozen=True)
class Place:
    """A memory that has been found, and not yet opened."""

    root: Path
    layout: Layout
    config: Config
    # The one file that is meant, if not the whole folder.
    file: str = ""

    @property
    def is_recognised(self) -> bool:
        return self.layout.name != MARKDOWN.name


def open_store(path: str | Path | None) -> Store:
    place = locate(path) if path else next(in_reach(), None)
    if place is None:
        raise NoMemoryError
    if _has_disposable_git(place):
        history = plain.open_history(place.root, place.root, partial(rescue, place.root))
        return Store(history, place.layout, place.config)
    if repository := _tracking_repository(place):
        return Store(repository, replace(place.layout, link_prefix=repository.prefix), place.config)
    target = place.root / place.file
    if not (place.is_recognised or plain.history_folder(target).exists()):
        _require_modest(place)
    return Store(plain.open_history(target, place.root), place.layout, place.config)


def locate(path: str | Path) -> Place:
    """The memory that a person means by a path. It changes nothing."""
    try:
        given = Path(os.path.abspath(os.path.expanduser(path)))
        is_file = given.is_file()
        if not is_file:
            os.scandir(given).close()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        hint = "`memtui agents` lists the memories on this machine, and `memtui init` starts one."
        raise NotFoundError(f"There is no folder at {path}", hint) from None
    except OSError as error:
        raise MemtuiError(f"Cannot open {path}: {error.strerror}") from None
    if is_file:
        return _around_file(given.resolve())
    place = _place(given)
    if _is_declared(place):
        return _whole_or_inner_root(place)
    if inner := _memory_folder_of(place):
        return inner
    inner = next(_inside(place), None)
    return inner if inner and not was_used_first(place.root, inner.root) else place


def in_reach() -> Iterator[Place]:
    """The memories that apply in the current folder. Without a path, the first one opens."""
    seen: set[Path] = set()
    for place in _in_reach(Path.cwd()):
        if place.root not in seen:
            seen.add(place.root)
            yield place


def all_in_reach() -> list[Place]:
    """A fault in a further memory, such as its settings, does not stand in the way of the first."""
    places = in_reach()
    found = list(islice(places, 1))
    with suppress(MemtuiError, OSError):
        found.extend(places)
    return found


def _in_reach(here: Path) -> Iterator[Place]:
    around = []
    for place in map(_place, _upwards(here)):
        if _is_declared(place):
            yield _without_project_pages(_whole_or_inner_root(place))
            yield from _inside(place)
            if not _is_project(place.root):
                return
        elif inner := _memory_folder_of(place):
            yield inner
        around.append(place)
    for folder, kind in project_memories(here):
        # The setting that names such a folder may come with a project, so it must look the part.
        if _is_declared(_place(folder)) and _has_notes(place := _place(folder, kind=kind)):
            yield place
    yield from chain.from_iterable(map(_inside, around))
    yield from filter(_has_notes, map(_place, filter(Path.is_dir, homes(NATIVE))))


def _inside(outer: Place) -> Iterator[Place]:
    """The agents' memories in a project."""
    places = (_inner_place(outer, folder) for folder in in_project(outer.root))
    return (place for place in places if _is_declared(place) and _has_notes(place))


def _inner_place(outer: Place, folder: Path) -> Place:
    inner = _place(folder)
    # People name the project in the config as readily as its memory folder.
    return _place(folder, outer.config) if inner.config == load_config() else inner


def _has_notes(place: Place) -> bool:
    paths = islice(plain.walk(place.root, place.layout), MOST_FILES)
    return any(_is_note(place, path) for path in paths)


def _whole_or_inner_root(place: Place) -> Place:
    """A workspace, unless its inner root is what has been curated."""
    if not place.layout.inner_root:
        return place
    inner = _place(place.root / place.layout.inner_root)
    return inner if was_used_first(inner.root, place.root) else place


def _place(folder: Path, config: Config | None = None, kind: Layout = MARKDOWN) -> Place:
    """`kind` is the layout that the folder is known to have, unless its files say otherwise."""
    root = folder.resolve()
    config = config or load_config(root)
    if config.layout:
        layout = named(config.layout)
    else:
        # Either end of a symlink may be the place that gives the layout away.
        ends = {folder, root}
        by_home = (each for each in LAYOUTS if any(is_home(each, path) for path in ends))
        by_files = (recognise(DiskFolder(path)) for path in ends)
        layout = min((kind, *by_home, *by_files), key=LAYOUTS.index)
    layout = layout.adapt(layout, DiskFolder(root))
    include, exclude = config.include or layout.include, layout.exclude + config.exclude
    reference = layout.reference + config.reference
    layout = replace(layout, include=include, exclude=exclude, reference=reference)
    return Place(root, layout, config)


def _is_declared(place: Place) -> bool:
    """Whether the folder's own files, or settings for it alone, say that it is a memory."""
    if not place.config.layout and place.is_recognised:
        return True
    usual = load_config()
    if (place.config.layout, place.config.include) != (usual.layout, usual.include):
        return True
    return bool(usual.layout) and recognise(DiskFolder(place.root)) is not MARKDOWN


def _memory_folder_of(outer: Place) -> Place | None:
    """A project's `memory/`, unless that is a package of code, or one topic among other notes."""
    folder = DiskFolder(outer.root)
    if "memory/" not in folder.names():
        return None
    inner = _inner_place(outer, outer.root / "memory")
    if _is_declared(inner):
        return inner
    if any(map(_SOURCE_FILE.fullmatch, folder.names("memory"))):
        return None
    if not _is_project(outer.root) and any(_is_note(outer, name) for name in folder.names()):
        return None
    return inner if _has_notes(inner) else None


def _is_note(place: Place, path: str) -> bool:
    return place.layout.holds(path) and not _PROJECT_PAGE.fullmatch(path)


def _is_project(folder: Path) -> bool:
    return any(map(_BUILD_FILE.fullmatch, DiskFolder(folder).names()))


def _without_project_pages(place: Place) -> Place:
    """A MEMORY.md in a code project or a home folder does not make all around it memory."""
    is_mixed = _is_project(place.root) or place.root == Path.home().resolve()
    takes_all = place.layout.indexing == "required" and not place.config.include
    if not (is_mixed and takes_all) or place.root in homes(NATIVE):
        return place
    links = find_links(decode(DiskFolder(place.root).read("MEMORY.md"))[0])
    linked = [f"{link.target.removesuffix('.md')}.md" for link in links if link.wiki]
    # A note that is new, and so not linked yet, must be checked too.
    folders = sorted({posixpath.dirname(path) for path in linked} - {"", "doc", "docs"})
    beside = (f"{folder}/*.md" for folder in folders)
    include = ("MEMORY.md", "memory/**/*.md", "logs/**/*.md", *linked, *beside)
    return replace(place, layout=replace(place.layout, include=include))


def _around_file(file: Path) -> Place:
    """The memory that holds `file`, or else a memory of that one file."""
    for folder in _upwards(file.parent):
        place = _without_project_pages(_place(folder))
        if _is_declared(place) and place.layout.holds(file.relative_to(place.root).as_posix()):
            return place
    if file.suffix.lower() not in (".md", ".markdown", ".mdc", ".mdx", ".txt"):
        raise MemtuiError(f"{file} is not a Markdown file", "Give the memory's folder.")
    kind = next((layout for layout in LAYOUTS if is_home(layout, file)), MARKDOWN)
    layout = replace(kind, include=(file.name,), exclude=(), default_note=lambda _: file.name)
    return Place(file.parent, layout, load_config(file.parent), file.name)


def _upwards(start: Path) -> Iterator[Path]:
    """`start`, then those of its parents that may be the memory it lies in."""
    yield start
    top, home = enclosing_work_tree(start), Path.home().resolve()
    for folder in start.parents:
        if home.is_relative_to(folder):
            return
        is_known = plain.history_folder(folder).exists()
        if is_known or (top and folder.is_relative_to(top)):
            yield folder


def _has_disposable_git(place: Place) -> bool:
    """Whether the folder's .git is the agent's scratch, which it may be remaking just now."""
    root, sign = place.root, place.layout.disposable_git
    if not sign:
        return False
    is_agents = (root / sign).exists() or (is_home(place.layout, root) and (root / ".git").exists())
    return is_agents or plain.history_folder(root).exists()


def _tracking_repository(place: Place) -> Repository | None:
    """The repository that holds the memory's history. One that merely surrounds it does not."""
    repository = Repository.discover(place.root)
    if repository is None or not (repository.prefix or place.file):
        return repository
    tracked = repository.tracked_files(place.file or ".")
    if any(map(place.layout.holds, tracked)):
        return repository
    if not tracked:
        return None
    ignored = repository.ignored_files()
    return None if any(map(place.layout.holds, ignored)) else repository


def _require_modest(place: Place) -> None:
    """Opening copies every note into a history, so a folder opened by mistake is turned down."""
    if place.file or place.config.layout or place.config.include:
        return
    if Path.home().resolve().is_relative_to(place.root):
        why = "it holds your whole home folder"
    else:
        paths = list(islice(plain.walk(place.root, place.layout), MOST_FILES + 1))
        if len(paths) > MOST_FILES:
            why = f"it holds more than {MOST_FILES:,} files"
        elif sum(map(place.layout.holds, paths)) > MOST_NOTES:
            why = f"it holds more than {MOST_NOTES:,} Markdown files"
        else:
            return
    raise MemtuiError(
        f"{place.root} does not look like a memory: {why}",
        f'Give a folder inside it, or set `layout` under [memory."{place.root}"] in the config.',
    )
