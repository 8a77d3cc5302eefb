"""Commands: Starting a memory, adding to it, moving within it, and snapshots."""

import typer

commands = typer.Typer()
