import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.notes.dates import readings
from memtui.notes.document import Document
from memtui.notes.metadata import parse_metadata, render_metadata, split_metadata, update_metadata


def entry(line):
    (only,) = Document("note.md", f"{line}\n".encode()).entries
    return only


@pytest.mark.parametrize(
    "written",
    [
        "[source: x; added: 2026-10-05]",
        "[Source: x; Added: 2026/10/5]",
        "[source: x] [added: 5 Oct 2026]",
        "[source：x；added：2026-10-05]",
        "[ source : x ; added : October 5th, 2026 ]",
        "[source:x;added:2026年10月5日]",
        "[source: x; added: 2026-10-05T09:30:00Z;]",
    ],
)
def test_spellings_read_as_the_clean_form(written):
    found = entry(f"- Use bun {written}")
    assert (found.text, found.meta) == ("Use bun", {"source": ["x"], "added": ["2026-10-05"]})


def test_a_date_with_two_readings_is_never_guessed():
    assert entry("- Use bun [added: 03/04/2026]").meta == {"added": ["03/04/2026"]}
    assert [str(day) for day in readings("03/04/2026")] == ["2026-03-04", "2026-04-03"]
    assert entry("- Use bun [added: 13/04/2026]").meta == {"added": ["2026-04-13"]}


def test_a_url_keeps_its_punctuation_and_keys_repeat():
    url = "https://example.com/s?a=1;b=2&c[]=x:y"
    assert entry(f"- Fact [source: {url}] [source: b]").meta == {"source": [url, "b"]}


@pytest.mark.parametrize(
    "text",
    [
        *("Done [x]", "See [[a: b]]", "See [a: b](https://example.com)", "Slice xs[a:b]"),
        *("Link [https://example.com]", "[note: nothing else]", "Code `[a: b]`", "At [10:30]"),
    ],
)
def test_brackets_that_are_not_metadata(text):
    found = entry(f"- {text}")
    assert (found.text, found.meta) == (text, {})


def test_an_update_keeps_the_bytes_of_other_groups():
    marked = update_metadata(" [Source：x]", {"flag": ["wrong"]})
    assert marked == " [Source：x] [flag: wrong]"
    assert update_metadata(marked, {"flag": []}) == " [Source：x]"


@given(st.lists(st.sampled_from([*"[];:； \n=", "a", "added", "source", "://"])).map("".join))
def test_no_value_can_escape_its_pair(value):
    text, suffix = split_metadata("Fact" + render_metadata({"source": [value], "by": ["me"]}))
    meta = parse_metadata(suffix)
    assert text == "Fact"
    assert {key: len(values) for key, values in meta.items()} == {"source": 1, "by": 1}
