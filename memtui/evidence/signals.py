"""Reasons to doubt an entry, from its own words, from other entries and from the project.

A weight is a round guess at how many in a hundred such entries are bad. Fitted weights did worse
on other memories. `python -m tests.evidence.score` measures a change.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from memtui import clock
from memtui.evidence import summaries
from memtui.evidence.evidence import Signal
from memtui.evidence.neighbours import Neighbours
from memtui.history.history import History
from memtui.history.words import Words
from memtui.language.claim import NOT, claim
from memtui.language.dates import is_dated_record
from memtui.language.index import MOST_READ, Match, rounded
from memtui.language.prose import WORDS_IN_A_REMARK, word_count
from memtui.language.stance import is_plan, measures, names_a_moment, stance
from memtui.language.tense import is_incident, rule_word
from memtui.notes.entry import Entry
from memtui.notes.links import is_pointer
from memtui.notes.outline import lead_in, opens_list, same_section, same_subject, subject
from memtui.notes.snapshot import Snapshot
from memtui.project.names import settings
from memtui.project.testimony import Testimony

_READING = 60
_VALUE_CHANGED = 50
_DONE_SINCE = 40
_OPPOSED = 40
_PROMOTED = 30
_OVERTAKEN = 30
_OPEN = 25
_TWIN = 25
_MOMENT = 20
_COMPANY = 20
_PLANNED = 15
_REVISITED = 10
_PROVEN_DEAD = 60
_BY_PROJECT = {"differs": 50, "gone": 30, "lacking": 25, "changed": 25}
OFTEN = 3

# Two entries that overlap so much are about one thing; under half of that, they are not.
_SAME_SUBJECT = 0.4
_TWINS_LIKENESS, _TWINS_WORDS = 0.55, 8
# The most words in a title, and in a rule that makes one point.
_TITLE, _RULE = 8, 25
_NEIGHBOURS = 8
# Something that was open yesterday probably still is.
_STALE_DAYS = 14
# In a large memory each entry looks only at its rarest words.
_HOLDERS_READ = 1_000_000

# From so many comparisons on, it is quicker to load every entry's stance than to read each.
_MANY = 100


class _OwnSignals(NamedTuple):
    """What is kept for an entry. It holds on any day."""

    # A source is a path and a block's position, so that its file is read only when it is quoted.
    signals: list[tuple[float, str, tuple[str, int] | None]]
    # The words that leave it open, or "" for a plan, and when it was written.
    left_open: tuple[str, float] | None


class Signals:
    """Those that the memory alone gives. Get it through `history.derived`."""

    def __init__(self, history: History) -> None:
        self._history, self._snapshot = history, history.snapshot
        self._neighbours = Neighbours(history, steady=True)
        self._known: dict[tuple[str, int], _OwnSignals] = {}
        self._compared = 0
        self._sections: dict[str, dict[tuple[str, ...], float]] = {}

    @cached_property
    def _budget(self) -> int:
        judged = sum(self._history.rows.column(Snapshot.is_judged))
        return min(max(_HOLDERS_READ // (rounded(judged, 3) + 1), 50), MOST_READ)

    def learn_all(self) -> None:
        """For a ranking. Only the entries that a change has touched are compared again."""
        snapshot, words = self._snapshot, self._history.derived(Words)
        keys: dict[tuple[str, int], object] = {}
        for path in snapshot.judged_paths:
            own = (self._budget, words.stamp(path))
            for entry in snapshot.document(path).entries:
                note = summaries.summarised(snapshot, entry)
                keys[path, entry.index] = (
                    (own, note[0].path, words.stamp(note[0].path)) if note else own
                )
        self._known |= words.kept("signals", keys, lambda at: self._find(self._entry_at(at)))

    def _entry_at(self, at: tuple[str, int]) -> Entry:
        return self._snapshot.document(at[0]).entry_by_index[at[1]]

    def _find(self, entry: Entry) -> _OwnSignals:
        self._compared += 1
        if self._compared > _MANY:
            self._neighbours.expect_many()
        near = cache(partial(self._neighbours.nearest, entry, _NEIGHBOURS, self._budget))
        signals = [
            *self._moment(entry, near),
            *self._against(entry, near),
            *summaries.outgrown(self._snapshot, self._neighbours, entry),
        ]
        return _OwnSignals(list(map(_to_keep, signals)), self._left_open(entry))

    def on(self, entry: Entry, sources: bool = True) -> list[Signal]:
        """Without their `sources`, no other file is read."""
        place = (entry.path, entry.index)
        known = self._known if entry.blob == self._snapshot.files.get(entry.path) else {}
        found = known[place] = known.get(place) or self._find(entry)
        own = [self._by_age(*found.left_open)] if found.left_open else []
        return own + [
            Signal(weight, reason, self._entry_at(at) if at and sources else None)
            for weight, reason, at in found.signals
        ]

    def by_company(self, entry: Entry) -> Signal:
        """Entries go stale in runs, so one rises with the share of its section that is in doubt."""
        if entry.path not in self._sections:
            sizes, doubted = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
            for other in self._snapshot.document(entry.path).entries:
                sizes[other.headings] += 1
                doubted[other.headings] += any(s.weight >= _OPEN for s in self.on(other, False))
            self._sections[entry.path] = {key: doubted[key] / (n + 1) for key, n in sizes.items()}
        return Signal(_COMPANY * self._sections[entry.path].get(entry.headings, 0), "")

    def _moment(self, entry: Entry, near: Callable[[], list[Match]]) -> Iterator[Signal]:
        """A reading of the moment belongs in a log. Elsewhere it is read as the present."""
        is_promoted = "score" in entry.meta or any("romoted" in h for h in entry.headings)
        is_timed = any(map(names_a_moment, (entry.text[:60], *entry.headings[-1:])))
        is_dated, count = is_promoted or is_timed or is_dated_record(entry), measures(entry.text)
        if (count and is_dated) or (count > 1 and self._is_routine(near())):
            yield Signal(_READING, "It is a reading of one moment, which belongs in a log")
        elif is_promoted:
            yield Signal(_PROMOTED, "It was promoted from a log, and may only record that moment")
        elif is_timed:
            yield Signal(_MOMENT, "It records one moment, like a line of a log")

    def _is_routine(self, near: list[Match]) -> bool:
        """Whether the logs say much the same, day after day."""
        paths = {match.entry.path for match in near if match.share >= _SAME_SUBJECT}
        return sum(self._snapshot.role(path) == "log" for path in paths) >= OFTEN

    def _open_cue(self, entry: Entry) -> str:
        own = self._neighbours.stance(entry)
        if own.open_cue or own.done:
            return own.open_cue
        leads = lead_in(self._snapshot.document(entry.path), entry)
        above = (t for t in (*reversed(leads), *entry.headings[-1:]) if word_count(t) <= _TITLE)
        return next(filter(None, (stance(text).open_cue for text in above)), "")

    def _left_open(self, entry: Entry) -> tuple[str, float] | None:
        """An index line is as open as its note, which speaks for itself."""
        cue = self._open_cue(entry)
        is_planned = any(map(is_plan, entry.headings)) and not stance(entry.text).done
        is_open = (cue or is_planned) and not is_pointer(entry.text)
        return (cue, self._neighbours.written(entry)) if is_open else None

    def _by_age(self, cue: str, written: float) -> Signal:
        days, weight = (
            (clock.today() - clock.local(written).date()).days,
            _OPEN if cue else _PLANNED,
        )
        if days < _STALE_DAYS:
            return Signal(weight * max(days, 1) / _STALE_DAYS, "")
        if cue:
            return Signal(weight, f"It was left open (“{cue}”) {days} days ago")
        return Signal(weight, f"It is part of a plan made {days} days ago")

    def _against(self, entry: Entry, near: Callable[[], list[Match]]) -> Iterator[Signal]:
        """The strongest of each kind, and the latest, which may be news after a verdict."""
        if opens_list(entry.block) or is_pointer(entry.text):
            return
        by_reason: dict[str, list[tuple[Signal, Entry]]] = {}
        is_open = bool(self._open_cue(entry))
        # No later change makes it false that something happened.
        is_event = word_count(entry.text) <= WORDS_IN_A_REMARK and is_incident(entry.text)
        is_record = is_event or self._neighbours.stance(entry).is_history or is_dated_record(entry)
        for match in near():
            if self._snapshot.is_reference(match.entry.path):
                continue
            found = list(self._twins(entry, match))
            if (is_open or not is_record) and not self._neighbours.is_older(match.entry, entry):
                found += self._news(entry, match, is_open)
            for signal in (signal for signal in found if signal.weight):
                by_reason.setdefault(signal.reason, []).append((signal, match.entry))
        arrived = self._neighbours.arrived
        for pairs in by_reason.values():
            strongest, first = max(pairs, key=lambda pair: pair[0].weight)
            latest, last = max(pairs, key=lambda pair: arrived(pair[1]))
            yield strongest
            if arrived(last) > arrived(first):
                yield latest._replace(weight=0)

    def _news(self, entry: Entry, match: Match, is_open: bool) -> Iterator[Signal]:
        """From an entry that is not older."""
        other, neighbours = match.entry, self._neighbours
        own, theirs = neighbours.stance(entry), neighbours.stance(other)
        # Two examples that were written together give their own values to the same fields.
        are_peers = entry.block.kind == other.block.kind == "code"
        mine = {} if are_peers and not neighbours.is_older(entry, other) else settings(entry.text)
        for name, value in settings(other.text).items() if mine else ():
            # `LIMIT 3→5` knows of the 3.
            if mine.get(name, value) != value and not re.search(rf"{value}0* ?(→|->)", entry.text):
                yield Signal(_VALUE_CHANGED, f"Another entry gives {name} as {value}", other)
        if theirs.done and is_open:
            weight = _DONE_SINCE * self._aboutness(own.open or entry.text, theirs.done)
            yield Signal(weight, "It is open, and another entry says that this is done", other)
        if theirs.changed and (neighbours.is_older(entry, other) or not own.changed):
            # One ordinary word in common is too little to say that it is this that changed.
            clauses = [c for c in theirs.changed if not neighbours.share_little(entry.text, c)]
            weight = _OVERTAKEN * self._aboutness(entry.text, clauses)
            yield Signal(weight, "Another entry says that this has changed", other)
        is_close = match.share >= _SAME_SUBJECT and neighbours.is_older(entry, other)
        if is_close and not neighbours.share_little(entry.text, other.text):
            yield Signal(_REVISITED, "A later entry is about the same thing", other)

    def _aboutness(self, text: str, clauses: Sequence[str]) -> float:
        """From a half to 1 if one of the clauses is about `text`; otherwise 0."""
        overlaps = (self._neighbours.overlap(text, clause) for clause in clauses)
        share = max(overlaps, default=0) / _SAME_SUBJECT
        return min(share, 1) if share >= 0.5 else 0

    def _twins(self, entry: Entry, match: Match) -> Iterator[Signal]:
        """The rows of tables and the items of one list are alike by design."""
        other, index = match.entry, self._neighbours.index
        pair = (entry, other)
        are_rules = bool(rule_word(entry.text) and rule_word(other.text))
        if match.share < _SAME_SUBJECT / 2 and not are_rules:
            return
        if "row" in (entry.block.kind, other.block.kind):
            return
        is_alike = index.likeness(entry.text, other.text, _TWINS_LIKENESS) >= _TWINS_LIKENESS
        is_twin = is_alike and all(len(e.block.terms) >= _TWINS_WORDS for e in pair)
        orders = {NOT in claim(rule_word(e.text) or "") for e in pair} if are_rules else ()
        are_rivals = len(orders) == 2 and all(word_count(e.text) <= _RULE for e in pair)
        if not (is_twin or (are_rivals and index.overlap(entry.text, other.text) >= _SAME_SUBJECT)):
            return
        if is_pointer(other.text) or not self._snapshot.is_judged(other):
            return
        here, there = (subject(self._snapshot.document(e.path), e) for e in pair)
        if here.qualifiers and there.qualifiers and here.qualifiers != there.qualifiers:
            return
        is_denied = (NOT in claim(entry.text)) != (NOT in claim(other.text))
        if (are_rivals or is_denied) and same_subject(here, there):
            yield Signal(_OPPOSED, "Another entry may say the opposite", other)
        elif is_twin and not same_section(here, there):
            yield Signal(_TWIN, "Another entry says much the same", other)


def _to_keep(signal: Signal) -> tuple[float, str, tuple[str, int] | None]:
    weight, reason, source = signal
    return weight, reason, (source.path, source.index) if isinstance(source, Entry) else None


def by_project(said: list[Testimony]) -> Iterator[Signal]:
    """The strongest of each kind, since ten dead paths are no surer than one."""
    first: dict[str, Testimony] = {}
    for told in sorted(said, key=lambda told: not told.is_proof):
        if told.state != "present" and (told.state != "changed" or len(told.changes) >= OFTEN):
            first.setdefault(told.state, told)
    for state, told in first.items():
        yield Signal(_PROVEN_DEAD if told.is_proof else _BY_PROJECT[state], told.message, told)
