"""The `[key: value; key: value]` groups that may end an entry."""

import re
from collections.abc import Mapping, Sequence

from memtui.notes.dates import parse_date

Meta = Mapping[str, Sequence[str]]
DATE_KEYS = frozenset({"added", "updated", "seen", "expires", "date", "created", "until"})

_KEY = r"[^\W\d][\w-]{0,30}(?: [\w-]{1,20})?"
_COLON = r"[ \t]*(?::(?!//|:)|：)"
_OPENS_PAIR = re.compile(rf"\s*({_KEY}){_COLON}\s*")
# A URL may hold `;`, so only a semicolon that a key follows ends a value.
_SEPARATOR = re.compile(
    rf"(?:;\s|；)\s*(?={_KEY}{_COLON})|;(?={_KEY}(?::\s|：)|(?i:source|added|flag):)"
)
_ASSIGNMENTS = re.compile(r"[A-Za-z_]+=\S+(?: +[A-Za-z_]+=\S+)+")
_MOST_GROUPS = 200


def split_metadata(body: str) -> tuple[str, str]:
    """`body` as its text and its trailing metadata, with the space between them."""
    end = len(body)
    for _ in range(_MOST_GROUPS):
        start = _group_start(body, end)
        if start is None:
            break
        end = len(body[:start].rstrip())
    return body[:end], body[end:]


def parse_metadata(suffix: str) -> dict[str, list[str]]:
    """Keys in lower case, and dates in ISO form wherever they have only one reading."""
    meta: dict[str, list[str]] = {}
    for group in _groups(suffix):
        for key, value in _pairs(group[1:-1]):
            meta.setdefault(key, []).append(value)
    return meta


def render_metadata(meta: Meta) -> str:
    pairs = [f"{key}: {_inert(value)}" for key, values in meta.items() for value in values]
    return f" [{'; '.join(pairs)}]" if pairs else ""


def update_metadata(suffix: str, changes: Meta) -> str:
    """`suffix` with each key of `changes` set to its values. Other groups keep their bytes."""
    current = parse_metadata(suffix)
    changes = {key: values for key, values in changes.items() if current.get(key, []) != [*values]}
    missing = {key: list(values) for key, values in changes.items()}
    for group in _groups(suffix):
        pairs, kept = _pairs(group[1:-1]), dict[str, list[str]]()
        for key, value in pairs:
            if value in missing.get(key, ()):
                missing[key].remove(value)
            elif key in changes:
                continue
            kept.setdefault(key, []).append(value)
        if sum(map(len, kept.values())) < len(pairs):
            before, _, after = suffix.partition(group)
            suffix = before.rstrip() + render_metadata(kept) + after
    return suffix + render_metadata(missing)


def lost_metadata(before: Meta, after: Meta) -> list[tuple[str, str]]:
    return [
        (key, value)
        for key, values in before.items()
        for value in values
        if value not in after.get(key, ())
    ]


def _inert(value: str) -> str:
    """A value that cannot end its group or start another pair."""
    value = " ".join(value.split())
    if _group_start(f"x [k: {value}]", len(value) + 7) != 2:
        value = value.replace("[", "%5B").replace("]", "%5D")
    return _SEPARATOR.sub(", ", value)


def _groups(suffix: str) -> list[str]:
    body = "x " + suffix
    groups, end = [], len(body.rstrip())
    while (start := _group_start(body, end)) is not None:
        groups.append(body[start:end])
        end = len(body[:start].rstrip())
    return groups[::-1]


def _group_start(body: str, end: int) -> int | None:
    """Where the metadata group that closes at `end` opens, if one does."""
    if not body.endswith("]", 0, end):
        return None
    depth, start = 1, end - 1
    while depth:
        opening = body.rfind("[", 0, start)
        if opening <= 0:
            return None
        depth += body.count("]", opening, start) - 1
        start = opening
    previous = body[start - 1]
    indexes_a_name = previous.isascii() and (previous.isalnum() or previous in "_\\")
    return start if not indexes_a_name and _written_pairs(body[start + 1 : end - 1]) else None


def _pairs(inside: str) -> list[tuple[str, str]]:
    pairs = []
    for name, written in _written_pairs(inside):
        key, value = name.lower(), " ".join(written.split()).rstrip(";；")
        day = parse_date(value) if key in DATE_KEYS else None
        pairs.append((key, day.isoformat() if day else value))
    return pairs


def _written_pairs(inside: str) -> list[tuple[str, str]]:
    """Empty unless all of `inside` is pairs."""
    if _ASSIGNMENTS.fullmatch(inside):
        return [(key, value) for key, _, value in (pair.partition("=") for pair in inside.split())]
    pairs = []
    for part in _SEPARATOR.split(inside):
        if not (opened := _OPENS_PAIR.match(part)):
            return []
        pairs.append((opened[1], part[opened.end() :]))
    return pairs
