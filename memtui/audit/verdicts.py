"""Verdict records, and the versions that they judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from memtui.audit.log import Record
from memtui.history.history import History
from memtui.history.lineage import unpack
from memtui.notes.entry import Entry

Judgement = Literal["ok", "wrong", "stale", "noise"]
JUDGEMENTS: tuple[Judgement, ...] = get_args(Judgement)
_FIELDS = {"commit": str, "path": str, "line": int, "hash": str, "by": str, "at": str}


@dataclass(frozen=True)
class Verdict:
    value: Judgement
    by: str
    at: datetime
    note: str = ""


def verdict_record(history: History, version: int, value: str, note: str) -> Record:
    """Anchored by place and hashes, never by a lineage number, and with no copy of the text."""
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
    }


class Verdicts:
    """The standing verdict on each wording."""

    def __init__(self, history: History, records: Iterable[Record]) -> None:
        self._history = history
        self.by_wording: dict[int, Verdict] = {}
        records = [record for record in records if _is_verdict(record)]
        wanted = {record["hash"] for record in records} | {r.get("normal") for r in records}
        holders: dict[str, list[int]] = {}
        for n, version in enumerate(history.versions if records else ()):
            if version.text_hash in wanted or version.normal_hash in wanted:
                for key in {version.text_hash, version.normal_hash}:
                    holders.setdefault(key, []).append(n)
        for record in records:
            alike = holders.get(record["hash"]) or holders.get(record.get("normal", ""), [])
            if (judged := self._anchor(record, alike)) is None:
                continue
            wording = history.versions[judged].wording
            if record["verdict"] == "clear":
                self.by_wording.pop(wording, None)
            else:
                at, note = datetime.fromisoformat(record["at"]), str(record.get("note", ""))
                self.by_wording[wording] = Verdict(record["verdict"], record["by"], at, note)

    def on(self, version: int) -> Verdict | None:
        return self.by_wording.get(self._history.versions[version].wording)

    def of(self, entry: Entry) -> Verdict | None:
        return self.on(self._history.version(entry)) if self.by_wording else None

    def earlier(self, version: int) -> Verdict | None:
        """The latest verdict on other words that `version` came from."""
        versions = self._history.versions
        story = self._history.lineage.ancestors(version) if self.by_wording else []
        others = (n for n in reversed(story) if versions[n].kind != "removed")
        found = (self.on(n) for n in others if versions[n].wording != versions[version].wording)
        return next(filter(None, found), None)

    def _anchor(self, record: Record, alike: Sequence[int]) -> int | None:
        """Which of the versions with this text the record meant."""
        history, versions = self._history, self._history.versions
        is_removal = record.get("about") == "removal"
        alike = [n for n in alike if (versions[n].kind == "removed") == is_removal]
        commit = history.lineage.number.get(record["commit"] or "unknown")
        here = [n for n in alike if versions[n].path == record["path"]]
        if commit is None:
            # Rebased, or judged before it was committed: the same file, by the verdict's time.
            judged_at = datetime.fromisoformat(record["at"]).timestamp()
            alike = [n for n in here if history.commit(n).time <= judged_at][::-1] or here or alike
            if len({versions[n].wording for n in alike}) > 1 and not here:
                return None
        elif written := [n for n in here if versions[n].commit == commit]:
            alike = written
        else:
            # Another matcher saw no new version in that commit, so look at what it held.
            _, packed = history.lineage.tree(commit).get(record["path"], ("", b""))
            alike = [n for n in here if n in unpack(packed)] or here
        return min(alike, key=lambda n: abs(versions[n].line - record["line"]), default=None)


def _is_verdict(record: Record) -> bool:
    if record["type"] != "verdict" or record.get("verdict") not in (*JUDGEMENTS, "clear"):
        return False
    if not all(isinstance(record.get(name), kind) for name, kind in _FIELDS.items()):
        return False
    try:
        return datetime.fromisoformat(record["at"]).tzinfo is not None
    except ValueError:
        return False
