"""The word index: which entries a text is about, by BM25 over the rare words that they share.

It finds candidates in any script. Whether two entries agree is for `compare` to say.
"""

import marshal
import math
import re
import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from heapq import nlargest
from itertools import accumulate, chain, compress, islice, repeat
from typing import NamedTuple
from zlib import crc32

from memtui.language.prose import remembered
from memtui.notes.entry import Entry
from memtui.notes.text import CJK, STOP_WORDS, fold, stem, terms

# BM25's usual constants: how soon a repeated word stops counting, and how much length dilutes.
_SATURATION, _DILUTION = 1.2, 0.75
# Against a word in the entry's own text: one in its heading, file name or lead-in,
_AROUND = 0.6
# another form or spelling of the word,
_AKIN = 0.5
# and one character of a Chinese word.
_CHARACTER = 0.3
# `nearest` reads the holders of a text's rarest words until it has read this many.
MOST_READ = 1500
_FEW = 4
_SHELVES = 512
_EMPTY_SHELF = marshal.dumps({})
# The binary digits that a steady index keeps, of a word's count and of the whole's size.
_COUNT_BITS, _SIZE_BITS = 3, 4
SHORTEST_ROOT = 4

_CAMEL_CASE = re.compile(r"\b[A-Za-z]*[a-z][A-Z]\w*", re.A)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CHARACTERS = re.compile(f"[{CJK}]")
_WRITTEN_WORD = re.compile(rf"[{CJK}]+|[^\W{CJK}]+")
_STOP_WORDS = STOP_WORDS | frozenset(map(stem, STOP_WORDS))


class Match(NamedTuple):
    entry: Entry
    score: float
    # How much of the text's weight the entry holds, from 0 to 1.
    share: float


class Asked(NamedTuple):
    """The words that some answers depend on: on how many entries hold each, and on which do."""

    counted: set[str]
    read: set[str]


Around = Callable[[Entry], Iterable[str]]


class Postings(NamedTuple):
    """Which of some entries hold each word. It knows nothing of any others, so it can be kept."""

    # `_shelf_of` a word → a marshalled dictionary from such words to pairs of numbers: a position,
    # and twice the word's count there, plus 1 if it is around. They are packed like `lengths`.
    shelves: dict[int, bytes]
    # In words, by position.
    lengths: "array[int]"
    size: int

    @classmethod
    def of(
        cls,
        entries: Sequence[Entry],
        around: Around = lambda entry: (),
        is_wanted: Callable[[Entry], bool] = lambda entry: True,
    ) -> "Postings":
        """`around` gives the texts that an entry is also known by, such as its headings."""
        holders: dict[str, list[int]] = defaultdict(list)
        lengths, size = [0] * len(entries), 0
        for n, entry in enumerate(entries):
            if is_wanted(entry):
                held = words(entry.text)
                lengths[n], size = len(held), size + 1
                marks = {word: 1 for text in around(entry) for word in words(text)}
                for word in held:
                    marks[word] = marks.get(word, 0) + 2
                for word, mark in marks.items():
                    holders[word] += n, mark
        code = "H" if max(len(lengths), 2 * max(lengths, default=0) + 1) < 2**16 else "I"
        shelves: dict[int, dict[str, bytes]] = defaultdict(dict)
        for word, pairs in holders.items():
            shelves[_shelf_of(word)][word] = array(code, pairs).tobytes()
        packed = {number: marshal.dumps(shelf) for number, shelf in shelves.items()}
        return cls(packed, array(code, lengths), size)


class WordIndex:
    """`parts` are the postings of one stretch of `entries` after another, made with `around`.

    Only the words that are asked about are unpacked, and only the entries found are read.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        parts: Sequence[Postings] | None = None,
        around: Around = lambda entry: (),
    ) -> None:
        self.entries, self._around, self._is_steady = entries, around, False
        self._parts = parts = [Postings.of(entries, around)] if parts is None else parts
        self.starts = list(accumulate((len(part.lengths) for part in parts), initial=0))
        self._pair_sizes = [2 * part.lengths.itemsize for part in parts]
        self.size = sum(part.size for part in parts)
        self.usual_length = sum(sum(part.lengths) for part in parts) / max(self.size, 1) or 1
        self._noting = threading.local()
        self._known_weights = lru_cache(maxsize=4096)(self._weigh)
        self._subject_weights = lru_cache(maxsize=4096)(self._weigh_subject)
        self._known_weight = cache(self.weight)
        self._shelf = cache(self._open_shelf)
        self._holders = lru_cache(maxsize=4096)(self._unpack)
        self._holder_count = cache(lambda word: self.as_counted(self.count(word)))
        self._strength = cache(self._saturate)
        self._words_at = cache(self._read_words)

    def steadied(self) -> "WordIndex":
        """With its counts rounded, so that a few more entries change few of its answers."""
        steady = WordIndex(self.entries, self._parts, self._around)
        steady._shelf, steady._words_at, steady._is_steady = self._shelf, self._words_at, True
        steady.size = rounded(self.size, _SIZE_BITS)
        steady.usual_length = rounded(round(self.usual_length), _SIZE_BITS) or 1
        return steady

    @contextmanager
    def noting(self) -> Iterator[Asked]:
        """What this thread's answers depend on meanwhile, besides `size` and `usual_length`."""
        self._noting.asked = asked = Asked(set(), set())
        try:
            yield asked
        finally:
            del self._noting.asked

    def _note(self, counted: Iterable[str] = (), read: Iterable[str] = ()) -> None:
        if asked := getattr(self._noting, "asked", None):
            asked.counted.update(counted)
            asked.read.update(read)

    def _open_shelf(self, number: int) -> list[dict[str, bytes]]:
        """For each part, word → its pairs."""
        return [marshal.loads(part.shelves.get(number, _EMPTY_SHELF)) for part in self._parts]

    def _packed(self, word: str) -> list[bytes]:
        """By part."""
        return list(map(dict.get, self._shelf(_shelf_of(word)), repeat(word), repeat(b"")))

    def _unpack(self, word: str) -> dict[int, float]:
        """By position, how strongly each entry holds `word`."""
        found, strength, packed = {}, self._strength, self._packed(word)
        for part in compress(range(len(packed)), packed):
            start, lengths = self.starts[part], self._parts[part].lengths
            pairs = iter(array(lengths.typecode, packed[part]))
            for n, mark in zip(pairs, pairs, strict=False):
                found[start + n] = strength(mark, lengths[n])
        return found

    def count(self, word: str) -> int:
        """How many entries hold it."""
        return sum(map(int.__floordiv__, map(len, self._packed(word)), self._pair_sizes))

    def as_counted(self, holders: int) -> int:
        return min(rounded(holders, _COUNT_BITS), self.size) if self._is_steady else holders

    def _saturate(self, mark: int, length: int) -> float:
        dilution = 1 - _DILUTION + _DILUTION * length / self.usual_length
        weight = mark % 2 * _AROUND + mark // 2 / dilution
        return weight / (weight + _SATURATION)

    @cached_property
    def vocabulary(self) -> Collection[str]:
        shelves = (shelf for part in self._parts for shelf in part.shelves.values())
        return set(chain.from_iterable(map(marshal.loads, shelves)))

    def forms(self, word: str) -> list[str]:
        """Its longer and shorter forms, such as deploy and deployment, down to `SHORTEST_ROOT`."""
        roots = {word[:n] for n in range(SHORTEST_ROOT, len(word))}
        known = dict.fromkeys(chain.from_iterable(self._shelf(_shelf_of(word))))
        return [other for other in known if other.startswith(word) or other in roots]

    def weight(self, word: str) -> float:
        """How much one of `words()` tells: the rarer, the more."""
        rarity = self.rarity(self._holder_count(word))
        return rarity * _CHARACTER if _is_character(word) else rarity

    def rarity(self, holders: int) -> float:
        return math.log(1 + (self.size - holders + 0.5) / (holders + 0.5))

    def scores(
        self, text: str, akin: Callable[[str], Iterable[str]] = lambda word: ()
    ) -> dict[int, float]:
        """By position, every entry that shares a word with `text`, or one `akin` to such a word."""
        totals: dict[int, float] = defaultdict(float)
        for word in dict.fromkeys(words(text)):
            best: dict[int, float] = {}
            for form, share in {**dict.fromkeys(akin(word), _AKIN), word: 1}.items():
                worth = share * self.weight(form)
                for row, strength in self._holders(form).items():
                    best[row] = max(best.get(row, 0), worth * strength)
            for row, score in best.items():
                totals[row] += score
        return totals

    def nearest(
        self,
        text: str,
        most: int,
        favour: Callable[[Entry], float] = lambda entry: 1,
        budget: int = MOST_READ,
    ) -> list[Match]:
        """Best first, at a cost that does not grow with the memory.

        `favour` multiplies an entry's score, and 0 leaves it out. A small `budget` is quicker.
        """
        weights = self._weights(text)
        common = sorted(weights, key=self._holder_count)
        totals: dict[int, float] = defaultdict(float)
        whole_budget, enough = budget, min(max(budget // 10, most), 4 * most + 10)
        while common and (budget := budget - self._holder_count(common[0])) >= 0:
            self._note(read=common[:1])
            weight = weights[word := common.pop(0)]
            for row, strength in self._holders(word).items():
                totals[row] += weight * strength
        if common and not totals:
            self._note(read=common[:1])
            totals.update(zip(self._holders(common[0]), [0.0] * whole_budget, strict=False))
        ranked = sorted(totals, key=totals.__getitem__, reverse=True)
        factors = ((row, favour(self.entries[row])) for row in ranked)
        # The common words only tell apart those that the rare ones found.
        unread = {word: weights[word] for word in common}
        scores = {
            row: factor * (totals[row] + self._score(unread, row))
            for row, factor in islice((pair for pair in factors if pair[1]), enough)
        }
        whole = sum(weights.values())
        return [
            Match(self.entries[row], scores[row], self._held(weights, row) / whole)
            for row in nlargest(most, scores, key=lambda row: (scores[row], -row))
        ]

    def _read_words(self, row: int) -> tuple[tuple[str, ...], frozenset[str]]:
        """An entry's own, and those around it."""
        entry = self.entries[row]
        return words(entry.text), _words_of(*self._around(entry))

    def _score(self, weights: dict[str, float], row: int) -> float:
        """From the entry's own words, since a common word's holders are slow to unpack."""
        own, around = self._words_at(row)
        parts = [
            weights[word] * self._strength(2 * own.count(word) + (word in around), len(own))
            for word in weights.keys() & (*own, *around)
        ]
        return math.fsum(parts)

    def _held(self, weights: dict[str, float], row: int) -> float:
        own, around = self._words_at(row)
        return math.fsum(map(weights.__getitem__, weights.keys() & (*own, *around)))

    def likeness(self, first: str, second: str, least: float = 0) -> float:
        """The cosine of their weighted words, from 0 to 1. Opposites score high too.

        One that is surely below `least` may be given as 0, which is quicker.
        """
        a = self._weights(first)
        shared = math.hypot(*map(a.__getitem__, sorted(a.keys() & words(second))))
        if shared <= least * (whole := math.hypot(*a.values())):
            return 0
        return shared**2 / (whole * math.hypot(*self._weights(second).values()))

    def overlap(self, first: str, second: str) -> float:
        """How much of the shorter one's weight the other holds, from 0 to 1."""
        a, b = self._subject_weights(first), self._subject_weights(second)
        self._note(chain(a, b))
        if not (shared := math.fsum(weight for word, weight in a.items() if word in b)):
            return 0
        # Half of the pairs in unspaced text straddle two words, and could never be shared.
        apart = (
            sum(w / 2 if _is_unspaced(word) else w for word, w in own if word not in other)
            for own, other in ((a.items(), b), (b.items(), a))
        )
        return shared / (shared + min(apart))

    def _weigh_subject(self, text: str) -> dict[str, float]:
        """A word that a few entries hold is as rare as any, or being shared would cheapen it."""
        kept = (word for word in self._weights(text) if not is_short(word))
        holders = ((word, max(self._holder_count(word), _FEW)) for word in kept)
        return {word: math.log(1 + (self.size + 1) / n) for word, n in holders}

    def matching_words(self, text: str, other: str) -> list[str]:
        """The words of `other` that `text` has too, as `other` writes them, rarest first."""
        weights = self._weights(text)
        found: dict[str, float] = {}
        for written in _WRITTEN_WORD.findall(other):
            for part in _shared_runs(written, weights) if _is_character(written[0]) else [written]:
                if weight := max((weights.get(word, 0) for word in words(part)), default=0):
                    found.setdefault(part, weight)
        return sorted(found, key=found.__getitem__, reverse=True)

    def _weights(self, text: str) -> dict[str, float]:
        self._note(weights := self._known_weights(text))
        return weights

    def _weigh(self, text: str) -> dict[str, float]:
        return {word: self._known_weight(word) for word in words(text) if word not in _STOP_WORDS}


def rounded(number: int, bits: int) -> int:
    """To that many leading binary digits."""
    step = 1 << max(number.bit_length() - bits, 0)
    return (number + step // 2) // step * step


@lru_cache(maxsize=20_000)
def _words_of(*texts: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(words, texts)))


@remembered
def words(text: str) -> tuple[str, ...]:
    """Its stems without accents, the parts of camelCase names, and CJK pairs and characters."""
    humps = " ".join(_HUMP.sub(" ", name) for name in _CAMEL_CASE.findall(text))
    characters = [] if text.isascii() else _CHARACTERS.findall(text)
    return (*terms(fold(f"{text} {humps}")), *characters)


def _shelf_of(word: str) -> int:
    """Forms of one word share a shelf."""
    return crc32(word[:SHORTEST_ROOT].encode("utf-8", "surrogatepass")) % _SHELVES


def is_short(word: str) -> bool:
    """In any language, the shortest words are grammar."""
    return len(word) <= (1 if _is_unspaced(word) else 2)


def _is_unspaced(word: str) -> bool:
    return bool(_CHARACTERS.match(word))


def _is_character(word: str) -> bool:
    return len(word) == 1 and _is_unspaced(word)


def _shared_runs(run: str, known: Collection[str]) -> list[str]:
    """The stretches of unspaced text whose pairs of characters are `known`."""
    shared = [" "] * len(run)
    for n in range(len(run) - 1):
        if run[n : n + 2] in known:
            shared[n : n + 2] = run[n : n + 2]
    return "".join(shared).split()
