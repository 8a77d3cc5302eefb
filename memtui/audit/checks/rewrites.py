"""The entries whose present words a dream wrote, each with what it made them from."""

from collections.abc import Iterator
from typing import NamedTuple

from memtui.git.log import Commit
from memtui.history.history import History
from memtui.notes.entry import Entry
from memtui.notes.text import STOP_WORDS, terms

_COMMON = frozenset(terms(" ".join(STOP_WORDS)))
_MOST_REMOVALS = 300


class Rewrite(NamedTuple):
    entry: Entry
    commit: Commit
    before: tuple[Entry, ...]
    # The rest of what the same run wrote, where a detail may have gone instead.
    beside: tuple[int, ...]


def dream_rewrites(history: History) -> Iterator[Rewrite]:
    versions, number = history.versions, history.lineage.number
    run_of = {number[name]: run.id for name, run in history.run_of.items()}
    standing = {versions[n].wording: n for n in history.live if versions[n].judged}
    written: dict[str, list[int]] = {}
    for wording in standing:
        if run := run_of.get(versions[wording].commit):
            written.setdefault(run, []).append(wording)
    removed: dict[str, list[int]] = {}
    for n in history.removals:
        if (run := run_of.get(versions[n].commit)) and run in written and versions[n].judged:
            removed.setdefault(run, []).append(n)
    for run, wordings in written.items():
        absorbed = _absorbed(history, wordings, removed.get(run, []))
        for wording in wordings:
            is_rewrite = versions[wording].kind in ("reworded", "merged", "split")
            parents = versions[wording].parents if is_rewrite else ()
            before = (*map(history.entry, parents), *absorbed.get(wording, ()))
            if before:
                entry = history.entry(standing[wording])
                yield Rewrite(entry, history.commit(wording), before, tuple(wordings))


def _absorbed(history: History, wordings: list[int], removals: list[int]) -> dict[int, list[Entry]]:
    """A summary keeps too few words to be matched with its parts, so lineage calls them removed.

    Each removal goes to the entry of the same run that is most made of its words.
    """
    absorbed: dict[int, list[Entry]] = {}
    if len(removals) > _MOST_REMOVALS or not removals:
        return absorbed
    new = {n: history.entry(n) for n in wordings}
    for old in map(history.entry, removals):
        shares = {n: _share(old, entry) for n, entry in new.items()}
        best = max(shares, key=shares.__getitem__)
        if shares[best] >= (0.3 if new[best].path == old.path else 0.5):
            absorbed.setdefault(best, []).append(old)
    return absorbed


def _share(old: Entry, new: Entry) -> float:
    if "row" in (old.block.kind, new.block.kind):
        return 0  # a table that rolls over sums nothing up
    words = new.block.words - _COMMON
    return len(words & old.block.words) / len(words) if words else 0
