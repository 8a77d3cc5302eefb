"""What waits for a verdict: what is unjudged, and what is asked about again.

`build_queue` lists all of it for the library, and `week` picks a sitting from it for the app.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import filterfalse
from typing import TYPE_CHECKING

from memtui import clock
from memtui.audit.item import NOTABLE, Item, join_facts, make_item, reopen
from memtui.history.history import History, is_curation
from memtui.verdicts.audit_log import Record
from memtui.verdicts.verdict import Verdict
from memtui.view import View

if TYPE_CHECKING:
    from memtui.evidence.suspects import Ranking

BACKLOG_BATCH = 50
FIRST_QUEUE_DAYS = 7
_UNSURE_RESTS = timedelta(days=30)
# Words that the reviewer chose through these actions need no second look from them.
_OWN_ACTIONS = ("edit", "resolve", "fix", "dream")


@dataclass(frozen=True)
class Queue:
    """The unjudged items, with those judged today so that progress shows."""

    items: list[Item]
    since: date
    # Older unjudged entries that are not among the items.
    backlog: int


class _Standing:
    """The wordings that could be asked about, by when they arrived."""

    def __init__(self, history: History) -> None:
        versions, removals = history.versions, history.audited_removals
        # Wording → the version that holds it now.
        self.holder = {versions[n].wording: n for n in _asked(history, (*removals, *history.live))}
        self.oldest_first = sorted(self.holder, key=lambda n: (history.arrived(n), n))
        self.removals = frozenset(removals)
        self.corrections = [n for n in self.holder if history.commit(n).action in _OWN_ACTIONS]


def _asked(history: History, numbers: Iterable[int]) -> list[int]:
    versions, snapshot = history.versions, history.snapshot
    asked = [
        n for n in numbers if versions[n].judged and not snapshot.is_reference(versions[n].path)
    ]
    if not snapshot.layout.has_inert_entries:  # and so no note need be parsed
        return asked
    return [n for n in asked if n not in history.live or not snapshot.is_inert(history.entry(n))]


def holders(view: View) -> dict[int, int]:
    """Each wording that could be asked about, and the version that holds it now."""
    return view.history.derived(_Standing).holder


def build_queue(view: View, backlog_batches: int = 0, ranking: "Ranking | None" = None) -> Queue:
    """Riskiest first; without a `ranking`, newest first."""
    history, judged = view.history, view.verdicts.by_wording
    standing, start = history.derived(_Standing), clock.start_of(queue_start(view))
    due, older = unjudged(view, start)
    today = clock.start_of(clock.today())
    done = [n for n, verdict in judged.items() if verdict.at.timestamp() >= today]
    room = backlog_batches * BACKLOG_BATCH - sum(history.arrived(n) < start for n in done)
    returned = _returned(ranking) if ranking else set()
    if not backlog_batches:
        # Older entries were judged in another window, unless they were here for coming back.
        back = {history.versions[n].wording for n in returned}
        done = [n for n in done if history.arrived(n) >= start or n in back]
    again = reopened(view, returned, partial(_has_news, ranking))
    due += (history.versions[n].wording for n in sorted(again))
    if ranking and room > 0:
        scores = {n: ranking.score(history.entry(standing.holder[n])) for n in older}
        older.sort(key=lambda n: scores[n] if scores[n] >= NOTABLE else 0)
    offered = older[-room:] if room > 0 else []
    wordings = dict.fromkeys([*due, *done, *offered])
    items = [make_item(view, standing.holder.get(n, n)) for n in wordings]
    items = [reopen(item) if item.version in again else item for item in items]
    items = join_facts(history, (_weighed(i, ranking) if ranking else i for i in items))
    items.sort(key=lambda item: (-item.risk, -item.commit.time, item.entry.path, item.entry.line))
    # This audit begins with its oldest item, but no earlier than the queue does.
    oldest = min((time for time in map(history.arrived, wordings) if time >= start), default=start)
    return Queue(items, date.fromtimestamp(oldest), len(older) - len(offered))


def unjudged(view: View, start: float) -> tuple[list[int], list[int]]:
    """The wordings that arrived from `start` on, and the backlog before it. Oldest first."""
    standing = view.history.derived(_Standing)
    split = bisect_left(standing.oldest_first, start, key=view.history.arrived)
    own = {n for n in standing.corrections if is_own_correction(view, n)}
    settled = own | view.verdicts.by_wording.keys()
    # A dream's removal from before the first audit is no entry to catch up on.
    past = settled | standing.removals
    return (
        list(filterfalse(settled.__contains__, standing.oldest_first[split:])),
        list(filterfalse(past.__contains__, standing.oldest_first[:split])),
    )


def reopened(
    view: View, returned: Iterable[int], has_news: Callable[[int, Verdict], bool]
) -> set[int]:
    """The judged versions that wait again.

    Those in dispute, those left `unsure` a month ago, those that `returned` after their verdict,
    and the live ones of which there is news that puts the verdict in doubt.
    """
    history, holder, rested = view.history, holders(view), clock.now() - _UNSURE_RESTS
    back = ((n, view.verdicts.on(n)) for n in returned)
    again = {n for n, old in back if old and old.at.timestamp() < history.commit(n).time}
    for wording, verdict in view.verdicts.by_wording.items():
        if (n := holder.get(wording)) is not None:
            is_unsettled = verdict.sides or (verdict.value == "unsure" and verdict.at <= rested)
            if is_unsettled or (n in history.live and has_news(n, verdict)):
                again.add(n)
    return again


def _returned(ranking: "Ranking") -> set[int]:
    """The comebacks. Where the very words are back, their old verdict must not hide them."""
    back = (e for e, own in ranking.findings.items() if any(f.code == "comeback" for f in own))
    return set(map(ranking.view.history.version, back))


def _has_news(ranking: "Ranking | None", version: int, verdict: Verdict) -> bool:
    if not ranking or verdict.value != "unsure":
        return False
    return ranking.has_evidence_since(ranking.view.history.entry(version), verdict.at)


def _weighed(item: Item, ranking: "Ranking") -> Item:
    if item.kind == "removed":
        why = "A dream removed it" if item.writer == "dream" else "It went in a sharp loss"
        return replace(item, risk=NOTABLE, reasons=(why,))
    if not item.live:
        return item
    return replace(item, risk=ranking.score(item.entry), reasons=ranking.reasons(item.entry))


def queue_start(view: View) -> date:
    """Fixed by the first verdict. Until then, the seven days up to the agent's newest commit."""
    for record in view.records:
        if record["type"] == "start":
            try:
                return date.fromisoformat(record["since"])
            except (KeyError, TypeError, ValueError):
                continue
    commits = (view.history.lineage.commits[n] for n in view.history.active)
    times = (commit.time for commit in commits if commit.hash and not is_curation(commit))
    newest = date.fromtimestamp(max(times, default=clock.now().timestamp()))
    return min(newest, clock.today()) - timedelta(days=FIRST_QUEUE_DAYS - 1)


def start_records(view: View) -> list[Record]:
    """What to store beside the first verdict, so that skipped entries stay in the queue."""
    if any(record["type"] == "start" for record in view.records):
        return []
    return [{"type": "start", "since": queue_start(view).isoformat()}]


def is_own_correction(view: View, wording: int) -> bool:
    commit = view.history.commit(wording)
    return commit.action in _OWN_ACTIONS and commit.email == view.log.identity[1]


def still_believed(view: View) -> list[Item]:
    """Entries judged wrong, stale or noise that the agent still reads, unmarked."""
    bad = {n for n, verdict in view.verdicts.by_wording.items() if verdict.is_bad}
    holder = holders(view)
    live = sorted(holder[n] for n in bad if holder.get(n) in view.history.live)
    return [item for n in live if "flag" not in (item := make_item(view, n)).entry.meta]
