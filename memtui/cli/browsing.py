"""Commands that read entries and their history."""

from collections import Counter
from typing import Annotated, Literal

import typer

from memtui.api import shapes
from memtui.changes.diff import Change
from memtui.cli import output
from memtui.cli.options import WHEN, At, EntryRef, Json, open_memory
from memtui.memory import Memory

commands = typer.Typer()


@commands.command()
def ls(
    context: typer.Context,
    at: At = None,
    removed: Annotated[bool, typer.Option("--removed", help="List removed entries.")] = False,
    as_json: Json = False,
) -> None:
    """List the entries."""
    if at and removed:
        raise typer.BadParameter("give --at or --removed, not both")
    memory = open_memory(context).pinned()
    entries = memory.removed() if removed else memory.entries(at)
    output.warn(*(f"Skipped {path}: {why}." for path, why in memory.skipped().items()))
    output.warn_of_damage(memory)
    if as_json:
        output.print_json({"entries": [shapes.entry_json(memory, entry) for entry in entries]})
    else:
        output.say(*([output.entry_line(memory, entry) for entry in entries] or ["No entries."]))


@commands.command()
def diff(
    context: typer.Context,
    start: Annotated[
        str | None, typer.Argument(metavar="[FROM]", help=f"{WHEN} Or A..B, or A...B.")
    ] = None,
    end: Annotated[str | None, typer.Argument(metavar="[TO]", help="Now, by default.")] = None,
    style: Annotated[Literal["text", "md"], typer.Option("--format")] = "text",
    as_json: Json = False,
) -> None:
    """Show what changed between two days, by entry. By default, on the last active day."""
    memory = open_memory(context).pinned()
    changes = memory.diff(start, end)
    if as_json:
        output.print_json({"changes": [shapes.change_json(memory, change) for change in changes]})
    elif style == "md":
        output.say(*_as_markdown(memory, changes))
    else:
        output.say(*output.change_lines(changes), _summary(memory, changes))


@commands.command()
def blame(
    context: typer.Context,
    ref: EntryRef,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Trace an entry to its origin, through rewordings, moves and merges."""
    memory = open_memory(context).pinned()
    events = (memory.at(at) if at else memory).blame(ref)
    if as_json:
        output.print_json({"events": list(map(shapes.event_json, events))})
        return
    for event in events:
        commit = event.commit
        output.say(
            f"{commit.date:%Y-%m-%d %H:%M}  {commit.short}  {event.kind}  {event.entry.path}  "
            f"{commit.author} ({event.writer})",
            f"    {output.shown(event.entry)}",
        )
    output.warn(*memory.history_caveats())


@commands.command()
def runs(context: typer.Context, as_json: Json = False) -> None:
    """List the dream runs, and what each changed."""
    memory = open_memory(context).pinned()
    found = [(run, _summary(memory, memory.changes(run))) for run in memory.runs()]
    if as_json:
        rows = [
            {
                "id": run.id,
                "commits": [commit.hash for commit in run.commits],
                "why": run.why,
                "date": run.commits[0].date.isoformat(),
                "summary": summary,
            }
            for run, summary in found
        ]
        output.print_json({"runs": rows})
        return
    lines = [f"{r.id}  {r.commits[0].date:%Y-%m-%d %H:%M}  {text}  ({r.why})" for r, text in found]
    output.say(*(lines or ["No dream runs. Set `dream_patterns` in the config to name yours."]))


def _summary(memory: Memory, changes: list[Change]) -> str:
    """Logs are counted apart, since they outnumber everything else."""
    counts = Counter(c.kind for c in changes if memory.role(c.entry.path) != "log")
    parts = [f"{count} {kind}" for kind, count in counts.most_common()]
    if in_logs := len(changes) - counts.total():
        parts.append(f"{in_logs} in logs")
    return ", ".join(parts) or "No entry changed"


def _as_markdown(memory: Memory, changes: list[Change]) -> list[str]:
    from memtui.audit.report import markdown_text

    lines = [f"# Memory changes: {_summary(memory, changes)}"]
    for kind in dict.fromkeys(change.kind for change in changes):
        lines += ["", f"## {kind.capitalize()}", ""]
        for change in (change for change in changes if change.kind == kind):
            sides = (change.before, change.after)
            texts = (" + ".join(markdown_text(e.text) for e in side) for side in sides if side)
            lost = "".join(f"; lost {markdown_text(': '.join(pair))}" for pair in change.lost_meta)
            place = markdown_text(change.entry.path)
            lines.append(f"- {' → '.join(dict.fromkeys(texts))} ({place}{lost})")
    return lines
