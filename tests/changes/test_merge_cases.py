"""Each case in merge_cases/ gives three sides, as one note's text or as files by path.

It expects `merged`, or else `asks` conflicts, with the result of each decision under `take`
and of none under `marked`.
"""

import codecs
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from memtui.changes.merge import MERGE, REVERT, Decision, merge
from tests.changes.sides import contents, snapshot

CASES = {
    name: case
    for file in sorted(Path(__file__).with_name("merge_cases").glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
SAVED_AS = {
    "utf-8": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
}


def files(side, save=str.encode):
    texts = {"MEMORY.md": side} if isinstance(side, str) else side
    return {path: save(text) for path, text in texts.items()}


def outcome(case, save=str.encode, take=None, sides=("base", "a", "b"), **options):
    base, a, b = (snapshot(files(case[side], save)) for side in sides)
    policy = REVERT if case.get("policy") == "revert" else MERGE
    merged = merge(base, a, b, policy, **options)
    if take:
        decisions = {conflict.id: Decision(take) for conflict in merged.conflicts}
        merged = merge(base, a, b, policy, decisions)
        assert not merged.undecided
    return a.with_files(merged.files), merged


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    for save in SAVED_AS.values():
        result, merged = outcome(case, save)
        assert len(merged.undecided) == case.get("asks", 0), merged.conflicts
        if not merged.conflicts:
            assert contents(result) == files(case["merged"], save)
        assert contents(result) == contents(outcome(case, save, "a")[0])
        for take, expected in case.get("take", {}).items():
            assert contents(outcome(case, save, take)[0]) == files(expected, save), take
        if "marked" in case:
            marked, _ = outcome(case, save, markers=("a", "b"))
            assert contents(marked) == files(case["marked"], save)


@pytest.mark.parametrize("name", [name for name in CASES if "policy" not in CASES[name]])
def test_case_with_the_sides_swapped(name):
    def entries(result):
        return Counter((entry.path, entry.headings, entry.text) for entry in result.entries)

    straight, first = outcome(CASES[name], take="a")
    swapped, second = outcome(CASES[name], take="b", sides=("base", "b", "a"))
    assert len(first.conflicts) == len(second.conflicts)
    assert entries(straight) == entries(swapped)
