"""Commands for the checks, their fixes, and trace."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from memtui.api import shapes
from memtui.cli import output
from memtui.cli.options import (
    CommitPending,
    DryRun,
    EntryRef,
    Json,
    Project,
    Yes,
    chosen_paths,
    open_memories,
    open_memory,
    write_options,
)
from memtui.errors import MemtuiError
from memtui.git.repository import enclosing_work_tree
from memtui.language.secrets import mask
from memtui.memory import Memory
from memtui.notes.display import short_path

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

commands = typer.Typer()

_ID_HELP = "A finding's id, from `memtui check`."


@commands.command()
def check(
    context: typer.Context,
    project: Project = None,
    dismissed: Annotated[
        bool, typer.Option("--dismissed", help="List the dismissed findings instead.")
    ] = False,
    staged: Annotated[
        bool, typer.Option("--staged", help="Only what the next commit would bring.")
    ] = False,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Only what is new since a revision or day.")
    ] = None,
    fail_on: Annotated[
        Literal["error", "warning", "info"], typer.Option(help="The mildest finding that exits 1.")
    ] = "info",
    style: Annotated[Literal["text", "sarif"], typer.Option("--format")] = "text",
    as_json: Json = False,
) -> None:
    """Look for faults in the memory. Exits 1 if there are any."""
    from memtui.checks.finding import Severity

    several = open_memories(context)
    if staged and not chosen_paths(context):
        _require_here(several.memories[0])
    results = several.check(project, dismissed=dismissed, staged=staged, since=since)
    found, is_one = [finding for _, own in results for finding in own], len(results) == 1
    if style == "sarif":
        from memtui.cli.sarif import sarif_log

        output.print_json(sarif_log(results))
    elif as_json:
        rows = [
            shapes.finding_json(finding) | ({} if is_one else {"memory": str(memory.root)})
            for memory, own in results
            for finding in own
        ]
        output.print_json({"findings": rows})
    else:
        for memory, own in results:
            start = "" if is_one else f"{short_path(memory.root)}/"
            output.say(*(line for finding in own for line in finding_lines(finding, start)))
        output.say(_summary(found, dismissed, staged, since is not None))
    for memory in several.memories:
        if memory.plain_folder:
            output.warn_of_damage(memory)
        else:
            output.warn(*memory.history_caveats())
    gravity = get_args(Severity).index
    if not dismissed and any(gravity(f.severity) <= gravity(fail_on) for f in found):
        raise typer.Exit(1)


def _require_here(memory: Memory) -> None:
    """A hook that fell back on some other memory would pass every commit."""
    if enclosing_work_tree(memory.root) != enclosing_work_tree(Path.cwd().resolve()):
        hint = "Name the memory to check, as in `memtui -C . check --staged`."
        raise MemtuiError(f"The memory in reach, {memory.root}, is not in this repository", hint)


@commands.command()
def fix(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help=_ID_HELP)],
    project: Project = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Carry out the fix that a finding offers."""
    memory = open_memory(context)
    options = write_options(yes, dry_run, commit_pending)
    output.print_outcome(memory, memory.fix(memory.finding(name, project), **options), as_json)


@commands.command()
def dismiss(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="ID...", help=_ID_HELP)],
    undo: Annotated[bool, typer.Option("--undo", help="Report them again.")] = False,
    project: Project = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Stop reporting findings, for good. No memory file changes."""
    several = open_memories(context)
    named = [several.finding(name, project) for name in names]
    found = [finding for _, finding in named]
    for memory in () if dry_run else several.memories:
        memory.dismiss([finding for owner, finding in named if owner is memory], dismissed=not undo)
    if as_json:
        output.print_json({"ids": [f.id for f in found], "dismissed": not undo, "commit": None})
        return
    done = ("Would reopen", "Reopened") if undo else ("Would dismiss", "Dismissed")
    output.say(*(f"{done[not dry_run]} {f.code} at {mask(f.place)}" for f in found))


@commands.command()
def trace(context: typer.Context, ref: EntryRef, as_json: Json = False) -> None:
    """List an entry's copies and descendants, and all else from its source or its commits."""
    memory = open_memory(context).pinned()
    entry = memory.entry(ref)
    related = memory.trace(entry)
    output.warn_of_damage(memory)
    if as_json:
        rows = [
            shapes.entry_json(memory, r.entry) | {"relation": r.relation, "reason": r.reason}
            for r in related
        ]
        output.print_json({"entry": shapes.entry_json(memory, entry), "entries": rows})
        return
    output.say(output.entry_line(memory, entry))
    for reason in dict.fromkeys(r.reason for r in related):
        lines = (f"  {output.entry_line(memory, r.entry)}" for r in related if r.reason == reason)
        output.say("", f"{reason}:", *lines)
    if not related:
        output.say("", "No other entry shares its source, its commits or its words.")


def finding_lines(finding: Finding, start: str = "") -> list[str]:
    lines = [
        f"{start}{finding.place}: {finding.severity}: {finding.code}  {finding.id}",
        f"    {finding.message}",
    ]
    return [*lines, f"    Fix: {finding.fix.title}"] if finding.fix else lines


def _summary(found: list[Finding], dismissed: bool, staged: bool, is_new: bool) -> str:
    if not found:
        return f"No {'dismissed ' * dismissed}{'new ' * (staged or is_new)}findings."
    counts = ", ".join(f"{n} {code}" for code, n in Counter(f.code for f in found).items())
    actions = "`memtui dismiss --undo ID`" if dismissed else "`memtui fix ID` or `dismiss ID`"
    # A fix is a commit, and would first have to commit what is staged.
    actions = "edit and stage it again, or `memtui dismiss ID`" if staged else actions
    return f"\n{counts}. Next: {actions}."
