"""Read story.txt into the commits of the demo.

    = DAYS-AGO TIME | author | source | subject [| on a branch | merging the branch]
    @ path [| heading]       where the lines below apply
    + text                   add an entry, with its source and date
    . text                   add a bare entry
    : text                   add a paragraph, such as a label for the entries after it
    - start                  remove the entry that starts so
    ~ start => text          reword it; a final `[-]` also drops its metadata
    > start => path | head   move it
    $ path [=> new path]     write a file of the project, from the `|` lines below; or rename it

`{day}` and `{day+N}` stand for the commit's day, and one after it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from importlib.resources import files
from itertools import groupby

from memtui.notes.metadata import parse_metadata, render_metadata, split_metadata

_PARAGRAPH = "¶"


@dataclass
class Scene:
    when: datetime
    author: str
    source: str
    subject: str
    turn: str = ""
    lines: list[str] = field(default_factory=list)


@dataclass
class Notes:
    # Path → heading → entries.
    sections: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    project: dict[str, str] = field(default_factory=dict)

    def play(self, scene: Scene) -> None:
        place = ["", ""]
        for line in scene.lines:
            sign, rest = line[0], line[2:]
            start, _, new = rest.partition(" => ")
            if sign == "@":
                place = rest.split(" | ")
            elif sign == "$":
                place = [start, ""]
                self.project[new or start] = self.project.pop(start) if new else ""
            elif sign == "|":
                self.project[place[0]] += f"{rest}\n"
            elif sign == ":":
                self._section(*place).append(_PARAGRAPH + rest)
            elif sign in "+.":
                self._section(*place).append(_stamped(rest, scene) if sign == "+" else rest)
            else:
                self._change(sign, place[0], start, new)

    def _section(self, path: str, heading: str) -> list[str]:
        return self.sections.setdefault(path, {}).setdefault(heading, [])

    def _change(self, sign: str, path: str, start: str, new: str) -> None:
        ((entries, n),) = [
            (entries, n)
            for entries in self.sections[path].values()
            for n, entry in enumerate(entries)
            if entry.removeprefix(_PARAGRAPH).startswith(start)
        ]
        old = entries.pop(n)
        if sign == ">":
            self._section(*new.split(" | ")).append(old)
        elif sign == "~":
            metadata = "" if new.endswith(" [-]") else split_metadata(old)[1]
            kind = _PARAGRAPH * old.startswith(_PARAGRAPH)
            entries.insert(n, kind + new.removesuffix(" [-]") + metadata)

    def render(self) -> dict[str, str]:
        return {path: "\n".join(self._parts(path)) for path in self.sections} | self.project

    def _parts(self, path: str) -> Iterator[str]:
        name = path.rpartition("/")[2].removesuffix(".md")
        title = "CI" if name == "ci" else re.sub(r"-(?!\d)", " ", name).capitalize()
        yield f"# {title}\n"
        for heading, entries in self.sections[path].items():
            if heading != title:
                yield f"## {heading}\n"
            for is_prose, alike in groupby(entries, lambda entry: entry.startswith(_PARAGRAPH)):
                if is_prose:
                    yield from (f"{entry.removeprefix(_PARAGRAPH)}\n" for entry in alike)
                else:
                    yield "".join(f"- {entry}\n" for entry in alike)


def read_story(now: datetime) -> list[Scene]:
    scenes: list[Scene] = []
    for line in files(__package__).joinpath("story.txt").read_text("utf-8").splitlines():
        if line.startswith("= "):
            moment, author, source, subject, *turn = map(str.strip, line[2:].split("|"))
            days_ago, hour = moment.split()
            day = now.date() - timedelta(days=int(days_ago))
            when = datetime.combine(day, time.fromisoformat(hour))
            scenes.append(Scene(when, author, source, subject, "".join(turn)))
        elif line and scenes:
            scenes[-1].lines.append(_dated(line, scenes[-1].when.date()))
    # Early in the day, today's commits are drawn back so that none lies in the future.
    for left, scene in enumerate(reversed(scenes), 1):
        scene.when = min(scene.when.astimezone(), now - timedelta(seconds=left))
    return scenes


def _dated(line: str, day: date) -> str:
    return re.sub(r"\{day(\+\d+)?\}", lambda found: str(day + timedelta(int(found[1] or 0))), line)


def _stamped(line: str, scene: Scene) -> str:
    text, metadata = split_metadata(line)
    is_local = not scene.source.isdigit()
    source = scene.source if is_local else f"https://example.com/sessions/{scene.source}"
    stamp = {"source": [source], "added": [scene.when.date().isoformat()]}
    return text + render_metadata(stamp | parse_metadata(metadata))
