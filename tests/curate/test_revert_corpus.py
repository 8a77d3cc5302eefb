"""Revert every dream of a real memory, at its tip and straight after the dream."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

import pytest

from memtui.changes.merge import REVERT, merge
from memtui.changes.merge.tree import Forest
from memtui.discovery.locate import open_store


def facts(snapshot):
    paths = (path for path in snapshot.paths if snapshot.role(path) != "log")
    return [entry for path in paths for entry in snapshot.document(path).entries]


def counted(snapshot):
    return Counter(entry.block.normal for entry in facts(snapshot))


def is_in_order(table):
    days = [re.search(r"\d{4}-\d\d-\d\d", row.block.text) for row in table.children]
    return all(days) and [d[0] for d in days] in [
        sorted((d[0] for d in days), reverse=r) for r in (0, 1)
    ]


def ordered_tables(snapshot, paths):
    tables = [node for node in Forest(snapshot.documents(paths)).nodes if node.shape == "table"]
    return {(t.path, t.parent.content, t.content) for t in tables if t.children and is_in_order(t)}


def misnumbered(snapshot, paths):
    lists = [node.children for node in Forest(snapshot.documents(paths)).nodes]
    numbers = [[re.match(r"\s*(\d+)\.", item.block.prefix) for item in items] for items in lists]
    steps = (step for own in numbers for step in pairwise(own) if all(step))
    return sum(int(below[1]) != int(above[1]) + 1 for above, below in steps)


def check_revert(repo, memory, run):
    """Returns the number of decisions, and of removed entries."""
    store, tip = open_store(memory.root), repo.head
    now, before, after = store.at(tip), store.at(run.base), store.at(run.tip)
    outcome = memory.revert(run, keep_later=True)
    result = store.at(repo.head)
    repo.git("reset", "-q", "--hard", tip)
    assert outcome.commit or outcome.notes[0].startswith("Nothing to revert")
    assert not [path for path in outcome.paths if now.role(path) == "log"]
    assert not (counted(now) - counted(after)) - counted(result), "a later entry was lost"
    removed = [c.entry for c in memory.changes(run) if c.kind == "removed"]
    removed = [entry for entry in removed if now.role(entry.path) != "log"]
    earlier_counts, resulting = counted(before), facts(result)
    for entry in removed:
        copies = [e for e in resulting if e.block.normal == entry.block.normal]
        assert len(copies) == earlier_counts[entry.block.normal], entry.place
        assert (entry.path, entry.headings[-1:]) in [(e.path, e.headings[-1:]) for e in copies]
    earlier = {entry.text for conflict in outcome.conflicts for entry in conflict.b}
    assert earlier.isdisjoint({e.text for e in resulting} - {e.text for e in facts(now)})
    # A table that stood out of order before the dream may do so again.
    tables = ordered_tables(now, outcome.paths) & ordered_tables(before, outcome.paths)
    assert tables <= ordered_tables(result, outcome.paths)
    assert misnumbered(result, outcome.paths) <= misnumbered(now, outcome.paths) + misnumbered(
        before, outcome.paths
    )
    return len(outcome.conflicts), len(removed)


def test_each_dream_of_aeon_is_reverted_at_the_tip(clone_corpus, scaled):
    repo = clone_corpus("aeon")
    memory = repo.open().pinned()
    runs = memory.runs()
    chosen = runs[:: len(runs) // scaled(len(runs))]
    decisions, removed = zip(*(check_revert(repo, memory, run) for run in chosen), strict=True)
    assert len(runs) == 31 and sum(removed)
    if chosen == runs:
        assert 260 <= sum(removed) <= 320
        assert median(decisions) <= 3


def runs_of(memory):
    commits = [commit for day in memory.days() for commit in day.commits if commit.parents]
    return memory.runs() or [memory.run(commit.hash) for commit in commits]


@pytest.mark.soak
def test_each_commit_of_catalyst_is_reverted_at_the_tip(clone_corpus):
    repo = clone_corpus("catalyst")
    memory = repo.open().pinned()
    assert sum(check_revert(repo, memory, run)[1] for run in runs_of(memory))


@pytest.mark.parametrize("name", ["aeon", pytest.param("catalyst", marks=pytest.mark.soak)])
def test_reverting_straight_away_gives_the_same_bytes(request, name):
    memory = request.getfixturevalue(name)
    store = open_store(memory.root)
    for run in runs_of(memory):
        before, after = store.at(run.base), store.at(run.tip)
        result = after.with_files(merge(after, after, before, REVERT).files)
        for path in before.differing(after):
            expected = after if before.role(path) == "log" else before
            assert result.data(path) == expected.data(path), (run.id, path)
