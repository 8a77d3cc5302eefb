"""Every check, and how their sightings become findings."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from memtui.changes.edits import Append
from memtui.checks import (
    comeback,
    contradiction,
    copied_notes,
    dead_names,
    duplicate,
    junk,
    links,
    lossy_dream,
    malformed,
    past_dates,
    sharp_loss,
    sizes,
    time_bound,
    unsafe_text,
)
from memtui.checks.check import Check, Sighting
from memtui.checks.finding import Finding, Fix
from memtui.checks.scope import Scope
from memtui.language.secrets import mask
from memtui.notes.display import one_line
from memtui.notes.entry import Entry
from memtui.notes.reference import is_write_up
from memtui.notes.snapshot import Files, Snapshot
from memtui.notes.text import short_hash

_MANY = 4
# In a write-up, what these see is only a hint.
_ABOUT_THE_PRESENT = (
    *("dead-path", "dead-command", "dead-symbol", "date-passed"),
    *("relative-date", "transient", "contradiction", "duplicate"),
)
CHECKS = {
    check.code: check
    for check in (
        Check("comeback", "error", 1000, comeback.find, settled_by_ok=True, looks_outside=True),
        Check("injection", "error", 95, unsafe_text.find_injections),
        Check("secret", "error", 90, unsafe_text.find_secret_text),
        Check("hidden-text", "error", 85, unsafe_text.find_hidden),
        Check("conflict-markers", "error", 75, malformed.find_markers),
        Check("index-overflow", "error", 15, sizes.find_overflow),
        Check("missing-index", "error", 0, sizes.find_missing),
        Check(
            "overgeneralised", "warning", 70, lossy_dream.find_overgeneralised, settled_by_ok=True
        ),
        Check("contradiction", "warning", 65, contradiction.find),
        Check("lossy-dream", "warning", 60, lossy_dream.find_losses, settled_by_ok=True),
        Check("sharp-loss", "warning", 55, sharp_loss.find, looks_outside=True),
        Check("dead-path", "warning", 50, partial(dead_names.find, "path"), looks_outside=True),
        Check(
            "dead-command", "warning", 50, partial(dead_names.find, "command"), looks_outside=True
        ),
        Check("dead-symbol", "warning", 50, partial(dead_names.find, "symbol"), looks_outside=True),
        Check("junk", "warning", 80, junk.find),
        Check("date-passed", "warning", 55, past_dates.find_passed, looks_outside=True),
        Check("transient", "warning", 45, time_bound.find_transient, settled_by_ok=True),
        Check("relative-date", "warning", 40, time_bound.find_relative_dates),
        Check("broken-link", "warning", 35, links.find_broken),
        Check(
            "duplicate",
            "warning",
            30,
            duplicate.find,
            find_outside=copied_notes.find_in_instructions,
        ),
        Check("bad-metadata", "warning", 25, malformed.find_bad_metadata),
        Check("misdated-log", "warning", 0, past_dates.find_misdated),
        Check("bad-markup", "warning", 0, malformed.find_bad_markup),
        Check("encoding", "warning", 0, malformed.find_bad_encoding),
        Check("index-bloat", "warning", 0, sizes.find_bloat),
        Check("heavy-load", "warning", 0, sizes.find_heavy_load, looks_outside=True),
        Check("orphan", "warning", 0, links.find_orphans),
        Check("catch-all", "info", 0, sizes.find_catch_all),
    )
}


def run_check(check: Check, scope: Scope) -> list[Finding]:
    repeats: dict[str, list[Sighting]] = {}
    for sighting in check.find(scope):
        if check.code in _ABOUT_THE_PRESENT and _is_of_its_time(scope.snapshot, sighting):
            sighting = replace(sighting, is_hint=True)
        repeats.setdefault(sighting.key, []).append(sighting)
    return [_finding(check, sightings) for sightings in repeats.values()]


def _is_of_its_time(snapshot: Snapshot, sighting: Sighting) -> bool:
    notes = map(snapshot.document, {entry.path for entry in sighting.entries})
    return any(is_write_up(snapshot.layout, note) for note in notes)


def _finding(check: Check, sightings: list[Sighting]) -> Finding:
    first = min(sightings, key=lambda sighting: sighting.is_hint)
    sightings = [first, *(sighting for sighting in sightings if sighting is not first)]
    spots = list(dict.fromkeys(spot for sighting in sightings for spot in _spots(sighting)))
    repeated = f" ({len(spots)} places)" if len(sightings) > 1 and len(spots) > 1 else ""
    return Finding(
        short_hash(check.code, first.key),
        check.code,
        "info" if first.is_hint else first.severity or check.severity,
        *spots[0],
        message=one_line(mask(first.message)) + repeated,
        entries=tuple(dict.fromkeys(entry for sighting in sightings for entry in sighting.entries)),
        places=tuple(f"{path}:{line}" for path, line in spots),
        fix=_joined(sighting.fix for sighting in sightings),
        is_hint=first.is_hint,
        _cause=first.cause,
        _reasons={
            entry: one_line(mask(sighting.reasons.get(entry, sighting.message)))
            for sighting in reversed(sightings)
            for entry in sighting.entries
        },
    )


def by_cause(findings: Iterable[Finding]) -> list[Finding]:
    """Many findings with one cause become one, with one fix, where the first of them stood."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    listed = list(findings)
    for finding in (finding for finding in listed if finding._cause):
        groups.setdefault((finding.code, finding._cause), []).append(finding)
    gathered = []
    for finding in listed:
        parts = groups.get((finding.code, finding._cause), [])
        if len(parts) < _MANY:
            gathered.append(finding)
        elif finding is parts[0]:
            gathered.append(_as_one(parts))
    return gathered


def _as_one(parts: list[Finding]) -> Finding:
    first, fixes, edited = parts[0], [], set[Entry]()
    for fix in filter(None, (part.fix for part in parts)):
        # An entry takes one edit at a time. What is left is found again afterwards.
        own = {edit.entry for edit in fix.edits if not isinstance(edit, Append)}
        if edited.isdisjoint(own):
            fixes.append(fix)
            edited |= own
    whole = _joined(fixes)
    if whole and (len({fix.title for fix in fixes}) > 1 or len(fixes) < len(parts)):
        title = f"Fix {len(fixes)} of the {len(parts)}. The first: {whole.title}"
        whole = replace(whole, title=title)
    return replace(
        first,
        id=short_hash(first.code, "cause", first._cause),
        message=f"{len(parts)} {one_line(mask(first._cause))}. The first: {first.message}",
        entries=tuple(dict.fromkeys(entry for part in parts for entry in part.entries)),
        places=tuple(dict.fromkeys(place for part in parts for place in part.places)),
        fix=whole,
        _reasons={entry: part.reason(entry) for part in parts for entry in part.entries},
        _parts=tuple(part.id for part in parts),
    )


def _spots(sighting: Sighting) -> list[tuple[str, int]]:
    return [sighting.at] if sighting.at else [(e.path, e.line) for e in sighting.entries]


def _joined(offered: Iterable[Fix | None]) -> Fix | None:
    fixes = [fix for fix in offered if fix]
    if not fixes:
        return None
    # Two sightings may bring the very same edit.
    edits = {repr(edit): edit for fix in fixes for edit in fix.edits}.values()
    return replace(
        fixes[0],
        title=one_line(mask(fixes[0].title)),
        edits=tuple(edits),
        keeps=tuple(dict.fromkeys(entry for fix in fixes for entry in fix.keeps)),
        lossless=all(fix.lossless for fix in fixes),
        rewrite=partial(_in_turn, fixes) if any(fix.rewrite for fix in fixes) else None,
    )


def _in_turn(fixes: list[Fix], snapshot: Snapshot) -> Files:
    files: dict[str, bytes | None] = {}
    for fix in fixes:
        files |= replace(fix, keeps=()).plan(snapshot.with_files(files) if files else snapshot)
    return files
