"""Results as JSON, or as lines in which no text can steer the terminal."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from memtui.api.shapes import Data, outcome_json
from memtui.changes.diff import Change, paths_of
from memtui.language.secrets import mask
from memtui.memory import Memory
from memtui.notes.display import one_line, visible
from memtui.notes.entry import Entry
from memtui.writing.action import Outcome

if TYPE_CHECKING:
    from memtui.changes.merge import Conflict

_LEAD_IN = 40


def say(*lines: str) -> None:
    for line in lines:
        print(visible(line))


def warn(*lines: str) -> None:
    for line in lines:
        print(visible(line), file=sys.stderr)


def warn_of_damage(*memories: Memory) -> None:
    """For a command that shows or heeds verdicts, and has no use for history's other caveats."""
    warn(*(line for memory in memories for line in memory._view().damage))


def print_json(data: Data) -> None:
    text = json.dumps(data, indent=2, ensure_ascii=False)
    # Escapes keep the JSON exact where a raw character would be unsafe or unprintable.
    is_safe = visible(text) == text and (sys.stdout.encoding or "").lower() == "utf-8"
    print(text if is_safe else json.dumps(data, indent=2))


def shown(entry: Entry) -> str:
    return one_line(mask(entry.text))


def entry_line(memory: Memory, entry: Entry) -> str:
    verdict = memory.verdict(entry)
    leads = (one_line(mask(text)) for text in memory.lead_in(entry))
    # It is the end of a lead-in that says how to read what follows.
    above = (text if len(text) <= _LEAD_IN else f"…{text[-_LEAD_IN:]}" for text in leads)
    words = " › ".join([*above, shown(entry)])
    return f"{entry.id}  {entry.place}  {f'({verdict.value}) ' if verdict else ''}{words}"


def change_lines(changes: Iterable[Change]) -> list[str]:
    lines = []
    for change in changes:
        lines.append(f"{change.id}  {change.kind}  {' → '.join(paths_of(change))}")
        if change.kind in ("moved", "reformatted"):
            lines.append(f"    {shown(change.entry)}")
        else:
            lines += [f"  - {shown(entry)}" for entry in change.before]
            lines += [f"  + {shown(entry)}" for entry in change.after]
        lines += [mask(f"  ! lost {key}: {value}") for key, value in change.lost_meta]
    return lines


def conflict_lines(conflict: "Conflict", base: str, a: str, b: str) -> list[str]:
    """`base`, `a` and `b` say whose each side is."""
    sides = [("was", base, conflict.base_text)] if conflict.base_text else []
    sides += [("a", a, conflict.a_text), ("b", b, conflict.b_text)]
    lines = [f"{conflict.id}  {conflict.path}  {mask(conflict.reason)}"]
    for name, label, text in sides:
        lines.append(f"  {name:<4}{mask(label)}")
        lines += [f"        {line}" for line in mask(text).splitlines() or ["(nothing)"]]
    return [*lines, f"  choices: {', '.join(t for t in conflict.choices if t != 'edit')}"]


def print_outcome(memory: Memory, outcome: Outcome, as_json: bool, **more: Any) -> None:
    if as_json:
        print_json(outcome_json(memory.pinned(), outcome) | more)
        return
    ending = f"Committed {outcome.commit[:10]}." if outcome.commit else "Nothing was written."
    say(*change_lines(outcome.changes), *outcome.notes, ending)
