import pytest

from tests.repos import find


@pytest.fixture
def memory(repo):
    repo.commit({"old.md": "- Unrelated [source: https://e.com/s/21]\n"})
    source = "[source: https://e.com/s/2]"
    repo.commit({"a.md": f"- The DB is MySQL on the big host {source}\n- Written with it\n"})
    repo.commit({"b.md": "- Same session [source: https://e.com/s/2#turn-9]\n"})
    repo.commit({"c.md": "- DB is MySQL on the big host.\n- Written with the copy\n"})
    repo.commit({"d.md": "- DB is MySQL on the big host\n"})
    repo.commit({"d.md": "- Our main DB is MySQL, on the big host\n"})
    return repo.open()


def relations(memory, entry):
    return [(related.entry.place, related.relation) for related in memory.trace(entry)]


def test_trace_finds_copies_what_grew_from_them_the_source_and_the_commit(memory):
    assert relations(memory, "a.md:1") == [
        ("c.md:1", "copy"),
        ("d.md:1", "descendant"),
        ("b.md:1", "source"),
        ("a.md:2", "commit"),
    ]


def test_a_removed_entry_can_be_traced_and_its_kin_removed_together(memory):
    bad = memory.entry("a.md:1")
    memory.remove(bad)
    memory.remove([related.entry for related in memory.trace(bad.id)])
    assert [entry.text for entry in memory.entries()] == ["Written with the copy", "Unrelated"]


def test_the_parts_of_a_split_lead_to_each_other(repo):
    repo.commit({"a.md": "- Ines owns billing accounts; Tomo runs the search cluster\n"})
    repo.commit({"a.md": "- Ines owns billing accounts\n- Tomo runs the search cluster\n"})
    memory = repo.open()
    assert relations(memory, find(memory, "Ines")) == [("a.md:2", "descendant")]
