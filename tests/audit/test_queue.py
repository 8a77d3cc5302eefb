from datetime import date

import pytest

from tests.repos import find

OLD = "".join(f"- Topic{chr(97 + n // 26)}{chr(97 + n % 26)}x\n" for n in range(70))
NEW = "- Use bun\n- Port is 80\n- Priya owns pricing\n"
FACT = """---
name: Real database in tests
description: Never mock the database
type: feedback
---
Tests use a real database.

**Why:** a mock hid a broken migration.
"""


def waiting(memory, batches=0):
    return [item.entry.text for item in memory.queue(batches).items if not item.verdict]


@pytest.fixture
def memory(repo):
    repo.commit({"old.md": OLD}, when="2026-09-01")
    files = {"a.md": NEW, "logs/2026-10-05.md": "- Logged\n", "MEMORY.md": "- [[a]]\n- [[old]]\n"}
    repo.commit(files, when="2026-10-05")
    return repo.open()


def test_the_first_queue_is_the_seven_days_up_to_the_newest_commit(repo, memory):
    assert sorted(waiting(memory)) == ["Port is 80", "Priya owns pricing", "Use bun"]
    assert (memory.queue().since, memory.queue().backlog) == (date(2026, 10, 5), 70)
    repo.commit({"b.md": "- Later\n"}, when="2026-10-12")
    assert (waiting(memory), memory.queue().backlog) == (["Later"], 73)


def test_the_backlog_comes_in_batches_that_do_not_refill(memory):
    queue = memory.queue(1)
    assert (len(queue.items), queue.backlog) == (53, 20)
    memory.flag(queue.items[:30], "ok")
    assert [item.entry for item in memory.queue(1).items] == [item.entry for item in queue.items]
    assert (len(waiting(memory, 2)), memory.queue(2).backlog) == (43, 0)


def test_skipped_entries_stay_for_the_next_audit(repo, memory, monkeypatch):
    memory.flag(["a.md:1", "a.md:2"], "ok")
    monkeypatch.setenv("MEMTUI_NOW", "2026-11-20T09:00:00+00:00")
    repo.commit({"b.md": "- Later\n"}, when="2026-11-19")
    items = repo.open().queue().items
    assert sorted(item.entry.text for item in items) == ["Later", "Priya owns pricing"]


def test_anothers_rewording_returns_with_the_earlier_verdict(repo, memory):
    memory.flag(memory.queue().items, "ok")
    repo.commit({"a.md": NEW.replace("80", "443")}, when="2026-10-12")
    (item,) = [item for item in memory.queue().items if not item.verdict]
    assert (item.entry.text, item.kind, item.earlier.value) == ("Port is 443", "reworded", "ok")


def test_the_reviewers_own_correction_does_not_return(memory):
    memory.flag(memory.queue().items, "wrong")
    assert len(memory.to_fix()) == 3
    memory.edit("a.md:2", "Port is 443")
    memory.mark("a.md:3", "wrong")
    assert waiting(memory) == []
    assert [item.entry.text for item in memory.to_fix()] == ["Use bun"]


def test_a_dreams_removal_is_asked_about_and_stays_out_of_the_rate(repo, memory):
    repo.commit({"a.md": "- Use bun\n- Port is 80\n"}, "dream: tidy", "2026-10-06")
    repo.commit({"a.md": "- Use bun\n"}, when="2026-10-07")
    (removal,) = [item for item in memory.queue().items if item.kind == "removed"]
    assert (removal.entry.text, removal.live) == ("Priya owns pricing", False)
    memory.flag(removal, "wrong")
    assert waiting(memory) == ["Use bun"]
    assert memory.report().rate.reviewed == 0


def test_an_item_can_be_judged_after_the_agent_has_committed(repo, memory):
    item = next(item for item in memory.queue().items if "bun" in item.entry.text)
    repo.commit({"a.md": "- First\n" + NEW})
    memory.flag(item, "stale")
    assert memory.verdict(find(memory, "bun")).value == "stale"


def test_each_of_two_removals_from_the_very_same_file_takes_its_own_verdict(repo):
    for _ in range(3):
        repo.commit({"a.md": "- None\n", "b.md": "- None\n"})
        repo.commit({"a.md": None}, "dream: tidy")
    memory = repo.open()
    assert len(waiting(memory)) == 4
    memory.flag(memory.queue().items, "ok")
    assert waiting(memory) == []


def test_older_entries_with_findings_lead_the_backlog(repo):
    repo.commit({"oldest.md": "- staging password: FAKE-for-tests-1\n"}, when="2026-08-01")
    repo.commit({"old.md": OLD}, when="2026-09-01")
    repo.commit({"a.md": NEW})
    memory = repo.open()
    assert len(memory.queue().items) == 3
    assert memory.queue(1).items[0].entry.path == "oldest.md"
    assert "oldest.md" not in {item.entry.path for item in memory.queue(1, by_risk=False).items}


def test_a_one_fact_note_takes_one_verdict(repo, configure):
    configure('layout = "claude-code"')
    repo.commit({f"note{n}.md": FACT.replace("database", f"store{n}") for n in range(6)})
    memory = repo.open()
    assert len(memory.queue().items) == 6
    first = memory.sample(memory.window())[0]
    assert first.fact.description.startswith("Never mock")
    memory.flag(first, "wrong")
    assert [memory.verdict(entry).value for entry in first.fact.entries] == ["wrong", "wrong"]
    repo.commit({first.entry.path: None})
    assert memory.report().basis == "sample"
    assert len(memory.sample(memory.window())) == 6


def test_a_fix_before_the_first_verdict_leaves_the_queue_where_it_was(repo):
    repo.commit({"a.md": "- Tea at five\n- Port is 80\n"}, when="2026-03-02")
    repo.memtui("rm", "a.md:2")
    assert [item.entry.text for item in repo.open().queue().items] == ["Tea at five"]


def test_verdicts_on_older_entries_show_only_with_the_backlog(repo):
    repo.commit({"a.md": "- Tea at five\n"}, when="2026-03-02")
    repo.commit({"b.md": "- Port is 80\n"}, when="2026-10-10")
    repo.memtui("flag", "a.md:1", "ok")
    memory = repo.open()
    assert [item.entry.text for item in memory.queue().items] == ["Port is 80"]
    assert len(memory.queue(backlog_batches=1).items) == 2
