"""All the evidence on one entry, best first."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from memtui.discovery.instructions import instruction_files
from memtui.evidence.evidence import Evidence, from_project
from memtui.evidence.neighbours import Neighbours
from memtui.evidence.reading.record import standing_doubts
from memtui.evidence.signals import Signals, by_project
from memtui.evidence.summaries import summarised
from memtui.history.history import History
from memtui.language.stance import stance
from memtui.notes.entry import Entry
from memtui.notes.links import without_targets
from memtui.project.locate import project_of
from memtui.project.testimony import Testimony, testimony
from memtui.transcripts.origin import cited_entries, origin_of
from memtui.view import View

_NEAREST_FIRST = 3
_WORTH_LEADING = 25
_LEAST_OVERLAP, _ON_ONE_WORD = 0.1, 0.4
_LIKE_A_RULE = 0.3
_REPEATS, _SEEN = 0.7, 10


def gather(view: View, entry: Entry, limit: int, project: Path | None = None) -> list[Evidence]:
    """What speaks against it leads. Then each kind gets a place before any gets many."""
    neighbours = view.history.derived(Neighbours)
    witness = project_of(view.store, project)
    said = testimony(witness, view.history, entry) if witness else []
    is_live = view.history.is_live(entry)
    own = view.history.derived(Signals).on(view.history.follow(entry) or entry) if is_live else []
    doubt = standing_doubts(view, witness).get(entry)
    against = [doubt.evidence] if doubt and doubt.evidence.entry != entry else []
    for signal in sorted([*by_project(said), *own], key=lambda signal: -signal.weight):
        if isinstance(signal.source, Testimony):
            against += from_project(signal.source)[:1]
        elif signal.source and signal.weight >= _WORTH_LEADING:
            against.append(neighbours.quote(entry, signal.source))
    near = list(islice(_nearest(neighbours, entry, limit), limit))
    code = [quote for told in said for quote in from_project(told) if quote not in against]
    ordered = [
        *against,
        *_its_note(view, neighbours, entry),
        *_instruction(view, neighbours, entry, project),
        *near[:_NEAREST_FIRST],
        *_origin(view, neighbours, entry),
        # Where nothing speaks against an entry, a line that bears it out decides the verdict.
        *([] if against else code[:1]),
        *near[_NEAREST_FIRST:],
        *code,
    ]
    distinct: dict[tuple[str, str], Evidence] = {}
    for quote in ordered:
        distinct.setdefault((quote.kind, quote.text), quote)
    return list(distinct.values())[:limit]


def _nearest(neighbours: Neighbours, entry: Entry, most: int) -> Iterator[Evidence]:
    """One ordinary word in common is no evidence, nor is a line that an earlier one repeats."""
    own, index, shown = stance(entry.text), neighbours.index, list[str]()
    for other, _, _ in neighbours.nearest(entry, 3 * most):
        theirs = stance(other.text)
        is_answer = theirs.done or (own.done and theirs.open_cue)
        is_slight = not is_answer and neighbours.share_little(entry.text, other.text)
        if index.overlap(entry.text, other.text) < (_ON_ONE_WORD if is_slight else _LEAST_OVERLAP):
            continue
        if not any(index.likeness(other.text, text) >= _REPEATS for text in shown[:_SEEN]):
            shown.append(other.text)
            is_replaced = bool(own.changed) and neighbours.is_older(other, entry)
            yield neighbours.quote(entry, other, "may be replaced by this" * is_replaced)


def _its_note(view: View, neighbours: Neighbours, entry: Entry) -> Iterator[Evidence]:
    """The entry of an index line's note that is most like the line."""
    if note := summarised(view.snapshot, entry):
        text = without_targets(entry.text)
        nearest = max(note, key=lambda other: neighbours.index.likeness(text, other.text))
        yield neighbours.quote(entry, nearest, "its note")


def _instruction(
    view: View, neighbours: Neighbours, entry: Entry, project: Path | None
) -> Iterator[Evidence]:
    """The line of `CLAUDE.md` or its like that is about the same thing, if one is."""
    index, known = neighbours.index, view.history.derived(_instructions)
    if project not in known:
        files = instruction_files(view.store, None, project)
        known[project] = [rule for file in files for rule in file.entries]
    likeness = partial(index.likeness, entry.text, least=_LIKE_A_RULE)
    rule = max(known[project], key=lambda e: likeness(e.text), default=None)
    if rule and likeness(rule.text) >= _LIKE_A_RULE:
        words = tuple(index.matching_words(entry.text, rule.text))
        yield Evidence("project", rule.path, rule.line, rule.text, None, "an instruction", words)


def _instructions(_: History) -> dict[Path | None, list[Entry]]:
    return {}


def _origin(view: View, neighbours: Neighbours, entry: Entry) -> Iterator[Evidence]:
    for cited in cited_entries(view.snapshot, entry)[:1]:
        yield neighbours.quote(entry, cited, "its source")
    if (origin := origin_of(view, entry)) and (turn := origin.said):
        words = tuple(neighbours.index.matching_words(entry.text, turn.text)[:8])
        about = "what was said before it was written"
        yield Evidence(
            "transcript", str(origin.path), turn.line, turn.text, origin.time, about, words
        )
