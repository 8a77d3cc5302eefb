"""Links from an entry to other files: `[[path]]`, `[[path|label]]`, `[label](path)`."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

# Code in a line, or all of an entry that is a fenced block.
CODE_SPAN = re.compile(
    r"(?<!`)(`{1,3}|\A(?:`{4,}|~{3,}+)(?=[^`\n]*\n))(?!`)(.+?)(?<!`)\1(?!`)", re.S
)
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]+?)(?:#[^\[\]|\n]*)?(?:\\?\|[^\[\]\n]*)?\]\]"
    r"|\[[^\[\]\n]*\]\((?:<(?P<angled>[^<>#\n]+)[^<>\n]*>"
    r"|(?P<path>(?:[^\s()#]|\([^\s()]*\))++)(?:#[^\s()]*)?)(?:\s+\"[^\"\n]*\")?\)"
    r"|^ {0,3}\[[^\[\]\n]+\]:[ \t]+(?P<defined>[^\s#]+\.md)(?:#\S*)?[ \t\r]*$",
    re.M,
)
_EXTERNAL = re.compile(r"[A-Za-z][\w+.-]*:|//")
_UNSAFE_IN_PATH = re.compile(r"[\s()<>#%:`|\[\]]")
_HOOK = re.compile(r"\s*[—–:：-]\s")


@dataclass(frozen=True, slots=True)
class Link:
    target: str
    wiki: bool
    # Where the target stands in the entry's text.
    start: int
    end: int
    # Where the whole link does, with its brackets.
    span: tuple[int, int]


def find_links(text: str) -> list[Link]:
    """Links to local files, outside code spans."""
    if "[" not in text:
        return []
    links = []
    for found in _LINK.finditer(CODE_SPAN.sub(lambda span: "x" * len(span[0]), text)):
        group = next(name for name in ("wiki", "angled", "path", "defined") if found[name])
        target = text[found.start(group) : found.end(group)].strip()
        if group == "wiki":
            links.append(Link(target, True, *found.span(group), found.span()))
        elif not _EXTERNAL.match(target):
            links.append(Link(unquote(target), False, *found.span(group), found.span()))
    return links


def is_link_only(text: str) -> bool:
    """Whether `text` only points at files, and so states nothing to judge."""
    return bool(find_links(text)) and not re.search(r"\w", _LINK.sub("", text))


def is_pointer(text: str) -> bool:
    """Whether `text` is an index line: a link, perhaps with a hook after a dash."""
    first = _LINK.match(text)
    return is_link_only(text) or bool(first and find_links(text) and _HOOK.match(text, first.end()))


def without_targets(text: str) -> str:
    """A form that stays the same when links are respelled."""
    for link in reversed(find_links(text)):
        text = text[: link.start] + text[link.end :]
    return text


def spell_target(path: str, wiki: bool) -> str:
    """`path` as it stands inside a link."""
    if wiki:
        return path.removesuffix(".md")
    return _UNSAFE_IN_PATH.sub(lambda found: quote(found[0]), path)


def fits_wiki_link(path: str) -> bool:
    return path == path.strip() and not re.search(r"[\[\]|#`]", path)
