"""How often the answering entry is in a context, beside grep under the same budget.

MEMTUI_CORPUS=FOLDER python -m tests.recall.measure [--misses]
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from memtui import Memory, clock
from memtui.demo.build import build_demo
from memtui.notes.text import CJK
from memtui.notes.tokens import estimate_tokens
from memtui.recall.page import safe
from memtui.recall.question import read_question

BUDGET = 1000
FOLDER = Path(__file__).parent / "questions"


def questions(name):
    """(memory, answer, question)"""
    lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [tuple(line.split(" | ")) for line in lines if not line.startswith("#")]


def answering(memory, answer):
    (entry,) = [e for e in memory.entries() if e.id == answer or answer in e.text]
    return entry


def in_context(memory, entry, question):
    """A shortened entry counts as missing."""
    return f"[{entry.place}] {safe(entry.text)}" in memory.context(question, BUDGET).text


def grep(memory, words):
    """`grep -rinF`, over the index, the notes and then the logs."""
    paths = dict.fromkeys(entry.path for entry in memory.entries())
    command = ["grep", "-HinF", *(f"-e{word}" for word in words), "--", *paths]
    return subprocess.run(command, cwd=memory.root, capture_output=True, text=True).stdout


def keywords(question):
    """As `context` has them: no filler, and Chinese in pairs of characters."""
    words = re.findall(rf"[{CJK}]+|[^\W{CJK}]{{2,}}", read_question(question, clock.today()).topic)
    pairs = ([w] if w.isascii() else [w[n : n + 2] for n in range(len(w) - 1)] for w in words)
    return [word for group in pairs for word in group]


def is_in(output, entry):
    spent = 0
    for line in output.splitlines(keepends=True):
        spent += estimate_tokens(line)
        if line.startswith(f"{entry.place}:"):
            return spent <= BUDGET
    return False


def in_grep(memory, entry, question):
    return is_in(grep(memory, keywords(question)), entry)


def in_grep_rarest_first(memory, entry, question):
    """One grep for each word, the shortest output first: what a careful agent might do."""
    outputs = sorted((grep(memory, [word]) for word in keywords(question)), key=len)
    return is_in("".join(dict.fromkeys("".join(outputs).splitlines(keepends=True))), entry)


def main(scratch):
    memories = {"demo": Memory(build_demo(scratch / "demo")).pinned()}
    for name in ("aeon", "catalyst"):
        bundle = Path(os.environ["MEMTUI_CORPUS"], f"{name}.bundle")
        subprocess.run(["git", "clone", "-q", bundle, scratch / name], check=True)
        memories[name] = Memory(scratch / name).pinned()
    for path in sorted(FOLDER.glob("*.txt")):
        for method in (in_context, in_grep, in_grep_rarest_first):
            asked, found = Counter(), Counter()
            for name, answer, question in questions(path.stem):
                is_found = method(memories[name], answering(memories[name], answer), question)
                asked[name] += 1
                found[name] += is_found
                if not is_found and method is in_context and "--misses" in sys.argv:
                    print(f"  missed: {name} | {answer} | {question}")
            parts = ", ".join(f"{name} {found[name]}/{asked[name]}" for name in asked)
            print(f"{path.stem} {method.__name__}: {found.total()}/{asked.total()} ({parts})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
