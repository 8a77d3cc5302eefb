import pytest

from memtui.notes.display import count


@pytest.mark.parametrize(
    "said", ["0 entries", "1 entry", "2 batches", "1 batch", "3 days", "1,200 later edits"]
)
def test_a_count_agrees_with_its_noun(said):
    singular = {"entries": "entry", "batches": "batch", "days": "day", "later edits": "later edit"}
    number, noun = said.split(" ", 1)
    assert count(int(number.replace(",", "")), singular.get(noun, noun)) == said
