"""The entries first written in a window, in the fixed random order that makes a fair sample."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from memtui import clock
from memtui.audit.queue import is_own_correction
from memtui.audit.view import View
from memtui.errors import MemtuiError
from memtui.history.history import History
from memtui.notes.text import short_hash

BULK_IMPORT_ENTRIES = 30


@dataclass(frozen=True)
class Window:
    """Both days count. None leaves that end open."""

    since: date | None = None
    until: date | None = None
    skip_import: bool = False

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise MemtuiError(f"The window starts on {self.since}, after its end on {self.until}")


class Member(NamedTuple):
    """`shown` is the first judged version, or else the one to judge."""

    origin: int
    shown: int


def origins(history: History, skip_import: bool = False) -> list[int]:
    """The first version of every entry that an audit asks about."""
    versions = history.versions
    found = [
        n
        for n, version in enumerate(versions)
        # An entry that is lifted out of a log starts its audited life then.
        if version.judged and not any(versions[parent].judged for parent in version.parents)
    ]
    if skip_import and import_size(history):
        return [n for n in found if versions[n].commit != versions[found[0]].commit]
    return found


def import_size(history: History) -> int:
    """How many entries the first commit brought, if that looks like an import; otherwise 0."""
    first = next((version.commit for version in history.versions if version.judged), None)
    if first is None:
        return 0
    written = history.versions[: history.lineage.steps[first].version_count]
    size = sum(version.judged for version in written)
    return size if size >= BULK_IMPORT_ENTRIES else 0


def first_week(history: History, skip_import: bool = False) -> Window:
    times = (history.commit(n).time for n in origins(history, skip_import))
    start = date.fromtimestamp(min(times, default=clock.now().timestamp()))
    return Window(start, start + timedelta(days=6), skip_import)


def cohort(view: View, window: Window) -> list[Member]:
    history, versions = view.history, view.history.versions
    start = clock.start_of(window.since) if window.since else float("-inf")
    end = clock.end_of(window.until) if window.until else float("inf")
    born = [
        n for n in origins(history, window.skip_import) if start <= history.commit(n).time < end
    ]
    # The shuffle depends on the text alone, so no cache, rebase or later entry disturbs it.
    born.sort(key=lambda n: short_hash(versions[n].text_hash, versions[n].path))
    return [Member(origin, _shown(view, origin, end)) for origin in born]


def _shown(view: View, origin: int, end: float) -> int:
    history, versions = view.history, view.history.versions
    if origin not in history.lineage.children:
        return origin
    life = [n for n in history.lineage.descendants([origin]) if versions[n].kind != "removed"]
    if (judged := next((n for n in life if view.verdicts.on(n)), None)) is not None:
        return max(n for n in life if versions[n].wording == versions[judged].wording)
    # Judge what the agent believed by the window's end, not the reviewer's repair of it.
    in_time = [n for n in life if history.commit(n).time < end]
    return max(
        (n for n in in_time if not is_own_correction(view, versions[n].wording)), default=origin
    )
