"""Transcripts in JSON: each agent's records, and plain `{role, content}` messages."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memtui import clock
from memtui.storage import Json
from memtui.transcripts.turn import SPEAKERS, NoteWrite, Speaker, typed_words

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_OTHER_ROLES = ("system", "developer", "tool", "function", "toolresult")
_BOOKKEEPING = (
    *("summary", "system", "progress", "attachment", "file-history-snapshot", "queue-operation"),
    *("session_meta", "turn_context", "event_msg", "compacted", "reasoning", "session"),
    *("info", "warning", "error", "turn_ended"),
)
_GEMINI_BOOKKEEPING = ("projectHash", "$set", "$rewindTo")
# Agents' programs put their own text into the person's messages, in tags such as <system-reminder>.
_INJECTED = re.compile(
    r"<(?!user_query|user_message|command-args)([a-z]+(?:[-_][a-z]+)+|INSTRUCTIONS|skill)"
    r"(?: [^<>]*)?>"
)
_PROGRAM_TEXT = ("# AGENTS.md instructions", "[Request interrupted", "The user wants to clarify")
# It must open a failed call's result, so that nothing which a tool read can pose as the person.
_REFUSAL = re.compile(
    r"(?:The user doesn't want to|Permission for this tool use)[^\n]*?the user said:"
    r"(.*?)(?:\n\nNote: The user's next message.*)?",
    re.S,
)
_NOTE_NAME = re.compile(r"[\w.()+-]{1,120}$")
# What the agents' tools call their arguments.
_ARGUMENTS = ("input", "args", "arguments", "argsText")
_PATH = ("file_path", "path")
_OLD = ("old_string", "old_str", "oldText")
_NEW = ("new_string", "new_str", "newText", "content", "contents", "file_text", "insert_text")


@dataclass
class JsonTurn:
    """What one JSON object holds. `notes` names the Markdown files that a tool touched."""

    speaker: Speaker | None = None
    text: str = ""
    time: datetime | None = None
    session: str = ""
    # Gemini writes a message again, under the same name, each time that it gains something.
    name: str = ""
    # The folder that the agent worked in.
    folder: str = ""
    # Whether another agent started this session, and so speaks as its "user".
    is_delegated: bool = False
    notes: set[str] = field(default_factory=set)
    # By the id of the call. `failed` names earlier calls that came to nothing.
    writes: list[tuple[str, NoteWrite]] = field(default_factory=list)
    failed: set[str] = field(default_factory=set)


def messages_in(value: object) -> list[object]:
    """A JSON value may be one record, or a whole conversation, perhaps with a head of its own."""
    if isinstance(value, dict):
        whole = _table(value.get("$set")) or value
        if isinstance(whole.get("messages"), list):
            return [*([value] if "projectHash" in value else []), *whole["messages"]]
    return value if isinstance(value, list) else [value]


def read_record(value: object) -> JsonTurn | None:
    """None for a record of no known kind."""
    if not isinstance(value, dict):
        return None
    value = _as_message(value)
    inner = value.get("payload") if "payload" in value else value.get("message")
    body = inner if isinstance(inner, dict) else value
    kind = str(value.get("type"))
    role = str(body.get("role") or value.get("role") or kind).strip().lower()
    record = _about(value, body)
    is_state = any(key in value for key in _GEMINI_BOOKKEEPING)
    if is_state or kind in _BOOKKEEPING or body.get("type") in _BOOKKEEPING:
        return record
    blocks = _listed(body.get("displayContent") or body.get("content"))
    calls = [part for part in (body, *blocks) if _is_tool(part)]
    calls += filter(None, map(_table, _listed(body.get("toolCalls"))))
    if role not in (*SPEAKERS, *_OTHER_ROLES) and not calls:
        return None
    record.notes = {name for call in calls for name in _notes_touched(call)}
    record.writes = [(str(call.get("id")), write) for call in calls for write in _writes(call)]
    record.failed = {str(call.get("tool_use_id")) for call in calls if call.get("is_error")}
    if role in SPEAKERS and _is_speech(value, body, SPEAKERS[role]):
        record.speaker = SPEAKERS[role]
        record.text = "\n\n".join(filter(None, (_said(block, record.speaker) for block in blocks)))
    return record


def _as_message(value: Json) -> Json:
    """Letta's record, or what a person typed while Claude Code worked, in the usual shape."""
    if "captured_at" in value:
        usual = {"type": value.get("kind"), "content": value.get("text")}
        return value | usual | {"timestamp": value["captured_at"]}
    queued = _table(value.get("attachment"))
    if queued.get("type") == "queued_command" and queued.get("commandMode") in (None, "prompt"):
        return queued | value | {"type": "user", "content": queued.get("prompt")}
    return value


def _about(value: Json, body: Json) -> JsonTurn:
    is_codex_head = value.get("type") == "session_meta"
    started_by = _table(body.get("source")) if is_codex_head else {}
    return JsonTurn(
        time=_time(value.get("timestamp")),
        session=_first(body, ["id"]) if is_codex_head else _first(value, ["sessionId"]),
        name=_first(value, ["id"]) if value.get("type") in ("user", "gemini") else "",
        folder=_first(body if is_codex_head else value, ["cwd"]),
        is_delegated=value.get("kind") == "subagent"
        or bool({"subagent", "internal"} & {*started_by}),
    )


def _is_speech(value: Json, body: Json, speaker: Speaker) -> bool:
    """Other agents, timers and hooks also write as the "user", and are marked so."""
    marks = (_table(mark).get("kind") for mark in (value.get("origin"), body.get("provenance")))
    is_own = speaker == "agent" or all(kind in (None, "human", "external_user") for kind in marks)
    return is_own and not any(value.get(mark) for mark in _NOT_SAID)


def _table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _first(table: Json, keys: Sequence[str]) -> str:
    return next((table[key] for key in keys if isinstance(table.get(key), str)), "")


def _is_tool(part: object) -> bool:
    return isinstance(part, dict) and bool(
        re.search("tool|_call", str(part.get("type")), re.I) or part.get("tool_calls")
    )


def _notes_touched(call: Json) -> Iterator[str]:
    """Any file that a call names. In a result, only one that a search matched, as `name.md:`."""
    is_result = str(call.get("type")).endswith(("result", "output"))
    text = re.sub(r"\\+[nt]?", " ", json.dumps(call, ensure_ascii=False))
    for found in re.finditer(r"\.md:" if is_result else r"\.md\b", text):
        if name := _NOTE_NAME.search(text[max(found.start() - 120, 0) : found.start()]):
            yield f"{name[0]}.md"


def _writes(call: Json) -> Iterator[NoteWrite]:
    arguments = next((call[key] for key in _ARGUMENTS if key in call), None)
    with suppress(ValueError, RecursionError):
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    arguments = _table(arguments)
    path = _first(arguments, _PATH).replace("\\", "/")
    has_failed = call.get("status") in ("error", "cancelled") or call.get("resultOk") is False
    if path.endswith((".md", ".markdown")) and not has_failed:
        for edit in map(_table, _listed(arguments.get("edits", arguments))):
            if new := _first(edit, _NEW):
                yield NoteWrite(path, _first(edit, _OLD), new)


def _said(block: object, speaker: Speaker) -> str:
    if isinstance(block, dict) and block.get("is_error") and speaker == "person":
        result = "".join(_said(part, "agent") for part in _listed(block.get("content")))
        block = refusal[1] if (refusal := _REFUSAL.fullmatch(result)) else ""
    elif isinstance(block, dict) and block.get("type", "text") in _TEXT_BLOCKS:
        block = "" if block.get("thought") else block.get("text")
    if not isinstance(block, str) or block.lstrip().startswith(_PROGRAM_TEXT):
        return ""
    return (_without_injected(block) if speaker == "person" else block).strip()


def _without_injected(text: str) -> str:
    kept, start = [], 0
    last_closing = {found[1]: found.start() for found in re.finditer(r"</([\w-]+)>", text)}
    for opening in _INJECTED.finditer(text):
        if opening.start() >= start and last_closing.get(opening[1], 0) > opening.start():
            kept.append(text[start : opening.start()])
            closing = f"</{opening[1]}>"
            start = text.index(closing, opening.start()) + len(closing)
    return typed_words("".join([*kept, text[start:]]))


def _time(value: object) -> datetime | None:
    try:
        if isinstance(value, int | float) and value > 1e8:
            return clock.local(value / 1000 if value > 1e11 else value)
        moment = datetime.fromisoformat(value).astimezone() if isinstance(value, str) else None
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment and 1971 < moment.year < 2999 else None
