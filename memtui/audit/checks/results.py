"""The findings that stand: checks that are off, and findings that were dismissed, are left out."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args
from weakref import WeakKeyDictionary

from memtui.audit.checks.check import Check, Subject
from memtui.audit.checks.finding import Finding, Severity
from memtui.audit.checks.registry import CHECKS, run_check
from memtui.audit.log import Record
from memtui.audit.view import View
from memtui.errors import MemtuiError
from memtui.notes.snapshot import Snapshot

# Views share a snapshot until a file or a commit changes, so a verdict costs no second check.
_found: WeakKeyDictionary[Snapshot, dict[str, list[Finding]]] = WeakKeyDictionary()
# These also read the verdicts or the project, which can change while the snapshot does not.
_ALWAYS_RUN = ("comeback", "dead-path")


def findings(
    view: View, project: Path | None = None, codes: Iterable[str] | None = None
) -> list[Finding]:
    """What needs attention, gravest first. `codes` picks some of the checks."""
    gone = dismissed_ids(view)
    found = every_finding(view, project, codes)
    return [f for f in found if f.id not in gone and not _is_settled(view, f)]


def every_finding(
    view: View, project: Path | None = None, codes: Iterable[str] | None = None
) -> list[Finding]:
    """With those that a dismissal or a verdict has answered."""
    subject, known = Subject(view, project), _found.setdefault(view.snapshot, {})
    off = _named(view.store.config.checks_off)
    found = []
    for check in _named(CHECKS if codes is None else codes):
        if check in off:
            continue
        if check.code in _ALWAYS_RUN:
            found += run_check(check, subject)
            continue
        if check.code not in known:
            known[check.code] = run_check(check, subject)
        found += known[check.code]
    gravity = get_args(Severity).index
    return sorted(
        found, key=lambda f: (gravity(f.severity), -CHECKS[f.code].weight, f.path, f.line)
    )


def dismissal_record(finding: Finding, dismissed: bool) -> Record:
    return {"type": "dismissal", "id": finding.id, "code": finding.code, "dismissed": dismissed}


def dismissed_ids(view: View) -> set[str]:
    records = (record for record in view.records if record["type"] == "dismissal")
    latest = {str(record.get("id")): record.get("dismissed") for record in records}
    return {name for name, dismissed in latest.items() if dismissed}


def _is_settled(view: View, finding: Finding) -> bool:
    if not CHECKS[finding.code].settled_by_ok:
        return False
    return all(verdict and verdict.value == "ok" for verdict in map(view.verdict, finding.entries))


def _named(codes: Iterable[str]) -> list[Check]:
    try:
        return [CHECKS[code] for code in dict.fromkeys(codes)]
    except KeyError as error:
        hint = f"The checks are: {', '.join(sorted(CHECKS))}."
        raise MemtuiError(f"There is no check called {error}", hint) from None
