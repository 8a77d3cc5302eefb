"""`comeback`: what a person removed, corrected or reverted has returned, by whatever way."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from memtui.checks.check import Sighting, quote, removal
from memtui.checks.rewrites import as_written, last_written
from memtui.checks.scope import Scope
from memtui.git.log import Commit
from memtui.history.history import History
from memtui.history.lineage import unpack
from memtui.language.claim import claim
from memtui.language.compare import Statement, compare, statement
from memtui.notes.display import count
from memtui.notes.entry import Entry
from memtui.view import View

# These tidy a memory, or take a step back; none says that the words were bad.
_NO_JUDGEMENT = ("mv", "mark", "fix", "undo")
_untrue: WeakKeyDictionary[View, frozenset[Entry]] = WeakKeyDictionary()


def find(scope: Scope) -> Iterator[Sighting]:
    view = scope.view
    gone = view.history.derived(_taken_out) | _flagged_and_gone(view)
    for entry, message in _returned(scope, gone):
        yield Sighting(entry.block.normal, message, (entry,), removal((entry,)))
    yield from _removed_again(view.history)


def untrue_again(view: View) -> frozenset[Entry]:
    """The comebacks of what was judged wrong or stale, which no agent should be told."""
    if view not in _untrue:
        gone = _flagged_and_gone(view)
        untrue = {n: end for n, end in gone.items() if view.verdicts.by_wording[n].value != "noise"}
        _untrue[view] = frozenset(e for e, _ in (_returned(Scope(view), untrue) if untrue else ()))
    return _untrue[view]


def _returned(scope: Scope, gone: dict[int, tuple[int, str]]) -> Iterator[tuple[Entry, str]]:
    view, history = scope.view, scope.view.history
    for version, (ended, why) in gone.items():
        was = as_written(history, version)
        for entry in scope.notes.claiming(claim(was.block.text)):
            old, new = _statement(view, history.entry(version)), _statement(view, entry)
            is_same = compare(old, new, loosely=True).answer == "same"
            if is_same and _has_returned(history, entry, ended):
                yield entry, f"It is back: {quote(was.block.text)} was {why} {was.path}"


def _statement(view: View, entry: Entry) -> Statement:
    return statement(view.note_of(entry), entry)


def _is_decision(history: History, commit: Commit) -> bool:
    is_persons = history.writer(commit) == "person" or commit.subject.startswith('Revert "')
    return is_persons and commit.action not in _NO_JUDGEMENT


def _decided(history: History) -> list[int]:
    """The versions that a person's decisions made."""
    lineage = history.lineage
    return [
        version
        for n, commit in enumerate(lineage.commits)
        if n and _is_decision(history, commit)
        for version in lineage.made_by(n)
    ]


def _taken_out(history: History) -> dict[int, tuple[int, str]]:
    """Wording → the commit in which a person removed or replaced it, and that in words."""
    versions, found = history.versions, {}
    for n in history.derived(_decided):
        for old in (versions[parent] for parent in versions[n].parents):
            is_ended = versions[n].kind == "removed" or old.normal_hash != versions[n].normal_hash
            if is_ended and old.kind != "removed" and old.judged:
                commit = history.commit(n)
                why = f"taken out by {commit.author} on {commit.date.date()}, from"
                found[old.wording] = versions[n].commit, why
    return found


def _flagged_and_gone(view: View) -> dict[int, tuple[int, str]]:
    """The same for wordings that a person judged bad, whoever then took them out."""
    found = {}
    for wording, verdict in view.verdicts.by_wording.items() if view.records else ():
        if verdict.is_bad and (ended := _ended(view.history, wording)) is not None:
            found[wording] = (
                ended,
                f"flagged {verdict.value} on {verdict.at.date()} and taken out of",
            )
    return found


def _ended(history: History, wording: int) -> int | None:
    """The first commit that removed these words or put others in their place."""
    versions = history.versions
    if versions[wording].kind == "removed":
        return None  # the verdict is on a dream's removal, not on the words
    later = history.lineage.descendants([wording])
    ends = (n for n in later if versions[n].kind == "removed" or versions[n].wording != wording)
    return next((versions[n].commit for n in ends), None)


def _has_returned(history: History, entry: Entry, ended: int) -> bool:
    """A copy that was there all along has not come back, and a person may restore on purpose."""
    versions, now = history.versions, history.version(entry)
    written = last_written(history, now)
    commit = history.commit(written)
    is_persons = history.writer(commit) == "person" or _is_decision(history, commit)
    if versions[written].commit >= ended and is_persons:
        return False
    story = {n for n in history.lineage.ancestors(now) if n >= written}
    left = history.lineage.tree(ended)
    files = (left[path][1] for path in {versions[n].path for n in story} if path in left)
    return all(story.isdisjoint(unpack(packed)) for packed in files)


def _removed_again(history: History) -> Iterator[Sighting]:
    """A reverted dream that runs again also takes out what the revert had brought back."""
    versions = history.versions
    restored = {n for n in history.derived(_decided) if versions[n].kind == "restored"}
    again: dict[Commit, list[Entry]] = {}
    for n in history.removals if restored else ():
        commit = history.commit(n)
        is_dreamt = history.writer(commit) == "dream" and commit.action != "dream"
        if is_dreamt and last_written(history, versions[n].parents[0]) in restored:
            again.setdefault(commit, []).insert(0, history.entry(n))
    for commit, entries in again.items():
        message = (
            f"A dream again removed {count(len(entries), 'entry')} that a person had brought back,"
            f" such as {quote(entries[0].text)}. Revert {commit.short} to restore"
        )
        yield Sighting(f"removed {entries[0].block.normal}", message, at=(entries[0].path, 1))
