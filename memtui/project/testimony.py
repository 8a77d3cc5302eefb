"""What the project says about the paths, symbols, commands and versions that an entry names."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary, proxy

from memtui.git.log import Commit
from memtui.history.history import History
from memtui.language.dates import is_dated_record
from memtui.language.prose import SENTENCE
from memtui.language.stance import stance
from memtui.notes.entry import Entry
from memtui.notes.snapshot import Snapshot
from memtui.project import manifests, source
from memtui.project.names import Name, names_in, settings
from memtui.project.past import Departure
from memtui.project.project import Project, by_name, ending_in
from memtui.project.source import SourceLine

# Gone: git once had it. Lacking: it is not there, and may never have been.
State = Literal["gone", "lacking", "differs", "changed", "present"]

_SAYS_SO = re.compile(
    r"(?i)\b(?:remov\w+|delet\w+|dropped|no longer|used to|replac\w+|ren[ao]m\w+|is gone|formerly"
    r"|moved|retired|deprecated|instead of|previously|(?:is|has) no|not exist|dead code|obsolete"
    r"|unused|superseded)\b|削除|廃止|非推奨|デッドコード"
    r"|删除|删掉|移除|废弃|不再|改名|重命名|取代|替换|不存在"
)
_LEFT = re.compile(r"\0[`()* ]*(?:→|->)|\b(?:not|never)(?: [\w-]+)? [`*]*\0")
_FILES_ASKED = 20
_MOST_MAJORS_APART = 5
_witnesses: WeakKeyDictionary[Project, "_Witness"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Testimony:
    name: Name
    state: State
    # One plain sentence.
    message: str
    # Where the project shows it, if a line does.
    line: SourceLine | None = None
    # The commit that took it away, or that last changed it.
    commit: Commit | None = None
    # What to write in its place.
    new_name: str = ""
    # Whether it proves the entry wrong, rather than giving cause to look.
    is_proof: bool = False
    # The commits that changed the file since the entry was written, newest first.
    changes: tuple[Commit, ...] = ()
    # The file or folder that went, from the project's top.
    path: str = ""


def testimonies(project: Project, history: History) -> dict[Entry, list[Testimony]]:
    """What the project has against each entry that can be judged. A dated record is left alone."""
    return _against(_witness(project), history, _Witness.doubts)


def proofs(project: Project, history: History) -> dict[Entry, list[Testimony]]:
    """Those of the `testimonies` that prove an entry wrong, which are far quicker to find."""
    heard = _against(_witness(project), history, _Witness.may_disprove).items()
    return {entry: own for entry, said in heard if (own := [t for t in said if t.is_proof])}


def _against(
    witness: "_Witness", history: History, is_asked: Callable[["_Witness", Name], bool]
) -> dict[Entry, list[Testimony]]:
    if (heard := witness.heard.get(is_asked)) and heard[0] is history:
        return heard[1]
    snapshot, found = history.snapshot, {}
    named = history.store.per_file(snapshot, _names_by_position, snapshot.judged_paths)
    every = dict.fromkeys(name for own in named.values() for _, names in own for name in names)
    witness.prepare(every)
    asked = {name for name in every if is_asked(witness, name)}
    witness.look_up([name.text for name in asked if name.kind == "symbol"])
    for path, own in named.items():
        for position, names in (row for row in own if not asked.isdisjoint(row[1])):
            entry = snapshot.document(path).entry_by_index[position]
            said = _testimony(witness, history, entry, filter(asked.__contains__, names))
            if against := [told for told in said if told.state != "present"]:
                found[entry] = against
    witness.heard[is_asked] = (history, found)
    return found


def _names_by_position(snapshot: Snapshot, path: str) -> list[tuple[int, tuple[Name, ...]]]:
    judged = filter(snapshot.is_judged, snapshot.document(path).entries)
    return [
        (e.index, names_in(e.text)) for e in judged if names_in(e.text) and not is_dated_record(e)
    ]


def testimony(project: Project, history: History, entry: Entry) -> list[Testimony]:
    """On one entry, with what bears it out."""
    witness = _witness(project)
    witness.prepare(names_in(entry.text))
    return _testimony(witness, history, entry, names_in(entry.text))


def _testimony(
    witness: "_Witness", history: History, entry: Entry, names: Iterable[Name]
) -> list[Testimony]:
    written = history.arrived(history.wording(entry))
    found = filter(None, (witness.on(name, written) for name in names))
    news = (t for t in found if not (_knows(entry.text, t) or _is_log(witness, history, t.path)))
    return [_weighed(told, entry, written) for told in news]


def _is_log(witness: "_Witness", history: History, path: str) -> bool:
    """To cite a log is to say where something was learned, which stays true when it goes."""
    whole, root, layout = f"{witness.top}/{path}", f"{history.store.root}/", history.store.layout
    name = whole.removeprefix(root)
    return whole.startswith(root) and layout.holds(name) and layout.role(name) == "log"


def _witness(project: Project) -> "_Witness":
    if project not in _witnesses:
        _witnesses[project] = _Witness(proxy(project))
    return _witnesses[project]


def _knows(text: str, told: Testimony) -> bool:
    """Whether the entry itself says that the thing is gone."""
    if told.state not in ("gone", "lacking"):
        return False
    own = (part for part in SENTENCE.findall(text) if told.name.written in part)
    is_updated = told.new_name and told.new_name in text.replace(told.name.written, "")
    return bool(is_updated) or any(map(_SAYS_SO.search, own))


def _weighed(told: Testimony, entry: Entry, written: float) -> Testimony:
    if not told.is_proof:
        return told
    # A short name that is written after its namesake went is likely to mean something else.
    is_short = told.name.kind == "path" and (told.path != told.name.text or "/" not in told.path)
    is_other = is_short and told.commit is not None and told.commit.time < written
    # A report of work done names the code as it was, and an example may name anything.
    is_report = any(stance(title).done or stance(title).changed for title in entry.headings[-1:])
    if told.name.kind == "symbol":
        is_report = is_report or bool(stance(entry.text).done) or entry.block.kind == "code"
    is_left = _steers_away(entry.text, told.name.written)
    return replace(told, is_proof=False) if is_other or is_report or is_left else told


def _steers_away(text: str, name: str) -> bool:
    """As "Use A, not B" and "B → A" do from B."""
    return bool(_LEFT.search(text.replace(name, "\0")))


class _Witness:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.top, self._symbols, self._past = project.top, project.symbols, project.past
        self.heard: dict[object, tuple[History, dict[Entry, list[Testimony]]]] = {}
        self._missing: dict[str, Testimony | None] = {}

    def prepare(self, names: Iterable[Name]) -> None:
        paths = {n.text: n for n in names if n.kind == "path" and n.text not in self._missing}
        found = {path: self._missing_path(name) for path, name in paths.items()}
        ignored = self._project.ignored([told.path for told in found.values() if told])
        self._missing |= {p: t if t and t.path not in ignored else None for p, t in found.items()}

    def look_up(self, symbols: list[str]) -> None:
        """With the names that they were given later."""
        departures = filter(None, map(self._past.name_departure, symbols)) if self._past else ()
        self._symbols.look_up([*symbols, *(d.new_name for d in departures if d.new_name)])

    def doubts(self, name: Name) -> bool:
        """False for the many symbols that no commit ever took away, which need no search."""
        return name.kind != "symbol" or bool(name.value) or self.may_disprove(name)

    def may_disprove(self, name: Name) -> bool:
        if name.kind == "symbol":
            return bool(self._past and self._past.name_departure(name.text))
        return bool(self._missing[name.text]) if name.kind == "path" else name.kind == "command"

    def on(self, name: Name, written: float) -> Testimony | None:
        if name.kind == "path":
            missing = self._missing[name.text]
            return replace(missing, name=name) if missing else self._changes(name, written)
        if name.kind == "symbol":
            return self._symbol(name)
        return self._command(name) if name.kind == "command" else self._dependency(name)

    def _changes(self, name: Name, written: float) -> Testimony | None:
        path, *others = self._project.ending_in(name.text) or [""]
        if name.text in others:
            path, others = name.text, []
        if others or not self._past or not path or not source.may_use_symbols(path):
            return None
        since = [commit for commit in self._past.changes(path) if commit.time > written]
        if not since:
            return None
        times = {1: "once", 2: "twice"}.get(len(since), f"{len(since)} times")
        message = f"{path} has changed {times} since this was written"
        return Testimony(name, "changed", message, None, since[0], changes=(*since,), path=path)

    def _missing_path(self, name: Name) -> Testimony | None:
        project, path = self._project, name.text
        if project.has(path) or os.path.lexists(f"{project.memory_root}/{path}"):
            return None
        if not self._past:
            # With no history to ask, only a file in one of the project's own folders is surely its.
            folder, file = posixpath.split(path)
            is_own = folder and "." in file and os.path.isdir(project.top / folder)
            message = f"The project has no {path}"
            return Testimony(name, "lacking", message, is_proof=True, path=path) if is_own else None
        once = [p for p in ending_in(self._deleted_by_name, path) if not project.has(p)]
        is_whole = path in once
        if not once or (project.ending_in(path) and not (is_whole and "/" in path)):
            return None
        # `and/or` and `client/server` are prose, whatever folders there once were.
        if not (is_whole or name.is_code or "." in path):
            return None
        departures = filter(None, map(self._departure, [path] if is_whole else once[:_FILES_ASKED]))
        last = max(departures, key=lambda departure: departure.commit.time, default=None)
        if last is None:
            return None
        verb = (
            f"renamed {last.path} to {last.new_name}" if last.new_name else f"deleted {last.path}"
        )
        line = SourceLine(last.new_name, 1, "".join(project.lines(last.new_name)[:1]).strip()[:300])
        return Testimony(
            *(name, "gone", f"The project {verb} in {describe(last.commit)}"),
            *(line if line.text else None, last.commit, last.new_name),
            is_proof=is_whole or ("/" in path and len(once) == 1),
            path=last.path,
        )

    @cached_property
    def _deleted(self) -> list[str]:
        return self._past.deleted if self._past else []

    @cached_property
    def _deleted_by_name(self) -> dict[str, list[str]]:
        return by_name(self._deleted)

    def _departure(self, path: str) -> Departure | None:
        """Of a file or a folder, with the name that it has today, if it has one."""
        first = last = self._one_move(path)
        for _ in range(10):
            if not (last and last.new_name) or self._project.has(last.new_name):
                break
            last = self._one_move(last.new_name)
        new = last.new_name if last and last.new_name and self._project.has(last.new_name) else ""
        return first and first._replace(new_name="" if "\\" in new else new)

    def _one_move(self, path: str) -> Departure | None:
        """A folder has moved if most of its files went to one place."""
        assert self._past
        if departure := self._past.file_departure(path):
            return departure
        inside = [file for file in self._deleted if file.startswith(f"{path}/")][:_FILES_ASKED]
        departures = list(filter(None, map(self._past.file_departure, inside)))
        if not departures:
            return None
        commit = max((departure.commit for departure in departures), key=lambda c: c.time)
        last = [departure for departure in departures if departure.commit == commit]
        rests = ((d.new_name, d.path.removeprefix(path)) for d in last)
        votes = Counter(new.removesuffix(rest) for new, rest in rests if new.endswith(rest))
        new, count = votes.most_common(1)[0] if votes else ("", 0)
        return Departure(commit, path, new if 2 * count > len(last) else "")

    def _symbol(self, name: Name) -> Testimony | None:
        if uses := self._symbols.uses(name.text):
            return _in_use(name, uses)
        departure = self._past and self._past.name_departure(name.text)
        if not departure or not (departure.definition or name.is_code):
            return None
        new = departure.new_name
        line = next(iter(self._symbols.uses(new)), None) if new else None
        told = _gone(name, departure, new if line else "", line)
        is_own = bool(departure.definition) and not source.is_local(departure.definition, name.text)
        return replace(told, is_proof=is_own and not source.is_test(departure.path))

    def _command(self, name: Name) -> Testimony | None:
        project, (runner, _, target) = self._project, name.text.partition(" ")
        if declared := project.commands.get(name.text):
            message = f"{declared.path} has `{name.written}`"
            return Testimony(name, "present", message, project.quote(declared))
        if departure := self._past and self._past.name_departure(name.text):
            new = project.commands.get(departure.new_name)
            spelled = name.written.removesuffix(target) + departure.new_name.partition(" ")[2]
            return _gone(name, departure, spelled if new else "", new and project.quote(new))
        paths = self._command_lists.get(runner)
        is_open = f"{runner} {manifests.ANY_TARGET}" in project.commands
        if not paths or is_open or name.may_be_built_in or project.ending_in(target):
            return None
        path = min(paths, key=lambda path: path.count("/"))
        # A workspace holds bits of many projects, and speaks of others that it does not hold.
        is_own = "/" not in path or project.top != project.memory_root
        message = f"The project has no `{name.written}`: {path} lacks {target}"
        return Testimony(name, "lacking", message, is_proof=is_own, path=path)

    @cached_property
    def _command_lists(self) -> dict[str | None, list[str]]:
        lists: dict[str | None, list[str]] = {}
        for path in self._project.files:
            lists.setdefault(manifests.runner_of(path), []).append(path)
        return lists

    def _dependency(self, name: Name) -> Testimony | None:
        declared = self._project.dependencies.get(name.text)
        if not declared:
            return None
        allowing = [d for d in declared if manifests.allows(d.value, name.value)]
        first = (allowing or declared)[0]
        asks = f"{first.path} asks for {name.written} {first.value}"
        if allowing:
            return Testimony(name, "present", asks, self._project.quote(first))
        # "Next 3 steps" gives no version.
        apart = abs(int(re.findall(r"\d+", first.value)[0]) - int(name.value.partition(".")[0]))
        if "." not in name.value and apart > _MOST_MAJORS_APART:
            return None
        return Testimony(name, "differs", f"{asks}, not {name.value}", self._project.quote(first))


def _in_use(name: Name, uses: list[SourceLine]) -> Testimony:
    """Only a setting has one value: an argument has another at every call."""
    values = [(use, settings(use.text).get(name.text)) for use in uses if name.value]
    use, value = values[0] if values else (uses[0], None)
    is_setting = source.is_source(use.path) and "(" not in use.text.partition(name.text)[0]
    if value and is_setting and all(other != name.value for _, other in values):
        message = f"{use.path} sets {name.text} to {value}, not {name.value}"
        return Testimony(name, "differs", message, use)
    return Testimony(name, "present", f"{use.path} has {name.text}", use)


def _gone(name: Name, departure: Departure, new: str, line: SourceLine | None) -> Testimony:
    what = f"renamed `{name.written}` to `{new}`" if new else f"removed `{name.written}`"
    message = f"The project {what} ({departure.path}) in {describe(departure.commit)}"
    return Testimony(name, "gone", message, line, departure.commit, new, True, path=departure.path)


def describe(commit: Commit) -> str:
    return f"{commit.short} ({commit.date.date()}, “{commit.subject}”)"
