"""A model behind an OpenAI-compatible address."""

import json
import os
import re
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from memtui.llm.reply import (
    CONTEXT_HINT,
    TICK_SECONDS,
    AnswerError,
    BusyError,
    CutOffError,
    Message,
    ModelError,
    Schema,
    SetupError,
    Tick,
    TooLongError,
    Usage,
    excerpt,
    without_thoughts,
)
from memtui.llm.settings import ModelSettings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|too (?:long|many tokens)", re.I)
_SPENT = re.compile(
    r"insufficient[ _](?:quota|balance|credits|funds)|current quota|credit balance", re.I
)
Body = dict[str, Any]


def send(
    model: ModelSettings, messages: Sequence[Message], schema: Schema, tick: Tick
) -> tuple[str, Usage]:
    """The request runs in a loop of its own, where cancelling it also closes the connection."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor, wait

    stop = threading.Event()
    body = _body(model, messages, schema)

    async def until_stopped() -> str:
        request = asyncio.create_task(_post(model, body))
        while not (request.done() or stop.is_set()):
            await asyncio.wait([request], timeout=TICK_SECONDS)
        return request.result() if request.done() else ""

    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(asyncio.run, until_stopped())
        try:
            while not wait([answer], TICK_SECONDS).done:
                tick()
        finally:
            stop.set()
    return _content(model, answer.result())


def _body(model: ModelSettings, messages: Sequence[Message], schema: Schema) -> Body:
    shape = {"name": "answer", "strict": True, "schema": schema}
    body = {
        "model": model.name,
        "messages": [vars(message) for message in messages],
        "response_format": {"type": "json_schema", "json_schema": shape},
        "max_tokens": model.answer_tokens,
    }
    if model.host == "openrouter.ai":
        # Otherwise it may choose a provider that ignores the schema, or cut the prompt's middle.
        body |= {"provider": {"require_parameters": True}, "transforms": []}
    return body | dict(model.extra)


def _key(model: ModelSettings) -> str:
    """Only the variable that the user named, so no other key reaches this address."""
    key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else "none"
    if not key or not (key.isascii() and key.isprintable()):
        raise SetupError(
            f"The environment variable {model.api_key_env} holds no key",
            "Set it to the key before starting memtui.",
        )
    return key


def _client(model: ModelSettings) -> "AsyncOpenAI":
    import openai

    key = _key(model)
    # The client would fill these from the environment, whatever the address.
    unsent: dict[str, Any] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
    return openai.AsyncOpenAI(
        base_url=model.base_url,
        api_key=key,
        default_headers={"Authorization": f"Bearer {key}"}
        | ({} if model.host == "api.openai.com" else unsent),
        timeout=None,
        max_retries=0,
        # A redirect, or a proxy for a local address, would send the memory somewhere unannounced.
        http_client=openai.DefaultAsyncHttpxClient(
            follow_redirects=False, trust_env=not model.is_local
        ),
    )


async def _post(model: ModelSettings, body: Body) -> str:
    import openai

    async with _client(model) as client:
        while True:
            try:
                response = await client.chat.completions.with_raw_response.create(
                    model=body["model"], messages=body["messages"], extra_body=body
                )
                return response.http_response.text
            except openai.APIStatusError as error:
                pause = error.response.headers.get("retry-after", "")
                failure = _failure(model, error.status_code, error.body, pause)
                if not (type(failure) is ModelError and _simplify(body, error.response.text)):
                    raise failure from None
            except openai.APIConnectionError as error:
                raise BusyError(
                    f"Cannot reach {model.where}: {excerpt(error.__cause__ or error)}",
                    "Check `base_url`, and that the server is running.",
                ) from None


def _simplify(body: Body, complaint: str) -> bool:
    """Change the field that the server complained of. False if there is nothing left to try."""
    if "max_completion_tokens" in complaint and "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")
    elif re.search("response_format|json_schema", complaint) and "response_format" in body:
        if body.pop("response_format") != {"type": "json_object"}:
            body["response_format"] = {"type": "json_object"}
    else:
        return False
    return True


def _failure(model: ModelSettings, status: int, details: object, pause: str = "") -> ModelError:
    said = str(details.get("message", details) if isinstance(details, dict) else details or "")
    if model.api_key_env:
        said = said.replace(_key(model), "[the key]")
    said = f"(HTTP {status}: {excerpt(said)})" if said else f"(HTTP {status})"
    if status in (401, 403):
        variable = model.api_key_env
        hint = (
            f"Check the key in {variable}." if variable else "Name its variable in `api_key_env`."
        )
        return SetupError(f"The key was refused by {model.where} {said}", hint)
    if status == 402 or _SPENT.search(str(details)):
        hint = "Add credit to the account, or choose another model."
        return SetupError(f"The quota for {model.where} is spent {said}", hint)
    if status in (404, 405) or 300 <= status < 400:
        return SetupError(f"No service from {model.where} {said}", "Check `base_url` and `name`.")
    if status == 413 or (status != 429 and _OVERFLOW.search(str(details))):
        return TooLongError(f"The prompt is too long for {model.where} {said}", CONTEXT_HINT)
    if status in (408, 429) or status >= 500:
        cause = "Too many requests for" if status == 429 else "A server error from"
        seconds = float(pause) if re.fullmatch(r"\d+(\.\d+)?", pause) else None
        return BusyError(f"{cause} {model.where} {said}", "Try again later.", seconds)
    return ModelError(f"The request was refused by {model.where} {said}")


def _content(model: ModelSettings, response: str) -> tuple[str, Usage]:
    try:
        completion = json.loads(response)
        # A gateway that has already said 200 can only put its failure in the body.
        if error := completion.get("error") or completion["choices"][0].get("error"):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            raise _failure(model, int(code) if re.fullmatch(r"[45]\d\d", code) else 200, error)
        choice = completion["choices"][0]
        text, refusal = _text(choice["message"].get("content")), choice["message"].get("refusal")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        message = f"What came from {model.where} is no chat completion: {excerpt(response)}"
        raise ModelError(message, "Check `base_url`, which usually ends in /v1.") from None
    usage = Usage.of(completion.get("usage"), ("prompt_tokens",), "completion_tokens")
    if refusal or choice.get("finish_reason") == "content_filter":
        raise AnswerError(f"The model refused: {excerpt(refusal or 'content filter')}", "", usage)
    if choice.get("finish_reason") != "length":
        return text, usage
    hint = "A third of `context_tokens` is kept for the answer; raise it if the model allows."
    if not re.search(r'\{\s*"', without_thoughts(text)):
        hint += ' Or turn thinking off: `extra = { reasoning_effort = "none" }`.'
        raise SetupError("The model was cut off while thinking, before any answer", hint, usage)
    raise CutOffError("The model's answer was cut off at its length limit", hint, usage)


def _text(content: object) -> str:
    """It may come as a list of parts, with the thoughts among them."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        is_text = content.get("type", "text") in ("text", "output_text")
        return _text(content.get("text")) if is_text else ""
    return str(content or "")
