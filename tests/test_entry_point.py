"""From the words typed to the app, a command or a clear error."""

import os
import subprocess
import sys
from datetime import date

import pytest

from memtui import Memory, __version__
from memtui.cli import main
from tests.demo_faults import FAULTS
from tests.repos import memtui


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [([], []), (["notes"], ["notes"]), (["a/", "b"], ["a/", "b"]), (["-C", "diff"], ["diff"])],
)
def test_paths_open_the_app(home, monkeypatch, arguments, paths):
    (home / "notes").mkdir()
    opened = []
    monkeypatch.setattr(main, "open_app", opened.append)
    assert (memtui(*arguments).status, opened) == (0, [paths])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["blam", "x"], "no command or folder 'blam'"), (["no/where"], "no/where"), ([], "terminal")],
)
def test_what_cannot_open_says_why(arguments, cause):
    ran = memtui(*arguments)
    assert ran.status == 2
    assert cause in ran.err


def test_version_and_completion():
    assert memtui("--version").out == f"memtui {__version__}\n"
    asking = {"_MEMTUI_COMPLETE": "complete_bash", "COMP_WORDS": "memtui re", "COMP_CWORD": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "memtui"], env=os.environ | asking, capture_output=True, text=True
    )
    assert set(done.stdout.split()) == {"report", "resolve", "restore", "revert", "review"}


@pytest.mark.parametrize("now", ["2026-10-12T18:00:00+00:00", "2027-01-01T00:00:30+00:00"])
def test_the_demo_is_two_weeks_up_to_now_with_its_faults(home, monkeypatch, now):
    monkeypatch.setenv("MEMTUI_NOW", now)
    (home / ".gitconfig").unlink()
    memory = Memory(memtui("demo", "--no-open", "--dir", "demo", "--json").json["path"]).pinned()
    texts = [entry.text for entry in memory.entries()]
    days = [day.date for day in memory.days()]
    assert (len(days), days[-1]) == (14, date.fromisoformat(now[:10]))
    assert 80 <= len(texts) <= 110 and len(memory.runs()) == 13
    assert all(any(text.startswith(fault) for text in texts) for fault in FAULTS)
    assert memory.has_conflicts()
    assert memory.remove("MEMORY.md:3").commit


def test_the_demo_never_overwrites(home):
    (home / "mine.md").write_text("- Mine\n")
    ran = memtui("demo", "--dir", home)
    assert (ran.status, "not an empty folder" in ran.err) == (2, True)


@pytest.mark.parametrize(("command", "status"), [("ls", 0), ("--help", 0), ("check", 1)])
def test_a_closed_pipe_changes_no_status(repo, command, status):
    repo.commit({"MEMORY.md": "- See [[nowhere]]\n"})
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "memtui", "-C", repo.path, command]
    done = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")
