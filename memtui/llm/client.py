"""One question to a model: its time limit, its retries, and the reading of the answer."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from memtui.llm import command, endpoint
from memtui.llm.reply import (
    CONTEXT_HINT,
    TICK_SECONDS,
    AnswerError,
    BusyError,
    Message,
    Reply,
    Schema,
    Tick,
    TooLongError,
    UnavailableError,
    Usage,
    closed_object,
    excerpt,
    without_thoughts,
)
from memtui.llm.settings import ModelSettings
from memtui.notes.tokens import estimate_tokens

_LONGEST_PAUSE = 60
_SMALLEST_CONTEXT = 2048
_TYPES: dict[str, Any] = {
    "string": str,
    "array": list,
    "object": dict,
    "boolean": bool,
    "integer": int,
    "number": int | float,
}


def ask_model(
    model: ModelSettings, messages: Sequence[Message], schema: Schema, tick: Tick | None = None
) -> Reply:
    """Raises a ModelError. The caller masks secrets in `messages`, and describes `schema` there.

    Not every server enforces a schema, and those that do need every field required,
    `additionalProperties: false`, and no references or unions.
    """
    tick = tick or (lambda: None)
    send = endpoint.send if model.base_url else command.send
    attempt = 0
    while True:
        tick()
        try:
            text, usage = send(model, messages, schema, _timed(model, tick))
            _require_whole_prompt(model, messages, usage)
            return Reply(_parsed(text, schema, usage), usage)
        except BusyError as error:
            pause = 0.5 * 2**attempt if error.pause is None else error.pause
            if attempt == model.retries or pause > _LONGEST_PAUSE:
                raise
        attempt += 1
        until = time.monotonic() + pause
        while time.monotonic() < until:
            tick()
            time.sleep(TICK_SECONDS)


def check_connection(model: ModelSettings, tick: Tick | None = None) -> Usage:
    """Ask a question that holds nothing of the memory. Raises a ModelError if that fails."""
    schema = closed_object(ok={"type": "boolean"})
    question = Message("user", 'Answer with this JSON and nothing else: {"ok": true}')
    return ask_model(replace(model, retries=0), [question], schema, tick).usage


def _timed(model: ModelSettings, tick: Tick) -> Tick:
    deadline = time.monotonic() + model.timeout

    def check() -> None:
        tick()
        if time.monotonic() > deadline:
            raise UnavailableError(
                f"No answer from {model.where} in {model.timeout:g} seconds",
                "If the model is only slow, raise its `timeout`.",
            )

    return check


def _require_whole_prompt(model: ModelSettings, messages: Sequence[Message], usage: Usage) -> None:
    """Some servers cut a long prompt in silence. No tokenizer is so far below the estimate."""
    estimate = sum(estimate_tokens(message.content) for message in messages)
    if model.base_url and estimate > _SMALLEST_CONTEXT and 0 < usage.sent < estimate * 0.4:
        raise TooLongError(
            f"Only {usage.sent:,} tokens of about {estimate:,} were read by {model.where}",
            CONTEXT_HINT,
            usage,
        )


def _parsed(text: str, schema: Schema, usage: Usage) -> dict[str, Any]:
    """The JSON object in `text`, which a model may have put in a fence or after its thoughts."""
    text = without_thoughts(text)
    if not text.strip():
        raise AnswerError("The model's answer was empty", usage=usage)
    data = None
    with suppress(ValueError, RecursionError):
        data, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    if not isinstance(data, dict):
        raise AnswerError(f"The model's answer is not whole JSON: {excerpt(text)}", usage=usage)
    for key, shape in schema["properties"].items():
        if not isinstance(data.get(key), _TYPES[shape["type"]]):
            message = f"The model's answer has no {shape['type']} `{key}`: {excerpt(text)}"
            raise AnswerError(message, usage=usage)
    return data
