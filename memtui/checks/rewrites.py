"""The entries whose present words a dream wrote, each with what it made them from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.git.log import Commit
from memtui.history.history import History
from memtui.notes.block import Block
from memtui.notes.entry import Entry
from memtui.notes.text import CJK, STOP_WORDS, terms

_COMMON = frozenset(terms(" ".join(STOP_WORDS)))
_MOST_COMPARISONS = 200_000
_UNIT = re.compile(f"[{CJK}]|[^{CJK} ]+")
# The shares of a summary's words that a removed entry must hold, to count as one of its parts.
_IN_ITS_SECTION, _ELSEWHERE, _ONLY_PART = 0.3, 0.5, 0.6


class Written(NamedTuple):
    """An entry of the past, with no more of its place than can be had quickly."""

    block: Block
    path: str
    heading: str | None


class Rewrite(NamedTuple):
    entry: Entry
    commit: Commit
    # Empty if the dream only added it.
    before: tuple[Block, ...]
    # All that the run wrote, where a detail may have gone instead.
    beside: tuple[Entry, ...]


def dream_rewrites(history: History) -> list[Rewrite]:
    """Slow on a long history, so ask through `history.derived`."""
    versions, number = history.versions, history.lineage.number
    run_of = {number[name]: run.id for name, run in history.run_of.items()}
    written: dict[str, dict[int, Entry]] = {}
    for n in [n for n in history.live if versions[n].judged] if run_of else ():
        last = last_written(history, n)
        if run := run_of.get(versions[last].commit):
            written.setdefault(run, {})[last] = history.entry(n)
    removed: dict[str | None, list[int]] = {}
    for n in history.removals if written else ():
        if versions[n].judged:
            removed.setdefault(run_of.get(versions[n].commit), []).append(n)
    return [
        rewrite
        for run, entries in written.items()
        for rewrite in _of_run(history, entries, removed.get(run, []))
    ]


def last_written(history: History, version: int) -> int:
    """The version that last did more than move or reformat an entry."""
    versions = history.versions
    while versions[version].kind in ("moved", "reformatted"):
        version = versions[version].parents[0]
    return version


def as_written(history: History, version: int) -> Written:
    """Reading an old file for one entry is slow, and no later commit changes the answer."""
    record, store = history.versions[version], history.store

    def read() -> Written:
        blocks = store.document(record.path, record.blob).blocks[: record.position + 1]
        heading = next((block.title for block in reversed(blocks) if block.kind == "heading"), None)
        return Written(blocks[-1], record.path, heading)

    name = f"{record.blob} {record.position} {record.path}"
    return store.cache.value("written", store.settings_stamp(history.snapshot), read, name)


def topic_words(block: Block) -> frozenset[str]:
    return frozenset(word for word in block.words - _COMMON if not word.isdigit())


def _of_run(history: History, entries: dict[int, Entry], removals: list[int]) -> Iterator[Rewrite]:
    parents = {n: _parents(history, n) for n in entries}
    # One whose numbers alone were brought up to date has taken nothing in.
    fresh = {
        n: entry
        for n, entry in entries.items()
        if entry.block.kind != "row"
        and topic_words(entry.block) not in map(topic_words, parents[n])
    }
    is_feasible = 0 < len(fresh) * len(removals) <= _MOST_COMPARISONS
    parts = _parts(fresh, [as_written(history, n) for n in removals]) if is_feasible else {}
    beside = tuple(entries.values())
    for n, entry in entries.items():
        before = (*parents[n], *parts.get(n, ()))
        is_lone_guess = not parents[n] and len(before) == 1
        if is_lone_guess and _share(topic_words(entry.block), before[0]) < _ONLY_PART:
            before = ()
        yield Rewrite(entry, history.commit(n), before, beside)


def _parents(history: History, written: int) -> list[Block]:
    version = history.versions[written]
    is_rewrite = version.kind in ("reworded", "merged", "split")
    return [as_written(history, n).block for n in version.parents] if is_rewrite else []


def _parts(summaries: dict[int, Entry], removed: list[Written]) -> dict[int, list[Block]]:
    """A summary keeps too few words to be matched with its parts, so lineage calls them removed.

    Each removed entry goes to the summary that is most made of its words.
    """
    parts: dict[int, list[Block]] = {}
    topics = {n: words for n, entry in summaries.items() if (words := topic_words(entry.block))}
    for block, path, heading in removed if topics else ():
        share, n = max((_share(topic, block), n) for n, topic in topics.items())
        is_near = summaries[n].path == path and heading in (summaries[n].headings[-1:] or [None])
        if block.kind != "row" and share >= (_IN_ITS_SECTION if is_near else _ELSEWHERE):
            parts.setdefault(n, []).append(block)
    return parts


def _share(topic: frozenset[str], part: Block) -> float:
    shared = topic & part.words
    return _size(shared) / _size(topic) if shared else 0


def _size(words: frozenset[str]) -> int:
    """Chinese terms are overlapping pairs, half of which straddle two words: count characters."""
    return len(set(_UNIT.findall(" ".join(words))))
