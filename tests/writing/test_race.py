import contextlib
import os
import time
from functools import partial

import pytest

from memtui.curate import merging
from memtui.errors import GitError, MemtuiError
from memtui.setup.connect import SetupRecord
from tests.curate.conflicts import BASE, HERE
from tests.repos import Repo, find
from tests.writing import writes
from tests.writing.faults import busy_agent, hook, start_child, wait


def test_no_line_of_a_busy_agent_is_lost_to_writes_or_their_undoing(tmp_path, scaled):
    """In rounds, because in one repository the agent's thousands of commits slow all down."""
    for n in range(scaled(19)):
        race(Repo.create(tmp_path / str(n)), 10)


def race(repo, count):
    facts = [f"- Fact {n} is old" for n in range(count)]
    repo.commit({"MEMORY.md": "".join(f"{fact}\n" for fact in facts)})
    memory, expected, landed = repo.open(), list(facts), 0
    with busy_agent(repo, "MEMORY.md") as written:
        for n in range(count):
            # A refusal must leave the entry as it was, which the last assertion checks.
            with contextlib.suppress(MemtuiError):
                entry = find(memory, f"Fact {n} ")
                if n % 3:
                    memory.edit(entry, f"Fact {n} is new", commit_pending=True)
                else:
                    memory.remove(entry, commit_pending=True)
                expected[n], landed = f"- Fact {n} is new" if n % 3 else None, landed + 1
                if n % 2:
                    memory.undo(commit_pending=True)
                    expected[n] = facts[n]
    repo.commit({})
    assert landed
    found = repo.read("MEMORY.md").splitlines()
    assert sorted(line for line in found if "agent" in line) == sorted(written)
    assert [line for line in found if "agent" not in line] == list(filter(None, expected))


@pytest.mark.parametrize("age", [-60, 60], ids=["just written", "old"])
def test_lines_that_are_written_while_git_merges_are_kept(home, monkeypatch, age):
    """By the note's age, `git merge` would overwrite it, or reset the whole work tree."""
    action, repo = writes.sync(home), Repo(home / "memory")
    repo.commit({"other.md": "- Other\n"})
    os.utime(repo.path / "MEMORY.md", (0, time.time() - age))
    repo.git("status")
    slow = "echo '- Late' | tee -a MEMORY.md >> other.md; git merge-file --union %A %O %B"
    monkeypatch.setattr(merging, "driver_command", lambda: slow)
    with pytest.raises(GitError, match="would not merge"):
        action(repo.open())
    assert repo.files() == {
        "MEMORY.md": f"{HERE}- Late\n".encode(),
        "other.md": b"- Other\n- Late\n",
    }
    assert not repo.open().has_conflicts()


def test_a_line_that_reaches_a_note_after_git_replaced_it_is_kept(home):
    action, repo = writes.sync(home), Repo(home / "memory")
    repo.git("reset", "--hard", "HEAD^")
    # The link stands for an agent that opened the note a moment earlier.
    os.link(repo.path / "MEMORY.md", repo.path / ".git/opened")
    hook(repo, "post-merge", "echo '- Late' >> .git/opened")
    action(repo.open())
    assert repo.read("MEMORY.md") == BASE.replace("bun", "bun 2") + "- Late\n"


def test_what_an_agent_has_staged_stays_out_of_a_merge(home):
    action, repo = writes.sync(home), Repo(home / "memory")
    repo.write({"draft.md": "- Draft\n"})
    repo.git("add", "draft.md")
    with pytest.raises(GitError, match=r"staged: draft\.md"):
        action(repo.open())
    assert repo.git("status", "--short") == "A  draft.md"


def test_branches_that_have_merged_each_other_are_merged_too(repo):
    repo.commit({"a.md": "- One\n"})
    repo.git("branch", "topic")
    first = repo.commit({"b.md": "- Two\n"})
    repo.git("switch", "topic")
    second = repo.commit({"c.md": "- Three\n"})
    repo.git("merge", first)
    repo.commit({"a.md": "- One\n- Four\n"})
    repo.git("switch", "main")
    repo.git("merge", second)
    assert repo.open().review("topic").merge().commit == repo.head
    assert (repo.read("a.md"), repo.git("status", "--short")) == ("- One\n- Four\n", "")


def test_memtuis_own_files_keep_what_several_save_at_once(home):
    repo = Repo(home / "memory")
    read = writes.reading(home)
    reason, *evidence, _ = writes.DOUBT

    def insist(work):
        for _ in range(50):
            with contextlib.suppress(MemtuiError):
                return work()
        return work()

    jobs = [
        lambda: read(repo.open()),
        lambda: repo.open().propose("MEMORY.md:4", reason, *evidence),
        lambda: repo.open().flag("MEMORY.md:7", "unsure"),
        lambda: repo.open().flag("a.md:1", "ok"),
        *(lambda name=name: writes.connect(repo.path, agent=name) for name in ("claude", "codex")),
    ]
    assert list(map(wait, [start_child(partial(insist, job)) for job in jobs])) == [0] * len(jobs)
    memory = repo.open()
    assert memory.doubt("MEMORY.md:3") and memory.doubt("MEMORY.md:4")
    assert memory.verdict("MEMORY.md:7") and memory.verdict("a.md:1")
    assert SetupRecord.load().agents.keys() == {"claude", "codex"}
