"""The entries and log lines nearest to an entry in rare words, and which of two is the later."""

import re
from datetime import datetime
from functools import cache, cached_property

from memtui import clock
from memtui.evidence.evidence import Evidence, EvidenceKind
from memtui.history.history import History
from memtui.history.words import Words, around
from memtui.language.index import MOST_READ, Match, WordIndex, is_short
from memtui.language.prose import WORDS_IN_A_REMARK, word_count
from memtui.language.stance import Stance, stance, without_cues
from memtui.notes.dates import parse_date
from memtui.notes.entry import Entry
from memtui.notes.links import without_targets
from memtui.notes.outline import lead_in
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import CJK

# Against an entry that is not older: one that is, and one in a draft or an archive.
_OLDER, _REFERENCE = 0.5, 0.5
# Most evidence is in the same note.
_SAME_NOTE = 1.2
# What reports that something was done or changed says more than what only names it again,
_NEWS = 1.5
# and the items of one list share words without bearing on each other.
_SIBLING = 0.7
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NO_STANCE = stance("")


class Neighbours:
    """Get it through `history.derived`. `Signals` has a `steady` one, to keep its answers."""

    def __init__(self, history: History, steady: bool = False) -> None:
        self._history, self._is_steady = history, steady
        self._snapshot = history.snapshot
        self._times: dict[Entry, tuple[float, float]] = {}
        self._day_span = cache(_day_span)
        self._stances: dict[str, Stance] | None = None

    @cached_property
    def index(self) -> WordIndex:
        words = self._history.derived(Words)
        return words.steady if self._is_steady else words.index

    def expect_many(self) -> None:
        """A ranking meets most entries, so it takes all their stances from the cache at once."""
        if self._stances is None:
            parts = self._history.rows.parts(_stances)
            self._stances = {text: said for part in parts for text, said in part.items()}

    def stance(self, entry: Entry) -> Stance:
        if self._stances is None or entry.blob != self._snapshot.files.get(entry.path):
            return stance(entry.text)
        return self._stances.get(entry.text, _NO_STANCE)

    def arrived(self, entry: Entry) -> float:
        """When its words reached the memory."""
        history = self._history
        return history.arrived(history.wording(entry))

    def _span(self, entry: Entry) -> tuple[float, float]:
        """The earliest and the latest time at which it can have been written."""
        if (span := self._times.get(entry)) is None:
            history = self._history
            wording = history.wording(entry)
            latest = history.arrived(wording)
            # What the first commit brought may be of any age.
            earliest = latest if history.versions[wording].commit != self._first_commit else 0
            stated = (*entry.meta.get("added", ()), entry.text[:16], entry.path)
            named = next(filter(None, map(_DAY.search, stated)), None)
            if (day := named and self._day_span(named[0])) and day[1] < latest:
                earliest, latest = day[0], day[1] - 1
            span = self._times[entry] = (earliest, latest)
        return span

    @cached_property
    def _first_commit(self) -> int:
        return self._history.versions[0].commit

    def written(self, entry: Entry) -> float:
        return self._span(entry)[1]

    def is_older(self, entry: Entry, than: Entry) -> bool:
        """Only where that is certain: much evidence shares a commit with what it outdates."""
        return self._span(entry)[1] < self._span(than)[0]

    def nearest(self, entry: Entry, most: int, budget: int = MOST_READ) -> list[Match]:
        """Best first. An entry that reports a change is as near to the older ones it replaces."""
        own, earliest = self.stance(entry), self._span(entry)[0]
        above = lead_in(self._snapshot.document(entry.path), entry)

        def favour(other: Entry) -> float:
            is_here = other.path == entry.path
            if is_here and (other.line == entry.line or other.text in above):
                return 0
            theirs = self.stance(other)
            is_answered = own.changed or (own.done and theirs.open_cue)
            is_past = theirs.is_history or (not is_answered and self._span(other)[1] < earliest)
            return (
                (_OLDER if is_past else 1)
                * (_SAME_NOTE if is_here else 1)
                * (_REFERENCE if self._snapshot.is_reference(other.path) else 1)
                * (_NEWS if theirs.done or theirs.changed else 1)
                * (_SIBLING if is_here and _are_listed_together(entry, other) else 1)
            )

        # A remark leaves its subject to the lines above it.
        is_remark = word_count(entry.text) <= WORDS_IN_A_REMARK
        titles = [*entry.headings[:1], *around(self._snapshot, entry)] if is_remark else []
        text = without_targets(" ".join((entry.text, *titles)))
        return self.index.nearest(text, most, favour, budget)

    def overlap(self, first: str, second: str) -> float:
        """How much of the shorter's subject the other shares, from 0 to 1."""
        return self.index.overlap(without_cues(first), without_cues(second))

    def share_little(self, text: str, other: str) -> bool:
        """Whether all that they have in common is one word, and that is no name."""
        shared = [word for word in self.index.matching_words(text, other) if not is_short(word)]
        is_named = any(_is_name(word, whole) for word in shared for whole in (text, other))
        return word_count(" ".join(shared)) < 2 and not is_named

    def quote(self, entry: Entry, other: Entry, about: str = "") -> Evidence:
        """`other`, as evidence on `entry`."""
        kind: EvidenceKind = "log" if self._snapshot.role(other.path) == "log" else "entry"
        date = clock.local(self.written(other))
        words = tuple(self.index.matching_words(without_targets(entry.text), other.text)[:8])
        when = self._when(entry, other, date)
        about = ", ".join(filter(None, (about, when)))
        return Evidence(kind, other.path, other.line, other.text, date, about, words, other)

    def _when(self, entry: Entry, other: Entry, date: datetime) -> str:
        days = (date.date() - clock.local(self.written(entry)).date()).days
        if days < 0 and not self.is_older(other, entry):
            return ""
        span = f"{abs(days)} day{'s' * (abs(days) > 1)}"
        return f"{span} {'later' if days > 0 else 'earlier'}" if days else "the same day"


def _day_span(text: str) -> tuple[float, float] | None:
    day = parse_date(text)
    return (clock.start_of(day), clock.end_of(day)) if day else None


def _stances(_: Snapshot, entries: list[Entry]) -> dict[str, Stance]:
    return {e.text: said for e in entries if (said := stance(e.text)) != _NO_STANCE}


def _are_listed_together(first: Entry, second: Entry) -> bool:
    is_listed = first.block.kind == second.block.kind and first.block.kind in ("item", "row")
    return is_listed and first.headings == second.headings


def _is_name(word: str, text: str) -> bool:
    """By a capital that begins no entry, by being set as code, or by its script among another."""
    if word not in text:
        return False
    is_foreign = word.isascii() and bool(re.search(f"[{CJK}]", text))
    return is_foreign or f"`{word}" in text or (word != word.lower() and not text.startswith(word))
