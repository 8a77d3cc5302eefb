"""Commands that recall: search, context and ask."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from memtui.api import shapes
from memtui.api.recalling import DEFAULT_BUDGET
from memtui.cli import output
from memtui.cli.options import At, Json, chosen_paths, open_memories, open_memory, open_path
from memtui.notes.tokens import TOKEN_RULE

commands = typer.Typer()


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
    from memtui.recall.query import require_valid

    if at and removed:
        raise typer.BadParameter("give --at or --removed, not both")
    query = " ".join(words)
    require_valid(query)
    paths: Sequence[str | None] = chosen_paths(context) or (None,)
    memories = {path: open_path(path).pinned() for path in paths}
    found = [
        (path, memory, entry)
        for path, memory in memories.items()
        for entry in memory.search(query, at, among=memory.removed() if removed else None)
    ]
    output.warn_of_damage(*memories.values())
    if as_json:
        rows = [
            shapes.entry_json(m, entry) | {"lead_in": m.lead_in(entry), "memory": str(m.root)}
            for _, m, entry in found
        ]
        output.print_json({"entries": rows})
        return
    for path, memory, entry in found:
        output.say((f"{path}  " if len(memories) > 1 else "") + output.entry_line(memory, entry))
    if not found:
        output.say("Nothing matches.")


@commands.command("context")
def show_context(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    budget: Annotated[
        int, typer.Option(metavar="TOKENS", help=f"The most to print; {TOKEN_RULE}.")
    ] = DEFAULT_BUDGET,
    as_json: Json = False,
) -> None:
    """Print what an agent should read about a topic. Needs no model."""
    several, query = open_memories(context), " ".join(words)
    if len(several.memories) > 1:
        joint = several.context(query, budget)
        text, data = joint.text, shapes.joint_context_json(several, joint)
        notes = [note for part in joint.parts for note in part.notes]
    else:
        found = several.memories[0].context(query, budget)
        text, data = found.text, shapes.context_json(several.memories[0], found)
        notes = list(found.notes)
    if as_json:
        output.print_json(data)
        return
    output.say(*text.splitlines())
    output.warn(*(note for note in notes if note not in text))


@commands.command()
def ask(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A model other than the default, or `none`.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Have a model answer from the memory, with citations. With no model, print the context."""
    memory, told = open_memory(context).pinned(), [""]

    def tell(step: str) -> None:
        if step != told[-1] and sys.stderr.isatty():
            output.warn(step)
        told[-1] = step

    answer = memory.ask(" ".join(words), model=model, progress=tell)
    if as_json:
        entries = [shapes.masked_entry_json(memory, entry) for entry in answer.entries]
        output.print_json(vars(answer) | {"entries": entries})
    elif answer.fallback:
        output.say(answer.fallback, "", *answer.text.splitlines())
    else:
        output.say(answer.text, "", *(output.entry_line(memory, e) for e in answer.entries))
