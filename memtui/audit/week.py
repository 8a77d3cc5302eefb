"""A week's audit that fits a sitting: the strongest suspects, then what is new, note by note."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Literal, TypeVar

from memtui import clock
from memtui.audit.item import NOTABLE, Item, fact_item, fact_key, reopen
from memtui.audit.queue import holders, queue_start, reopened, unjudged
from memtui.notes.entry import Entry
from memtui.notes.outline import is_bare_label, leads_others
from memtui.notes.reference import folders_of
from memtui.notes.snapshot import Snapshot
from memtui.verdicts.verdict import Verdict
from memtui.view import View

if TYPE_CHECKING:
    from memtui.evidence.suspects import Ranking, Suspect

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)
DECISIONS = 60
# Of those. Suspects may take twice their share in a week that brought little.
_SUSPECTS, _REMOVALS = 20, 8
# A note gives this many at a turn: enough to be read together, too few to crowd the others out.
_A_TURN = 5
# The versions that take one verdict.
_Fact = list[int]


@dataclass(frozen=True)
class Section:
    kind: Literal["suspects", "note", "removed"]
    items: list[Item]
    path: str = ""
    # How many more of its kind are waiting.
    left_out: int = 0


@dataclass(frozen=True)
class Week:
    """What was judged today keeps its place, so that the list stands still while it is worked."""

    sections: list[Section]
    since: date
    # How many decisions were left out: `suspect`, `new`, `removed` and `older`.
    left_out: dict[str, int]
    # The notes and folders that are reference, each with its number of entries.
    reference: dict[str, int]
    scores: "Scores | None" = field(default=None, repr=False, compare=False)

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    def suspect(self, item: Item) -> "Suspect | None":
        """What speaks against the most doubtful of an item's entries."""
        return self.scores.worst(item) if self.scores and item.live else None


class Scores:
    """A ranking by entry id, so that it serves on after the memory has changed."""

    def __init__(self, ranking: "Ranking") -> None:
        self._ranking, judged = ranking, ranking.view.snapshot.judged
        self._entries = {entry.id: (ranking.score(entry), entry) for entry in judged}
        self._notable = [entry for score, entry in self._entries.values() if score >= NOTABLE]
        self._suspects: dict[str, Suspect] = {}
        self._news: dict[tuple[str, datetime], bool] = {}

    def notable(self, snapshot: Snapshot) -> Iterator[Entry]:
        """The doubtful entries that `snapshot` still has, as it has them."""
        for path, ranked in _grouped(self._notable, lambda entry: entry.path).items():
            if snapshot.files.get(path) == ranked[0].blob:
                yield from ranked
            elif path in snapshot.files:
                names = {entry.id for entry in ranked}
                yield from (entry for entry in snapshot.document(path).entries if entry.id in names)

    def of(self, entry: Entry) -> float:
        return self._entries.get(entry.id, (0, entry))[0]

    def _ranked(self, entry: Entry) -> Entry:
        return self._entries.get(entry.id, (0, entry))[1]

    def worst(self, item: Item) -> "Suspect | None":
        name = max(item.entries, key=self.of).id
        if name in self._entries and name not in self._suspects:
            self._suspects[name] = self._ranking.of(self._entries[name][1])
        return self._suspects.get(name)

    def has_finding(self, entry: Entry, code: str) -> bool:
        return any(f.code == code for f in self._ranking.findings.get(self._ranked(entry), ()))

    def has_news(self, entry: Entry, since: datetime) -> bool:
        if (key := (entry.id, since)) not in self._news and entry.id in self._entries:
            self._news[key] = self._ranking.has_evidence_since(self._entries[entry.id][1], since)
        return self._news.get(key, False)

    def run_of(self, entry: Entry) -> Hashable:
        """A model may doubt a run of entries as one."""
        doubt = self._ranking.doubts.get(self._ranked(entry))
        return doubt.entries if doubt and len(doubt.entries) > 1 else None


def build_week(view: View, batches: int, scores: Scores | None, earlier: Week | None) -> Week:
    """`batches` adds that many more sittings. Without `scores` there are no suspects."""
    return _Planner(view, scores, earlier).plan(batches + 1)


class _Planner:
    def __init__(self, view: View, scores: Scores | None, earlier: Week | None) -> None:
        self._view, self._history, self._scores = view, view.history, scores
        self._start, self._today = map(clock.start_of, (queue_start(view), clock.today()))
        self._holder = holders(view)
        self._notable = list(scores.notable(view.snapshot)) if scores else []
        back = (e for e in self._notable if scores and scores.has_finding(e, "comeback"))
        self._reopened = reopened(view, map(view.history.version, back), self._has_news)
        # Judging and fixing can change a score, and must not move a row.
        listed = earlier.items if earlier else []
        self._kept = {(item.entry.id, item.kind == "removed"): item.risk for item in listed}
        self._risks: dict[int, float] = {}

    def plan(self, sittings: int) -> Week:
        history = self._history
        new, older = self._candidates()
        removed = [fact for fact in new if history.versions[fact[0]].kind == "removed"]
        standing = [fact for fact in new if history.versions[fact[0]].kind != "removed"]
        doubtful = sorted(self._suspects(standing, older), key=lambda fact: -self._risk(fact))
        spare = DECISIONS * sittings - len(new) + sum(map(self._is_new, doubtful))
        suspects = doubtful[: min(max(spare, _SUSPECTS * sittings), 2 * _SUSPECTS * sittings)]
        gone = removed[::-1][: _REMOVALS * sittings]
        taken = {n for fact in suspects for n in fact}
        standing = [rest for fact in standing if (rest := [n for n in fact if n not in taken])]
        room = DECISIONS * sittings - len(suspects) - len(gone)
        chosen = self._in_turns(standing, room)
        if sittings > 1 and len(chosen) < room:
            chosen += self._in_turns(self._facts(set(older) - taken), room - len(chosen))
        taken.update(n for fact in (*chosen, *gone) for n in fact)

        def left(facts: Iterable[_Fact]) -> list[_Fact]:
            return [f for f in facts if f[0] not in taken and any(map(self._is_open, f))]

        left_out = {
            "suspect": sum(not self._is_new(fact) for fact in left(doubtful)),
            "new": len(left(standing)),
            "removed": len(left(removed)),
        }
        named = taken.union(*doubtful)
        left_out["older"] = sum(n not in named and self._is_open(n) for n in older)
        more = Counter(map(self._path, left(standing)))
        sections = [
            Section("suspects", list(map(self._item, suspects)), left_out=len(left(doubtful))),
            *(
                Section("note", self._in_order(facts), path, more[path])
                for path, facts in _grouped(chosen, self._path).items()
            ),
            Section("removed", self._in_order(gone), left_out=left_out["removed"]),
        ]
        times = (self._arrived(fact[0]) for fact in (*suspects, *chosen, *gone))
        since = min((time for time in times if time >= self._start), default=self._start)
        return Week(
            [section for section in sections if section.items],
            date.fromtimestamp(since),
            {kind: n for kind, n in left_out.items() if n},
            _reference(self._view),
            self._scores,
        )

    def _candidates(self) -> tuple[list[_Fact], list[int]]:
        """The facts that are new, and the versions that are older: open, or judged today."""
        due, older = unjudged(self._view, self._start)
        for wording, verdict in self._view.verdicts.by_wording.items():
            if verdict.at.timestamp() >= self._today:
                (due if self._history.arrived(wording) >= self._start else older).append(wording)
        new, old = (list(map(self._last_holder, wordings)) for wordings in (due, older))
        return [fact for fact in self._facts(new) if not self._is_bare_label(fact)], old

    def _last_holder(self, wording: int) -> int:
        """Words that were fixed today keep their row, which is known by where they last stood."""
        if wording in self._holder:
            return self._holder[wording]
        later = self._history.lineage.descendants([wording])
        return max(n for n in later if self._history.versions[n].wording == wording)

    def _is_bare_label(self, fact: _Fact) -> bool:
        """The label of a long list claims nothing, and is shown with each of its items."""
        if len(fact) > 1 or fact[0] not in self._history.live:
            return False
        entry, snapshot = self._history.entry(fact[0]), self._view.snapshot
        if not is_bare_label(entry.block) or self._risk(fact) >= NOTABLE:
            return False
        return leads_others(snapshot.document(entry.path), entry)

    def _has_news(self, version: int, verdict: Verdict) -> bool:
        """Unlike the queue, a week asks again after `ok`, if the entry has become a suspect."""
        if not self._scores or verdict.is_bad:
            return False
        entry = self._history.entry(version)
        may_change = verdict.value == "unsure" or self._scores.of(entry) >= NOTABLE
        return may_change and self._scores.has_news(entry, verdict.at)

    def _suspects(self, new: Sequence[_Fact], older: Sequence[int]) -> list[_Fact]:
        live = map(self._history.version, self._notable)
        asked = filter(self._is_open, set(older).intersection(live))
        today = (n for n in older if not self._is_open(n) and self._risk([n]) >= NOTABLE)
        fresh = {n for fact in new for n in fact}
        # A new list is judged whole. Of an old one, only what is doubted is asked about.
        found = {*asked, *today, *self._reopened} - fresh
        versions = [*found, *(n for fact in new if self._risk(fact) >= NOTABLE for n in fact)]
        return self._facts((n for n in versions if not self._is_in_conflict(n)), by_doubt=True)

    def _is_in_conflict(self, version: int) -> bool:
        """The Conflicts tab settles that, and no verdict does."""
        entry = self._history.entry(version)
        return self._scores is not None and self._scores.has_finding(entry, "conflict-markers")

    def _facts(self, versions: Iterable[int], by_doubt: bool = False) -> list[_Fact]:
        """Oldest first."""
        history, scores = self._history, self._scores if by_doubt else None

        def key(n: int) -> Hashable:
            return (scores and scores.run_of(history.entry(n))) or fact_key(history, n)

        return list(_grouped(sorted(set(versions)), key).values())

    def _in_turns(self, facts: Sequence[_Fact], room: int) -> list[_Fact]:
        """Folders take turns, and so do the notes in each, so that no large one fills the week."""
        layout = self._view.store.layout
        ordered = sorted(facts, key=lambda fact: (-self._risk(fact), -fact[-1]))
        notes = _grouped(ordered, self._path)
        paths = sorted(notes, key=lambda path: not layout.is_always_loaded(path))

        def turns(path: str) -> list[list[_Fact]]:
            return [notes[path][n : n + _A_TURN] for n in range(0, len(notes[path]), _A_TURN)]

        folders = _grouped(paths, lambda path: path.rpartition("/")[0] or path).values()
        dealt = _alternating(_alternating(map(turns, folder)) for folder in folders)
        return list(chain.from_iterable(dealt))[: max(room, 0)]

    def _risk(self, fact: _Fact) -> float:
        for n in fact:
            if n not in self._risks:
                self._risks[n] = self._score(n)
        return max(self._risks[n] for n in fact)

    def _score(self, version: int) -> float:
        if self._scores is None:
            return NOTABLE * (version in self._reopened)
        entry = self._history.entry(version)
        key = (entry.id, self._history.versions[version].kind == "removed")
        if not self._is_open(version) and key in self._kept:
            return self._kept[key]
        return max(self._scores.of(entry), NOTABLE * (version in self._reopened))

    def _is_open(self, version: int) -> bool:
        return version in self._reopened or self._view.verdicts.on(version) is None

    def _arrived(self, version: int) -> float:
        return self._history.arrived(self._history.versions[version].wording)

    def _is_new(self, fact: _Fact) -> bool:
        return any(self._arrived(n) >= self._start for n in fact)

    def _path(self, fact: _Fact) -> str:
        return self._history.versions[fact[0]].path

    def _in_order(self, facts: Iterable[_Fact]) -> list[Item]:
        return sorted(map(self._item, facts), key=lambda item: (item.entry.path, item.entry.line))

    def _item(self, fact: _Fact) -> Item:
        item = fact_item(self._view, fact)
        item = reopen(item) if any(map(self._is_open, fact)) else item
        suspect = self._scores.worst(item) if self._scores and item.live else None
        return replace(item, risk=self._risk(fact), reasons=suspect.reasons if suspect else ())


def _grouped(things: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups: dict[Key, list[T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


def _alternating(lists: Iterable[Sequence[T]]) -> list[T]:
    """The first of each, then the second of each, and so on."""
    return [thing for turn in zip_longest(*lists) for thing in turn if thing is not None]


def _reference(view: View) -> dict[str, int]:
    """Each by the widest folder that holds nothing else, or by its own path."""
    snapshot = view.snapshot
    notes = [path for path in snapshot.paths if snapshot.role(path) != "log"]
    mixed = {
        above for path in notes if not snapshot.is_reference(path) for above in folders_of(path)
    }
    counts: Counter[str] = Counter()
    for path in filter(snapshot.is_reference, notes):
        name = next((above for above in folders_of(path) if above not in mixed), path)
        counts[name] += len(snapshot.document(path).entries)
    return dict(counts.most_common())
