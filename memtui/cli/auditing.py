"""Commands for verdicts and the error rate."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from memtui.api.shapes import Data
from memtui.audit.cohort import last_week
from memtui.cli import output
from memtui.cli.options import (
    CommitPending,
    DryRun,
    EntryRef,
    Json,
    Yes,
    open_memory,
    write_options,
)
from memtui.verdicts.verdict import BAD
from memtui.writing.action import Outcome

if TYPE_CHECKING:
    from memtui.audit.rate import Rate

commands = typer.Typer()


@commands.command()
def flag(
    context: typer.Context,
    ref: EntryRef,
    verdict: Annotated[
        Literal["ok", "wrong", "stale", "noise", "unsure", "clear"], typer.Argument()
    ],
    note: Annotated[str, typer.Option(help="Why.")] = "",
    mark: Annotated[
        bool, typer.Option("--mark", help="Also write the flag into the entry, for the agent.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Judge an entry, or take a verdict back."""
    memory = open_memory(context).pinned()
    entry, outcome = memory.entry(ref), Outcome(None)
    value = None if verdict == "clear" else verdict
    if mark:
        options = write_options(yes, dry_run, commit_pending)
        outcome = memory.mark(entry, next((bad for bad in BAD if bad == value), None), **options)
    if not dry_run:
        memory.flag(entry, verdict, note)
    if as_json:
        output.print_json({"id": entry.id, "verdict": value, "commit": outcome.commit})
        return
    status = f"{'Would be' if dry_run else 'Now'} {value or 'without a verdict'}"
    output.say(f"{status}: {output.shown(entry)}")
    if mark:
        output.print_outcome(memory, outcome, as_json)
    elif value in BAD:
        output.say("If it is still in memory, the agent reads it until you edit, rm or --mark it.")


@commands.command()
def report(
    context: typer.Context,
    first_week: Annotated[
        bool, typer.Option("--first-week", help="The seven days from the first entry.")
    ] = False,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="The first day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="The last day.")] = None,
    skip_import: Annotated[
        bool, typer.Option("--skip-import", help="Leave out a bulk first commit.")
    ] = False,
    digest: Annotated[
        bool,
        typer.Option("--digest", help="What a week learned, judged and fixed."),
    ] = False,
    style: Annotated[Literal["md", "csv", "html"], typer.Option("--format")] = "md",
    as_json: Json = False,
) -> None:
    """Report the error rate of the entries first written in a window, or ever."""
    memory = open_memory(context).pinned()
    window = memory.window(since, until, first_week=first_week, skip_import=skip_import)
    if digest and not window.since:
        window = replace(last_week(window.until), skip_import=skip_import)
    result = memory.report(window)
    output.warn_of_damage(memory)
    if as_json:
        days = {"since": window.since, "until": window.until}
        groups = {f"by_{name}": rates for name, rates in result.breakdowns.items()}
        output.print_json(
            {**_rate_json(result.rate), "basis": result.basis}
            | {name: day and day.isoformat() for name, day in days.items()}
            | {name: {k: _rate_json(r) for k, r in rates.items()} for name, rates in groups.items()}
        )
    else:
        from memtui.audit.report import write_up

        output.say(write_up(result, style, digest).rstrip("\n"))


def _rate_json(rate: "Rate") -> Data:
    derived = {"reviewed": rate.reviewed, "error_rate": rate.error_rate, "interval": rate.interval}
    return asdict(rate) | derived | {"noise_rate": rate.noise_rate}
