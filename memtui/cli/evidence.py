"""Commands for evidence and suspects."""

from __future__ import annotations

from dataclasses import asdict
from itertools import filterfalse
from typing import TYPE_CHECKING, Annotated

import typer

from memtui.api import shapes
from memtui.audit.item import NOTABLE
from memtui.cli import output
from memtui.cli.options import EntryRef, Json, Project, open_memory
from memtui.errors import MemtuiError
from memtui.language.secrets import mask
from memtui.notes.display import one_line

if TYPE_CHECKING:
    from memtui.evidence.evidence import Evidence
    from memtui.evidence.reading.reading import ModelReading
    from memtui.evidence.suspects import Suspect
    from memtui.llm.series import Series
    from memtui.memory import Memory

commands = typer.Typer()

Limit = Annotated[int, typer.Option(metavar="N", min=1, help="Show at most this many.")]
_USUAL_LIMIT = 20
_WIDTH = 200


@commands.command()
def evidence(
    context: typer.Context,
    ref: EntryRef,
    limit: Limit = 5,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Show what bears on an entry: other entries, logs, the project and its source."""
    memory = open_memory(context).pinned()
    entry = memory.entry(ref)
    found = memory.evidence(entry, limit, project)
    if as_json:
        output.print_json({"evidence": [shapes.evidence_json(quote) for quote in found]})
        return
    output.say(output.entry_line(memory, entry), "")
    output.say(*(line for quote in found for line in _evidence_lines(quote)))
    if not found:
        output.say("Nothing else in the memory or its project bears on it.")


@commands.command()
def suspects(
    context: typer.Context,
    limit: Limit = _USUAL_LIMIT,
    project: Project = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Have it read first: `claude`, `codex`, or from the config `default` or a name.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what the model would get, and send nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Rank the entries that may no longer be true, with the reasons."""
    memory = open_memory(context).pinned()
    reading = None if model is None else memory.reading(model, project)
    if dry_run:
        _rehearse(reading, as_json)
        return
    series = None
    if reading:
        output.warn(reading.sending.summary)
        series = reading.run()
        output.warn(*(series.lines if series.batches else ()))
        memory = memory.pinned()
    found = memory.suspects(limit, project)
    output.warn_of_damage(memory)
    if as_json:
        rows = [shapes.suspect_json(memory, one) for one in found]
        output.print_json({"suspects": rows, **({"reading": _cost(series)} if series else {})})
    else:
        _print_suspects(memory, found)
    if series and series.failures:
        output.warn("The rest of the reading was kept, and the next one tries again.")
        raise typer.Exit(2)


def _rehearse(reading: ModelReading | None, as_json: bool) -> None:
    if reading is None:
        raise MemtuiError("--dry-run shows what a model would get", "Name one with --model.")
    sending = asdict(reading.sending)
    if as_json:
        output.print_json(
            {"calls": [{"prompt": text} for text in sending.pop("prompts")], **sending}
        )
    else:
        output.say(f"Would send: {reading.sending.summary}", "--json shows every word of it.")


def _cost(series: Series) -> shapes.Data:
    counts = {"calls": series.calls, "usage": asdict(series.usage), "invalid": {**series.invalid}}
    return {"model": series.model.where, **counts, "failures": series.failures}


def _is_doubted(suspect: Suspect) -> bool:
    return suspect.score >= NOTABLE and bool(suspect.reasons)


def _print_suspects(memory: Memory, found: list[Suspect]) -> None:
    doubted = list(filter(_is_doubted, found))
    for suspect in doubted:
        output.say(_clipped(output.entry_line(memory, suspect.entry)))
        output.say(*(f"  ? {one_line(reason)}" for reason in suspect.reasons))
        for quote in [quote for quote in suspect.evidence if quote.line][:2]:
            output.say(f"    {mask(quote.place)}  {_clipped(one_line(mask(quote.text)))}")
        if (doubt := suspect.doubt) and doubt.edits and suspect.entry == doubt.entries[0]:
            output.say(f"  → {_clipped(one_line(doubt.remedy))}")
        output.say("")
    if len(doubted) < len(found) or not found:
        output.say(f"Little or nothing speaks against any {'other ' * bool(doubted)}entry.")
    if len(found) > _USUAL_LIMIT:
        rest = filterfalse(_is_doubted, found)
        output.say(*(_clipped(output.entry_line(memory, suspect.entry)) for suspect in rest))
    if doubted:
        output.say("Next: `memtui evidence REF`, then `memtui flag REF ok` or `stale`.")
    if any(suspect.doubt and suspect.doubt.edits for suspect in doubted):
        output.say("`memtui dream --model none` turns the corrections into proposals.")


def _evidence_lines(quote: Evidence) -> list[str]:
    date = str(quote.date.date()) if quote.date else ""
    words = ", ".join(quote.words[:5]) if quote.entry else ""
    about = " · ".join(filter(None, (date, quote.about, words)))
    text = _clipped(one_line(mask(quote.text)), next(iter(quote.words), ""))
    return [one_line(mask(f"{quote.place}  {about}")), f"    {text}"]


def _clipped(text: str, word: str = "") -> str:
    """The part of a long text in which `word` stands."""
    start = max(min(text.find(word) - _WIDTH // 3, len(text) - _WIDTH), 0)
    return f"{'…' * bool(start)}{text[start : start + _WIDTH]}{'…' * (start + _WIDTH < len(text))}"
