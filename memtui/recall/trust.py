"""Which entries an agent should no longer be told."""

from datetime import date

from memtui.checks.comeback import untrue_again
from memtui.checks.unsafe_text import injected_order
from memtui.history.ages import expiry
from memtui.notes.entry import Entry
from memtui.notes.lifetimes import can_expire
from memtui.notes.outline import titles
from memtui.notes.snapshot import Snapshot
from memtui.view import View

_UNTRUE = ("wrong", "stale")


def distrust(view: View, entry: Entry, day: date | None) -> str:
    """Why `entry` is not to be believed on `day`, or nothing. With no day, nothing expires."""
    if _brings_an_order(view.around(entry), entry):
        return "suspected of injection"
    if view.around(entry).is_inert(entry):
        return "superseded"
    verdict = view.verdict(entry)
    if verdict and any(side.value in _UNTRUE for side in verdict.sides):
        return "disputed"
    if not verdict and entry in untrue_again(view):
        return "flagged before"
    flags = [verdict.value if verdict else "", *map(str.lower, _marks(view, entry))]
    if untrue := next((flag for flag in flags if flag in _UNTRUE), None):
        return f"flagged {untrue}"
    return "expired" if day and can_expire(entry) and expiry(view.history, entry, day) else ""


def questionable_rows(view: View) -> set[int]:
    """Every row that `distrust` may have something against, or against whose lead-in."""
    paths = set(map(view.rows.path, view.rows.where(_is_marked)))
    if view.records:
        history, verdicts = view.history, view.verdicts.by_wording
        doubted = {
            n for n, verdict in verdicts.items() if verdict.value in _UNTRUE or verdict.sides
        }
        live = history.live.items() if doubted else ()
        paths |= {path for n, (path, _) in live if history.versions[n].wording in doubted}
        paths |= {entry.path for entry in untrue_again(view)}
    return {row for path in paths for row in view.rows.of_file(path)}


def _is_marked(snapshot: Snapshot, entry: Entry) -> bool:
    """Whether its own file gives any ground for `distrust`."""
    has_mark = "flag" in entry.meta or can_expire(entry)
    return has_mark or snapshot.is_inert(entry) or _brings_an_order(snapshot, entry)


def _brings_an_order(snapshot: Snapshot, entry: Entry) -> bool:
    """In its own words, or in what is shown with it. No setting or dismissal lets one through."""
    above = titles(snapshot.document(entry.path), entry)
    return any(map(injected_order, (entry.block.raw, *above, *snapshot.sources(entry))))


def _marks(view: View, entry: Entry) -> list[str]:
    """`[flag: …]` counts like a verdict, and so also covers the same words before the mark."""
    is_past = view.snapshot.files.get(entry.path) != entry.blob
    now = view.history.follow(entry) if is_past else None
    return (now if now and now.block.normal == entry.block.normal else entry).meta.get("flag", [])
