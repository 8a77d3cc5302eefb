"""Quote what a person asked the agent to remember, from the transcripts not yet read."""

from collections.abc import Iterator, Sequence
from datetime import date

from memtui.audit.checks.claim import Claim, claim
from memtui.audit.checks.contradiction import contradict
from memtui.audit.secrets import mask
from memtui.dream.board import Board
from memtui.dream.learning import Learned, Learner, entry_text
from memtui.dream.lifetimes import last_seen
from memtui.dream.proposal import Evidence, Reading
from memtui.dream.rules.cues import explicit_lessons
from memtui.dream.transcripts.reader import Reader
from memtui.dream.transcripts.turn import Turn
from memtui.notes.text import short_hash


def lessons_in(reader: Reader, turn: Turn) -> Iterator[Learned]:
    for lesson in explicit_lessons(turn.text) if turn.speaker == "person" else ():
        yield Learned(
            entry_text(lesson.text),
            Evidence(mask(lesson.quote), reader.source, turn.line),
            reader.day_of(turn),
            Reading("rules", str(reader.path), short_hash(turn.hash, lesson.text)),
            {"origin": ["told"]},
        )


def propose_lessons(board: Board, lessons: Sequence[Learned]) -> None:
    learner = Learner(board)
    for learned in _latest(lessons):
        near = board.staying(entry for entry, _ in board.related.nearest(learned.text, 10))
        outdated = (
            entry
            for entry in near
            if entry not in board.reworded
            and (last_seen(entry) or date.min) <= learned.day
            and contradict(entry.text, learned.dated_text)
        )
        proposal, old = learner.addition(learned), next(outdated, None)
        if proposal and proposal.job == "add" and old:
            proposal = learner.replacement(learned, old)
        if proposal:
            board.offer(proposal)


def _latest(lessons: Sequence[Learned]) -> list[Learned]:
    """Newest first, so that the latest word on an attribute is the one that replaces it."""
    distinct: dict[Claim, Learned] = {}
    for learned in sorted(lessons, key=lambda learned: learned.day)[::-1]:
        distinct.setdefault(claim(learned.dated_text), learned)
    return list(distinct.values())
