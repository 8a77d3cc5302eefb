"""All that memtui promises to programs, one promise a line."""

import inspect
import re
from importlib.resources import files

import typer

import memtui
from memtui import Memory
from memtui.cli.commands import app
from memtui.writing.action import WriteOptions
from tests import repos

MANUAL = files("memtui").joinpath("docs/library.md").read_text(encoding="utf-8")
# The keys of these objects are data.
_OPEN_KEYS = {"meta", "by_writer", "by_agent", "by_file", "by_week", "decided"}
# Every entry is written by one function, so its keys are listed once.
_ENTRY = {"id", "path", "line", "end_line", "text", "meta", "links", "headings", "verdict"}


def members():
    return {name: value for name, value in inspect.getmembers(Memory) if not name.startswith("_")}


def library():
    yield from (f"name {name}" for name in memtui.__all__)
    for name, member in {**members(), "__init__": Memory}.items():
        if isinstance(member, property):
            yield f"property {name}"
            continue
        parameters = [p for p in inspect.signature(member).parameters.values() if p.name != "self"]
        # A new required argument would break a caller too.
        required = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
        yield f"method {name}({', '.join(required)})"
        for position, parameter in enumerate(parameters):
            if parameter.kind == parameter.VAR_KEYWORD:
                yield from (f"argument {name} {key}=" for key in WriteOptions.__annotations__)
            elif parameter.name not in required:
                yield f"argument {name} {parameter.name}="
                if parameter.kind != parameter.KEYWORD_ONLY:
                    yield f"argument {name} {parameter.name} at {position}"


def attributes():
    """Type or expression → the attributes that the manual lists for it."""
    results = MANUAL.partition("## Results")[2].partition("## Errors")[0]
    return {k: v.split(", ") for k, v in re.findall(r"^\| `(.+)` \| (.+) \|$", results, re.M)}


def command_line(command=None, name="memtui"):
    command = command or typer.main.get_command(app)
    yield f"command {name}"
    for parameter in command.params:
        yield from (f"flag {name} {flag}" for flag in parameter.opts if flag.startswith("-"))
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_line(inner, f"{name} {word}")


def json_keys(folder):
    """Run every command on a new demo in `folder`."""
    keys, root = set(), folder / "demo"

    def run(command, *arguments, at=("-C", root)):
        ran = repos.memtui(*at, *command.split(), *arguments, "--json")
        assert ran.status < 2 and "error" not in ran.json, (command, ran.err)
        keys.update(f"json {key}" for key in _keys(command, ran.json))
        return ran.json

    run("demo", "--dir", root, "--no-open", at=())
    run("init", folder / "agent-memory", at=())
    run("agents", at=())
    conflict = run("resolve")["conflicts"][0]
    run("resolve", conflict["id"], "--take", "a")
    ref = run("search", "release train")["entries"][0]["id"]
    for command in ("ls", "diff", "report", "snapshot", "suspects"):
        run(command)
    for command in ("blame", "trace", "context", "ask", "evidence"):
        run(command, ref)
    run("review", "HEAD")
    run("flag", ref, "ok")
    fixable = next(finding for finding in run("check")["findings"] if finding["fix"])
    run("fix", fixable["id"], "--dry-run")
    run("dismiss", fixable["id"])
    run("revert", run("runs")["runs"][-1]["id"], "--dry-run")
    run("add", "The release train leaves on Friday", "--dry-run")
    run("mv", ref, "trains.md", "--dry-run")
    run("edit", ref, "--text", "No train", "--dry-run")
    run("rm", ref)
    run("restore", ref, "--dry-run")
    run("undo")
    proposal = next(p for p in run("dream")["proposals"] if p["job"] == "date")["id"]
    for verb in ("reject", "undecide", "accept"):
        run(f"dream {verb}", proposal)
    for command in ("dream list", "dream apply", "dream discard", "sync"):
        run(command)
    run("merge-driver", "--install")
    return keys


def _keys(path, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(f"{path}[]", item)
    elif isinstance(value, dict):
        is_entry = value.keys() >= _ENTRY
        yield from [f"{path} is an entry"] if is_entry else []
        for key, inner in value.items():
            yield f"entry.{key}" if is_entry and key in _ENTRY else f"{path}.{key}"
            yield from () if key in _OPEN_KEYS else _keys(f"{path}.{key}", inner)
