"""Commands: Correcting, removing and marking entries."""

import typer

commands = typer.Typer()
