from memtui import Memory
from memtui.demo.build import build_demo
from tests.demo_faults import FAULTS


def order(memory, batches=0):
    return [item.entry.text for item in memory.queue(batches).items]


def test_every_planted_fault_that_a_check_can_see_is_among_the_first_fifteen(tmp_path):
    memory = Memory(build_demo(tmp_path / "demo")).pinned()
    first = memory.queue().items[:15]
    for start, code in FAULTS.items():
        if any(start in e.text for e in memory.entries() if memory.role(e.path) == "log"):
            continue  # a log is never queued
        entries = [item.entry for item in first if item.entry.text.startswith(start)]
        assert not code or code in {f.code for e in entries for f in memory.findings_on(e)}, start


def test_what_raises_the_risk_is_given_in_words(repo):
    notes = "- Sourced [source: s]\n- Bare\n- Ship it tomorrow [source: s]\n"
    repo.commit({"MEMORY.md": "- Loaded [source: s]\n- [[a]]\n", "a.md": notes})
    repo.commit({"a.md": notes + "- Dreamt [source: s]\n"}, "dream: learn")
    assert [(item.entry.text, *item.reasons) for item in repo.open().queue().items[1:]] == [
        ("Dreamt", "A dream wrote these words"),
        ("Loaded",),
        ("Bare",),
        ("Sourced",),
    ]


def test_an_old_entry_with_a_finding_leads_the_backlog_until_that_is_dismissed(repo):
    repo.commit({"a.md": "- Ship it tomorrow\n"}, when="2026-07-01")
    repo.commit({"b.md": "".join(f"- Fact {n}\n" for n in range(60))}, when="2026-08-01")
    repo.commit({"c.md": "- New\n"})
    memory = repo.open()
    first = memory.queue(1).items[0]
    assert first.entry.text == "Ship it tomorrow"
    assert "it was written on 2026-07-01" in " ".join(first.reasons)
    memory.dismiss(memory.check())
    assert first.entry.text not in order(memory, 1)


def test_judging_does_not_move_the_queue(repo):
    repo.commit({"a.md": "- Old, and off for now\n- Old [[gone]]\n"}, when="2026-07-01")
    repo.commit({"b.md": "- Port is 80\n- Port is 81\n- Use bun\n"})
    memory = repo.open()
    before, verdicts = order(memory, 1), ("wrong", "ok", "ok", "stale", "ok")
    for item, verdict in zip(memory.queue(1).items, verdicts, strict=True):
        memory.flag(item, verdict)
        assert order(memory, 1) == before


def test_what_many_entries_share_sets_few_apart(repo):
    repo.commit({"a.md": "- Tea is in [[gone]]\n- Cups are in [[gone]]\n"})
    tea, cups = (item for item in repo.open().queue().items if "gone" in item.entry.text)
    assert tea.risk > 10 * cups.risk
    assert cups.reasons == ("The link to “gone” leads to no file",)
