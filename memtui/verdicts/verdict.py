"""Verdict records, and the versions that they judge."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Literal, get_args

from memtui.history.history import History
from memtui.history.lineage import unpack
from memtui.notes.entry import Entry
from memtui.verdicts.audit_log import Record
from memtui.verdicts.older_parser import versions_now

Judgement = Literal["ok", "wrong", "stale", "noise", "unsure"]
JUDGEMENTS: tuple[Judgement, ...] = get_args(Judgement)
# What two people's opposite judgements add up to.
Standing = Judgement | Literal["disputed"]
Fault = Literal["wrong", "stale", "noise"]
BAD: tuple[Fault, ...] = get_args(Fault)
# A record may also take a verdict back, or open again the dispute that a verdict settled.
RECORDED = (*JUDGEMENTS, "clear", "disputed")
_FIELDS = {"commit": str, "path": str, "line": int, "hash": str, "by": str, "at": str}


@dataclass(frozen=True)
class Verdict:
    value: Standing
    by: str
    at: datetime
    note: str = ""
    # For a dispute: each person's verdict.
    sides: tuple["Verdict", ...] = ()

    @property
    def is_bad(self) -> bool:
        """Whether the entry should be corrected or removed."""
        return self.value in BAD


# By each record's order and giver: two clones may well reach the same order.
_Given = dict[tuple[int, str], Verdict]


def verdict_record(verdicts: "Verdicts", version: int, value: str, note: str) -> Record:
    """Anchored by place and hashes, never by a lineage number, and with no copy of the text."""
    history = verdicts.history
    record = history.versions[version]
    return {
        "type": "verdict",
        "verdict": value,
        "about": "removal" if record.kind == "removed" else "text",
        "commit": history.commit(version).hash,
        "path": record.path,
        "line": record.line,
        "hash": record.text_hash,
        "normal": record.normal_hash,
        "note": note,
        "replaces": verdicts.orders(version),
    }


class Verdicts:
    """The standing verdict on each wording.

    A verdict replaces its giver's earlier one, and those of others that were in sight when it was
    given. Opposite verdicts that never met are a dispute, which no clock settles.
    """

    def __init__(self, history: History, records: Iterable[Record]) -> None:
        self.history = history
        # By wording.
        self._given: dict[int, _Given] = {}
        disputes: dict[int, _Given] = {}
        for record, wording, verdict in history.derived(_Anchors).read_all(records):
            if verdict and verdict.value == "disputed":
                given = disputes.get(wording) or self._given.get(wording, {})
            else:
                given = _after(self._given.get(wording, {}), record, verdict)
            self._given[wording] = given
            if len(given) > 1 and _standing(given).sides:
                disputes[wording] = given
        self.by_wording = {n: _standing(given) for n, given in self._given.items() if given}

    def orders(self, version: int) -> list[int]:
        """The records behind the verdict that stands."""
        return [order for order, _ in self._given.get(self.history.versions[version].wording, ())]

    def on(self, version: int) -> Verdict | None:
        return self.by_wording.get(self.history.versions[version].wording)

    def of(self, entry: Entry) -> Verdict | None:
        return self.on(self.history.version(entry)) if self.by_wording else None

    def earlier(self, version: int) -> Verdict | None:
        """The latest verdict on other words that `version` came from."""
        versions = self.history.versions
        story = self.history.lineage.ancestors(version) if self.by_wording else []
        others = (n for n in reversed(story) if versions[n].kind != "removed")
        found = (self.on(n) for n in others if versions[n].wording != versions[version].wording)
        return next(filter(None, found), None)


def _after(given: _Given, record: Record, new: Verdict | None) -> _Given:
    # A record that does not say what it saw, and takes a verdict back, took back the one shown.
    seen = record.get("replaces", [] if new else [order for order, _ in given])
    seen = seen if isinstance(seen, list) else []
    kept = {n: old for n, old in given.items() if old.by != record["by"] and n[0] not in seen}
    return kept | {(record["order"], record["by"]): new} if new else kept


def _standing(given: _Given) -> Verdict:
    """The latest, though a doubt gives way to anyone's answer."""
    answers = [v for v in given.values() if v.value != "unsure"] or list(given.values())
    if len({verdict.is_bad for verdict in answers}) == 1:
        return answers[-1]
    names = " and ".join(verdict.by for verdict in answers)
    said = (f"{v.by}: {v.value}" + (f" ({v.note})" if v.note else "") for v in answers)
    return Verdict("disputed", names, answers[-1].at, "; ".join(said), tuple(answers))


class _Anchors:
    """Finds the wording that each record judges, once for all the views of one history."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._read: dict[tuple[int, str], tuple[Record, list[int], Verdict | None]] = {}
        self._indexes: dict[str, dict[str, list[int]]] = {}

    def read_all(self, records: Iterable[Record]) -> Iterator[tuple[Record, int, Verdict | None]]:
        for record in (record for record in records if record["type"] == "verdict"):
            wordings, verdict = self.read(record)
            yield from ((record, wording, verdict) for wording in wordings)

    def read(self, record: Record) -> tuple[list[int], Verdict | None]:
        """No wording: the record is damaged, or about other words. No verdict: it clears one."""
        key = (record["order"], str(record.get("by")))
        if key not in self._read or self._read[key][0] != record:
            self._read[key] = (record, *self._interpret(record))
        return self._read[key][1:]

    def _interpret(self, record: Record) -> tuple[list[int], Verdict | None]:
        if not _is_verdict(record):
            return [], None
        if (version := self._version(record)) is not None:
            judged = [version]
        else:
            judged = versions_now(self._history, record, self._having("path", record["path"]))
        at, note = datetime.fromisoformat(record["at"]), str(record.get("note", ""))
        value = record["verdict"]
        verdict = None if value == "clear" else Verdict(value, record["by"], at, note)
        return [self._history.versions[n].wording for n in judged], verdict

    def _having(self, field: str, value: str) -> list[int]:
        """The versions with that value in a field."""
        if field not in self._indexes:
            index: dict[str, list[int]] = {}
            for n, own in enumerate(map(attrgetter(field), self._history.versions)):
                index.setdefault(own, []).append(n)
            self._indexes[field] = index
        return self._indexes[field].get(value, [])

    def _version(self, record: Record) -> int | None:
        """Which of the versions with these words the record meant."""
        history, versions = self._history, self._history.versions
        is_removal = record.get("about") == "removal"
        alike = self._having("normal_hash", str(record.get("normal")))
        # For records from a memtui that told formatting from wording in another way.
        alike = alike or self._having("text_hash", record["hash"])
        alike = [n for n in alike if (versions[n].kind == "removed") == is_removal]
        here = [n for n in alike if versions[n].path == record["path"]]
        commit = history.lineage.number.get(record["commit"] or "unknown")
        if commit is None:
            # Rebased, or judged before it was committed. In other files, only a lone match counts.
            is_lone = len({versions[n].wording for n in alike}) == 1
            candidates = here or (alike if is_lone else [])
        elif not (candidates := [n for n in here if versions[n].commit == commit]):
            # Another matcher saw no new version in that commit, so look at what it held.
            _, packed = history.lineage.tree(commit).get(record["path"], ("", b""))
            candidates = [n for n in here if n in unpack(packed)] or here
        judged_at = datetime.fromisoformat(record["at"]).timestamp()

        def distance(n: int) -> tuple[int, float]:
            return abs(versions[n].line - record["line"]), abs(history.commit(n).time - judged_at)

        return min(candidates, key=distance, default=None)


def is_damaged(record: Record) -> bool:
    return record["type"] == "verdict" and not _is_verdict(record)


def _is_verdict(record: Record) -> bool:
    if record.get("verdict") not in RECORDED:
        return False
    if not all(isinstance(record.get(name), kind) for name, kind in _FIELDS.items()):
        return False
    try:
        return datetime.fromisoformat(record["at"]).tzinfo is not None
    except ValueError:
        return False
