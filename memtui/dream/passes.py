"""One dream pass: read what is new, run the rules, perhaps ask a model, and save what results."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from memtui import clock
from memtui.audit.view import View
from memtui.dream.batches import Batch, Passage, entry_reading, pack, passages_of
from memtui.dream.board import Board
from memtui.dream.carrying import carry_over
from memtui.dream.desk import Desk
from memtui.dream.learning import Learned, why_unfit
from memtui.dream.ledger import stamp_of
from memtui.dream.lifetimes import read_lifetimes
from memtui.dream.model import ModelSettings
from memtui.dream.proposal import Dream, PassNotes, Proposal, Reading
from memtui.dream.rules import retiring, tidying
from memtui.dream.rules.bulk import propose_bulk
from memtui.dream.rules.lessons import lessons_in, propose_lessons
from memtui.dream.tally import rejected_hashes
from memtui.dream.transcripts.places import configured_places, find_transcripts
from memtui.dream.transcripts.reader import Reader
from memtui.errors import CancelledError, MemtuiError

# What is being done, and how far along it is. It cancels by raising CancelledError.
DreamProgress = Callable[[str, int, int], None]


class Pass:
    """Nothing is saved until `publish`, so a pass also serves to show what one would send."""

    def __init__(
        self, view: View, desk: Desk, places: Iterable[str | Path], progress: DreamProgress | None
    ) -> None:
        self._view = view
        self._desk = desk
        self.progress: DreamProgress = progress or (lambda stage, done, total: None)
        self.ledger = desk.ledger()
        self.board = Board(view.snapshot, rejected_hashes(view.records))
        self.notes = PassNotes()
        self._files = find_transcripts(view.store, places)
        self._lessons: list[Learned] = []
        # Each file's stamp from before it was read: it may have grown since.
        self._stamps: dict[Path, str] = {}

    @property
    def dream(self) -> Dream:
        proposals = tuple(self.board.proposals.values())
        return Dream(clock.now(), self._view.head, proposals, self.notes, self.board.base)

    def remark(self, text: str) -> None:
        self.notes = replace(self.notes, remarks=tuple(dict.fromkeys([*self.notes.remarks, text])))

    def run_rules(self) -> None:
        """The order settles which proposal gets an entry that several rules want."""
        board, view = self.board, self._view
        lifetimes = read_lifetimes(view.store.config.lifetimes)
        view.load_history(lambda done, total: self.progress("Reading history", done, total))
        self._take_over()
        self._read_transcripts()
        dated = tidying.absolute_texts(view)
        known = self.ledger.transcripts.values()
        rules: list[Callable[[], None]] = [
            lambda: propose_lessons(board, self._lessons),
            lambda: retiring.propose_expired(board, view, lifetimes, dated),
            lambda: retiring.propose_unused(board, view, lifetimes["unused"], known),
            lambda: tidying.propose_transient(board, view),
            lambda: tidying.propose_contradictions(board, view),
            lambda: tidying.propose_merges(board, view, dated),
            lambda: tidying.propose_mends(board, view),
            lambda: tidying.propose_index_links(board, view),
            lambda: propose_bulk(board),
        ]
        for done, rule in enumerate(rules):
            self.progress("Applying the rules", done, len(rules))
            rule()

    def _take_over(self) -> None:
        """What was accepted comes first, then the verdicts, then what no rule would find again."""
        dream = self._desk.load(self._view.snapshot)
        waiting = dream.proposals if dream else ()
        lapsed = [p for p in waiting if p.decision == "accepted" and not carry_over(self.board, p)]
        retiring.propose_verdicts(self.board, self._view)
        lapsed += [
            p for p in waiting if not p.decision and p.readings and not carry_over(self.board, p)
        ]
        self.ledger.unmark(reading for proposal in lapsed for reading in proposal.readings)

    def _unread(self, reader: str) -> list[Path]:
        files = dict.fromkeys([*self._files, *self.ledger.unfinished(reader)])
        return [path for path in files if not self.ledger.is_finished(path, reader)]

    def _read_transcripts(self) -> None:
        for place in configured_places(self._view.store):
            if not place.exists():
                self.remark(f"The config names transcripts at {place}, which does not exist.")
        files = self._unread("rules")
        for done, path in enumerate(files):
            reader, stamp = Reader(path), stamp_of(path)
            with self._noting_failure():
                for turn in reader:
                    self.progress("Reading transcripts", done, len(files))
                    self._lessons += filter(self._is_new_and_fit, lessons_in(reader, turn))
                self._stamps[path] = stamp
                self._note_reading(reader)

    def _is_new_and_fit(self, learned: Learned) -> bool:
        if reason := why_unfit(learned.text):
            where = f"{learned.evidence.source}, line {learned.evidence.line}"
            self.remark(f"Left out a lesson {reason} ({where}).")
        return not (reason or self.ledger.has_read(learned.reading))

    def _note_reading(self, reader: Reader) -> None:
        known, notes = self.ledger.known(reader.path), self.notes
        known.source, known.days, known.notes = reader.source, reader.days, reader.notes
        skipped = notes.skipped_lines + reader.skipped
        self.notes = replace(notes, transcripts=notes.transcripts + 1, skipped_lines=skipped)
        if reader.is_garbled:
            self.remark(f"{reader.path.name} is not all UTF-8; what could not be read shows as �.")

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """One unreadable transcript keeps the rest of the pass."""
        try:
            yield
        except CancelledError:
            raise
        except MemtuiError as error:
            self.remark(f"{error.message}.")

    def batches(self, model: ModelSettings) -> tuple[list[Batch], bool]:
        """The calls of this pass, and whether more is left for a later one."""
        board, ledger = self.board, self.ledger
        judged = filter(board.snapshot.is_judged, board.staying(board.entries))
        fresh = (entry for entry in judged if not ledger.has_read(entry_reading(entry)))
        packed = pack(board, self._passages(), fresh, model.prompt_tokens)
        batches = list(islice(packed, model.max_calls + 1))
        return batches[: model.max_calls], len(batches) > model.max_calls

    def _passages(self) -> Iterator[Passage]:
        """From the newest transcript back. One is finished when a pass finds nothing new in it."""
        files = sorted(self._unread("model"), key=_changed, reverse=True)
        for path in files:
            self.ledger.known(path).stamps["model"] = ""
        for done, path in enumerate(files):
            reader, stamp = Reader(path), stamp_of(path)
            with self._noting_failure():
                for turn in reader:
                    self.progress("Preparing the model's calls", done, len(files))
                    for passage in passages_of(reader, turn):
                        if not self.ledger.has_read(passage.reading):
                            stamp = ""
                            yield passage
                self.ledger.known(path).stamps["model"] = stamp

    def publish(self, read: Iterable[Reading] = ()) -> Dream:
        """Save the proposals, and only then mark their sources as read."""
        self.ledger.save()
        with self._desk.deciding():
            # A person may have decided on some since the pass began.
            saved = self._desk.load(self._view.snapshot)
            latest = {proposal.id: proposal for proposal in saved.proposals} if saved else {}
            proposals = (_as_decided(p, latest.get(p.id)) for p in self.board.proposals.values())
            self._desk.save(dream := replace(self.dream, proposals=tuple(proposals)))
        self.ledger.mark([*read, *(learned.reading for learned in self._lessons)])
        for path, stamp in self._stamps.items():
            self.ledger.known(path).stamps["rules"] = stamp
        self.ledger.last_pass = dream.made.timestamp()
        self.ledger.save()
        return dream


def _changed(path: Path) -> int:
    return int(stamp_of(path).partition(":")[2] or 0)


def _as_decided(proposal: Proposal, saved: Proposal | None) -> Proposal:
    if saved is None or saved.out_of_date:
        return proposal
    return replace(proposal, decision=saved.decision, chosen=saved.chosen, edited=saved.edited)
