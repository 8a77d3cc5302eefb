"""A series of calls to one model: what it will send, how far it has come, and when it stops."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any, Protocol

from memtui.llm.client import ask_model
from memtui.llm.reply import (
    AnswerError,
    CutOffError,
    Message,
    ModelError,
    Schema,
    SetupError,
    Tick,
    TooLongError,
    Usage,
)
from memtui.llm.settings import ModelSettings
from memtui.notes.display import count
from memtui.notes.entry import Entry
from memtui.notes.tokens import estimate_tokens

Ask = Callable[[Sequence[Message], Schema], dict[str, Any]]
# What is being done, and how far along it is. It cancels by raising CancelledError.
Progress = Callable[[str, int, int], None]
LOOK_UP_ROUNDS = 3
_HALVES = 2
_MOST_FAILURES_IN_A_ROW = 3


class InvalidError(Exception):
    """One item of an answer is discarded. The words follow a count: "2 with an unknown id"."""


class Sendable(Protocol):
    """As much as fits in one call."""

    @property
    def messages(self) -> list[Message]: ...

    @property
    def entries(self) -> Collection[Entry]: ...

    @property
    def transcripts(self) -> Collection[str]: ...

    @property
    def project(self) -> str:
        """The folder of the project that the model may look things up in; empty for none."""

    def halves(self) -> Sequence["Sendable"]:
        """Smaller batches, for when this one is too long. Empty if it cannot be divided."""

    def send(self, ask: Ask) -> Counter[str]:
        """Ask, and save what is valid. Returns how much was discarded, by reason."""


@dataclass(frozen=True)
class Sending:
    """What a series sends, and where."""

    where: str
    is_local: bool
    # The text of each batch, exactly as it is sent.
    prompts: tuple[str, ...]
    # An estimate, for all of those.
    tokens: int
    entries: int
    transcripts: tuple[str, ...]
    # Whether more is unread than one series takes.
    has_more: bool
    project: str = ""
    # With every look-up, and every second try of a batch that was too long.
    most_calls: int = 0

    @property
    def summary(self) -> str:
        if not self.prompts:
            return f"Nothing is new to {self.where}, so nothing is sent."
        what = [f"{count(self.entries, 'entry')} of notes and logs"]
        if self.transcripts:
            what.append(f"what was said in {count(len(self.transcripts), 'transcript')}")
        if self.project:
            what.append(f"commit subjects, and names and lines of tracked files, in {self.project}")
        return (
            f"{count(len(self.prompts), 'call')} to {self.where}, with about {self.tokens:,} "
            f"tokens: {'; '.join(what)}. Secrets are masked. "
            f"{'Look-ups' if self.project else 'Retries'} can make it {self.most_calls} calls."
        )


@dataclass
class Series:
    """A failure or a cancel keeps the batches that were done. The last fields say how it went."""

    model: ModelSettings
    batches: Sequence[Sendable]
    has_more: bool = False
    calls: int = 0
    usage: Usage = field(default_factory=Usage)
    invalid: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _failed_in_a_row: int = 0

    @classmethod
    def of(cls, model: ModelSettings, unread: Iterable[Sendable]) -> "Series":
        batches = list(islice(unread, model.max_calls + 1))
        return cls(model, batches[: model.max_calls], len(batches) > model.max_calls)

    @cached_property
    def sending(self) -> Sending:
        batches = self.batches
        prompts = tuple("\n\n".join(m.content for m in batch.messages) for batch in batches)
        return Sending(
            self.model.where,
            self.model.is_local,
            prompts,
            sum(map(estimate_tokens, prompts)),
            len({entry for batch in batches for entry in batch.entries}),
            tuple(dict.fromkeys(path for batch in batches for path in batch.transcripts)),
            self.has_more,
            max((batch.project for batch in batches), default=""),
            sum(1 + (LOOK_UP_ROUNDS if batch.project else _HALVES) for batch in batches),
        )

    def run(self, progress: Progress, after_each: Callable[[], object] = lambda: None) -> None:
        total, stage = len(self.batches), f"Asking {self.model.where}"
        if self.has_more:
            self.remarks.append(f"One pass sends {total} batches at most; the next one goes on.")
        for number, whole in enumerate(self.batches):
            waiting = [whole]
            while waiting:
                if self._must_stop:
                    self.remarks.append(f"Stopped at batch {number + 1} of {total}.")
                    return
                ask = partial(self._ask, partial(progress, stage, number, total))
                waiting[:1] = self._send(waiting[0], ask, f"Batch {number + 1} of {total}")
                after_each()

    @property
    def _must_stop(self) -> bool:
        is_spent = self.calls >= self.sending.most_calls
        return is_spent or self._failed_in_a_row >= _MOST_FAILURES_IN_A_ROW

    def _send(self, batch: Sendable, ask: Ask, name: str) -> Sequence[Sendable]:
        """Returns the smaller batches to send in its place, if it was too long."""
        try:
            self.invalid += batch.send(ask)
        except ModelError as error:
            is_too_long = isinstance(error, TooLongError | CutOffError)
            if isinstance(error, SetupError):
                self._failed_in_a_row = _MOST_FAILURES_IN_A_ROW
            elif is_too_long or not isinstance(error, AnswerError):
                self._failed_in_a_row += 1
            if is_too_long and not self._must_stop and (halves := batch.halves()):
                return halves
            text = f"{name} failed. {error.message.rstrip('.')}. {error.hint}".strip()
            self.failures += [] if text in self.failures else [text]
        else:
            self._failed_in_a_row = 0
        return ()

    def _ask(self, tick: Tick, messages: Sequence[Message], schema: Schema) -> dict[str, Any]:
        if self._must_stop:
            raise ModelError(f"It would take more than the {self.calls} calls announced")
        tick()
        self.calls += 1
        try:
            reply = ask_model(self.model, messages, schema, tick)
        except ModelError as error:
            self.usage += error.usage
            raise
        self.usage += reply.usage
        return reply.data

    @property
    def lines(self) -> list[str]:
        cost = describe_calls(self.model.where, self.calls, self.usage, self.invalid)
        return [*cost, *self.failures, *self.remarks]


def describe_calls(where: str, calls: int, usage: Usage, invalid: Mapping[str, int]) -> list[str]:
    tokens = f": {usage.sent:,} tokens sent and {usage.received:,} received" if usage.sent else ""
    lines = [f"Made {count(calls, 'call')} to {where}{tokens}."]
    if invalid:
        why = ", ".join(f"{n} {reason}" for reason, n in invalid.items())
        lines.append(f"Discarded {count(sum(invalid.values()), 'invalid answer')}: {why}.")
    return lines
