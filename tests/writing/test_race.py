import contextlib
from functools import partial

import pytest

from memtui.curate import merging
from memtui.errors import MemtuiError
from memtui.setup.connect import SetupRecord
from tests.repos import Repo, find
from tests.writing import writes
from tests.writing.faults import busy_agent, start_child, wait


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


@pytest.mark.parametrize(
    "saving",
    [
        "echo '- Late' >> MEMORY.md",
        "(echo '- Late'; cat MEMORY.md) > .git/draft; mv .git/draft MEMORY.md; sleep 0.2",
    ],
)
def test_a_line_that_is_written_while_git_merges_is_kept(home, monkeypatch, saving):
    action, repo = writes.sync(home), Repo(home / "memory")
    monkeypatch.setattr(
        merging, "driver_command", lambda: f"{saving}; git merge-file --union %A %O %B"
    )
    action(repo.open())
    assert repo.read("MEMORY.md").count("- Late\n") == 1
    assert "bun 2" in repo.read("MEMORY.md")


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
