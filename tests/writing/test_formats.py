"""What this version stored must open in every later one, and a later format is left alone."""

import gzip
import shutil
from pathlib import Path

import pytest

from memtui.git.repository import Repository
from memtui.writing.records import records
from tests.repos import Repo

FORMATS = Path(__file__).parent.parent / "fixtures/formats"
MARKED = "<<<<<<< a\n- Port is 80\n||||||| base\n- Port is 8\n=======\n- Port is 443\n>>>>>>> b\n"


@pytest.fixture
def journal(repo):
    """An action that a crash stopped after three of its four files."""
    repo.commit({"a.md": "- Stays\n- Moves\n", "b.md": "- Other\n", "gone.md": "- Goes\n"})
    repo.write({"b.md": "- Other\n- Moves\n", "new.md": "- New\n", "gone.md": None})
    return shutil.copytree(FORMATS / "journal-1", repo.path / ".git/memtui/journal")


@pytest.fixture
def decisions(repo):
    repo.commit({"MEMORY.md": MARKED})
    (repo.path / ".git/memtui").mkdir()
    return shutil.copy(FORMATS / "decisions-1.json", repo.path / ".git/memtui/decisions.json")


def test_a_journal_is_finished(repo, journal):
    repo.open()
    assert repo.files() == {
        "a.md": b"- Stays\n",
        "b.md": b"- Other\n- Moves\n",
        "new.md": b"- New\n",
    }
    assert (repo.git("status", "--porcelain"), journal.exists()) == ("", False)


def test_a_record_is_read(repo):
    shutil.copytree(FORMATS / "actions-1", repo.path / ".git/memtui/actions")
    (record,) = records(Repository.discover(repo.path))
    assert (record.id, record.action, record.before["gone.md"]) == (1, "edit", b"- Goes\n")
    assert record.after["gone.md"] is None


def test_a_records_body_and_agent_are_read(repo):
    shutil.copytree(FORMATS / "actions-body-agent-1", repo.path / ".git/memtui/actions")
    added, resolved = records(Repository.discover(repo.path))
    assert (added.agent, added.body, resolved.agent) == ("an agent", "", "")
    assert resolved.body.endswith("dropped “- Port is 80”")


def test_proposals_on_entries_between_separators_are_applied(home):
    repo, twice = Repo.create(home / ".hermes/memories"), "Likes short replies\nin the morning\n"
    repo.commit({"MEMORY.md": f"{twice}§\nHosts run Debian\n§\n{twice}", "USER.md": "Is Ines\n"})
    stored = (FORMATS / "proposals-separators-1.json").read_bytes()
    repo.write({".git/memtui/dream/proposals.json": stored})
    repo.open().apply_dream()
    assert repo.read("MEMORY.md") == f"{twice}§\nHosts run Debian\n"


def test_unsure_a_reopened_dispute_and_a_rejection_are_read(repo):
    repo.commit({"a.md": "- Port is 80\n- Likes tea\n- Use bun\n", "b.md": "- Use bun\n"})
    repo.git("switch", "--orphan", "memtui-audit")
    repo.commit({"2026-10-12.jsonl": (FORMATS / "verdicts-and-rejection-1.jsonl").read_bytes()})
    repo.git("switch", "main")
    memory = repo.open()
    unsure, disputed = map(memory.verdict, ("a.md:1", "a.md:2"))
    assert (unsure.value, unsure.note) == ("unsure", "Ask Ines")
    assert {side.by: side.value for side in disputed.sides} == {"Reviewer": "ok", "Tomo": "wrong"}
    assert memory.dream().proposals == ()


def test_decisions_are_applied(repo, decisions):
    repo.open().resolve()
    assert (repo.read("MEMORY.md"), decisions.exists()) == ("- Port is 8443\n", False)


@pytest.mark.parametrize(("text", "words"), [(b'{"version": 2}', "newer"), (b"{", "damaged")])
def test_an_unreadable_journal_stops_writing_but_not_reading(repo, journal, text, words):
    record = journal / "forward.json.gz"
    record.write_bytes(gzip.compress(text))
    assert repo.memtui("ls").status == 0
    assert words in repo.memtui("rm", "a.md:1").err
    assert gzip.decompress(record.read_bytes()) == text


@pytest.mark.parametrize(("text", "words"), [('{"version": 2}', "newer"), ("[]", "damaged")])
def test_unreadable_decisions_are_not_overwritten(repo, decisions, text, words):
    decisions.write_text(text)
    assert words in repo.memtui("resolve", "--auto").err
    assert decisions.read_text() == text
