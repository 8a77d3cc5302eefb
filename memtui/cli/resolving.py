"""Commands: Conflicts and sync."""

import typer

commands = typer.Typer()
