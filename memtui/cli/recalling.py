"""Commands: Search, context and ask."""

import typer

commands = typer.Typer()
