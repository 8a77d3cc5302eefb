"""The findings that stand: checks that are off, and findings that were dismissed, are left out."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args
from weakref import WeakKeyDictionary

from memtui.checks.check import Check
from memtui.checks.finding import Finding, Severity
from memtui.checks.registry import CHECKS, by_cause, run_check
from memtui.checks.scope import Scope
from memtui.config import config_path
from memtui.errors import MemtuiError
from memtui.history.history import History
from memtui.notes.entry import Entry
from memtui.project.locate import project_of
from memtui.project.project import Project
from memtui.verdicts.audit_log import Record
from memtui.view import View

ByEntry = dict[Entry, list[Finding]]
_by_entry: WeakKeyDictionary[View, tuple[Project | None, ByEntry]] = WeakKeyDictionary()


def findings(view: View, project: Path | None = None) -> list[Finding]:
    """What needs attention, gravest first."""
    return by_cause(finding for finding in standing(view, project) if not finding.is_hint)


def standing(
    view: View, project: Path | None = None, codes: Iterable[str] | None = None
) -> list[Finding]:
    """Each by itself, and hints too, less what has been answered. `codes` picks some checks."""
    gone = dismissed_ids(view)
    found = every_finding(view, project, codes)
    return [f for f in found if f.id not in gone and not _is_settled(view, f)]


def dismissed_findings(view: View, project: Path | None = None) -> list[Finding]:
    gone = dismissed_ids(view)
    return by_cause(finding for finding in every_finding(view, project) if finding.id in gone)


def findings_by_id(view: View, project: Path | None = None) -> dict[str, Finding]:
    lists = (every_finding, dismissed_findings, findings)
    return {finding.id: finding for listing in lists for finding in listing(view, project)}


def findings_on(view: View, entry: Entry) -> list[Finding]:
    found = findings_by_entry(view).get(entry, ())
    return [f for f in found if not (f.is_hint or _is_settled(view, f))]


def findings_by_entry(view: View, project: Path | None = None) -> ByEntry:
    """Less the dismissed ones, but with hints and those that a verdict has answered."""
    witness = project_of(view.store, project)
    if view not in _by_entry or _by_entry[view][0] is not witness:
        gone, found = dismissed_ids(view), ByEntry()
        for finding in every_finding(view, project):
            for entry in finding.entries if finding.id not in gone else ():
                found.setdefault(entry, []).append(finding)
        _by_entry[view] = (witness, found)
    return _by_entry[view][1]


def every_finding(
    view: View, project: Path | None = None, codes: Iterable[str] | None = None
) -> list[Finding]:
    """With those that a dismissal or a verdict has answered."""
    scope, known = Scope(view, project), view.history.derived(_by_check)
    off = _named(view.store.config.checks_off, f"{config_path()}: `checks_off`")
    found = []
    for check in CHECKS.values() if codes is None else _named(codes, "`codes`"):
        if check in off:
            continue
        if check.looks_outside:
            found += run_check(check, scope)
        else:
            if check.code not in known:
                known[check.code] = run_check(check, scope)
            found += known[check.code]
            if check.find_outside:
                found += run_check(replace(check, find=check.find_outside), scope)
    return sorted(found, key=_gravest_first)


def _by_check(_: History) -> dict[str, list[Finding]]:
    """Kept with the history, which outlives a verdict, so that a verdict costs no second check."""
    return {}


def _gravest_first(finding: Finding) -> tuple[int, float, str, int]:
    gravity = get_args(Severity).index(finding.severity)
    return gravity, -CHECKS[finding.code].weight, finding.path, finding.line


def dismissal_records(finding: Finding, dismissed: bool) -> list[Record]:
    """One for each of its parts, so that a later fault with the same cause is still reported."""
    return [
        {"type": "dismissal", "id": name, "code": finding.code, "dismissed": dismissed}
        for name in finding._parts or [finding.id]
    ]


def dismissed_ids(view: View) -> set[str]:
    records = (record for record in view.records if record["type"] == "dismissal")
    latest = {str(record.get("id")): record.get("dismissed") for record in records}
    return {name for name, dismissed in latest.items() if dismissed}


def _is_settled(view: View, finding: Finding) -> bool:
    if not (CHECKS[finding.code].settled_by_ok and finding.entries):
        return False
    return all(verdict and verdict.value == "ok" for verdict in map(view.verdict, finding.entries))


def _named(codes: Iterable[str], origin: str) -> list[Check]:
    try:
        return [CHECKS[code] for code in dict.fromkeys(codes)]
    except KeyError as error:
        hint = f"The checks are: {', '.join(sorted(CHECKS))}."
        raise MemtuiError(f"{origin} names {error}, which is no check", hint) from None
