"""What an entry's place adds to its words: its lead-in and its subject.

`Never:` reverses the items under it, and `Port is 80` under Staging and under Production are two
facts. So whatever shows, compares or hands on an entry takes its place from here.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from memtui.notes.block import LABEL, Block
from memtui.notes.document import Document
from memtui.notes.entry import Entry
from memtui.notes.text import normal

_FIELD = re.compile(r"[^:：\n]{1,24}[:：][*_]* ?\S{1,24}(?: \S+){0,2}|[A-Za-z/.]+|\w{1,3}")
_FIELD_LABEL = re.compile(r"[^:：\n.。]{1,30}(?::[*_\s]|：)")
_FORBIDS = re.compile(
    r"(?i)^[\W_]*(?:(?:things|what) |you |we )?(?:must |should |to )?"
    r"(?:never|not to|not (?:do|allowed|permitted)|do not|don['’]?ts?|avoid|forbidden|prohibited"
    r"|banned|disallowed|off[ -]limits|anti-?patterns?)\b(?! (?:forget|skip|miss))"
    r"|^[\W_]*(?:o que |a )?(?:nunca|não (?:fa[zç]\w+|us[ae]r?|pode|permitido)|proibid[oa]s?"
    r"|evit(?:e|ar))\b(?! esque)"
    r"|\b(?:never|not|don['’]?t)(?: do| use)?[*_]*[:：][*_]*$|\b(?:to avoid|not to \w+)\W*$"
    r"|禁止|严禁|切勿|禁忌"
    r"|^\W*(?:永远|绝对|千万)?(?:不要|不得|不准|不许|不允许|不可以|请勿|绝不|避免)(?!忘)"
)
_ALLOWS_TOO = re.compile(r"(?i)\b(?:always|allowed|dos)\b|(?<!不)允许|必须")
_QUALIFIER = re.compile(
    r"(?<![a-z])(?:prod(?=uction|\b)|stag(?=ing)|dev(?=elopment|\b)|qa|local|sandbox|macos|linux"
    r"|ubuntu|windows|ios|android|frontend|backend|before|after|old|new|pros|cons)"
    r"(?:uction|ing|elopment)?(?![a-z])"
    r"|生产|线上|预发|测试环境|开发环境|本地|前端|后端|优点|缺点|\d+(?:[-./]\d+)*"
)
_ONE_NOTE_EACH = re.compile(
    r"(?:^|/)(?:people|persons|users|contacts|entities|customers|clients|services|hosts|repos)/"
)
# Two records may share a short `Label: value`; a longer one is a statement.
_LONGEST_RECORD = 120
_LONGEST_TITLE = 60


class Lead(NamedTuple):
    """A line that others hang from, and its block's position."""

    position: int
    text: str


class Subject(NamedTuple):
    """Where an entry stands. The default is no place at all."""

    path: str = ""
    headings: tuple[str, ...] = ()
    # Its lead-in, apart from formatting.
    lead: tuple[str, ...] = ()
    # Words around it that narrow what it is about: an environment, a platform, a date, a person.
    qualifiers: frozenset[str] = frozenset()
    # A table row or a `Label: value`, which says little without its surroundings.
    is_record: bool = False
    # It stands under a label or a heading such as `Never:`.
    is_forbidden: bool = False
    # All its lead-in is the paragraph that introduces its note's only list.
    is_introduced: bool = False


_known_leads: WeakKeyDictionary[Document, list[Lead | None]] = WeakKeyDictionary()


def leads(document: Document, entry: Entry) -> list[Lead]:
    """What `entry` hangs from, outermost first; nothing if it is not from this `document`."""
    own = document.entry_by_index.get(entry.index)
    if own is None or own.text != entry.text:
        return []
    nearest = _nearest(document)
    return _chain(document.blocks, nearest, nearest[entry.index])


def lead_in(document: Document, entry: Entry) -> list[str]:
    """The texts of its parents, of what introduces its list, and of a row's table head."""
    return [lead.text for lead in leads(document, entry)]


def lead_in_apart(document: Document, entry: Entry) -> list[str]:
    """For an entry shown apart from its headings: one that forbids it comes first."""
    leads = lead_in(document, entry)
    is_by_heading = subject(document, entry).is_forbidden and not any(map(forbids, leads))
    bans = list(filter(forbids, entry.headings)) if is_by_heading else []
    return [*bans[-1:], *leads]


def in_full(document: Document, entry: Entry, each: Callable[[str], str] = str) -> str:
    """`entry` after its lead-in, for where there is one line: `Never use: › the old VPN`.

    Pass `mask` as `each`, since what follows a password can hide that it is one.
    """
    return " › ".join(map(each, [*lead_in_apart(document, entry), entry.text]))


def lead_entries(document: Document, entry: Entry) -> list[Entry]:
    """Those of its leads that are entries: not a table's head."""
    found = (document.entry_by_index.get(n) for n, _ in leads(document, entry))
    return [above for above in found if above]


def leads_others(document: Document, entry: Entry) -> bool:
    """Whether anything hangs from `entry`, and would read differently without it."""
    following = _nearest(document)[entry.index + 1 : document.subtree_end(entry.index) + 2]
    has_children = document.subtree_end(entry.index) > entry.index + 1
    return has_children or any(lead and lead.position == entry.index for lead in following)


def stranding(document: Document, gone: Collection[Entry]) -> list[Entry]:
    """Those of `gone` that lead in to an entry that stays, which will read differently."""
    nearest, positions = _nearest(document), {entry.index for entry in gone}
    staying = (nearest[entry.index] for entry in document.entries if entry.index not in positions)
    needed = {lead.position for lead in staying if lead}
    return [entry for entry in gone if entry.index in needed]


def subject(document: Document, entry: Entry) -> Subject:
    above = leads(document, entry)
    place = _place(entry.path, entry.headings, tuple(lead.text for lead in above))
    if len(above) == 1 and above[0] == _introduction(document):
        place = place._replace(is_introduced=True)
    is_short = len(entry.text) <= _LONGEST_RECORD
    is_record = entry.block.kind == "row" or (is_short and bool(field_label(entry.text)))
    return place._replace(is_record=True) if is_record else place


def same_section(first: Subject, second: Subject) -> bool:
    return (first.path, first.headings, first.lead) == (second.path, second.headings, second.lead)


def is_one_passage(document: Document, entries: Collection[Entry]) -> bool:
    """Whether no paragraph or bold name stands between them, to which a later "it" may refer."""
    own = {entry.index for entry in entries}
    between = (document.blocks[n] for n in range(min(own), max(own)) if n not in own)
    opens_topic = (block.kind == "paragraph" or _is_bold(block) for block in between)
    return bool(document.separator) or not any(opens_topic)


def same_subject(first: Subject, second: Subject) -> bool:
    """Whether alike words in these two places are likely to be about the same thing."""
    if same_section(first, second):
        return True
    if _leads_clash(first, second):
        return False
    if first.qualifiers and second.qualifiers and first.qualifiers != second.qualifiers:
        return False
    # One subheading under two headings is the same question, asked of two things.
    is_parallel = first.headings[-1:] == second.headings[-1:] and first.headings != second.headings
    if first.path == second.path and is_parallel:
        return False
    if first.is_record or second.is_record:
        # Sections of one note, and notes in one folder, fill in the same form for other things.
        folders = {posixpath.dirname(place.path) for place in (first, second)}
        return first.path != second.path and (len(folders) > 1 or folders == {""})
    return True


def titles(document: Document, entry: Entry) -> list[str]:
    """All that stands over it: its headings, then its lead-in."""
    return [*entry.headings, *lead_in(document, entry)]


def ends_in_colon(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def is_label(block: Block) -> bool:
    """Whether it is a line such as `Forbidden:`, which gives the list below it its meaning."""
    return block.kind == "paragraph" and bool(LABEL.search(block.text))


def opens_list(block: Block) -> bool:
    """Whether it is a label, or an item like one, and so claims nothing by itself."""
    is_title = is_label(block) and len(block.text) <= _LONGEST_TITLE
    return is_title or ends_in_colon(block.text)


def is_bare_label(block: Block) -> bool:
    """Whether it surely says nothing without its list, as a bold rule or a passage may."""
    text = block.text
    is_short = len(text) <= _LONGEST_TITLE and not re.search(r"[.!?]\s|[。！？\n]", text)
    return is_short and ends_in_colon(text)


def forbids(title: str) -> bool:
    """Whether a label or a heading reverses what is listed under it."""
    allows = _ALLOWS_TOO.search(title.lower().replace("not allowed", ""))
    return bool(_FORBIDS.search(title)) and not allows


def is_field(text: str) -> bool:
    """Whether it reads like `Status: active` or `None`, so that only its place says of what."""
    return bool(_FIELD.fullmatch(text))


def field_label(text: str) -> str:
    """The start of `Label: value`; empty if `text` has another form."""
    found = _FIELD_LABEL.match(text)
    return found[0] if found else ""


def have_one_subject(first: Document, here: int, second: Document, there: int) -> bool:
    """For history and reverts, where the entries at two positions have equal words.

    One may be the other's return anywhere, unless its place is all that it is about.
    """
    one, other = first.entry_by_index[here], second.entry_by_index[there]
    a, b = subject(first, one), subject(second, other)
    if _leads_clash(a, b) or a.is_forbidden != b.is_forbidden:
        return False
    return same_section(a, b) or not is_field(one.text)


def above_labels(blocks: Sequence[Block], end: int) -> int:
    """The last place up to `end` where a new item hangs from no label, ban or named subject."""
    walked = list(_walk(blocks[:end]))
    nearest = [own for own, _ in walked]
    while end and (chain := _chain(blocks, nearest, walked[end - 1][1])):
        if not any(LABEL.search(t) or forbids(t) or _is_bold(blocks[n]) for n, t in chain):
            break
        end = chain[0].position
        while blocks[end].up:
            end -= blocks[end].up
    return end


def _leads_clash(first: Subject, second: Subject) -> bool:
    return bool(first.lead and second.lead and first.lead[-1] != second.lead[-1])


def _nearest(document: Document) -> list[Lead | None]:
    if (nearest := _known_leads.get(document)) is None:
        nearest = _known_leads[document] = [own for own, _ in _walk(document.blocks)]
    return nearest


@lru_cache(maxsize=64)
def _introduction(document: Document) -> Lead | None:
    """The one plain paragraph that leads in to anything."""
    blocks = document.blocks
    found = {lead for lead in _nearest(document) if lead and blocks[lead.position].kind != "item"}
    lead = found.pop() if len(found) == 1 else None
    is_plain = lead and blocks[lead.position].kind == "paragraph" and not LABEL.search(lead.text)
    return lead if is_plain else None


def _chain(blocks: Sequence[Block], nearest: list[Lead | None], lead: Lead | None) -> list[Lead]:
    chain: list[Lead] = []
    while lead:
        chain.insert(0, lead)
        lead = nearest[lead.position]
    return chain


def _walk(blocks: Sequence[Block]) -> Iterator[tuple[Lead | None, Lead | None]]:
    """For each block, the line that introduces it, and what would introduce an item next."""
    # What introduces the next block, at the top and inside each item.
    openers: dict[int | None, Lead | None] = {}
    for position, block in enumerate(blocks):
        holder = position - block.up if block.up else None
        parent = None if holder is None else Lead(holder, blocks[holder].text)
        opener = openers.get(holder)
        before = blocks[position - 1]
        if block.kind == "item":
            if opener and blocks[opener.position].kind == "table_head":
                opener = openers[holder] = None
        elif block.kind == "paragraph":
            # Only a label introduces a paragraph, and one label does not introduce its like.
            is_next = opener and opener.position == position - 1 and opens_list(before)
            if not is_next or (opens_list(block) and _is_bold(block) >= _is_bold(before)):
                opener = None
            openers[holder] = Lead(position, block.text)
        elif block.kind == "table_head":
            opener = opener if opener and opener.position == position - 1 else None
            openers[holder] = Lead(position, block.text.split("\n")[0].strip())
        elif block.kind == "heading" or (block.kind == "marker" and "<" not in block.text):
            opener = openers[holder] = None
        following = openers.get(None)
        is_table = following and blocks[following.position].kind == "table_head"
        yield opener or parent, None if is_table else following


def _is_bold(block: Block) -> bool:
    return block.text.startswith(("**", "__"))


@lru_cache(maxsize=20_000)
def _place(path: str, headings: tuple[str, ...], lead_in: tuple[str, ...]) -> Subject:
    # A number in a file's name or title only tells files apart; below that it dates a section.
    name = re.sub(r"\d", "", " ".join((path, *headings[:1])))
    titles = [text for text in lead_in if len(text) <= _LONGEST_TITLE]
    found = _QUALIFIER.findall(" ".join((name, *headings[1:], *titles)).lower())
    qualifiers = frozenset([*found, *([path] if _ONE_NOTE_EACH.search(path) else [])])
    labels = filter(LABEL.search, (text.rpartition("\n")[2] for text in lead_in))
    # A section's ban holds for its subsections. A title's may be only the note's subject.
    is_forbidden = any(map(forbids, list(labels) or headings[1:] or headings))
    return Subject(path, headings, tuple(map(normal, lead_in)), qualifiers, False, is_forbidden)
