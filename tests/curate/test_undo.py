import random

import pytest

from memtui import Memory
from tests.changes.authors import Author, written
from tests.changes.sides import contents
from tests.repos import find

START = "# Memory\n\n- Uses fish\n- Releases leave on Monday\n- 数据库每晚备份\n"


@pytest.fixture
def memory(repo):
    repo.commit({"MEMORY.md": START})
    return repo.open()


def correct(memory):
    return memory.edit(find(memory, "Releases"), "Releases leave on Thursday").commit


def test_undo_keeps_what_an_agent_wrote_since(repo, memory):
    memory.remove(find(memory, "fish"))
    repo.commit({"MEMORY.md": repo.read("MEMORY.md") + "- CI is Buildkite\n"})
    ran = repo.memtui("undo", "--json")
    assert (ran.status, ran.json["commit"]) == (0, repo.head)
    assert repo.read("MEMORY.md") == START + "- CI is Buildkite\n"


def test_undo_follows_an_entry_to_another_file(repo, memory):
    correct(memory)
    moved = "- Releases leave on Thursday\n"
    repo.commit({"MEMORY.md": repo.read("MEMORY.md").replace(moved, ""), "ci.md": moved})
    memory.undo()
    assert repo.read("ci.md") == "- Releases leave on Monday\n"


def test_undoing_again_walks_back(repo, memory):
    states = []
    for act in (correct, lambda m: m.remove(find(m, "fish")), lambda m: m.add("Likes tea")):
        states.append((repo.files(), act(memory), memory.next_undo()))
    for files, _, action in reversed(states):
        assert memory.next_undo() == action
        assert repo.memtui("undo").status == 0
        assert repo.files() == files
    assert memory.next_undo() is None
    assert "nothing to undo" in repo.memtui("undo").err


def test_an_undo_is_undone_by_name_and_the_action_stands_again(repo, memory):
    edit = correct(memory)
    corrected = repo.files()
    memory.undo(memory.undo().commit)
    assert repo.files() == corrected
    assert repo.git("log", "-1", "--format=%s") == "Redo: Correct an entry in MEMORY.md"
    assert memory.next_undo().commit == edit
    memory.undo()
    assert repo.read("MEMORY.md") == START


def test_an_earlier_action_is_undone_by_name_once(repo, memory):
    edit = correct(memory)
    memory.remove(find(memory, "fish"))
    memory.undo(edit[:8])
    assert repo.read("MEMORY.md") == START.replace("- Uses fish\n", "")
    again = memory.undo(edit)
    assert again.commit is None
    assert "already undone" in again.notes[0]


def test_a_later_edit_is_asked_about(repo, memory):
    correct(memory)
    head = repo.commit({"MEMORY.md": START.replace("Monday", "Thursday at noon")})
    ran = repo.memtui("undo", "--json")
    assert (ran.status, ran.json["commit"], repo.head) == (1, None, head)
    assert repo.memtui("undo", "--take", ran.json["conflicts"][0]["id"] + "=b").status == 0
    assert repo.read("MEMORY.md") == START


def test_an_action_with_nothing_left_takes_one_undo_and_no_more(repo, memory):
    memory.remove(find(memory, "fish"))
    correct(memory)
    head = repo.commit({"MEMORY.md": "# Memory\n\n- 数据库每晚备份\n"})
    assert memory.undo(dry_run=True).commit is None
    assert memory.undo().commit is None
    assert repo.head == head
    memory.undo()
    assert repo.read("MEMORY.md") == "# Memory\n\n- Uses fish\n- 数据库每晚备份\n"


@pytest.mark.parametrize("is_rebased", [False, True])
def test_a_line_that_slipped_into_the_commit_is_not_undone(repo, memory, is_rebased):
    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho '- Slipped in' >> MEMORY.md\ngit add MEMORY.md\nrm $0\n")
    hook.chmod(0o755)
    commit = correct(memory)
    assert "+- Slipped in" in repo.git("show", commit)
    repo.git("add", "-A")
    if is_rebased:
        repo.git("checkout", "-q", "-b", "upstream", "HEAD~")
        repo.commit({"ci.md": "- CI is Buildkite\n"})
        repo.git("rebase", "upstream", "main")
    memory.undo(repo.head)
    assert repo.read("MEMORY.md") == START + "- Slipped in\n"


def test_a_clone_without_records_walks_back_through_the_commits(repo, memory, tmp_path):
    correct(memory)
    corrected = repo.read("MEMORY.md")
    memory.remove(find(memory, "fish"))
    memory.remove(find(memory, "备份"))
    memory.undo()
    clone = repo.clone(tmp_path / "clone")
    assert "no record" in clone.memtui("undo").out
    assert clone.read("MEMORY.md") == corrected
    clone.memtui("undo")
    assert clone.read("MEMORY.md") == START
    assert clone.open().next_undo() is None


def test_an_action_on_another_branch_is_not_next(repo, memory):
    repo.git("checkout", "-q", "-b", "other")
    correct(memory)
    repo.git("checkout", "-q", "main")
    assert memory.next_undo() is None


def test_an_agents_commit_is_for_revert(repo, memory):
    ran = repo.memtui("undo", repo.commit({"MEMORY.md": START + "- Likes tea\n"}))
    assert ran.status == 2
    assert "memtui revert" in ran.err


def test_a_plain_folder_undoes_too(tmp_path):
    note = tmp_path / "MEMORY.md"
    note.write_text(START)
    memory = Memory(tmp_path)
    correct(memory)
    note.write_text(note.read_text() + "- Likes tea\n")
    memory.undo()
    assert note.read_text() == START + "- Likes tea\n"


def test_any_action_and_its_undo_give_the_same_bytes(repo, scaled):
    memory = repo.open()
    for seed in range(scaled(120)):
        author, chance = Author(seed), random.Random(seed)
        notes = author.memory()
        for state in (notes, author.changed(notes)):
            repo.commit(dict.fromkeys(repo.files()) | contents(written(state)))
        before = repo.files()
        if not (entries := memory.entries()):
            continue
        entry = chance.choice(entries)
        acts = [
            (memory.edit, entry, entry.text.replace("x ", "x 改 ", 1)),
            (memory.remove, chance.sample(entries, min(len(entries), 3))),
            (memory.mark, entry, "stale"),
            (memory.add, author.word()),
            (memory.revert, "HEAD"),
            (memory.restore, memory.removed()[:2]),
        ]
        act, *arguments = acts[seed % len(acts)]
        if act(*arguments).commit:
            memory.undo()
        assert repo.files() == before, seed
