"""Put the commands together, and turn errors into messages and exit codes."""

import io
import os
import sys
from typing import Annotated

import typer

from memtui import __version__
from memtui.cli import (
    auditing,
    checking,
    dreaming,
    editing,
    growing,
    output,
    reading,
    recalling,
    resolving,
    reverting,
)
from memtui.errors import DecisionNeededError, MemtuiError

# Tracebacks stay plain, because pretty ones show local variables, which here are memories.
app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    *(reading, recalling, auditing, checking),
    *(editing, growing, reverting, resolving, dreaming),
):
    app.add_typer(module.commands)


def _show_version(asked: bool) -> None:
    if asked:
        output.say(f"memtui {__version__}")
        raise typer.Exit


@app.callback()
def memtui(
    paths: Annotated[
        list[str] | None, typer.Option("-C", metavar="PATH", help="The memory to work on.")
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Review and curate an AI agent's memory. `memtui [PATH]...` opens the app."""


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(arguments, prog_name="memtui")
    except SystemExit as ending:
        return int(ending.code or 0)
    except MemtuiError as error:
        output.warn(f"memtui: {error.message}", *filter(None, [error.hint]))
        if "--json" in arguments:
            output.print_json({"error": error.message, "hint": error.hint, "commit": None})
        return 1 if isinstance(error, DecisionNeededError) else 2
    except OSError as error:
        output.warn(f"memtui: {error.strerror or error}: {os.fspath(error.filename or '')}")
        return 2
    return 0
