"""Seeded random notes, and random changes to them."""

import random
from copy import deepcopy
from dataclasses import dataclass, field

from tests.changes.sides import snapshot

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
