"""The arguments that commands share."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memtui.api.memories import Memories
from memtui.cli import output
from memtui.discovery.locate import all_in_reach
from memtui.memory import Memory
from memtui.notes.display import short_path
from memtui.writing.action import WriteOptions

if TYPE_CHECKING:
    from memtui.changes.merge import Conflict, Decision

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", help="Write despite the layout's caution.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes and write nothing.")]
CommitPending = Annotated[
    bool,
    typer.Option("--commit-pending", help="First commit others' uncommitted changes, separately."),
]
EntryRef = Annotated[str, typer.Argument(metavar="REF", help="path:line, or an entry's id.")]
WHEN = "A date, today, yesterday, 7d or a revision."
At = Annotated[str | None, typer.Option(metavar="WHEN", help=WHEN)]
Project = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="The code that the memory is about, to look up its paths."),
]


def chosen_paths(context: typer.Context) -> list[str]:
    """The paths given with -C, in order."""
    return list(context.find_root().params.get("paths") or ())


def chosen_path(context: typer.Context) -> str | None:
    """For a command that works on one memory."""
    path, *others = chosen_paths(context) or (None,)
    if others:
        raise typer.BadParameter("this command works on one memory", param_hint="-C")
    return path


def open_memory(context: typer.Context) -> Memory:
    """The memory that -C names, or the one in reach."""
    memory = open_path(path := chosen_path(context))
    page = None if path is None else _project_page(context, Path(path).expanduser(), memory)
    return open_path(str(page)) if page else memory


def _project_page(context: typer.Context, given: Path, memory: Memory) -> Path | None:
    """A file of the project that a `path:line` names, where -C led to a memory inside that."""
    refs = [context.params.get("ref") or "", *(context.params.get("refs") or ())]
    for name in (str(ref).rpartition(":")[0] for ref in refs):
        page = given / name
        if page.suffix == ".md" and os.path.isfile(page) and not (memory.root / name).exists():
            top, file = given.resolve(), page.resolve()
            is_beside = file.is_relative_to(top) and not file.is_relative_to(memory.root)
            return file if is_beside and top in memory.root.parents else None
    return None


def open_memories(context: typer.Context) -> Memories:
    """All that -C names, or the one in reach, each pinned."""
    return Memories(open_path(path).pinned() for path in chosen_paths(context) or [""])


def open_path(path: str | None) -> Memory:
    memory = Memory(path)
    if not path and (others := [short_path(found.root) for found in all_in_reach()[1:]]):
        took = short_path(memory.root)
        output.warn(f"Using {took}. Also here: {', '.join(others)}. Choose with -C.")
    if (folder := memory.plain_folder) and folder.first_open:
        output.warn(folder.advice)
    return memory


def write_options(yes: bool, dry_run: bool, commit_pending: bool) -> WriteOptions:
    return {"yes": yes, "dry_run": dry_run, "commit_pending": commit_pending}


def given_decisions(
    takes: list[str] | None, conflicts: Callable[[], Iterable["Conflict"]]
) -> dict[str, "Decision"]:
    """The answers that `--take ID=CHOICE` gives."""
    from memtui.changes.merge import Decision

    decisions = {}
    known = [conflict.id for conflict in conflicts()] if takes else []
    for given in takes or ():
        name, _, take = given.partition("=")
        if take not in ("a", "b", "both", "neither"):
            raise typer.BadParameter(f"{given} is not ID=a|b|both|neither", param_hint="--take")
        if name not in known:
            raise typer.BadParameter(f"no conflict has the id {name}", param_hint="--take")
        decisions[name] = Decision.from_json({"take": take, "text": ""})
    return decisions
