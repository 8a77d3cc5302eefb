"""Known answers on two real memories."""

import re
from collections import Counter

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin


def test_blame_goes_past_two_rewordings(aeon):
    events = [(event.commit.short, event.kind) for event in aeon.blame("MEMORY.md:58")]
    assert events == [("273c424", "added"), ("4ab86ab", "reworded"), ("4cd6830", "reworded")]


def test_thirty_two_dream_commits_make_thirty_one_runs(aeon):
    runs = [[commit.short for commit in run.commits] for run in aeon.runs()]
    assert (len(runs), sum(map(len, runs))) == (31, 32)
    assert [sorted(run) for run in runs if len(run) > 1] == [["47606e9", "b2ca5d0"]]
    assert ["cdb173e"] in runs
    assert ["b6d3d34"] not in runs
    assert aeon.changes("cdb173e") == []


def test_a_dream_moves_four_rows_and_drops_four(aeon):
    rows = [change for change in aeon.changes("b87632a") if change.entry.block.kind == "row"]
    moves = [(c.before[0].path, c.after[0].path) for c in rows if c.kind == "moved"]
    assert moves == [("MEMORY.md", "topics/articles-history.md")] * 4
    assert sum(change.kind == "removed" for change in rows) == 4


def test_a_rewrite_of_punctuation_is_reformatting(catalyst):
    kinds = Counter(change.kind for change in catalyst.changes("731d940") if change.before)
    assert 140 <= kinds.total() <= 160
    assert kinds["reformatted"] >= 0.95 * kinds.total()


def content_lines(text):
    """Told from structure by a stock Markdown parser, not by ours."""
    lines = {n for n, line in enumerate(text.split("\n")) if line.strip()}
    for token in MarkdownIt().enable("table").use(front_matter_plugin).parse(text):
        is_comment = token.type == "html_block" and re.match(r"\s*<!--", token.content)
        if is_comment or token.type in ("heading_open", "hr", "fence", "front_matter"):
            lines -= set(range(*token.map))
        elif token.type == "thead_open":
            lines -= {token.map[0], token.map[1]}
    return {n + 1 for n in lines}


@pytest.mark.parametrize("name", ["aeon", "catalyst"])
def test_nearly_every_content_line_lies_in_an_entry(request, name):
    memory = request.getfixturevalue(name)
    covered = {(e.path, n) for e in memory.entries() for n in range(e.line, e.end_line + 1)}
    texts = {path: (memory.root / path).read_text() for path in memory.files()}
    content = {(path, n) for path, text in texts.items() for n in content_lines(text)}
    assert len(content & covered) >= 0.95 * len(content)
