"""`date-passed` and `misdated-log`: what the calendar proves wrong."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import PurePosixPath

from memtui import clock
from memtui.checks.check import Sighting, quote, removal
from memtui.checks.scope import Scope
from memtui.history.ages import written_on
from memtui.history.history import History
from memtui.language.dates import is_dated_record
from memtui.language.prose import DAY, SENTENCE, own_words, remembered
from memtui.language.tense import is_incident
from memtui.notes.dates import NamedDay, named_days, parse_date
from memtui.notes.entry import Entry
from memtui.notes.lifetimes import can_expire
from memtui.notes.outline import leads_others, titles
from memtui.notes.snapshot import Snapshot

# Words just before a day that put it in the future.
_AHEAD = re.compile(
    r"(?i)(?:\b(?:(?:scheduled|planned|booked|set) for|due(?: on| by)?|deadline(?: is)?|expires"
    r"(?: on)?|(?:valid|away|paused|frozen|out) (?:until|through)|will [\w ]{2,30} (?:on|by))"
    r"|(?:^|: )\W*(?:next|upcoming)(?! (?:day|morning|steps?)\b)(?: \w+){0,3}"
    r"|[将定]于|计划[于在]|截止(?:日期|时间)|有效期至|下一?次\w{0,6})"
    r"[\s*:：是为(（—–-]*(?:[A-Z][a-z]{2,8},? )?$"
)
# "Current" dates a reading as often as a plan, so it counts only with a span of days.
_CURRENT = re.compile(r"(?i)\W*(?:(?:current(?:ly)?|ongoing|upcoming|next)\b|当前|目前|本次|即将)")
_UPCOMING = re.compile(r"(?i)\W*(?:upcoming\b[\w &]*|coming up|即将\w*)\W*")
_OVER = re.compile(
    r"(?i)\[x\]|~~|✅|\b(?:done|completed?|cancell?ed|passed|expired|overdue|every|as of|e\.g)\b"
    r"|已|每|截至"
)
_GRACE = timedelta(days=2)
# With no year, a day this long before it was written means next year's.
_LOOKING_BACK = timedelta(days=60)


def find_passed(scope: Scope) -> Iterator[Sighting]:
    sections: dict[tuple[str, tuple[str, ...]], str] = {}
    for entry, day in scope.view.history.derived(_awaited_days):
        if day + _GRACE <= clock.today():
            key = sections.setdefault((entry.path, entry.headings), entry.block.normal)
            message = f"{quote(entry.text)} is written as current or to come, and {day} has passed"
            is_alone = not leads_others(scope.snapshot.document(entry.path), entry)
            is_all = is_alone and len(SENTENCE.findall(entry.text.strip("*_"))) == 1
            yield Sighting(key, message, (entry,), removal((entry,)) if is_all else None)


def _awaited_days(history: History) -> list[tuple[Entry, date]]:
    """The entries that look ahead, each with the last day that it names."""
    snapshot, found = history.snapshot, []
    awaiting = history.store.per_file(snapshot, _awaiting, snapshot.judged_paths).items()
    for entry in (snapshot.document(path).entry_by_index[n] for path, own in awaiting for n in own):
        named = _days(entry.text)
        start = date.min if all(day.year for day in named) else written_on(history, entry)
        if start and (days := [day.on_or_after(_before(start)) for day in named]) and all(days):
            found.append((entry, max(filter(None, days))))
    return found


def _awaiting(snapshot: Snapshot, path: str) -> list[int]:
    note, found = snapshot.document(path), []
    for entry in filter(snapshot.is_judged, note.entries):
        if not _days(entry.text) or can_expire(entry) or is_dated_record(entry):
            continue
        if _looks_ahead(entry.text) or any(map(_UPCOMING.fullmatch, titles(note, entry)[-1:])):
            found.append(entry.index)
    return found


def _before(day: date) -> date:
    return max(day, date.min + _LOOKING_BACK) - _LOOKING_BACK


@remembered
def _days(text: str) -> tuple[NamedDay, ...]:
    """Empty for an entry that tells of the past, or says itself that it is over."""
    is_open = DAY.search(text) and not _OVER.search(text) and not is_incident(text)
    return tuple(named_days(own_words(text))) if is_open else ()


def _looks_ahead(text: str) -> bool:
    days = _days(text)
    if any(_AHEAD.search(text, max(day.start - 60, 0), day.start) for day in days):
        return True
    first, last = days[0], days[-1]
    between = text[first.start + len(first.words) : last.start]
    is_span = (
        re.fullmatch(r"\s*(?:[-–—~至到]|to)\s*", between)
        if len(days) == 2
        else (not re.match(r"\d{4}[-/.]", first.words) and re.search("[-–~至到]", first.words))
    )
    return bool(is_span and _CURRENT.match(text) and len(SENTENCE.findall(text[: first.start])) < 2)


# A backup may lag by weeks, but a model that guesses the date is out by months or years.
_FAR = timedelta(days=90)
_AN_IMPORT = 3


def find_misdated(scope: Scope) -> Iterator[Sighting]:
    history, snapshot = scope.view.history, scope.snapshot
    first: dict[str, int] = {}
    for n, version in enumerate(history.versions):
        first.setdefault(version.path, n)
    odd = {}
    for path in filter(first.__contains__, snapshot.paths):
        named = snapshot.role(path) == "log" and parse_date(PurePosixPath(path).stem)
        commit, is_new = history.commit(first[path]), history.versions[first[path]].kind == "added"
        # What the first commit holds may have been written at any time before.
        if named and is_new and commit.parents and abs(named - commit.date.date()) > _FAR:
            odd[path] = commit
    together = Counter(commit.hash for commit in odd.values())
    for path, commit in odd.items():
        if together[commit.hash] < _AN_IMPORT and not snapshot.is_reference(path):
            message = f"{path} was first written on {commit.date.date()}, so its name misdates it"
            yield Sighting(path, message, at=(path, 1))
