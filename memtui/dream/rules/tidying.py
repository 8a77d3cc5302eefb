"""Turn the checks' findings into proposals."""

from collections.abc import Iterator, Mapping, Sequence

from memtui.audit.checks.claim import Claim, claim
from memtui.audit.checks.duplicate import merge_entries
from memtui.audit.checks.finding import Finding
from memtui.audit.checks.results import findings
from memtui.audit.checks.when import relative_dates
from memtui.audit.secrets import mask
from memtui.audit.view import View
from memtui.changes.edits import Append, Edit, Remove, Reword
from memtui.changes.growth import link_from_index
from memtui.curate.dreamed import Steps, reworded
from memtui.dream.board import Board
from memtui.dream.lifetimes import marked
from memtui.dream.proposal import Evidence, Proposal
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.loading import loads

_MOST_SIDES = 4


def fixes(view: View, code: str) -> Iterator[tuple[Finding, Edit]]:
    for finding in findings(view, codes=[code]):
        yield from ((finding, edit) for edit in (finding.fix.edits if finding.fix else ()))


def absolute_texts(view: View) -> dict[Entry, str]:
    edits = (edit for _, edit in fixes(view, "relative-date") if isinstance(edit, Reword))
    return {edit.entry: edit.text for edit in edits if edit.text}


def provenance(board: Board, entries: Sequence[Entry]) -> tuple[Evidence, ...]:
    """Where and when each entry was learned."""
    return tuple(
        Evidence(
            f"{entry.place}{''.join(f', added {day}' for day in entry.meta.get('added', ()))}",
            mask(next(iter(board.snapshot.sources(entry)), "")),
        )
        for entry in entries
    )


def propose_transient(board: Board, view: View) -> None:
    for finding, edit in fixes(view, "transient"):
        if isinstance(edit, Remove) and not board.has_children(edit.entry):
            options, evidence = board.options(Steps((edit,))), provenance(board, [edit.entry])
            board.offer(Proposal("drop", finding.message, options, evidence))


def propose_contradictions(board: Board, view: View) -> None:
    for finding in findings(view, codes=["contradiction"]):
        if proposal := choice(board, board.staying(finding.entries), finding.message):
            board.offer(proposal)


def choice(board: Board, entries: Sequence[Entry], reason: str) -> Proposal | None:
    """One option for each side, and none preferred. Events and long series only accumulate."""
    sides: dict[Claim, list[Entry]] = {}
    for entry in entries:
        if "event" not in marked(entry, "type"):
            sides.setdefault(claim(entry.text), []).append(entry)
    everyone = [entry for side in sides.values() for entry in side]
    if not 1 < len(sides) <= _MOST_SIDES or any(map(board.has_children, everyone)):
        return None
    ways = []
    for side in sides.values():
        winner = merging(side)
        losers = tuple(Remove(entry) for entry in everyone if entry not in side)
        ways.append(Steps((*winner.edits, *losers), winner.keeps))
    return Proposal("contradiction", reason, board.options(*ways), provenance(board, everyone))


def merging(entries: Sequence[Entry], text: str | None = None) -> Steps:
    """The first of `entries` stays, and is only touched if it gains something."""
    edits = merge_entries(entries, None if text == entries[0].text else text)
    idle = (
        e for e in edits if isinstance(e, Reword) and reworded(e).block.raw == e.entry.block.raw
    )
    untouched = next(idle, None)
    return Steps(tuple(edit for edit in edits if edit is not untouched), (entries[0],))


def propose_merges(board: Board, view: View, mended: Mapping[Entry, str]) -> None:
    for finding in findings(view, codes=["duplicate"]):
        # "Tomorrow", written on two days, is two facts.
        groups: dict[Claim, list[Entry]] = {}
        for entry in board.staying(finding.entries):
            if not relative_dates(text := mended.get(entry, entry.text)):
                groups.setdefault(claim(text), []).append(entry)
        for copies in (group for group in groups.values() if len(group) > 1):
            # An entry that another proposal relies on is the one to keep.
            copies.sort(key=board.is_free)
            is_whole = len(copies) == len(finding.entries)
            reason = finding.message if is_whole else f"The same fact is there {len(copies)} times"
            safe = bool(finding.fix and finding.fix.lossless)
            options = board.options(merging(copies))
            board.offer(Proposal("merge", reason, options, provenance(board, copies), safe))


def propose_mends(board: Board, view: View) -> None:
    """Dates and links. All the mends of one entry make one proposal."""
    mends: dict[Entry, list[tuple[Finding, str]]] = {}
    for finding, edit in (*fixes(view, "broken-link"), *fixes(view, "relative-date")):
        if isinstance(edit, Reword) and edit.text:
            mends.setdefault(edit.entry, []).append((finding, edit.text))
        elif isinstance(edit, Remove):
            board.offer(Proposal("link", finding.message, board.options(Steps((edit,)))))
    for entry, found in mends.items():
        text = _combined(entry.text, [text for _, text in found])
        board.offer(
            Proposal(
                "link" if found[0][0].code == "broken-link" else "date",
                ". ".join(finding.message for finding, _ in found),
                board.options(Steps((Reword(entry, text),))),
                provenance(board, [entry]),
            )
        )


def _combined(original: str, versions: Sequence[str]) -> str:
    """`original` with the change of each version, less any that overlaps another."""
    from rapidfuzz.distance import Postfix, Prefix

    spans = []
    for version in versions:
        start = Prefix.similarity(original, version)
        tail = Postfix.similarity(original[start:], version[start:])
        spans.append((start, len(original) - tail, version[start : len(version) - tail]))
    text, limit = original, len(original) + 1
    for start, end, new in sorted(spans, reverse=True):
        if end < limit:
            text, limit = text[:start] + new + text[end:], start
    return text


def propose_index_links(board: Board, view: View) -> None:
    """A line in the index for each note that nothing links, while the index has room."""
    snapshot = board.snapshot
    if not (index := snapshot.index):
        return
    room = [m.limit - m.used for ld in loads(snapshot) if ld.path == index for m in ld.measures]
    for finding in findings(view, codes=["orphan"]):
        data = link_from_index(snapshot, finding.path).get(index)
        if not data or not board.staying(board.base[finding.path].entries):
            continue
        known = {entry.text for entry in board.base[index].entries}
        for line in (e for e in Document(index, data).entries if e.text not in known):
            room = [left - cost for left, cost in zip(room, (len(line.text) + 3, 1), strict=False)]
            addition = Append(index, line.text, heading=next(reversed(line.headings), None))
            if min(room, default=0) >= 0:
                options = board.options(Steps((addition,)))
                board.offer(Proposal("link", finding.message, options, safe=True))
