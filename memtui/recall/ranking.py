"""Which entries bear on a question: the word index, with typos, days and logs allowed for."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from memtui.language.index import SHORTEST_ROOT, Postings, WordIndex
from memtui.notes.entry import Entry
from memtui.notes.front_matter import front_matter_field
from memtui.notes.outline import titles
from memtui.notes.snapshot import Snapshot
from memtui.notes.text import short_hash
from memtui.recall.patterns import spellings
from memtui.recall.question import Topic

_LOG = 0.7
# What a day adds, as a share of its rarity: as much as a word that an entry has once.
_DAY = 0.45
_EVERY_DAY = re.compile(r"(?=(\d{4}-\d\d-\d\d))")


class Digest(NamedTuple):
    """All that scoring needs of some entries. Positions count from the first of them."""

    postings: Postings
    # For a line of a log, a key that it shares with its repeats. Empty for any other entry.
    log_keys: list[str]
    # The entries that name a day or are filed under it.
    days: dict[str, list[int]]


def digest(snapshot: Snapshot, entries: Sequence[Entry]) -> Digest:
    """An entry that `snapshot` does not hold is known by less."""

    def around(entry: Entry) -> list[str]:
        document = snapshot.document(entry.path)
        return [
            entry.path.rpartition(".")[0],
            front_matter_field(document, "description"),
            *titles(document, entry),
        ]

    logs = {path for path in {entry.path for entry in entries} if snapshot.role(path) == "log"}
    keys = [short_hash(e.text, e.headings[-1:], length=16) * (e.path in logs) for e in entries]
    days: dict[str, list[int]] = {}
    for n, entry in enumerate(entries):
        for day in set(_EVERY_DAY.findall("\0".join((entry.path, *entry.headings, entry.text)))):
            days.setdefault(day, []).append(n)
    return Digest(Postings.of(entries, around), keys, days)


class Scoring:
    """An index of `entries`, from the digests of one stretch of them after another."""

    def __init__(self, entries: Sequence[Entry], digests: Sequence[Digest]) -> None:
        self.entries = entries
        self._digests = digests
        self._index = WordIndex(entries, [part.postings for part in digests])
        self._log_keys = list(chain.from_iterable(part.log_keys for part in digests))

    def scores(self, question: Topic) -> dict[int, float]:
        """By position, the entries that share anything with `question`, best first."""
        totals = self._index.scores(question.topic, self._akin)
        if question.day:
            self._favour(question.day.isoformat(), totals)
        for row in filter(self._log_keys.__getitem__, totals):
            totals[row] *= _LOG
        ranked = sorted(sorted(totals), key=totals.__getitem__, reverse=True)
        return {row: totals[row] for row in ranked}

    def without_repeats(self, rows: Iterable[int]) -> list[int]:
        """Logs repeat themselves. In two notes, the same words may be two facts, so those stay."""
        first: dict[object, int] = {}
        for row in rows:
            first.setdefault(self._log_keys[row] or row, row)
        return list(first.values())

    def _akin(self, word: str) -> list[str]:
        """Other forms, or else near spellings."""
        if len(word) < SHORTEST_ROOT or not word.isalpha():
            return []
        return self._index.forms(word) or spellings(word, self._index.vocabulary)

    def _favour(self, day: str, totals: dict[int, float]) -> None:
        """Count a day as one more word."""
        parts = zip(self._index.starts, self._digests, strict=False)
        dated = [start + n for start, part in parts for n in part.days.get(day, ())]
        for row in dated:
            totals[row] = totals.get(row, 0) + self._index.rarity(len(dated)) * _DAY
