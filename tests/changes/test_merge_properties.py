"""Seeded random notes, changed at random on each side."""

import random
import re
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

import pytest

from memtui.changes.diff import diff
from memtui.changes.merge import MERGE, REVERT, Decision, merge
from tests.changes.sides import contents, snapshot

ROUNDS = 1500
SYLLABLES = [c + v for c in "bdfgklmnprtvz" for v in "aiou"]
HAN = "".join(map(chr, range(0x4E00, 0x5E00)))


@dataclass
class Fact:
    """Its key never changes and no other fact has it, so a test can follow it anywhere."""

    key: str
    words: list
    children: list = field(default_factory=list)


@dataclass
class Section:
    title: str
    style: str
    facts: list


class Author:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def word(self):
        if self.random.random() < 0.2:
            return "".join(self.random.sample(HAN, 2))
        return "".join(self.random.choices(SYLLABLES, k=4))

    def fact(self):
        self.count += 1
        return Fact(f"k{self.count}x", [self.word() for _ in range(9)])

    def section(self):
        style = self.random.choice(["-", "-", "*", "1.", "table", "prose", "label", "loose"])
        facts = [self.fact() for _ in range(self.random.randint(1, 4))]
        if style in ("-", "1.") and self.random.random() < 0.5:
            facts[0].children = [self.fact(), self.fact()]
        return Section(self.word(), style, facts)

    def memory(self):
        names = ["MEMORY.md", "tools.md"][: self.random.randint(1, 2)]
        return {name: [self.section() for _ in range(self.random.randint(1, 3))] for name in names}

    def changed(self, memory):
        memory = deepcopy(memory)
        for _ in range(self.random.randint(1, 5)):
            self.change(memory)
        return memory

    def change(self, memory):
        chance = self.random
        name = chance.choice(list(memory))
        sections = memory[name]
        lists = [s.facts for own in memory.values() for s in own]
        lists += [fact.children for facts in lists for fact in facts if fact.children]
        facts = chance.choice(lists or [[]])
        kind = chance.choice(["add", "add", "remove", "reword", "move", "section", "file"])
        if kind == "add":
            facts.insert(chance.randint(0, len(facts)), self.fact())
        elif kind == "remove" and facts:
            facts.remove(chance.choice(facts))
        elif kind == "reword" and facts:
            chance.choice(facts).words[chance.randrange(9)] = self.word()
        elif kind == "move" and facts:
            fact = facts.pop(chance.randrange(len(facts)))
            target = chance.choice([own for own in lists if own is not fact.children])
            target.insert(chance.randint(0, len(target)), fact)
        elif kind == "section" and sections and chance.random() < 0.6:
            section = sections.pop(chance.randrange(len(sections)))
            section.title = chance.choice([section.title, self.word()])
            if chance.random() < 0.6:
                target = chance.choice(list(memory.values()))
                target.insert(chance.randint(0, len(target)), section)
        elif kind == "section":
            sections.insert(chance.randint(0, len(sections)), self.section())
        elif kind == "file" and chance.random() < 0.3:
            memory[f"{self.word()}.md"] = memory.pop(name)


def lines(facts, style, margin=""):
    for number, fact in enumerate(facts, 1):
        text = " ".join([fact.key, *fact.words])
        marker = {"1.": f"{number}. ", "*": "* "}.get(style, "- ")
        if style in ("table", "prose"):
            yield f"| {fact.key} | {' '.join(fact.words)} |" if style == "table" else f"{text}\n"
            yield from lines(fact.children, style)
        else:
            yield margin + marker + text + "\n" * (style == "loose")
            yield from lines(fact.children, "-", margin + " " * len(marker))


def written(memory):
    def text(section):
        opening = {"table": ["| Key | Fact |", "|---|---|"], "label": [f"{section.title}:"]}
        body = [*opening.get(section.style, []), *lines(section.facts, section.style)]
        return "\n".join([f"## {section.title}", *body]).strip() + "\n"

    files = {name: "\n".join(["# Notes\n", *map(text, own)]) for name, own in memory.items()}
    return snapshot(files)


def keys(side):
    """Key → the words of each entry that has it."""
    found = {}
    for entry in side.entries:
        for key in re.findall(r"k\d+x", entry.text):
            found.setdefault(key, []).append(tuple(re.findall(r"\w+", entry.text)))
    return found


@pytest.fixture
def triples(scaled):
    def make(seed):
        author = Author(seed)
        base = author.memory()
        return seed, written(base), written(author.changed(base)), written(author.changed(base))

    return map(make, range(scaled(ROUNDS)))


def decided(base, a, b, policy, take):
    asked = merge(base, a, b, policy).conflicts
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
