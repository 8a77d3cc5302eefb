"""`comeback`: an entry was judged bad and taken out, and the agent has written it again."""

from collections.abc import Iterator

from memtui.audit.checks.check import Sighting, Subject, quote, removal
from memtui.audit.checks.claim import Claim, claim
from memtui.history.history import History
from memtui.notes.entry import Entry

_SAME_WORDS = ("moved", "reformatted")


def find(subject: Subject) -> Iterator[Sighting]:
    if not subject.view.records:
        return
    history, verdicts = subject.view.history, subject.view.verdicts.by_wording
    condemned: dict[Claim, list[tuple[int, int]]] = {}
    for wording, verdict in verdicts.items():
        if verdict.value != "ok" and (ended := _ended(history, wording)) is not None:
            condemned.setdefault(claim(history.entry(wording).text), []).append((wording, ended))
    for entry in subject.entries if condemned else ():
        for wording, ended in condemned.get(claim(entry.text), ()):
            if _was_written_again(history, entry, ended):
                verdict, was = verdicts[wording], history.entry(wording)
                message = (
                    f"It is back: {quote(was.text)} was flagged {verdict.value}"
                    f" on {verdict.at.date()} and taken out of {was.path}"
                )
                key = f"{entry.block.normal} {history.lineage.commits[ended].hash}"
                yield Sighting(key, message, (entry,), removal((entry,)))
                break


def _ended(history: History, wording: int) -> int | None:
    """The first commit that removed these words or put others in their place."""
    versions = history.versions
    if versions[wording].kind == "removed":
        return None  # the verdict is on a dream's removal, not on the words
    later = history.lineage.descendants([wording])
    ends = (n for n in later if versions[n].kind == "removed" or versions[n].wording != wording)
    return next((versions[n].commit for n in ends), None)


def _was_written_again(history: History, entry: Entry, ended: int) -> bool:
    """A copy that was there all along has not come back, and a person may restore on purpose."""
    versions = history.versions
    story = history.lineage.ancestors(history.version(entry))
    arrived = max(n for n in story if n == story[0] or versions[n].kind not in _SAME_WORDS)
    return versions[arrived].commit > ended and history.writer(history.commit(arrived)) != "person"
