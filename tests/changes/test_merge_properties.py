"""What must hold for any merge, tried on seeded random notes."""

import random
import re
from collections import Counter
from functools import cache

import pytest

from memtui.changes.diff import diff
from memtui.changes.merge import MERGE, REVERT, Decision, Merger, merge
from tests.changes.authors import Author, written
from tests.changes.sides import contents, snapshot

ROUNDS = 1500


def keys(side):
    """Key → the words of each entry that has it."""
    found = {}
    for entry in side.entries:
        for key in re.findall(r"k\d+x", entry.text):
            found.setdefault(key, []).append(tuple(re.findall(r"\w+", entry.text)))
    return found


# The tests ask different things of the same merges, so each is worked out once.
@cache
def triple(seed):
    author = Author(seed)
    base = author.memory()
    return seed, written(base), written(author.changed(base)), written(author.changed(base))


@cache
def conflicts(base, a, b, policy):
    return merge(base, a, b, policy).conflicts


@pytest.fixture(scope="module", autouse=True)
def forget_merges():
    yield
    for kept in (triple, conflicts, decided):
        kept.cache_clear()


@pytest.fixture
def triples(scaled):
    return map(triple, range(scaled(ROUNDS)))


@cache
def decided(base, a, b, policy, take):
    asked = conflicts(base, a, b, policy)
    decisions = {c.id: Decision(take if take in c.choices else "a") for c in asked}
    return a.with_files(merge(base, a, b, policy, decisions).files), asked


@pytest.mark.parametrize("policy", [MERGE, REVERT], ids=["merge", "revert"])
def test_an_unchanged_side_gives_the_other(triples, policy):
    for seed, base, changed, _ in triples:
        for a, b in ((base, changed), (changed, base), (changed, changed)):
            merged = merge(base, a, b, policy)
            assert not merged.conflicts, seed
            assert contents(a.with_files(merged.files)) == contents(changed), seed


@pytest.mark.parametrize("policy", [MERGE, REVERT], ids=["merge", "revert"])
def test_no_entry_vanishes_or_doubles_without_a_decision(triples, policy):
    for seed, base, a, b in triples:
        was, ours, theirs = keys(base), keys(a), keys(b)
        for take in ("a", "b"):
            result, asked = decided(base, a, b, policy, take)
            found = keys(result)
            in_doubt = set(re.findall(r"k\d+x", "".join(c.a_text + c.b_text for c in asked)))
            assert all(len(copies) == 1 for copies in found.values()), seed
            for key in {*was, *ours, *theirs} - in_doubt:
                old, one, other = was.get(key), ours.get(key), theirs.get(key)
                assert old in (one, other) or one == other or (policy is REVERT and not one), seed
                assert found.get(key) == (other if one == old else one), (seed, key)


def test_swapping_the_sides_gives_the_same_entries(triples):
    for seed, base, a, b in triples:
        straight, first = decided(base, a, b, MERGE, "a")
        swapped, second = decided(base, b, a, MERGE, "b")
        assert len(first) == len(second), seed
        assert Counter((e.path, e.headings, e.text) for e in straight.entries) == Counter(
            (e.path, e.headings, e.text) for e in swapped.entries
        ), seed


def test_only_the_chosen_changes_are_applied(triples):
    for seed, base, changed, _ in triples:
        changes = diff(base, changed)
        chosen = random.Random(seed).sample(changes, len(changes) // 2)
        expected = keys(base)
        for change in chosen:
            for entry in change.before:
                expected.pop(next(iter(re.findall(r"k\d+x", entry.text)), None), None)
        for entry in (entry for change in chosen for entry in change.after):
            expected |= {key: keys(changed)[key] for key in re.findall(r"k\d+x", entry.text)}
        merged = merge(base, base, changed, only=chosen)
        assert not merged.conflicts, seed
        assert keys(base.with_files(merged.files)) == expected, seed
        assert not merge(base, base, changed, only=[]).files, seed


def test_each_side_of_the_markers_is_that_decision(triples):
    hunk = re.compile(rb"^<{7} a\n(.*?)^={7}\n(.*?)^>{7} b\n", re.M | re.S)
    for seed, base, a, b in triples:
        marked = contents(a.with_files(merge(base, a, b, markers=("a", "b")).files))
        for take, side in (("a", rb"\1"), ("b", rb"\2")):
            cut = snapshot({path: hunk.sub(side, data) for path, data in marked.items()})
            assert keys(cut) == keys(decided(base, a, b, MERGE, take)[0]), seed


def test_what_is_set_aside_can_be_brought_back_or_left(triples):
    for seed, base, a, b in triples:
        for_now, asked = decided(base, a, b, MERGE, "b")
        if not asked:
            continue
        aside = base.with_files(Merger(base, a, b, MERGE).undecided_changes({}))
        restored, _ = decided(base, for_now, aside, MERGE, "b")
        assert keys(decided(base, for_now, aside, MERGE, "a")[0]) == keys(for_now), seed
        assert keys(decided(base, a, b, MERGE, "a")[0]).items() <= keys(restored).items(), seed
        assert all(len(copies) == 1 for copies in keys(restored).values()), seed
