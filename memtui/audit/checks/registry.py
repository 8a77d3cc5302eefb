"""Every check, and how their sightings become findings."""

from collections.abc import Iterable
from dataclasses import replace

from memtui.audit.checks import duplicate, relative_date
from memtui.audit.checks.check import Check, Sighting, Subject
from memtui.audit.checks.finding import Finding, Fix
from memtui.audit.secrets import mask
from memtui.notes.display import one_line
from memtui.notes.text import short_hash

CHECKS = {
    check.code: check
    for check in (
        Check("duplicate", "warning", 20, duplicate.find),
        Check("relative-date", "warning", 30, relative_date.find),
    )
}


def run_check(check: Check, subject: Subject) -> list[Finding]:
    repeats: dict[str, list[Sighting]] = {}
    for sighting in check.find(subject):
        repeats.setdefault(sighting.key, []).append(sighting)
    return [_finding(check, sightings) for sightings in repeats.values()]


def _finding(check: Check, sightings: list[Sighting]) -> Finding:
    first = sightings[0]
    spots = list(dict.fromkeys(spot for sighting in sightings for spot in _spots(sighting)))
    repeated = f" ({len(spots)} places)" if len(sightings) > 1 and len(spots) > 1 else ""
    return Finding(
        short_hash(check.code, first.key),
        check.code,
        first.severity or check.severity,
        *spots[0],
        message=one_line(mask(first.message)) + repeated,
        entries=tuple(dict.fromkeys(entry for sighting in sightings for entry in sighting.entries)),
        places=tuple(f"{path}:{line}" for path, line in spots),
        fix=_joined(sighting.fix for sighting in sightings),
    )


def _spots(sighting: Sighting) -> list[tuple[str, int]]:
    return [sighting.at] if sighting.at else [(e.path, e.line) for e in sighting.entries]


def _joined(offered: Iterable[Fix | None]) -> Fix | None:
    fixes = [fix for fix in offered if fix]
    if not fixes:
        return None
    return replace(
        fixes[0],
        title=one_line(mask(fixes[0].title)),
        edits=tuple(edit for fix in fixes for edit in fix.edits),
        lossless=all(fix.lossless for fix in fixes),
    )
