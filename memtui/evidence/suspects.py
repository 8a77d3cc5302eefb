"""Every entry, ranked by how likely it is to be bad, with the reasons. The only such ranking.

No verdict changes a score, so the queue keeps its order while a person works through it.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from heapq import nsmallest
from pathlib import Path

from memtui.checks.finding import Finding
from memtui.checks.registry import CHECKS
from memtui.checks.results import findings_by_entry
from memtui.evidence.evidence import Evidence, Signal, from_project
from memtui.evidence.neighbours import Neighbours
from memtui.evidence.reading.doubt import Doubt
from memtui.evidence.reading.record import standing_doubts
from memtui.evidence.signals import OFTEN, Signals, by_project
from memtui.language.secrets import mask
from memtui.notes.entry import Entry
from memtui.project.locate import project_of
from memtui.project.testimony import Testimony, testimonies
from memtui.view import View

_DOUBTED = 100
_WRITTEN_BY_DREAM = 10
_ALWAYS_LOADED = 5
_NO_SOURCE = 2
_ECHO = 2
_MANY = 10
_SOME_SOURCED = 0.1
_ABOUT_DREAMS = ("lossy-dream", "overgeneralised")


@dataclass(frozen=True)
class Suspect:
    """An entry, and what speaks against it. With no `reasons`, nothing does."""

    entry: Entry
    # Up to 100, and above that for a model's doubt or an error such as a secret.
    score: float
    # In plain words, most pressing first.
    reasons: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    # What a model's reading says against it.
    doubt: Doubt | None = None


class Ranking:
    """Cheap to make: what the memory and the project say is kept with the history."""

    def __init__(self, view: View, project: Path | None = None) -> None:
        self.view = view
        self.project = project_of(view.store, project)
        self.neighbours = view.history.derived(Neighbours)
        self.findings = findings_by_entry(view, project)
        self.doubts = standing_doubts(view, self.project)
        self._said = testimonies(self.project, view.history) if self.project else {}

    def suspects(self, limit: int | None = None) -> list[Suspect]:
        """Most doubtful first, less what a verdict has answered."""
        entries = list(filter(self._is_open, self.view.snapshot.judged))
        ranked = nsmallest(len(entries) if limit is None else limit, entries, key=self._order)
        return [self.of(entry) for entry in ranked]

    def _order(self, entry: Entry) -> tuple[float, int]:
        """Of two with nothing else between them, the longer says more that can be wrong."""
        return -self.score(entry), -len(entry.text)

    def _is_open(self, entry: Entry) -> bool:
        verdict = self.view.verdict(entry)
        if verdict is None or verdict.sides:
            return True
        return not verdict.is_bad and self.has_evidence_since(entry, verdict.at)

    def score(self, entry: Entry) -> float:
        """Signals add up as independent chances do, so many slight ones stay below a grave one."""
        weights = [signal.weight for signal in self.signals(entry, sources=False)]
        clear = math.prod(1 - min(weight, 100) / 100 for weight in weights)
        findings = self.findings.get(entry, ())
        errors = (f for f in findings if f.severity == "error" and not _is_echo(f, entry))
        gravest = max((CHECKS[finding.code].weight for finding in errors), default=0)
        return 100 * (1 - clear) + gravest + _DOUBTED * (entry in self.doubts)

    def reasons(self, entry: Entry) -> tuple[str, ...]:
        reasons = [mask(signal.reason) for signal in self.signals(entry) if signal.reason]
        if doubt := self.doubts.get(entry):
            reasons.insert(0, doubt.summary)
        if reasons and self.view.snapshot.is_always_loaded(entry):
            reasons.append("The agent reads it in every session")
        return tuple(dict.fromkeys(reasons))

    def of(self, entry: Entry) -> Suspect:
        doubt = self.doubts.get(entry)
        quotes = [quote for signal in self.signals(entry) for quote in self._quotes(entry, signal)]
        quotes[:0] = [doubt.evidence] if doubt else []
        evidence = tuple({(q.kind, q.place, q.text): q for q in quotes}.values())
        return Suspect(entry, self.score(entry), self.reasons(entry), evidence, doubt)

    def _quotes(self, entry: Entry, signal: Signal) -> list[Evidence]:
        if isinstance(signal.source, Entry):
            return [self.neighbours.quote(entry, signal.source)]
        return from_project(signal.source) if signal.source else []

    @cached_property
    def _own(self) -> Signals:
        (own := self.view.history.derived(Signals)).learn_all()
        return own

    def signals(self, entry: Entry, sources: bool = True) -> list[Signal]:
        """Strongest first. It is quicker if they need not have their `sources`."""
        found = list(self._by_checks(entry))
        # A finding on a pair says all that their likeness would.
        paired = [signal.source for signal in found if isinstance(signal.source, Entry)]
        own = self._own.on(entry, sources or bool(paired))
        found += [signal for signal in own if signal.source not in paired]
        found += [*self._by_origin(entry), self._own.by_company(entry)]
        return sorted(found, key=lambda signal: -signal.weight)

    def _by_checks(self, entry: Entry) -> Iterator[Signal]:
        """What the project proves is a finding, and is dropped here too once that is dismissed."""
        findings = self.findings.get(entry, ())
        proofs = {finding.code for finding in findings if finding.code.startswith("dead-")}
        if said := self._said.get(entry):
            yield from by_project(
                [told for told in said if not told.is_proof or f"dead-{told.name.kind}" in proofs]
            )
        for finding in findings:
            if finding.code not in proofs:
                yield _by_finding(finding, entry)

    def _by_origin(self, entry: Entry) -> Iterator[Signal]:
        history, snapshot = self.view.history, self.view.snapshot
        commit = history.commit(history.wording(entry))
        is_implied = any(f.code in _ABOUT_DREAMS for f in self.findings.get(entry, ()))
        if history.writer(commit) == "dream" and not is_implied:
            yield Signal(_WRITTEN_BY_DREAM, "A dream wrote these words")
        if snapshot.is_always_loaded(entry):
            yield Signal(_ALWAYS_LOADED, "")
        if entry in self._unsourced:
            yield Signal(_NO_SOURCE, "")

    @cached_property
    def _unsourced(self) -> set[Entry]:
        """Where hardly any entry has a source, lacking one does not set an entry apart."""
        snapshot = self.view.snapshot
        lacking = {entry for entry in snapshot.judged if not snapshot.sources(entry)}
        is_usual = len(snapshot.judged) - len(lacking) < len(snapshot.judged) * _SOME_SOURCED
        return set() if is_usual else lacking

    def has_evidence_since(self, entry: Entry, time: datetime) -> bool:
        """Whether anything that speaks against `entry` arrived after `time`."""
        if (doubt := self.doubts.get(entry)) and doubt.at > time:
            return True
        sources = [signal.source for signal in self.signals(entry) if signal.source]
        return any(self._arrived(source) > time.timestamp() for source in sources)

    def _arrived(self, source: Entry | Testimony) -> float:
        if isinstance(source, Entry):
            history = self.view.history
            arrived = self.neighbours.arrived(source)
            if not history.commit(history.wording(source)).hash:
                # What is not committed would seem new at every look.
                with suppress(OSError):
                    return min(arrived, os.path.getmtime(self.view.store.root / source.path))
            return arrived
        if source.changes:
            return source.changes[OFTEN - 1].time
        commit = source.commit or (self.project and source.line and self.project.blame(source.line))
        return commit.time if commit else 0


def _by_finding(finding: Finding, entry: Entry) -> Signal:
    weight = CHECKS[finding.code].weight * (0.5 if finding.severity == "info" else 1)
    if _is_echo(finding, entry):
        return Signal(_ECHO, finding.reason(entry))
    other = next((e for e in finding.entries[:2] if e != entry), None)
    is_pair = finding.code in ("duplicate", "contradiction")
    return Signal(weight, finding.reason(entry), other if is_pair else None)


def _is_echo(finding: Finding, entry: Entry) -> bool:
    """A lost, overlong or copied file says nothing of its many entries, so only one leads."""
    is_wide = finding.code in ("broken-link", "index-overflow") or (
        finding.code == "duplicate" and len(finding.entries) > _MANY
    )
    return is_wide and entry != finding.entries[0]
