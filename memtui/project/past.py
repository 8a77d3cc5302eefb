"""What a project once had: when each file changed, and which commit took a name away.

It is kept by commit, so that only new commits are ever read.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from memtui.git import past
from memtui.git.log import Commit, stream_blobs
from memtui.git.past import Touch, Touches
from memtui.git.repository import Repository
from memtui.history.cache import Cache
from memtui.notes.text import short_hash
from memtui.project import manifests, source

LARGEST_FILE = 500_000
# How much old code is read at one go, newest first: a few seconds' worth.
_MOST_BYTES = 100_000_000

Table = dict[str, Any]


class Departure(NamedTuple):
    commit: Commit
    # The file that went, or that the name went from.
    path: str
    new_name: str = ""
    # For a symbol, the line that defined it; empty if the project only used it.
    definition: str = ""


class Past:
    def __init__(self, repository: Repository, head: str, kept: Cache) -> None:
        self._repository, self._head, self._cache = repository, head, kept
        self._touches = cache(lambda since: past.touches(repository, head, since))

    def changes(self, path: str) -> list[Commit]:
        """The commits that changed a file, newest first."""
        return [self._commit(self._files, name) for name in self._files["changed"].get(path, ())]

    @property
    def deleted(self) -> list[str]:
        """Every file that a commit ever took away, though it may be back."""
        return list(self._files["gone"])

    def file_departure(self, path: str) -> Departure | None:
        if path not in self._files["gone"]:
            return None
        name, new = self._files["gone"][path]
        if new is None:
            find = partial(past.renames_in, self._repository, name)
            new = self._cache.value("project renames", self._key, find, name).get(path, "")
        return Departure(self._commit(self._files, name), path, new)

    def name_departure(self, name: str) -> Departure | None:
        """The last commit to take a symbol or a command out of a file. Others may still have it."""
        commit, *rest = self._names["gone"].get(name, [None])
        return Departure(self._commit(self._names, commit), *rest) if commit else None

    @cached_property
    def _files(self) -> Table:
        return self._kept("files", _read_files)

    @cached_property
    def _names(self) -> Table:
        return self._kept("names", lambda touches: _read_names(self._repository, touches))

    @staticmethod
    def _commit(table: Table, name: str) -> Commit:
        author, email, time, subject = table["commits"][name]
        return Commit(name, (), author, email, time, subject, "")

    @cached_property
    def _key(self) -> str:
        repository = self._repository
        return short_hash(repository.root, *sorted(repository.shallow_boundary()), length=20)

    def _kept(self, part: str, read: Callable[[Touches], Table]) -> Table:
        return self._cache.revised(
            f"project {part}", self._key, lambda old: self._up_to_date(old or {}, read)
        )

    def _up_to_date(self, old: Table, read: Callable[[Touches], Table]) -> Table:
        if old.get("head") == self._head:
            return old
        if old and not self._repository.is_ancestor(str(old["head"]), self._head):
            old = {}
        touches = self._touches(old.get("head"))
        new = read(touches)
        changed = old.get("changed", {})
        commits = {c.hash: (c.author, c.email, c.time, c.subject) for c, _ in touches}
        return {
            "head": self._head,
            "commits": old.get("commits", {}) | commits,
            "changed": changed | {p: c + changed.get(p, []) for p, c in new["changed"].items()},
            "gone": old.get("gone", {}) | new["gone"],
        }


def _read_files(touches: Touches) -> Table:
    """A new name of None is left for git to find, which is slow and rarely needed."""
    changed: dict[str, list[str]] = {}
    gone: dict[str, tuple[str, str | None]] = {}
    for commit, files in touches:
        added = {file.path: file.new for file in files if not file.old}
        namesakes = _alone((posixpath.basename(path), path) for path in added)
        copies = _alone((blob, path) for path, blob in added.items())
        for file in files:
            if file.old and file.new:
                changed.setdefault(file.path, []).append(commit.hash)
            elif file.old and file.path not in gone:
                new = copies.get(file.old) or namesakes.get(posixpath.basename(file.path))
                gone[file.path] = (commit.hash, new if added else "")
    return {"changed": changed, "gone": gone}


def _alone(pairs: Iterator[tuple[str, str]]) -> dict[str, str]:
    """The keys that stand for one value only."""
    every = list(pairs)
    counts = Counter(key for key, _ in every)
    return {key: value for key, value in every if counts[key] == 1}


def _read_names(repository: Repository, touches: Touches) -> Table:
    gone: dict[str, tuple[str, str, str, str]] = {}
    for commit, file, old, new in _rewrites(repository, touches):
        lost = _lost_commands if manifests.runner_of(file.path) else _lost_symbols
        for name, new_name, definition in lost(file.path, old, new):
            # One commit takes a name from many files, and the one that defined it says most.
            if name not in gone or (definition and not gone[name][3]):
                gone[name] = (gone.get(name, [commit.hash])[0], file.path, new_name, definition)
    return {"changed": {}, "gone": gone}


def _rewrites(repository: Repository, touches: Touches) -> Iterator[tuple[Commit, Touch, str, str]]:
    """Each change to code or to a list of commands, with the file's text before and after."""
    wanted = []
    for commit, files in touches:
        moved = {file.new for file in files if not file.old}
        wanted += [
            (commit, file)
            for file in files
            if file.old and file.old not in moved
            if source.is_source(file.path) or manifests.runner_of(file.path)
        ]
    blobs = {blob for _, file in wanted for blob in (file.old, file.new) if blob}
    sizes = past.blob_sizes(repository, (c for c, _ in wanted), blobs) if wanted else {}
    sizes[""], room, chosen = 0, _MOST_BYTES, []
    for commit, file in wanted:
        pair = [sizes.get(blob, LARGEST_FILE + 1) for blob in (file.old, file.new)]
        if max(pair) <= LARGEST_FILE and (room := room - sum(pair)) >= 0:
            chosen.append((commit, file))
    names = [blob for _, file in chosen for blob in (file.old, file.new) if blob]
    texts = map(source.as_text, stream_blobs(repository, names))
    for commit, file in chosen:
        yield commit, file, next(texts), next(texts) if file.new else ""


def _lost_commands(path: str, old: str, new: str) -> Iterator[tuple[str, str, str]]:
    before, after = manifests.commands(path, old), manifests.commands(path, new)
    fresh = _alone((made.value, name) for name, made in after.items() if name not in before)
    for name in before.keys() - after.keys():
        yield name, fresh.get(before[name].value or "\0", ""), ""


def _lost_symbols(path: str, old: str, new: str) -> Iterator[tuple[str, str, str]]:
    before, after = old.split("\n"), new.split("\n")
    if new.count("/*") - new.count("/**") > old.count("/*") - old.count("/**"):
        # Code can be switched off without a change to its own lines.
        before, after = (source.without_comments(path, text).split("\n") for text in (old, new))
    removed, added = _only_in(path, before, after), _only_in(path, after, before)
    kept = set(source.symbols("\n".join(added)))
    lines: dict[str, list[str]] = {}
    for line in removed:
        for name in source.symbols(line):
            if name not in kept:
                lines.setdefault(name, []).append(line)
    for name, own in lines.items():
        definition = next((line for line in own[:5] if source.defines(line, name)), "")
        new_name = source.renamed(name, definition, added) if definition else ""
        yield name, "" if new_name in old else new_name, definition.rstrip()[:200]


def _only_in(path: str, lines: list[str], others: list[str]) -> list[str]:
    known = set(others)
    own = "\n".join(line for line in lines if line not in known and len(line) < 1000)
    return source.without_comments(path, own).split("\n")
