"""Commands that take changes back."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memtui.api import shapes
from memtui.changes.diff import by_path
from memtui.cli import output
from memtui.cli.options import (
    CommitPending,
    DryRun,
    Json,
    Yes,
    given_decisions,
    open_memory,
    write_options,
)
from memtui.memory import Memory

if TYPE_CHECKING:
    from memtui.curate.reversal import Reverted

commands = typer.Typer()

KeepLater = Annotated[
    bool, typer.Option("--keep-later", help="Keep the later text of entries edited again since.")
]
Takes = Annotated[
    list[str] | None,
    typer.Option(
        "--take",
        metavar="ID=CHOICE",
        help="Decide one conflict: a (the later text), b (the earlier), both or neither.",
    ),
]


@commands.command()
def revert(
    context: typer.Context,
    run: Annotated[str, typer.Argument(metavar="RUN|COMMIT|A..B")],
    # An option takes one value, so the further ids after --only arrive here.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ID...")] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID...", help="Revert only these changes, or files.")
    ] = None,
    logs: Annotated[bool, typer.Option("--logs", help="Revert the changes to logs too.")] = False,
    keep_later: KeepLater = False,
    takes: Takes = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Take back a dream, a commit or a range, and keep the later work."""
    if more and not only:
        raise typer.BadParameter(f"give one run, commit or range, not also {more[0]}")
    if logs and only:
        raise typer.BadParameter("give --only or --logs, not both")
    memory = open_memory(context)
    plan = memory.plan_revert(run)
    chosen = [*only, *(more or ())] if only else plan.everything if logs else None
    decisions = given_decisions(takes, lambda: plan.preview(chosen).conflicts)
    options = write_options(yes, dry_run, commit_pending)
    files = [{"id": file.id, "path": file.path, "what": file.what} for file in plan.file_changes]
    act = partial(plan.commit, chosen, decisions, keep_later, **options)
    _carry_out(memory, act, as_json, file_changes=files)


@commands.command()
def restore(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="From `memtui ls --removed`.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Bring removed entries back to their place."""
    memory = open_memory(context)
    outcome = memory.restore(ids, **write_options(yes, dry_run, commit_pending))
    output.print_outcome(memory, outcome, as_json)


@commands.command()
def undo(
    context: typer.Context,
    commit: Annotated[str | None, typer.Argument(help="By default, the last action.")] = None,
    keep_later: KeepLater = False,
    takes: Takes = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Take back a change that memtui made. Run it again to go further back."""
    memory = open_memory(context)
    preview = partial(memory.undo, commit, keep_later=True, dry_run=True)
    decisions = given_decisions(takes, lambda: preview().conflicts)
    options = write_options(yes, dry_run, commit_pending)
    act = partial(memory.undo, commit, decisions=decisions, keep_later=keep_later, **options)
    _carry_out(memory, act, as_json)


def _carry_out(memory: Memory, act: Callable[[], "Reverted"], as_json: bool, **more: Any) -> None:
    from memtui.curate.reversal import LaterEditsError

    try:
        result = act()
    except LaterEditsError as error:
        _show(memory, error.preview, as_json, more)
        output.warn(f"memtui: {error.message}", error.hint)
        raise typer.Exit(1) from None
    _show(memory, result, as_json, more)


def _show(memory: Memory, result: "Reverted", as_json: bool, more: shapes.Data) -> None:
    if as_json:
        pinned = memory.pinned()
        conflicts = [shapes.conflict_json(pinned, conflict) for conflict in result.conflicts]
        output.print_outcome(pinned, result, True, conflicts=conflicts, paths=result.paths, **more)
        return
    for conflict in result.conflicts:
        output.say(*output.conflict_lines(conflict, "as that change left it", "now", "before it"))
    if result.undone and result.paths:
        output.say(f"This takes back “{result.undone}”.")
    shown = by_path(result.changes)
    output.say(*(f"file  {path}" for path in result.paths if path not in shown))
    output.print_outcome(memory, result, False)
