"""Commands: Revert, restore and undo."""

import typer

commands = typer.Typer()
