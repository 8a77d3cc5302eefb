"""What is waiting for a verdict."""

from dataclasses import dataclass
from datetime import date, timedelta

from memtui import clock
from memtui.audit.log import Record
from memtui.audit.verdicts import Verdict
from memtui.audit.view import View
from memtui.git.log import Commit
from memtui.history.history import History, Writer
from memtui.history.lineage import EventKind
from memtui.notes.entry import Entry

BACKLOG_BATCH = 50
FIRST_QUEUE_DAYS = 7
# Words that the reviewer chose through these actions need no second look from them.
_OWN_ACTIONS = ("edit", "resolve")


@dataclass(frozen=True)
class Item:
    """One wording to judge, or one removal by a dream. `kind` says how it came about."""

    version: int
    entry: Entry
    kind: EventKind
    commit: Commit
    writer: Writer
    verdict: Verdict | None
    earlier: Verdict | None
    # Whether the agent still reads this text.
    live: bool
    # Why it deserves a look, most pressing first.
    reasons: tuple[str, ...] = ()
    risk: float = 0


@dataclass(frozen=True)
class Queue:
    """The unjudged items, with those judged today so that progress shows."""

    items: list[Item]
    since: date
    # Older unjudged entries that are not among the items.
    backlog: int


def make_item(view: View, version: int) -> Item:
    history = view.history
    wording = history.versions[version].wording
    commit = history.commit(wording)
    return Item(
        version,
        history.entry(version),
        history.versions[wording].kind,
        commit,
        history.writer(commit),
        view.verdicts.on(version),
        view.verdicts.earlier(version),
        version in history.live,
    )


def build_queue(view: View, backlog_batches: int = 0) -> Queue:
    history, verdicts, versions = view.history, view.verdicts, view.history.versions
    since = queue_start(view)
    start, today = clock.start_of(since), clock.start_of(clock.today())
    by_dreams = [n for n in history.removals if history.commit(n).hash in history.run_of]
    standing = {versions[n].wording: n for n in (*by_dreams, *history.live) if versions[n].judged}
    due, older = [], []
    for wording, version in standing.items():
        if wording in verdicts.by_wording or is_own_correction(view, wording):
            continue
        if history.landed[versions[wording].commit] >= start:
            due.append(version)
        elif version in history.live:
            older.append(version)
    judged_today = [
        standing.get(wording, wording)
        for wording, verdict in verdicts.by_wording.items()
        if verdict.at.timestamp() >= today
    ]
    done_from_backlog = sum(
        history.landed[versions[versions[n].wording].commit] < start for n in judged_today
    )
    room = max(backlog_batches * BACKLOG_BATCH - done_from_backlog, 0)
    offered = sorted(older, key=lambda n: -versions[n].wording)[:room]
    chosen = sorted([*due, *judged_today, *offered], key=lambda n: -versions[n].wording)
    items = [make_item(view, version) for version in chosen]
    items.sort(key=lambda item: (-item.commit.time, item.entry.path, item.entry.line))
    return Queue(items, _shown_start(history, items, since), len(older) - len(offered))


def queue_start(view: View) -> date:
    """Fixed by the first verdict. Until then, the seven days up to the newest commit."""
    for record in view.records:
        if record["type"] == "start":
            try:
                return date.fromisoformat(record["since"])
            except (KeyError, TypeError, ValueError):
                continue
    history = view.history
    steps = zip(history.lineage.commits, history.lineage.steps, strict=True)
    times = (commit.time for commit, step in steps if commit.hash and step.files)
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
    bad = {n for n, verdict in view.verdicts.by_wording.items() if verdict.value != "ok"}
    versions = view.history.versions
    live = [n for n in view.history.live if versions[n].wording in bad] if bad else []
    return [item for n in live if "flag" not in (item := make_item(view, n)).entry.meta]


def _shown_start(history: History, items: list[Item], since: date) -> date:
    """Where this audit begins: the oldest item's day, but no earlier than the queue's start."""
    wordings = (history.versions[history.versions[item.version].wording] for item in items)
    oldest = min((history.landed[wording.commit] for wording in wordings), default=None)
    return since if oldest is None else max(since, date.fromtimestamp(oldest))
