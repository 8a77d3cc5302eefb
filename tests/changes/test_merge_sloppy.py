"""Merges of lines thrown together at random, as sloppy as any agent's Markdown."""

import random
import re
from itertools import count

import pytest

from memtui.changes.diff import diff
from memtui.changes.merge import MERGE, REVERT, Decision, Merger, merge
from tests.changes.sides import contents, snapshot

SHAPES = [
    *["- @"] * 5,
    *["", "", "", "  - @", "    - @", "\t- @", "* @", "1. @", "2. @", "• @", "> - @", "> @"],
    *["@", "@:", "**@**", "  @", "# @", "## @", "### @", "## Run", "- Done", "---", "<!-- @ -->"],
    *["| @ | x |", "| A | B |\n|---|---|\n| @ | y |", "```\n@\n```", "- 2026-10-01 @", "- @ \r"],
]


@pytest.fixture
def triples(scaled):
    def make(seed):
        chance, numbers = random.Random(seed), count()

        def line():
            return chance.choice(SHAPES).replace("@", f"w{next(numbers)}x")

        def changed(files):
            files = {path: list(lines) for path, lines in files.items()}
            for _ in range(chance.randint(1, 4)):
                source, target = chance.choices(list(files.values()), k=2)
                start = chance.randint(0, len(source))
                cut = source[start : start + chance.randint(0, 3)]
                del source[start : start + len(cut)]
                place = chance.randint(0, len(target))
                target[place:place] = chance.choice([cut, [], [line(), line()]])
            return files

        def saved(files):
            ends = {path: chance.choice(["\n"] * 5 + ["", "\n\n"]) for path in files}
            return snapshot({path: "\n".join(lines) + ends[path] for path, lines in files.items()})

        base = {path: [line() for _ in range(chance.randint(0, 12))] for path in ("x.md", "y.md")}
        return seed, saved(base), saved(changed(base)), saved(changed(base))

    return map(make, range(scaled(1500)))


def words(side):
    return re.findall(r"w\d+x", b" ".join(contents(side).values()).decode())


@pytest.mark.parametrize("policy", [MERGE, REVERT], ids=["merge", "revert"])
def test_an_unchanged_side_gives_the_other(triples, policy):
    for seed, base, changed, _ in triples:
        for a, b in ((base, changed), (changed, base), (changed, changed)):
            merged = merge(base, a, b, policy)
            assert contents(a.with_files(merged.files)) == contents(changed), seed


@pytest.mark.parametrize("policy", [MERGE, REVERT], ids=["merge", "revert"])
def test_no_word_is_lost_without_a_decision(triples, policy):
    for seed, base, a, b in triples:
        was, ours, theirs = (set(words(side)) for side in (base, a, b))
        merged = merge(base, a, b, policy)
        offered = set(re.findall(r"w\d+x", " ".join(c.b_text for c in merged.conflicts)))
        expected = ours - was
        if policy is MERGE:
            expected |= theirs - (was - ours) - offered
        assert expected <= set(words(a.with_files(merged.files))), seed


@pytest.mark.parametrize("policy", [MERGE, REVERT], ids=["merge", "revert"])
def test_any_choice_of_changes_and_decisions_keeps_what_is_new_in_a(triples, policy):
    for seed, base, a, b in triples:
        chance, merger, changes = random.Random(seed), Merger(base, a, b, policy), diff(base, b)
        only = chance.choice([None, chance.sample(changes, len(changes) // 2)])
        asked = merger.merge(only=only, markers=("a", "b")).conflicts
        decisions = {c.id: Decision(chance.choice(c.choices), "Edited") for c in asked}
        result = a.with_files(merger.merge(decisions, only).files)
        for word in set(words(a)) - set(words(base)) - set(words(result)):
            assert any(word in conflict.a_text for conflict in asked), seed
