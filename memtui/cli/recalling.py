"""Commands that recall: search, context and ask."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memtui.cli import output
from memtui.cli.options import Json, chosen_paths
from memtui.errors import MemtuiError
from memtui.memory import Memory

commands = typer.Typer()
At = Annotated[
    str | None, typer.Option(metavar="WHEN", help="A date, today, yesterday, 7d or a revision.")
]


@commands.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    at: At = None,
    removed: Annotated[bool, typer.Option("--removed", help="Search removed entries.")] = False,
    as_json: Json = False,
) -> None:
    """Find entries, in every memory given with -C.

    Words match in any order and "phrases" as written. Filters: file:NAME, source:TEXT,
    verdict:ok|wrong|stale|noise|unjudged, by:session|dream|person, is:index|note|log,
    since:DAY and until:DAY. -is:log leaves logs out; put -- before a query that starts with -.
    """
    from memtui.recall.query import parse_query

    if at and removed:
        raise typer.BadParameter("give --at or --removed, not both")
    query = " ".join(words)
    for condition in parse_query(query).filters:
        if condition.problem:
            raise MemtuiError(f"{condition.problem}, not {condition.value!r}")
    paths: Sequence[str | None] = chosen_paths(context) or (None,)
    memories = {path: Memory(path).pinned() for path in paths}
    found = [
        (path, memory, entry)
        for path, memory in memories.items()
        for entry in memory.search(query, at, among=memory.removed() if removed else None)
    ]
    if as_json:
        rows = [output.entry_json(m, entry) | {"memory": str(m.root)} for _, m, entry in found]
        output.print_json({"entries": rows})
        return
    for path, memory, entry in found:
        output.say((f"{path}  " if len(memories) > 1 else "") + output.entry_line(memory, entry))
    if not found:
        output.say("Nothing matches.")
