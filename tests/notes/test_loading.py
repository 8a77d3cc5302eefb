from hypothesis import given
from hypothesis import strategies as st

from memtui.notes.layouts import named
from memtui.notes.loading import loads
from memtui.notes.snapshot import Snapshot
from memtui.notes.tokens import estimate_tokens
from tests.repos import texts


def load(layout, text):
    (only,) = loads(Snapshot.of(named(layout), {"MEMORY.md": text.encode(), "a.md": b"- a\n"}))
    return only


def lines(count, text="- Filler"):
    return "".join(f"{text} {n:03}\n" for n in range(count))


def test_claude_code_reads_two_hundred_lines():
    found = load("claude-code", lines(200) + "- Port is now 443\n")
    assert (found.cut, texts(found.hidden)) == (range(201, 202), ["Port is now 443"])
    assert found.exceeded == (201, 200, "lines")
    assert not load("claude-code", lines(200) + "\n\n").cut


def test_claude_code_counts_utf16_units_and_not_bytes():
    found = load("claude-code", ("語" * 100 + "\n") * 100)
    assert round(found.measures[0].share, 2) == 0.4
    assert not found.cut and not found.exceeded
    assert load("claude-code", ("- " + "🙂" * 100 + "\n") * 150).cut.start == 124


def test_claude_code_counts_neither_front_matter_nor_comments():
    head = "---\nname: index\n---\n<!-- one\ntwo -->\n"
    assert not load("claude-code", head + lines(200)).cut
    assert load("claude-code", head + lines(201)).cut == range(206, 207)


def test_openclaw_drops_the_middle():
    found = load("openclaw", lines(300, "- " + "x" * 93))
    assert found.cut == range(151, 251)
    assert found.tokens == 5000


def test_the_native_limit_is_only_advice():
    found = load("native", lines(300))
    assert found.exceeded and not found.cut and not found.hidden


def test_an_empty_index_costs_nothing():
    assert load("claude-code", "").tokens == 0


def test_tokens_are_four_ascii_characters_or_one_other():
    assert [estimate_tokens(text) for text in ("", "abcde", "部署 ok")] == [0, 2, 3]


@given(st.text(), st.text())
def test_joined_texts_never_cost_more_than_their_parts(first, second):
    assert estimate_tokens(first + second) <= estimate_tokens(first) + estimate_tokens(second)
