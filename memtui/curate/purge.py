"""Take secrets that have left the memory out of memtui's own files too."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memtui.errors import MemtuiError
from memtui.git.repository import Inherit
from memtui.git.rewrite import every_blob, rewriting_history, with_new_names
from memtui.history.store import Store
from memtui.language.secrets import REDACTED, find_secrets
from memtui.notes.display import count
from memtui.storage import replace_file
from memtui.writing.writer import writing

T = TypeVar("T")
_SHORTEST, _ORDINARY = 4, 16


@dataclass(frozen=True)
class Purged:
    """How many secrets were found in memtui's own files, and those files. It holds no secret."""

    secrets: int
    paths: tuple[Path, ...]
    notes: tuple[str, ...]


class _Secret(NamedTuple):
    text: str
    is_given: bool

    def holders(self, passages: Mapping[T, Iterable[str]]) -> list[T]:
        return [key for key, texts in passages.items() if any(self.redact(t) != t for t in texts)]

    def redact(self, text: str) -> str:
        if self.text in text:
            # Never within a longer word, which may be an id.
            text = re.sub(
                rf"(?<![A-Za-z\d]){re.escape(self.text)}(?![A-Za-z\d])", self._in_place, text
            )
        if "\0" in text:
            # UTF-16. In the other byte order the same bytes stand one place on.
            old, new = (
                _as_text(s.encode("utf-16-le", "replace")[:-1]) for s in (self.text, REDACTED)
            )
            text = text.replace(old, new)
        return text

    def _in_place(self, found: re.Match[str]) -> str:
        """A password such as `root` or `8080` is a secret only where its label says so."""
        is_ordinary = len(self.text) < _ORDINARY and (self.text.isalpha() or self.text.isdigit())
        if self.is_given or not is_ordinary:
            return REDACTED
        is_secret = any(start == found.start() for _, start, _ in find_secrets(found.string))
        return REDACTED if is_secret else found[0]


def purge(store: Store, given: Collection[str], dry_run: bool) -> Purged:
    """Those `given`, or else all that can be recognised. One that a note still holds is left."""
    if any(len(secret.strip()) < _SHORTEST for secret in given):
        raise MemtuiError(f"A secret to purge needs {_SHORTEST} characters or more")
    repository = store.repository
    with writing(store) as inherit:
        held = {path: _passages(_strings(path)) for path in _own_files(repository.state_dir)}
        if repository.plain:
            held[repository.git_dir] = _passages(map(_as_text, every_blob(repository)))
        sought = [_Secret(text, is_given=True) for text in set(given)]
        sought = sought or _recognised(set[str]().union(*held.values()))
        notes = {p: {_as_text(d.data)} for p, d in store.work_tree().documents().items()}
        still = {secret: where for secret in sought if (where := secret.holders(notes))}
        found = {s: own for s in sought if s not in still and (own := s.holders(held))}
        paths = sorted({path for where in found.values() for path in where})
        if found and not dry_run:
            _take_out(store, found, repository.git_dir in paths, inherit)
        if not dry_run:
            store.cache.clear()
    return Purged(len(found), tuple(paths), tuple(_tell(still, bool(found), repository.plain)))


def _take_out(
    store: Store, secrets: Iterable[_Secret], is_in_history: bool, inherit: Inherit
) -> None:
    longest_first = sorted(secrets, key=lambda secret: -len(secret.text))

    def scrub(data: bytes) -> bytes:
        text = _as_text(data)
        for secret in longest_first:
            text = secret.redact(text)
        return _as_bytes(text)

    history = rewriting_history(store.repository, scrub, inherit) if is_in_history else None
    with history or nullcontext(dict[str, str]()) as renamed:

        def changed(text: str) -> str:
            return _as_text(with_new_names(renamed, scrub(_as_bytes(text))))

        for path in _own_files(store.repository.state_dir):
            value, to_bytes = _load(path)
            if (clean := _mapped(value, changed)) != value:
                replace_file(path, to_bytes(clean), keep_mode=False)
            # An action's record is named for its commit.
            path.rename(path.with_name(_as_text(with_new_names(renamed, _as_bytes(path.name)))))


def _tell(still: Mapping[_Secret, list[str]], has_found: bool, is_plain: bool) -> Iterator[str]:
    if still:
        names = ", ".join(sorted({path for paths in still.values() for path in paths}))
        yield f"Left alone: {count(len(still), 'secret')} still in {names}. See `memtui check`."
    if has_found and not is_plain:
        yield "Git's history is not rewritten, and may hold it too. Change the secret."


def _own_files(state: Path) -> list[Path]:
    """Those under `roots` are other memories'."""
    files = (path for path in state.rglob("*") if path.is_file() and path.suffix != ".lock")
    return [path for path in files if not path.is_relative_to(state / "roots")]


def _passages(texts: Iterable[str]) -> set[str]:
    """By line, since a file's versions share most of theirs. Only a private key spans lines."""
    return {p for text in texts for p in ([text] if "PRIVATE KEY" in text else text.split("\n"))}


def _recognised(passages: Iterable[str]) -> list[_Secret]:
    # Less its zero bytes, ASCII text in UTF-16 reads as it should.
    texts = (passage.replace("\0", "") for passage in passages)
    found = {text[start:end] for text in texts for _, start, end in find_secrets(text)}
    return [_Secret(text, is_given=False) for text in found - {REDACTED}]


def _load(path: Path) -> tuple[Any, Callable[[Any], bytes]]:
    """The file as JSON, or else as text, and the way back to its bytes."""
    data, is_packed = path.read_bytes(), path.suffix == ".gz"
    try:
        if ".json" in path.suffixes:
            pack = gzip.compress if is_packed else bytes
            value = json.loads(gzip.decompress(data) if is_packed else data)
            return value, lambda value: pack(json.dumps(value).encode())
    except (ValueError, OSError, EOFError, zlib.error):
        pass
    return _as_text(data), _as_bytes


def _strings(path: Path) -> list[str]:
    found: list[str] = []
    _mapped(_load(path)[0], lambda text: found.append(text))
    return found


def _mapped(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_mapped(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _as_bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # half a character, as a cut transcript may hold
        return text.encode(errors="replace")
