import shutil

import pytest

from memtui.config import cache_folder
from memtui.discovery.locate import open_store
from memtui.history import rows
from memtui.history.rows import EntryRows
from memtui.notes.document import Document
from tests.repos import find

NOTES = {
    "MEMORY.md": "- [[deploys]]\n",
    "bees.md": "- Bees swarm in May\n- 蜜蜂在五月分群\n",
    "deploys.md": "- Deploys go out on Friday\n- A deployment needs two approvals\n",
    "empty.md": "",
    "logs/2026-10-01.md": "- Deployed on Thursday\n- Deployed on Thursday\n",
    "old.md": "- Deploys used the blue host [flag: stale]\n",
}


@pytest.fixture(autouse=True)
def notes(repo, monkeypatch):
    monkeypatch.setattr(rows, "_GROUP_BYTES", 1)
    repo.commit(NOTES)


def answers(repo):
    memory = repo.open()
    return (
        [memory.context(query).text for query in ("deploy", "depoly", "蜜蜂", "deploy 2026-10-01")],
        [memory.search(query) for query in ("deploy", "deploys friday", "file:bees")],
        memory.evidence("deploys.md:1"),
    )


def test_rows_are_the_entries_in_order(repo):
    store = open_store(repo.path)
    snapshot = store.work_tree()
    numbered = EntryRows(store, snapshot)
    assert [numbered[n] for n in range(len(numbered))] == snapshot.entries
    assert [numbered.path(n) for n in range(len(numbered))] == [e.path for e in snapshot.entries]
    assert numbered.with_id("") == snapshot.by_id
    with pytest.raises(IndexError):
        numbered[len(numbered)]


def test_answers_after_changes_are_those_of_an_empty_cache_in_any_grouping(repo, monkeypatch):
    before = answers(repo)
    repo.commit({"bees.md": None, "a.md": "- Deploys moved from Friday to Monday\n", "old.md": ""})
    kept = answers(repo)
    shutil.rmtree(cache_folder())
    monkeypatch.setattr(rows, "_GROUP_BYTES", 2**30)
    assert before != kept == answers(repo)


def test_a_question_reads_no_file_that_it_does_not_show(repo, monkeypatch):
    answers(repo)
    read, entries = set(), Document.entries.func
    monkeypatch.setattr(Document, "entries", property(lambda d: read.add(d.path) or entries(d)))
    memory = repo.open()
    assert "swarm" in memory.context("bees").text and memory.search("swarm")
    assert read == {"MEMORY.md", "bees.md"}


def test_what_is_left_out_is_counted_though_it_would_not_fit(repo):
    memory = repo.open()
    memory.context("deploy")
    memory.flag(find(memory, "two approvals"), "wrong")
    notes = " ".join(repo.open().context("deploy", budget=5).notes)
    assert "1 flagged stale" in notes and "1 flagged wrong" in notes
