"""Commands that correct and remove entries."""

from typing import Annotated

import typer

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

commands = typer.Typer()


@commands.command()
def edit(
    context: typer.Context,
    ref: EntryRef,
    text: Annotated[str, typer.Option(help="The new text, without a list marker.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Correct an entry's text. Its metadata stays, less a mark."""
    memory = open_memory(context)
    outcome = memory.edit(ref, text, **write_options(yes, dry_run, commit_pending))
    output.print_outcome(memory, outcome, as_json)


@commands.command()
def rm(
    context: typer.Context,
    refs: Annotated[list[str], typer.Argument(metavar="REF...", help="path:line, or an id.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Remove entries. `memtui undo` or `memtui restore` brings them back."""
    memory = open_memory(context)
    outcome = memory.remove(refs, **write_options(yes, dry_run, commit_pending))
    output.print_outcome(memory, outcome, as_json)
