"""Source code, read without knowing its language: its symbols, less those in comments."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from memtui.notes.encoding import decode

_HASH_COMMENTS = "py pyi rb sh bash zsh fish ps1 pl r ex exs jl nim cr gd tf yaml yml toml cmake"
_SLASH_COMMENTS = """js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy
    swift dart c h cc cpp cxx hpp m mm cs fs php zig sol proto prisma glsl wgsl gradle"""
_DASH_COMMENTS = "sql lua hs elm"
_PROSE = frozenset("md markdown mdx mdc rst txt adoc log jsonl csv lock map svg patch diff".split())  # noqa: SIM905
_STRING = r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
# The first group is a string, which is kept whatever it holds.
_COMMENTS = {
    ending: pattern
    for endings, pattern in (
        (_HASH_COMMENTS, rf'^[ \t]*"""(?s:.*?)"""|({_STRING})|(?<!\S)#.*'),
        (_SLASH_COMMENTS, rf"({_STRING})|(?<!:)//.*|/\*(?s:.*?)\*/|^[ \t]*(?:/\*|\*(?!\S)).*"),
        (_DASH_COMMENTS, rf"({_STRING})|--.*"),
    )
    for ending in endings.split()
}
_NOT_ITS_OWN = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third_party|site-packages|\.?venv|dist|\.next)/"
    r"|\.min\.|-lock\.|(?:^|/)\.env(?!\.(?:example|sample))"
)
_TEST = re.compile(r"(?:^|[/._])(?:tests?|spec)[/._]|Tests?[/.]")
_LONGEST_SYMBOL = 80
_WORD = re.compile(r"\b[A-Za-z_]\w{3,}", re.A)
_JOINED = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z]")
# The symbol is written as `Ω`, so that one pattern serves them all.
_DEFINITION = re.compile(
    r"\b(?:def|class|function|fn|func|fun|const|let|var|val|type|interface|struct|enum|trait)"
    r" +(?:\([^()]*\) *)?Ω\b|^[\w \t<>\[\]]*\bΩ(?: *(?::[^=]+)?=(?!=)|\(.*[{:]\s*$)"
)
_VALUE = re.compile(r"\bΩ *(?::[^=]+)?=")


class SourceLine(NamedTuple):
    # From the project's top.
    path: str
    line: int
    text: str


def as_text(data: bytes) -> str:
    return decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def is_source(path: str) -> bool:
    """Whether it is the project's own code or configuration, in a language that is known."""
    return _ending(path) in _COMMENTS and not _NOT_ITS_OWN.search(path)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def may_use_symbols(path: str) -> bool:
    """Wider than `is_source`, since a symbol that any working file uses is alive."""
    return _ending(path) not in _PROSE and is_own(path)


def is_own(path: str) -> bool:
    """Whether it is neither built, borrowed nor a file of secrets."""
    return not _NOT_ITS_OWN.search(path)


def without_comments(path: str, text: str) -> str:
    """Every line stays where it is."""
    if pattern := _COMMENTS.get(_ending(path)):
        return re.sub(pattern, lambda m: m[1] or "\n" * m[0].count("\n"), text, flags=re.M)
    return text


def symbols(text: str) -> list[str]:
    """The words that only code would join so: `OldLoader`, `loadFonts`, `FLAT_LIMIT`."""
    return symbols_among(dict.fromkeys(_WORD.findall(text)))


def symbols_among(words: Iterable[str]) -> list[str]:
    return [word for word in filter(_JOINED.search, words) if len(word) <= _LONGEST_SYMBOL]


def has(line: str, symbol: str) -> bool:
    return bool(re.search(rf"\b{symbol}\b", line, re.A))


def defines(line: str, symbol: str) -> bool:
    """Whether `line` looks like the place where `symbol` is made."""
    return bool(_DEFINITION.search(line[:300].replace(symbol, "Ω")))


def is_local(definition: str, symbol: str) -> bool:
    """Whether it is a variable inside something else, whose name may mean another thing outside."""
    is_value = _VALUE.search(definition.replace(symbol, "Ω"))
    return definition[:1].isspace() and bool(is_value) and not symbol.isupper()


def renamed(symbol: str, definition: str, new_lines: Iterable[str]) -> str:
    """The one symbol that stands where `symbol` stood, in a line that is otherwise the same."""
    start, _, end = definition.strip().partition(symbol)
    lines = (line.strip() for line in new_lines if start in line and end in line)
    middles = {line.removeprefix(start).removesuffix(end) for line in lines}
    found = list(filter(_WORD.fullmatch, middles))
    return found[0] if len(found) == 1 else ""
