"""Commands: Checks, their fixes, and trace."""

import typer

commands = typer.Typer()
