"""What goes to a model, what comes back, and the ways in which that fails."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from memtui.errors import MemtuiError
from memtui.language.secrets import mask
from memtui.notes.display import one_line

Schema = Mapping[str, Any]
# Called several times a second while a model works. It cancels by raising CancelledError.
Tick = Callable[[], None]
TICK_SECONDS = 0.05
CONTEXT_HINT = "Set `context_tokens` to the size of the model's context."


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Usage:
    """Tokens, as the model counted them. Zero where it gave no count."""

    sent: int = 0
    received: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.sent + other.sent, self.received + other.received)

    @classmethod
    def of(cls, counts: object, sent: tuple[str, ...], received: str) -> "Usage":
        """From a provider's table of counts, which may be missing or malformed."""
        table = counts if isinstance(counts, dict) else {}
        numbers = {key: count for key, count in table.items() if isinstance(count, int)}
        return cls(sum(numbers.get(key, 0) for key in sent), numbers.get(received, 0))


@dataclass(frozen=True)
class Reply:
    """`data` has the schema's keys, each of the right type. Nothing else in it is checked."""

    data: dict[str, Any]
    usage: Usage


class ModelError(MemtuiError):
    """A call to a model failed. `usage` is what it cost all the same."""

    def __init__(self, message: str, hint: str = "", usage: Usage | None = None) -> None:
        super().__init__(message, hint)
        self.usage = usage or Usage()


class SetupError(ModelError):
    """A setting is wrong, or the account is spent, so every call would fail alike."""


class UnavailableError(ModelError):
    """No answer came: the model is down, busy or too slow."""


class BusyError(UnavailableError):
    """Worth trying again, after `pause` seconds if the server named a time."""

    def __init__(self, message: str, hint: str = "", pause: float | None = None) -> None:
        super().__init__(message, hint)
        self.pause = pause


class TooLongError(ModelError):
    """The prompt does not fit in the model's context."""


class AnswerError(ModelError):
    """The model refused, or its answer was cut off or not the JSON asked for."""


class CutOffError(AnswerError):
    """The answer reached its length limit."""


def closed_object(**fields: object) -> dict[str, Any]:
    """The schema of an object. Servers that enforce one need every field, and no others."""
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": fields, "required": list(fields)}


def without_thoughts(text: str) -> str:
    """Some servers put `<think>` in the prompt, so that only its end comes back."""
    start, end, answer = text.partition("</think>")
    # An answer may itself quote the tag, which is then inside a string of its JSON.
    is_quoted = re.match(r"\s*(?:```\w*\s*)?\{", start) and not re.match(r"\s*(?:```|\{)", answer)
    if end and not is_quoted:
        return answer
    return "" if text.lstrip().startswith("<think>") else text


def excerpt(said: object) -> str:
    """Another program's words, fit to stand in a message."""
    text = " ".join(one_line(mask(str(said)[:2000])).split())
    return text if len(text) <= 300 else f"{text[:300]}…"
