"""The error rate of a cohort, with its interval, its basis and its breakdowns."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import takewhile
from typing import Literal

from memtui import clock
from memtui.audit.cohort import Member, Window, cohort, first_week, import_size
from memtui.audit.growth import Growth, growth
from memtui.audit.item import Item, fact_item, fact_verdict
from memtui.discovery.instructions import whole_load
from memtui.git.log import Commit
from memtui.notes.loading import TotalLoad
from memtui.verdicts.verdict import JUDGEMENTS, Verdict
from memtui.view import View

Basis = Literal["complete", "sample", "picked"]
_Z_95 = 1.959964
_WANTED_MARGIN = 0.1


@dataclass(frozen=True)
class Rate:
    total: int
    ok: int
    wrong: int
    stale: int
    noise: int
    # Answered, but with nothing to count: these stay out of the rate.
    unsure: int = 0
    disputed: int = 0

    @property
    def counts(self) -> dict[str, int]:
        """By verdict. The last two are named only where there are any."""
        apart = {"unsure": self.unsure, "disputed": self.disputed}
        counted = {"ok": self.ok, "wrong": self.wrong, "stale": self.stale, "noise": self.noise}
        return counted | {value: n for value, n in apart.items() if n}

    @property
    def reviewed(self) -> int:
        return self.ok + self.wrong + self.stale + self.noise

    @property
    def error_rate(self) -> float | None:
        """(wrong + stale) / reviewed. Nothing reviewed means no rate."""
        return (self.wrong + self.stale) / self.reviewed if self.reviewed else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval."""
        return None if self.error_rate is None else _wilson(self.error_rate, self.reviewed)

    @property
    def noise_rate(self) -> float | None:
        return self.noise / self.reviewed if self.reviewed else None

    @property
    def needed(self) -> int:
        """More verdicts for an interval of ±10 points, if the rate holds; or all that are left."""
        share = 0.5 if self.error_rate is None else self.error_rate
        size = max(self.reviewed, 1)
        while (bounds := _wilson(share, size))[1] - bounds[0] > 2 * _WANTED_MARGIN:
            size += 1
        return min(size - self.reviewed, self.total - sum(self.counts.values()))


def _wilson(share: float, size: int) -> tuple[float, float]:
    pull = _Z_95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return 0 if share == 0 else centre - margin, 1 if share == 1 else centre + margin


@dataclass(frozen=True)
class Report:
    window: Window
    rate: Rate
    # None while nothing is reviewed.
    basis: Basis | None
    by_writer: dict[str, Rate]
    by_agent: dict[str, Rate]
    by_file: dict[str, Rate]
    # Keyed by each week's Monday.
    by_week: dict[str, Rate]
    flagged: list[Item]
    # The unbroken start of the shuffle: a fair sample, whatever else was picked.
    fair: Rate
    reviewers: tuple[str, ...]
    last_judged: date | None
    view: View = field(compare=False, repr=False)

    @property
    def breakdowns(self) -> dict[str, dict[str, Rate]]:
        return {name: getattr(self, f"by_{name}") for name in ("writer", "agent", "file", "week")}

    @property
    def growth(self) -> Growth:
        return self.view.history.derived(growth)

    @property
    def load(self) -> TotalLoad:
        """What every session reads today."""
        return whole_load(self.view.store, self.view.snapshot)


@dataclass(frozen=True)
class FirstWeek:
    """How far the first week's audit has come."""

    window: Window
    # Today's place in the week, from 1. Past 7, the week is over.
    day: int
    rate: Rate
    # How many entries the first commit brought, if that looks like an import; otherwise 0.
    import_size: int


def first_week_progress(view: View, skip_import: bool) -> FirstWeek:
    window = first_week(view.history, skip_import)
    day = (clock.today() - (window.since or clock.today())).days + 1
    return FirstWeek(
        window, day, _rate(_verdicts(view, window).values()), import_size(view.history)
    )


def build_report(view: View, window: Window) -> Report:
    history, versions = view.history, view.history.versions
    verdicts = _verdicts(view, window)

    def breakdown(label: Callable[[Member], str]) -> dict[str, Rate]:
        groups: dict[str, list[Verdict | None]] = {}
        for member, verdict in verdicts.items():
            groups.setdefault(label(member), []).append(verdict)
        return {name: _rate(groups[name]) for name in sorted(groups)}

    def week(member: Member) -> str:
        day = date.fromtimestamp(history.written(member.origin))
        return (day - timedelta(days=day.weekday())).isoformat()

    def commit(member: Member) -> Commit:
        return history.commit(versions[member.shown[0]].wording)

    given = [one for found in verdicts.values() if found for one in found.sides or [found]]
    return Report(
        window,
        _rate(verdicts.values()),
        _basis([verdict is not None for verdict in verdicts.values()]),
        breakdown(lambda member: history.writer(commit(member))),
        breakdown(lambda member: history.agent(commit(member))),
        breakdown(lambda member: versions[member.shown[0]].path),
        breakdown(week),
        [fact_item(view, m.shown) for m, found in verdicts.items() if found and found.is_bad],
        _rate(list(takewhile(bool, verdicts.values()))),
        tuple(sorted({verdict.by for verdict in given})),
        max((verdict.at.date() for verdict in given), default=None),
        view,
    )


def _verdicts(view: View, window: Window) -> dict[Member, Verdict | None]:
    """In the shuffle's order."""
    return {member: fact_verdict(view, member.shown) for member in cohort(view, window)}


def _rate(found: Collection[Verdict | None]) -> Rate:
    counts = Counter[str](verdict.value for verdict in found if verdict)
    return Rate(len(found), *(counts[value] for value in (*JUDGEMENTS, "disputed")))


def _basis(judged: list[bool]) -> Basis | None:
    """`judged` follows the shuffle, where only an unbroken start is a fair sample."""
    if not any(judged):
        return None
    if all(judged):
        return "complete"
    return "sample" if all(judged[: sum(judged)]) else "picked"
