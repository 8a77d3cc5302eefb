"""One reading: what a model has yet to read, packed into calls, and what comes of each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from memtui import clock
from memtui.evidence.neighbours import Neighbours
from memtui.evidence.reading import prompt
from memtui.evidence.reading.answer import MALFORMED, checked, read_doubt
from memtui.evidence.reading.doubt import StoredDoubt
from memtui.evidence.reading.excerpt import Excerpt, project_facts
from memtui.evidence.reading.quotes import Quotes
from memtui.evidence.reading.record import changing_record, load_record
from memtui.evidence.reading.unread import Part, Unread, pack
from memtui.llm import Message, ModelSettings
from memtui.llm.series import LOOK_UP_ROUNDS, Ask, InvalidError, Progress, Sending, Series
from memtui.notes.entry import Entry
from memtui.notes.tokens import estimate_tokens
from memtui.project.project import Project
from memtui.recall.explorer import Explorer
from memtui.recall.page import clip, safe
from memtui.recall.relevance import Relevance
from memtui.view import View

# The estimate of tokens runs low for code and numbers.
_MARGIN = 0.8
# A model that is given more notes than this at once passes over faults in them.
_MOST_NOTES = 20_000
# Shares of a call, against the notes that it reviews.
_INDEX, _RELATED, _PROJECT, _LOOKED_UP = 0.25, 0.4, 0.45, 1.1
_LEAST_ROOM_FOR_LOOK_UPS = 6000
_LONGEST_RELATED, _LONGEST_RESULT = 400, 3000


class ModelReading:
    """Making one sends and saves nothing."""

    def __init__(self, view: View, project: Project | None, model: ModelSettings) -> None:
        self.model = model
        # How many doubts it has raised so far.
        self.found = 0
        self._view = view
        self._project = project

    @property
    def is_agreed(self) -> bool:
        """Whether the person has said that this memory may go where this model is."""
        return self.model.destination in load_record(self._view.store).agreed

    def agree(self) -> None:
        with changing_record(self._view.store) as record:
            record.agreed = list(dict.fromkeys([*record.agreed, self.model.destination]))

    @property
    def calls(self) -> int:
        """About how many it takes, which is much quicker to tell than what they hold."""
        parts = self._unread.parts(self._room)
        return min(sum(1 for _ in pack(parts, self._room)), self.model.max_calls)

    @property
    def sending(self) -> Sending:
        return self._series.sending

    def run(
        self, progress: Progress | None = None, after_each: Callable[[], object] = lambda: None
    ) -> Series:
        """Each call's doubts are saved as it ends. A failed call is reported, and stays unread."""
        self._series.run(progress or (lambda stage, done, total: None), after_each)
        return self._series

    def batches(self) -> Iterator["_Notes"]:
        parts = self._unread.related_together(self._unread.parts(self._room))
        return (_Notes(self, run, self._room) for run in pack(parts, self._room))

    @cached_property
    def _series(self) -> Series:
        return Series.of(self.model, self.batches())

    @cached_property
    def _unread(self) -> Unread:
        return Unread(self._view, self._project, self._quotes, self.model.destination)

    @cached_property
    def _quotes(self) -> Quotes:
        return Quotes(self._view.snapshot, self._project)

    @cached_property
    def _explorer(self) -> Explorer:
        return Explorer(Relevance(self._view), self._project)

    @cached_property
    def _code(self) -> Project | None:
        return self._project if self._project and self._project.has_code else None

    @cached_property
    def _may_look_up(self) -> bool:
        return bool(self._code) and self.model.prompt_tokens >= _LEAST_ROOM_FOR_LOOK_UPS

    @cached_property
    def _room(self) -> int:
        """The tokens that one call has for the notes under review."""
        told = estimate_tokens(prompt.instructions(self._may_look_up))
        shares = 1 + _INDEX + _RELATED + _PROJECT * bool(self._code)
        shares += _LOOKED_UP * self._may_look_up
        return int(min(max((self.model.prompt_tokens - told) * _MARGIN / shares, 100), _MOST_NOTES))


@dataclass
class _Notes:
    """One batch: notes to review, with what bears on them."""

    reading: ModelReading
    parts: Sequence[Part]
    room: int
    transcripts: tuple[str, ...] = ()

    @property
    def project(self) -> str:
        return str(code.top) if (code := self.reading._code) else ""

    @property
    def entries(self) -> list[Entry]:
        return [*self._notes.entries, *self._elsewhere.entries]

    @property
    def messages(self) -> list[Message]:
        return self._messages([], self.reading._may_look_up)

    def halves(self) -> list["_Notes"]:
        room = min(self.room, sum(part.tokens for part in self.parts)) * 3 // 5
        runs = list(pack((piece for part in self.parts for piece in part.split(room)), room))
        return [replace(self, parts=run, room=room) for run in runs] if len(runs) > 1 else []

    def send(self, ask: Ask) -> Counter[str]:
        invalid: Counter[str] = Counter()
        results: dict[str, str] = {}
        rounds = LOOK_UP_ROUNDS if self.reading._may_look_up else 0
        for left in range(rounds, -1, -1):
            may_look_up = left > 0 and self._free(results) > self.room // 20
            answer = ask(self._messages(results.values(), may_look_up), prompt.schema(may_look_up))
            if not (may_look_up and answer["look_ups"]):
                break
            self._look_up(answer["look_ups"][: prompt.LOOK_UPS_A_ROUND], results, left, invalid)
        doubts = []
        for data in answer["doubts"]:
            try:
                doubts.append(self._doubt(data, invalid))
            except InvalidError as error:
                invalid[str(error)] += 1
        self.reading._unread.finish(self.parts, doubts)
        self.reading.found += len(doubts)
        return invalid

    @cached_property
    def _notes(self) -> Excerpt:
        notes = Excerpt(self.reading._view, self.room)
        for part in self.parts:
            notes.add(part.document.path, part.blocks)
        return notes

    @cached_property
    def _reviewed(self) -> list[Entry]:
        return list(filter(self.reading._view.snapshot.is_judged, self._notes.entries))

    @cached_property
    def _elsewhere(self) -> Excerpt:
        """The outline of a note that is split, the index, and the nearest entries and log lines."""
        view, notes = self.reading._view, self._notes
        snapshot, limit = view.snapshot, self.room * _INDEX
        found = Excerpt(view, min(_LONGEST_RELATED, self.room // 6))
        paths = dict.fromkeys(part.document.path for part in self.parts)
        index = snapshot.document(snapshot.index).entries if snapshot.index else []
        for entry in index:
            if entry not in notes and not paths.keys().isdisjoint(snapshot.targets(entry)):
                found.add_entry(entry, limit)
        for part in self.parts:
            for position in part.outline:
                found.add(part.document.path, [position], limit)
        for entry in index:
            if entry not in notes and not found.add_entry(entry, limit):
                break
        for entry in self._nearest():
            found.add_entry(entry, self.room * (_INDEX + _RELATED))
        return found

    def _nearest(self) -> list[Entry]:
        neighbours = self.reading._view.history.derived(Neighbours)
        shares: dict[Entry, float] = {}
        for entry in self._reviewed:

            def favour(other: Entry, entry: Entry = entry) -> float:
                return (
                    0 if other in self._notes else 0.5 if neighbours.is_older(other, entry) else 1
                )

            for rank, match in enumerate(neighbours.index.nearest(entry.text, 3, favour), 1):
                share = match.score * match.share * favour(match.entry) / rank
                shares[match.entry] = max(shares.get(match.entry, 0), share)
        return sorted(shares, key=lambda entry: -shares[entry])

    @cached_property
    def _data(self) -> str:
        reading, facts = self.reading, ""
        if reading._code:
            told = [t for e in self._reviewed for t in reading._unread.told.get(e, ())]
            budget = int(self.room * _PROJECT)
            facts = project_facts(reading._code, told, budget, reading._may_look_up)
        sections = {"NOTES": self._notes.text, "ELSEWHERE": self._elsewhere.text, "PROJECT": facts}
        texts = (f"# {title}\n{text}" for title, text in sections.items() if text)
        return "\n\n".join([f"Today is {clock.today()}.", *texts])

    def _messages(self, results: Iterable[str], may_look_up: bool) -> list[Message]:
        looked_up = "\n".join(results)
        data = f"{self._data}\n\n# LOOK-UPS\n{looked_up}" if looked_up else self._data
        return [Message("system", prompt.instructions(may_look_up)), Message("user", data)]

    def _free(self, results: dict[str, str]) -> int:
        return int(self.room * _LOOKED_UP) - sum(map(estimate_tokens, results.values()))

    def _look_up(
        self, asked: list[Any], results: dict[str, str], rounds_left: int, invalid: Counter[str]
    ) -> None:
        """The first round may not spend it all, since one look-up leads to the next."""
        kept = self._free(results) // 3 if rounds_left > 1 else 0
        for done, request in enumerate(asked):
            fields = request if isinstance(request, dict) else {}
            action, argument = str(fields.get("action")), str(fields.get("argument") or "")[:1000]
            step = clip(safe(f"{action} {argument}"), 100)
            if action not in prompt.LOOK_UPS:
                invalid[MALFORMED] += 1
            elif step not in results:
                budget = min((self._free(results) - kept) // (len(asked) - done), _LONGEST_RESULT)
                results[step] = f"> {step}\n{self.reading._explorer.run(action, argument, budget)}"

    def _doubt(self, data: object, invalid: Counter[str]) -> StoredDoubt:
        reading, snapshot = self.reading, self.reading._view.snapshot
        doubt, entries = read_doubt(snapshot, data, self._shown, reading.model.title)
        excerpt = self._notes if entries[0] in self._notes else self._elsewhere
        doubt, fault = checked(snapshot, reading._quotes, doubt, entries)
        if doubt.action != "none" and any(map(excerpt.is_cut, entries)):
            doubt, fault = replace(doubt, action="none", text=""), "of an entry seen only in part"
        if fault:
            invalid[f"corrections {fault}"] += 1
        return doubt

    @cached_property
    def _shown(self) -> set[Entry]:
        return set(self.entries)
