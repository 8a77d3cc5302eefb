"""An item: one thing that a reviewer is asked to judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memtui.git.log import Commit
from memtui.history.builder import text_hash
from memtui.history.history import History, Writer
from memtui.history.lineage import EventKind
from memtui.notes.entry import Entry
from memtui.notes.facts import WHOLE_NOTE, Fact
from memtui.verdicts.verdict import Verdict
from memtui.view import View

# A suspect's score from which it is worth a person's time, however old the entry.
NOTABLE = 25
_WORST_FIRST = ("wrong", "stale", "disputed", "noise", "unsure", "ok")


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
    # For a note that is one fact, or a label with its list: the entries that a verdict covers.
    fact: Fact | None = None

    @property
    def entries(self) -> tuple[Entry, ...]:
        """All that a verdict on it covers."""
        return self.fact.entries if self.fact else (self.entry,)


def make_item(view: View, version: int) -> Item:
    history = view.history
    wording = history.versions[version].wording
    commit, entry = history.commit(wording), history.entry(version)
    is_whole_note = fact_key(history, version) == (history.versions[version].path, WHOLE_NOTE)
    return Item(
        version,
        entry,
        history.versions[wording].kind,
        commit,
        history.writer(commit),
        view.verdicts.on(version),
        view.verdicts.earlier(version),
        version in history.live,
        fact=view.around(entry).fact(entry.path) if is_whole_note else None,
    )


def reopen(item: Item) -> Item:
    return replace(item, verdict=None, earlier=item.verdict or item.earlier)


def fact_key(history: History, version: int) -> object:
    """Equal for the versions that take one verdict. A removal is always judged by itself."""
    record = history.versions[version]
    return (record.path, record.fact) if record.fact and record.kind != "removed" else version


def fact_verdict(view: View, versions: Iterable[int]) -> Verdict | None:
    """A fact is as bad as the worst of its entries that were judged."""
    given = filter(None, map(view.verdicts.on, versions))
    return min(given, key=lambda verdict: _WORST_FIRST.index(verdict.value), default=None)


def fact_item(view: View, versions: Sequence[int]) -> Item:
    item = _joined([make_item(view, n) for n in versions])
    return replace(item, verdict=fact_verdict(view, versions))


def join_facts(history: History, items: Iterable[Item]) -> list[Item]:
    """The items of one fact become one, which is open while any of them is."""
    groups: dict[object, list[Item]] = {}
    for item in items:
        groups.setdefault(fact_key(history, item.version), []).append(item)
    return [_joined(parts) for parts in groups.values()]


def _joined(parts: list[Item]) -> Item:
    if len(parts) == 1:
        return parts[0]
    first, *_ = in_order = sorted(parts, key=lambda part: part.entry.line)
    parts = sorted(parts, key=lambda part: -part.risk)
    return replace(
        first,
        verdict=first.verdict if all(part.verdict for part in parts) else None,
        risk=parts[0].risk,
        reasons=tuple(dict.fromkeys(reason for part in parts for reason in part.reasons)),
        fact=first.fact or Fact(tuple(part.entry for part in in_order), ""),
    )


def judged_versions(history: History, subject: Item | Entry) -> list[int]:
    """What a verdict on `subject` judges. An item may come from an earlier view."""
    if isinstance(subject, Entry):
        return [history.version(subject)]
    others = (entry for entry in subject.entries if entry != subject.entry)
    return [_version_now(history, subject), *map(history.version, others)]


def _version_now(history: History, item: Item) -> int:
    """The item's own number while that holds, since the same bytes can recur as other versions."""
    if item.commit.hash and item.version < len(history.versions):
        record = history.versions[item.version]
        same_commit = history.commit(record.wording).hash == item.commit.hash
        if same_commit and record.text_hash == text_hash(item.entry.text):
            return item.version
    version = history.version(item.entry)
    return (history.removal_of(version) or version) if item.kind == "removed" else version
