from pathlib import Path

import pytest

from memtui.errors import DecisionNeededError


@pytest.fixture
def finding(repo):
    repo.commit({"a.md": "- Freeze starts tomorrow\n"})
    (found,) = repo.memtui("check", "--json").json["findings"]
    return found


def test_check_exits_1_only_with_findings(repo):
    assert repo.memtui("check", "--json").json == {"findings": []}
    repo.commit({"a.md": "- Use bun\n"})
    assert repo.memtui("check").status == 0
    repo.write({"a.md": "- Use bun\n- Freeze starts tomorrow\n"})
    ran = repo.memtui("check")
    assert ran.status == 1
    assert ran.out.startswith("a.md:2: warning: relative-date")


def test_a_dismissal_outlasts_a_move_and_can_be_taken_back(repo, finding):
    head = repo.head
    repo.memtui("dismiss", finding["id"], "--dry-run")
    assert repo.memtui("check").status == 1
    repo.memtui("dismiss", finding["id"][:6])
    assert (repo.head, repo.git("status", "--porcelain")) == (head, "")
    repo.commit({"a.md": None, "b.md": "# B\n\n* Freeze starts **tomorrow**.\n"})
    assert repo.memtui("check").status == 0
    assert finding["id"] in repo.memtui("check", "--dismissed").out
    repo.memtui("dismiss", "--undo", finding["id"])
    assert repo.memtui("check").status == 1


def test_a_dismissal_in_the_first_format_still_holds(repo, finding):
    stored = Path(__file__).parent.parent / "fixtures/formats/dismissals-1.jsonl"
    repo.git("switch", "-q", "--orphan", "memtui-audit")
    repo.commit({"2026-10.jsonl": stored.read_text()})
    repo.git("switch", "-q", "main")
    assert [found.id for found in repo.open().check(dismissed=True)] == [finding["id"]]


def test_a_fix_is_previewed_committed_and_undone(repo, finding):
    assert "+ Freeze starts on 2026-10-06" in repo.memtui("fix", finding["id"], "--dry-run").out
    assert repo.read("a.md") == "- Freeze starts tomorrow\n"
    assert repo.memtui("fix", finding["id"], "--json").json["commit"] == repo.head
    assert "Memtui-Action: fix" in repo.git("log", "-1")
    repo.memtui("undo")
    assert repo.read("a.md") == "- Freeze starts tomorrow\n"


@pytest.mark.parametrize("text", ["Freeze starts tomorrow", "password: FAKE-1"])
def test_a_fix_for_an_entry_that_has_changed_writes_nothing(repo, text):
    repo.commit({"a.md": f"- {text}\n"})
    (stale,) = repo.open().check()
    head = repo.commit({"a.md": "- Something else\n"})
    with pytest.raises(DecisionNeededError):
        repo.open().fix(stale)
    assert repo.head == head


def test_a_check_can_be_turned_off(repo, finding, configure):
    configure('checks_off = ["relative-date"]')
    assert repo.memtui("check").status == 0
    configure('checks_off = ["relative"]')
    ran = repo.memtui("check")
    assert ran.status == 2
    assert "checks_off" in ran.err
    assert "relative-date" in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("fix", "ffff"), "No finding"),
        (("dismiss", ""), "No finding"),
        (("check", "--project", "nowhere"), "not a folder"),
        (("trace", "a.md:9"), "not part of an entry"),
    ],
)
def test_bad_input_names_its_cause(repo, finding, arguments, cause):
    ran = repo.memtui(*arguments)
    assert ran.status == 2
    assert cause in ran.err


def test_trace_gives_a_reason_for_each_entry(repo):
    commit = repo.commit({"a.md": "- Use bun\n- Use make\n"})
    (other,) = repo.memtui("trace", "a.md:1", "--json").json["entries"]
    assert (other["text"], other["relation"]) == ("Use make", "commit")
    assert commit[:7] in other["reason"]
    assert other["reason"] in repo.memtui("trace", "a.md:1").out


def test_a_secret_is_in_no_check_report_or_record(repo):
    repo.commit({"a.md": "- password: FAKE-1 for now, until tomorrow [[gone]]\n" * 2})
    repo.memtui("flag", "a.md:1", "wrong", "--note", "password: FAKE-1")
    findings = repo.memtui("check", "--json").json["findings"]
    shown = [repo.memtui(*c).out for c in (["check"], ["report"], ["trace", "a.md:1"])]
    repo.memtui("dismiss", *(finding["id"] for finding in findings))
    assert len(findings) == 4
    assert "FAKE" not in str([findings, shown, repo.git("log", "-p", "memtui-audit")])
