"""After `kill -9` at a chosen moment, the next start leaves the action whole or absent."""

import contextlib
import itertools
import shutil

import pytest

from memtui.errors import GitError
from tests.repos import Repo
from tests.writing import writes
from tests.writing.faults import crash, hook, wait_for_git, write_files
from tests.writing.writes import BEFORE, CHANGE

AFTER = {path: data for path, data in CHANGE.items() if data}


def copy_of(repo, path):
    shutil.rmtree(path, ignore_errors=True)
    return Repo(shutil.copytree(repo.path, path, ignore=shutil.ignore_patterns("*.sample")))


def restart(repo):
    wait_for_git(repo.path)
    return repo.open()


def state(repo):
    parents = len(repo.git("log", "-1", "--format=%P").split())
    return repo.files(), repo.git("status", "--porcelain"), repo.git("rev-parse", "HEAD:"), parents


def nth_change_to_the_disk(n):
    steps = itertools.count()
    return lambda event, about: event != "subprocess.Popen" and next(steps) == n


@pytest.mark.parametrize("is_refused", [False, pytest.param(True, marks=pytest.mark.soak)])
def test_a_kill_before_each_rename(repo, tmp_path, is_refused):
    repo.commit(BEFORE)
    if is_refused:
        hook(repo, "pre-commit", "exit 1")

    def work():
        with pytest.raises(GitError, match="refused") if is_refused else contextlib.nullcontext():
            write_files(trial, CHANGE)

    for n in itertools.count():
        trial = copy_of(repo, tmp_path / "trial")
        if not crash(work, nth_change_to_the_disk(n)):
            break
        is_whole = n > 0 and not is_refused
        assert (restart(trial).next_undo() is not None) == is_whole
        assert trial.files() == (AFTER if is_whole else BEFORE)
        assert trial.git("status", "--porcelain") == ""
    assert n > len(CHANGE)


def crash_half_way(repo):
    repo.commit(BEFORE)
    assert crash(lambda: write_files(repo, CHANGE), lambda _, about: f"{repo.path}/a.md" in about)
    assert repo.read("a.md") + repo.read("b.md") == "- Stays\n- Moves\n- Other\n- Moves\n"


@pytest.mark.parametrize("later", ["- Stays\n- Moves\n- Late\n", "- Late\n- Stays\n- Moves\n"])
def test_recovery_keeps_what_the_agent_committed_meanwhile(repo, later):
    crash_half_way(repo)
    repo.commit({"a.md": later})
    memory = restart(repo)
    assert repo.files() == AFTER | {"a.md": later.replace("- Moves\n", "").encode()}
    assert repo.git("status", "--porcelain") == ""
    memory.undo()
    assert sorted(entry.text for entry in memory.entries()) == [
        "Goes",
        "Late",
        "Moves",
        "Other",
        "Stays",
    ]


def test_recovery_goes_back_on_another_branch(repo):
    crash_half_way(repo)
    repo.git("switch", "-c", "other")
    restart(repo)
    assert (repo.files(), repo.git("status", "--porcelain")) == (BEFORE, "")


def test_an_open_window_recovers_before_its_next_write(repo):
    memory = repo.open()
    crash_half_way(repo)
    memory.remove("b.md:1")
    assert repo.files() == AFTER | {"b.md": b"- Moves\n"}


def test_a_merge_aborted_after_the_crash_is_left_alone(home):
    action, repo = writes.resolve(home), Repo(home / "memory")
    assert crash(lambda: action(repo.open()), lambda _, about: f"{repo.path}/MEMORY.md" in about)
    repo.git("merge", "--abort")
    before = state(repo)
    restart(repo)
    assert state(repo) == before


def test_a_merge_that_was_written_to_after_the_crash_goes_on_waiting(home):
    action, repo = writes.review(home), Repo(home / "memory")
    assert crash(lambda: action(repo.open()), lambda _, about: ".git/MERGE_MSG" in about)
    repo.write({"b.md": repo.read("b.md") + "- Late\n"})
    repo.git("add", "b.md")
    assert restart(repo).resolve().commit == repo.head
    assert repo.read("b.md") == "- Other\n- Green tea\n- Late\n"
    assert "8080" in repo.read("MEMORY.md")


def test_a_merge_that_a_crash_cut_short_is_taken_back_around_the_agents_other_lines(home):
    action, repo = writes.review(home), Repo(home / "memory")
    before = repo.files()
    assert crash(lambda: action(repo.open()), lambda _, about: ".git/MERGE_MSG" in about)
    repo.write({"a.md": "- Late\n"})
    assert not restart(repo).has_conflicts()
    assert (repo.files(), repo.git("status", "-s")) == (before | {"a.md": b"- Late\n"}, "M a.md")
