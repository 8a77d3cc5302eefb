"""Commands: dream passes and their proposals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memtui.api import shapes
from memtui.cli.options import CommitPending, DryRun, Json, Yes, open_memory, write_options
from memtui.cli.output import print_json, print_outcome, say, shown, warn
from memtui.errors import MemtuiError
from memtui.language.secrets import mask
from memtui.memory import Memory

if TYPE_CHECKING:
    from memtui.dream.proposal import Dream, Proposal

commands = typer.Typer()
dreams = typer.Typer()
commands.add_typer(dreams, name="dream")
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="The ids of proposals.")]
_MOST_LINES = 6


@dreams.callback(invoke_without_command=True)
def dream(
    context: typer.Context,
    transcripts: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Also read this transcript, or folder of them."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A model from the config, `claude`, `codex` or `none`."),
    ] = None,
    branch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Also commit the proposals to a branch, for `review`."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what a model would get; send and save nothing.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Propose changes. Nothing in memory changes until `dream apply`."""
    if command := context.invoked_subcommand:
        if transcripts or model or branch or dry_run or yes or as_json:
            raise MemtuiError(f"Options go after `dream {command}`, not before it")
        return
    memory = open_memory(context)
    chosen = memory.model(model)
    if branch is not None:
        memory.branch_dream(branch, None)  # A name that will not do is refused before any call.
    if dry_run:
        result, sending = memory.rehearse_dream(transcripts or (), model=chosen)
        _print(memory, result, as_json, sending=sending and asdict(sending))
        if sending and not as_json:
            say(f"Would send: {sending.summary}", "--json shows every word of it.")
        return
    result = memory.dream(
        transcripts or (), model=chosen, announce=lambda sending: warn(sending.summary)
    )
    if branch is None:
        _print(memory, result, as_json)
    elif as_json:
        made = memory.branch_dream(branch, result)
        _print(memory, result, True, commit=made.commit, branch=made.commit and branch)
        warn(*made.notes)
    else:
        say(*result.notes.lines)
        print_outcome(memory, memory.branch_dream(branch, result), False)
    if result.notes.failures:
        warn(*result.notes.failures, "The rest of the pass was kept, and the next one tries again.")
        raise typer.Exit(2)


@dreams.command("list")
def list_waiting(context: typer.Context, as_json: Json = False) -> None:
    """Show the proposals that wait, without running a pass."""
    memory = open_memory(context)
    _print(memory, memory.waiting_dream(), as_json)


@dreams.command()
def accept(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID...", help="Proposals.")] = None,
    safe: Annotated[bool, typer.Option("--safe", "--all", help="All that are safe.")] = False,
    keep: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=1, help="The side of a contradiction.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Your own words for the entry.")] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Accept proposals, for `dream apply` to write."""
    if not (ids or safe) or (text is not None and len(ids or ()) != 1):
        raise MemtuiError("Give the ids of proposals, or --safe", "--text goes with one id.")
    names, option = ids or [], keep and keep - 1

    def decide(memory: Memory) -> Dream:
        if text is None:
            dream = memory.accept(names, option)
        else:
            dream = memory.accept_edited(names[0], text, option)
        return memory.accept_safe() if safe else dream

    _decide(context, names, decide, dry_run, as_json)


@dreams.command()
def reject(
    context: typer.Context,
    ids: Ids,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Reject proposals. They are not made again."""
    _decide(context, ids, lambda memory: memory.reject(ids), dry_run, as_json)


@dreams.command()
def undecide(
    context: typer.Context,
    ids: Ids,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Take back the decisions on proposals."""
    _decide(context, ids, lambda memory: memory.undecide(ids), dry_run, as_json)


@dreams.command()
def apply(
    context: typer.Context,
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Write the accepted proposals as one commit."""
    memory = open_memory(context)
    print_outcome(
        memory, memory.apply_dream(**write_options(yes, dry_run, commit_pending)), as_json
    )


@dreams.command()
def discard(
    context: typer.Context, yes: Yes = False, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Drop the proposals that wait. The next pass finds again all that was not rejected."""
    _decide(context, [], Memory.discard_dream, dry_run, as_json)


def _decide(
    context: typer.Context,
    ids: list[str],
    decide: Callable[[Memory], Dream | None],
    dry_run: bool,
    as_json: bool,
) -> None:
    """A dry run shows the proposals that it is about."""
    memory = open_memory(context)
    dream = memory.waiting_dream() if dry_run else decide(memory)
    if dry_run and dream:
        dream = replace(dream, proposals=tuple(map(dream.proposal, ids)) or dream.proposals)
    if as_json or dry_run:
        _print(memory, dream, as_json)
    else:
        say(_standing(dream))


def _print(memory: Memory, dream: Dream | None, as_json: bool, **more: object) -> None:
    proposals = dream.proposals if dream else ()
    if as_json:
        print_json(shapes.dream_json(memory.pinned(), dream) | more)
        return
    for proposal in proposals:
        say(*_lines(proposal), "")
    say(*(dream.notes.lines if dream else ()), _standing(dream))


def _standing(dream: Dream | None) -> str:
    if dream is None or not dream.proposals:
        return "No proposals are waiting."
    accepted, undecided = len(dream.accepted), len(dream.undecided)
    advice = " Decide with `memtui dream accept|reject ID`." if undecided else ""
    advice += " Write with `memtui dream apply`." if accepted else ""
    return f"{undecided} undecided, {accepted} accepted.{advice}"


def _lines(proposal: Proposal) -> list[str]:
    marks = ("safe" * proposal.safe, "by model" * proposal.by_model, proposal.decision)
    title = "  ".join(filter(None, (proposal.id, proposal.job, *marks)))
    lines = [f"{title}  {proposal.reason}", *_change_lines(proposal)]
    if proposal.readings or proposal.by_model:
        lines += [f"    “{e.text}” ({e.source}:{e.line})" for e in proposal.evidence if e.line]
    return [*lines, *(f"  ! {warning}" for warning in proposal.warnings)]


def _change_lines(proposal: Proposal) -> list[str]:
    change = proposal.change
    if proposal.is_choice and proposal.chosen is None:
        sides = enumerate((option.change.entry for option in proposal.options), 1)
        return [f"  --keep {n}  {entry.place}  {shown(entry)}" for n, entry in sides]
    lines = [f"  - {entry.place}  {shown(entry)}" for entry in change.before[:_MOST_LINES]]
    if more := len(change.before[_MOST_LINES:]):
        lines.append(f"    and {more} more")
    if change.kind == "moved":
        return [*lines, f"  → {change.entry.path}"]
    return lines + [f"  + {e.path}  {shown(e)}{mask(e.block.suffix)}" for e in change.after]
