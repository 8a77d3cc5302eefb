import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memtui.config import cache_folder
from memtui.errors import MemtuiError
from tests.repos import find

FORMATS = Path(__file__).parent.parent / "fixtures/formats"
OTHERS = "- Priya owns pricing\n- The train leaves on Thursday\n"


def verdicts(repo):
    """As a new process would see them."""
    entries = repo.memtui("ls", "--json").json["entries"]
    return {f"{e['path']}:{e['line']}": e["verdict"] for e in entries if e["verdict"]}


def store_lines(repo, text):
    """Put an audit branch in place, as another memtui left it."""
    repo.git("switch", "-q", "--orphan", "memtui-audit")
    repo.commit({"2026-10-06.jsonl": text})
    repo.git("switch", "-q", "main")


@pytest.fixture
def judged(repo):
    repo.commit({"MEMORY.md": OTHERS})
    repo.commit({"MEMORY.md": OTHERS + "- Use bun, not npm\n"})
    assert repo.memtui("flag", "MEMORY.md:3", "wrong", "--note", "It is pnpm").status == 0
    return repo


def test_a_verdict_has_who_when_and_a_note_and_stays_off_the_agents_branch(judged):
    verdict = judged.open().verdict("MEMORY.md:3")
    assert (verdict.value, verdict.by, verdict.note) == ("wrong", "Reviewer", "It is pnpm")
    assert verdict.at.isoformat() == "2026-10-12T18:00:00+00:00"
    assert judged.git("status", "--porcelain") == ""
    assert judged.git("merge-base", "main", "memtui-audit", check=False) == ""
    assert "bun" not in judged.git("log", "-p", "memtui-audit")


def test_judging_again_replaces_and_clear_takes_back(judged):
    judged.memtui("flag", "MEMORY.md:3", "stale")
    assert verdicts(judged) == {"MEMORY.md:3": "stale"}
    judged.memtui("flag", "MEMORY.md:3", "clear")
    assert verdicts(judged) == {}
    assert "\n-{" not in judged.git("log", "-p", "memtui-audit")


def test_verdicts_in_bulk_are_one_commit(judged):
    memory = judged.open()
    memory.flag(memory.entries(), "ok")
    assert list(verdicts(judged).values()) == ["ok"] * 3
    assert judged.git("rev-list", "--count", "memtui-audit") == "2"


def test_a_verdict_survives_a_move_a_reformat_and_a_deleted_cache(judged):
    judged.commit({"MEMORY.md": OTHERS, "tools.md": "- Use bun, not npm\n"})
    judged.commit({"tools.md": "# Tools\n\n* Use **bun**; not npm. [added: 2026-10-05]\n"})
    assert verdicts(judged) == {"tools.md:3": "wrong"}
    shutil.rmtree(cache_folder())
    assert verdicts(judged) == {"tools.md:3": "wrong"}


def test_a_verdict_survives_a_rebase(judged):
    judged.git("checkout", "-qb", "upstream", "main~1")
    judged.commit({"MEMORY.md": "- Above\n" + OTHERS, "other.md": "- Use bun, not npm\n"})
    judged.git("rebase", "-q", "upstream", "main")
    assert verdicts(judged) == {"MEMORY.md:4": "wrong"}


def test_a_verdict_survives_a_squash_that_hides_a_move(judged):
    judged.git("reset", "-q", "--hard", "main~1")
    judged.commit({"tools.md": "- Use bun, not npm\n"})
    assert verdicts(judged) == {"tools.md:1": "wrong"}


def test_a_clone_reads_the_verdicts_of_both_and_carries_them_on(judged, tmp_path):
    clone = judged.clone(tmp_path / "clone")
    assert verdicts(clone) == {"MEMORY.md:3": "wrong"}
    clone.memtui("flag", "MEMORY.md:1", "ok")
    judged.memtui("flag", "MEMORY.md:2", "noise")
    clone.git("fetch", "-q")
    assert list(verdicts(clone).values()) == ["ok", "noise", "wrong"]
    clone.memtui("flag", "MEMORY.md:3", "stale")
    clone.git("push", "-q", "origin", "memtui-audit")
    assert list(verdicts(judged).values()) == ["ok", "noise", "stale"]


def test_a_verdict_judges_one_copy_of_a_repeated_text(repo):
    repo.commit({"a.md": "# A\n- None\n# B\n", "b.md": "- None\n"})
    repo.write({"a.md": "# A\n- None\n# B\n- None\n"})
    repo.memtui("flag", "a.md:4", "noise")
    assert verdicts(repo) == {"a.md:4": "noise"}
    repo.commit({}, when="2026-10-13")
    assert verdicts(repo) == {"a.md:4": "noise"}


def test_a_rewording_is_not_judged(judged):
    judged.commit({"MEMORY.md": OTHERS + "- Use bun, never npm\n"})
    assert verdicts(judged) == {}
    assert judged.memtui("ls", "--at", "HEAD~1", "--json").json["entries"][2]["verdict"] == "wrong"


def test_marking_and_unmarking_keep_the_verdict(judged):
    judged.memtui("flag", "MEMORY.md:3", "stale", "--mark")
    assert "npm [flag: stale]" in judged.read("MEMORY.md")
    assert verdicts(judged) == {"MEMORY.md:3": "stale"}
    judged.memtui("flag", "MEMORY.md:3", "ok", "--mark")
    assert "flag" not in judged.read("MEMORY.md")
    assert verdicts(judged) == {"MEMORY.md:3": "ok"}


def test_several_reviewers_at_once_lose_no_verdict(repo):
    repo.commit({"a.md": "".join(f"- Fact {n}\n" for n in range(12))})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda line: repo.open().flag(f"a.md:{line}", "ok"), range(1, 13)))
    assert len(verdicts(repo)) == 12


def test_an_unknown_verdict_is_refused(judged):
    with pytest.raises(MemtuiError, match="no verdict"):
        judged.open().flag("MEMORY.md:1", "bad")


def test_the_stored_format_opens(repo):
    repo.commit({"MEMORY.md": OTHERS + "- Use bun, not npm\n"})
    store_lines(repo, (FORMATS / "verdicts-1.jsonl").read_text())
    memory = repo.open()
    assert verdicts(repo) == {"MEMORY.md:1": "ok", "MEMORY.md:3": "wrong"}
    assert memory.verdict(find(memory, "bun")).note == "It is pnpm"


def test_damaged_lines_are_passed_over_and_kept(repo, monkeypatch):
    repo.commit({"MEMORY.md": OTHERS})
    good = json.loads((FORMATS / "verdicts-1.jsonl").read_text().splitlines()[1])
    odd = [{**good, key: value} for key in good for value in (None, [], {}) if key != "note"]
    damage = ["{broken", "[1]", "null", *(json.dumps(r) for r in odd if r["normal"] and r["about"])]
    store_lines(repo, "\n".join(damage))
    monkeypatch.setenv("MEMTUI_NOW", "2026-10-06T12:00:00+00:00")
    repo.memtui("flag", "MEMORY.md:2", "ok")
    assert verdicts(repo) == {"MEMORY.md:2": "ok"}
    assert repo.git("show", "memtui-audit:2026-10-06.jsonl").startswith("\n".join(damage))
    assert "damaged lines on memtui-audit" in repo.open().history_caveats()[0]
    assert "damaged lines on memtui-audit" in repo.memtui("report").out
    assert "damaged lines on memtui-audit" in repo.memtui("context", "bun").out


def test_a_newer_format_is_refused_and_left_alone(repo):
    repo.commit({"MEMORY.md": OTHERS})
    store_lines(repo, '{"v": 2}\n')
    tip = repo.git("rev-parse", "memtui-audit")
    ran = repo.memtui("flag", "MEMORY.md:1", "ok")
    assert ran.status == 2
    assert "newer" in ran.err
    assert repo.git("rev-parse", "memtui-audit") == tip


def test_a_note_that_quotes_the_entrys_secret_is_masked(repo):
    repo.commit({"MEMORY.md": "- password: FAKE-for-tests-1\n"})
    repo.memtui("flag", "MEMORY.md:1", "wrong", "--note", "FAKE-for-tests-1 is old")
    kept = repo.git("log", "-p", "memtui-audit") + repo.memtui("report").out
    assert "is old" in kept and "FAKE-for" not in kept


@pytest.fixture
def disputed(judged, tmp_path, monkeypatch):
    """Reviewer says wrong; Ines, who has not seen that, says ok."""
    clone = judged.clone(tmp_path / "clone", "--single-branch")
    clone.git("config", "user.name", "Ines")
    monkeypatch.setenv("MEMTUI_NOW", "2026-10-13T12:00:00+00:00")
    clone.memtui("flag", "MEMORY.md:3", "ok")
    assert clone.memtui("sync").status == 0
    return clone


def test_opposite_verdicts_that_never_met_are_disputed_in_both_clones(judged, disputed):
    assert verdicts(judged) == verdicts(disputed) == {"MEMORY.md:3": "disputed"}
    memory = disputed.open()
    assert memory.verdict("MEMORY.md:3").note == "Reviewer: wrong (It is pnpm); Ines: ok"
    assert "Use bun" not in memory.context("bun npm").text
    assert memory.to_fix() == []
    (item,) = [item for item in memory.queue().items if item.earlier]
    assert (item.entry.line, item.verdict, item.earlier.value) == (3, None, "disputed")


def test_verdicts_given_at_the_same_instant_are_disputed_too(judged, tmp_path):
    clone = judged.clone(tmp_path / "clone", "--single-branch")
    clone.git("config", "user.name", "Ines")
    clone.memtui("flag", "MEMORY.md:3", "ok")
    clone.memtui("sync")
    assert verdicts(clone) == {"MEMORY.md:3": "disputed"}


def test_removing_what_leads_in_to_others_says_so(repo):
    repo.commit({"MEMORY.md": "- Never do these in production\n  - truncate tables\n"})
    repo.memtui("flag", "MEMORY.md:1", "wrong")
    (proposal,) = repo.memtui("dream", "--json").json["proposals"]
    assert "leads in to entries that stay" in proposal["reason"]
    assert "was a lead-in" in repo.memtui("rm", "MEMORY.md:1", "--dry-run").out
    assert "lead-in" not in repo.memtui("rm", "MEMORY.md:1", "MEMORY.md:2").out


def test_a_verdict_given_in_sight_of_a_dispute_settles_it_and_can_be_taken_back(judged, disputed):
    memory = disputed.open()
    memory.flag("MEMORY.md:3", "ok")
    disputed.memtui("sync")
    assert verdicts(judged) == {"MEMORY.md:3": "ok"}
    assert "Use bun" in memory.context("bun npm").text
    memory.flag("MEMORY.md:3", "disputed")
    assert [side.value for side in memory.verdict("MEMORY.md:3").sides] == ["wrong", "ok"]


@pytest.mark.parametrize(
    ("name", "fetched", "value", "standing"),
    [
        ("Ines", True, "ok", "ok"),
        ("Reviewer", False, "ok", "ok"),
        ("Ines", False, "stale", "stale"),
        ("Ines", False, "unsure", "wrong"),
        ("Ines", False, "clear", "wrong"),
    ],
)
def test_what_is_no_dispute(judged, tmp_path, monkeypatch, name, fetched, value, standing):
    clone = judged.clone(tmp_path / "clone", *([] if fetched else ["--single-branch"]))
    clone.git("config", "user.name", name)
    monkeypatch.setenv("MEMTUI_NOW", "2026-10-13T12:00:00+00:00")
    clone.memtui("flag", "MEMORY.md:3", value)
    clone.memtui("sync")
    assert verdicts(judged) == {"MEMORY.md:3": standing}


def test_unsure_is_still_believed_and_returns_after_a_month(judged, monkeypatch):
    judged.memtui("flag", "MEMORY.md:3", "unsure", "--mark")
    memory = judged.open()
    assert "flag" not in judged.read("MEMORY.md")
    assert memory.to_fix() == [] and "Use bun" in memory.context("bun npm").text
    waiting = []
    for day in ("11-10", "11-12"):
        monkeypatch.setenv("MEMTUI_NOW", f"2026-{day}T12:00:00+00:00")
        waiting.append([i.entry.line for i in memory.queue().items if not i.verdict and i.earlier])
    assert waiting == [[], [3]]


def test_a_command_that_shows_or_heeds_verdicts_names_damaged_lines(repo, tmp_path):
    repo.commit({"MEMORY.md": OTHERS})
    store_lines(repo, "{broken\n")
    shallow = repo.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    for command in ("ls", "search train", "trace MEMORY.md:1", "suspects", "report"):
        ran = shallow.memtui(*command.split(), "--json")
        assert ran.err.count("1 damaged line") == 1 and "shallow" not in ran.err, command
