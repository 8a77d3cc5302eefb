"""The same work, from the command line, on each layout's real shape."""

import os

import pytest

from tests.layouts.rules import require_accepted
from tests.layouts.samples import BILLING, DEPLOY, LATER, REWORDED, SAMPLES, every_layout
from tests.repos import find


def run(repo, *arguments):
    ran = repo.memtui(*arguments, "--json")
    assert ran.status == 0, ran.err
    return ran.json


def entries(repo, words):
    return [entry for entry in run(repo, "ls")["entries"] if words in entry["text"]]


@every_layout(turn=1)
def test_browse_diff_blame_flag_edit_remove_undo_and_revert(sample, home):
    repo = sample.build(home)
    assert repo.open().layout == sample.layout
    (entry,) = entries(repo, REWORDED)
    assert entry["path"] == sample.deploy

    (change,) = run(repo, "diff", "2026-10-06", "2026-10-07")["changes"]
    assert (change["kind"], change["before"][0]["text"]) == ("reworded", DEPLOY)

    events = run(repo, "blame", entry["id"])["events"]
    assert [(e["kind"], e["date"][:10]) for e in events] == [
        ("added", "2026-10-05"),
        ("reworded", "2026-10-07"),
    ]

    before = repo.files()
    run(repo, "flag", entry["id"], "wrong")
    assert entries(repo, REWORDED)[0]["verdict"] == "wrong"
    assert repo.files() == before

    run(repo, "edit", entry["id"], "--text", "Deploys go out daily", "--yes")
    require_accepted(sample, repo)
    corrected = {
        p: d.replace(REWORDED.encode(), b"Deploys go out daily") for p, d in before.items()
    }
    assert repo.files() == corrected
    run(repo, "undo", "--yes")
    assert repo.files() == before

    run(repo, "rm", entry["id"], "--yes")
    assert not entries(repo, REWORDED)
    require_accepted(sample, repo)
    run(repo, "undo", "--yes")
    assert repo.files() == before

    runs = run(repo, "runs")["runs"]
    assert len(runs) == (0 if sample.plain else 1)
    assert not entries(repo, BILLING)
    run(repo, "revert", runs[0]["id"] if runs else "2026-10-08..2026-10-09", "--yes")
    assert [entry["path"] for entry in entries(repo, BILLING)] == [sample.billing]
    assert entries(repo, LATER) and entries(repo, REWORDED)
    original = sample.files[sample.prefix + sample.billing].replace(DEPLOY, REWORDED)
    restored = repo.read(sample.prefix + sample.billing)
    assert restored.replace(sample.joint.format(LATER), "") == original
    require_accepted(sample, repo)


@every_layout(turn=0)
def test_add_and_mv_leave_a_memory_that_checks_clean(sample, home):
    repo = sample.build(home)
    added = run(repo, "add", "The office plants need water on Mondays", "--yes")["entry"]
    note = sample.folder + "office.md"
    require_accepted(sample, repo)
    run(repo, "mv", added["id"], note, "--yes")
    run(repo, "mv", note, note.replace("office", "plants"), "--yes")

    (entry,) = entries(repo, "water on Mondays")[-1:]
    assert entry["path"].endswith("plants.md")
    assert entry["meta"] == {"added": ["2026-10-12"]}
    codes = {finding["code"] for finding in repo.memtui("check", "--json").json["findings"]}
    require_accepted(sample, repo)
    assert not codes & {"broken-link", "orphan", "missing-index"}


@pytest.mark.parametrize("name", ["claude-code", "diffmem", "openclaw", "letta"])
def test_a_copy_kept_elsewhere_is_recognised_by_its_files(name, repo):
    repo.commit(SAMPLES[name].files)
    assert repo.open().layout == name


@pytest.mark.parametrize(
    ("files", "layout"),
    [
        ({"MEMORY.md": "- [Tools](tools.md) — CI\n", "tools.md": "- bun\n"}, "native"),
        ({"MEMORY.md": "- a\n", "memory/limits.md": "- 4 GB\n"}, "native"),
        ({"MEMORY.md": "- a\n", "index.md": "- b\n", "entities/c.md": "- c\n"}, "native"),
        ({"MEMORY.md": "- a\n", "USER.md": "- b\n"}, "native"),
        ({"system/disks.md": "- Two disks\n"}, "markdown"),
        ({"index.md": "- [a](a.md)\n", "a.md": "- a\n"}, "markdown"),
        ({"SOUL.md": "x\n", "USER.md": "y\n", "memory/MEMORY.md": "- z\n"}, "native"),
    ],
)
def test_a_look_alike_is_not_taken_for_an_agents_layout(repo, files, layout):
    repo.commit(files)
    assert repo.open().layout == layout


def snapshot_of(name, home):
    repo = SAMPLES[name].build(home)
    memory = repo.open()
    return repo, memory, memory._store.work_tree()


def test_claude_code_links_go_by_name_and_sources_come_from_front_matter(home):
    _, memory, snapshot = snapshot_of("claude-code", home)
    assert snapshot.targets(find(memory, "[[our-stack]]")) == ["reference_stack.md"]
    assert snapshot.sources(find(memory, REWORDED)) == ["5b1e-77"]
    assert snapshot.sources(find(memory, "Buildkite")) == ["90ac-12"]
    assert snapshot.role("project_launch_2026-10-05.md") == "note"


def test_a_claude_code_rule_with_its_reasons_is_one_fact_and_a_list_is_not(home):
    repo, memory, snapshot = snapshot_of("claude-code", home)
    fact = snapshot.fact("feedback_release.md")
    assert (len(fact.entries), fact.description) == (3, "Shipping: one day a week")
    assert snapshot.fact("reference_stack.md") is None

    memory.remove(fact.entries)
    assert "feedback_release.md" not in repo.files()
    assert repo.read("MEMORY.md") == "- [Stack](reference_stack.md) — tools in use\n"


def test_diffmem_machine_data_and_generated_files_are_not_judged(home):
    _, memory, snapshot = snapshot_of("diffmem", home)
    judged = [entry for entry in snapshot.entries if snapshot.is_judged(entry)]
    assert len(judged) == 6
    assert [entry.text for entry in judged if snapshot.is_always_loaded(entry)] == [
        *("Runs the platform team", LATER, "Works from Lisbon", "Offline after four"),
    ]
    event = find(memory, "**Event**")
    assert snapshot.sources(event) == ["s-41"]
    assert snapshot.targets(event) == ["memories/contexts/releases.md"]


def test_diffmem_refuses_while_a_live_process_holds_its_lock(home):
    repo, memory, _ = snapshot_of("diffmem", home)
    edit = ("edit", find(memory, "Lisbon").id, "--text", "Works from Porto")
    repo.write({".diffmem/consolidator.lock": f'{{"pid": {os.getpid()}, "started_at": "x"}}'})
    ran = repo.memtui(*edit, "--yes")
    assert ran.status == 2 and "consolidating" in ran.err
    repo.write({".diffmem/consolidator.lock": '{"pid": 2147483646}'})
    assert repo.memtui(*edit).status == 0


def test_diffmem_entries_go_outside_its_blocks_and_the_section_that_it_rebuilds(home):
    repo, memory, _ = snapshot_of("diffmem", home)
    memory.add("Cycles to work", SAMPLES["diffmem"].billing)
    assert "\n- Cycles to work [added: 2026-10-12]\n\n/START\n" in repo.read(
        SAMPLES["diffmem"].billing
    )
    ran = repo.memtui("rm", "index.md:4")
    assert ran.status == 1 and "generated" in ran.err


def test_openclaw_holds_only_memory_and_cautions_about_its_trusted_files(home):
    repo, memory, snapshot = snapshot_of("openclaw", home)
    assert {path: snapshot.role(path) for path in snapshot.paths} == {
        "MEMORY.md": "index",
        "USER.md": "note",
        "memory/projects/shop.md": "note",
        "DREAMS.md": "log",
        "memory/2026-10-05.md": "log",
    }
    assert not entries(repo, "Candidate")
    promoted = snapshot.document("MEMORY.md").entries[-1]
    assert snapshot.sources(promoted) == ["memory/2026-10-05.md:3-3"]

    head = repo.head
    ran = repo.memtui("rm", find(memory, "Mara").id)
    assert (ran.status, repo.head) == (1, head) and "distrust USER.md" in ran.err
    assert repo.memtui("rm", find(memory, "Checkout").id).status == 0
    memory.remove(promoted, yes=True)
    assert "promotion" not in repo.read("MEMORY.md")


def test_letta_refuses_read_only_files_and_says_that_a_commit_is_pushed(home):
    repo, memory, snapshot = snapshot_of("letta", home)
    assert snapshot.is_always_loaded(find(memory, "metric"))
    assert not snapshot.is_always_loaded(find(memory, REWORDED))
    ran = repo.memtui("edit", find(memory, "terse").id, "--text", "I ramble.", "--yes")
    assert ran.status == 2 and "read_only" in ran.err
    ran = repo.memtui("mv", "skills/triage/SKILL.md", "reference/triage.md", "--yes")
    assert ran.status == 2 and "front matter" in ran.err

    repo.git("config", "letta.memoryRepository.url", str(home / "mirror.git"))
    ran = repo.memtui("rm", find(memory, "metric").id)
    assert ran.status == 1 and "pushes" in ran.err
    assert repo.memtui("rm", find(memory, "metric").id, "--yes").status == 0


def test_an_openclaw_workspace_with_no_daily_notes_yet(repo):
    repo.commit(dict.fromkeys(("MEMORY.md", "USER.md", "AGENTS.md"), "- a\n"))
    assert [entry.path for entry in repo.open().entries()] == ["MEMORY.md", "USER.md"]
