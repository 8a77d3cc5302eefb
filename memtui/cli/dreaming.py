"""Commands: Dream passes and their proposals."""

import typer

commands = typer.Typer()
