"""Commands that connect agents: mcp, setup and doctor."""

from typing import Annotated

import typer

from memtui.cli import output
from memtui.cli.options import (
    CommitPending,
    DryRun,
    Json,
    Yes,
    chosen_path,
    chosen_paths,
    write_options,
)

commands = typer.Typer()


@commands.command()
def mcp(
    context: typer.Context,
    yes: Yes = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Serve the memory to an agent, as an MCP server on standard input and output."""
    from memtui.mcp.server import serve

    serve(chosen_paths(context), write_options(yes, False, commit_pending))


@commands.command()
def setup(
    context: typer.Context,
    agent: Annotated[str, typer.Argument(metavar="claude|codex|gemini|cursor|openclaw")],
    undo: Annotated[bool, typer.Option("--undo", help="Take out what setup added.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Let the agent write despite the layout's caution.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Connect an agent: the server, an instruction, and the snapshot hook or the merge driver."""
    from memtui.setup.agents import find_agent
    from memtui.setup.connect import plan_setup, plan_undo

    chosen = find_agent(agent)
    plan = plan_undo(chosen) if undo else plan_setup(chosen, chosen_paths(context), ["--yes"] * yes)
    for step, is_added in () if as_json else plan.changes:
        lines = (f"  {'+' if is_added else '-'} {line}" for line in step.shown.split("\n"))
        output.say(f"{step.path}: the {step.what}", *(line.expandtabs(2) for line in lines))
    if not dry_run:
        plan.carry_out()
    if as_json:
        changes = [
            {"path": s.path, "what": s.what, "added": is_added, "text": s.shown}
            for s, is_added in plan.changes
        ]
        output.print_json({"changes": changes, "notes": plan.notes, "written": not dry_run})
    elif not plan.changes:
        output.say(*plan.notes, "There is nothing to undo." if undo else "It is set up already.")
    elif dry_run:
        output.say(*plan.notes, "Nothing was written.")
    else:
        way_back = "" if undo else f" `memtui setup {chosen.name} --undo` takes this out."
        output.say(*plan.notes, f"Done. Restart {chosen.title}.{way_back}")


@commands.command()
def doctor(context: typer.Context, as_json: Json = False) -> None:
    """Say what is missing: git, the memory, its merge driver and the agents. Exits 1 if any is."""
    from memtui.setup.doctor import diagnose

    found = diagnose(chosen_path(context))
    if as_json:
        output.print_json({"checks": [one._asdict() for one in found]})
    for one in () if as_json else found:
        output.say(
            f"{one.state:<9} {one.name:<13} {one.detail}", *[f"{'':24}{one.fix}"] * bool(one.fix)
        )
    raise typer.Exit(any(one.state == "missing" for one in found))
