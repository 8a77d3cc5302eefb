import pytest

from memtui import MemtuiError
from tests.repos import Repo, find, texts


def facts(name, number):
    return "".join(f"- The {name} item{n} has size{n}{name}\n" for n in range(number))


def shape(week):
    return {section.path or section.kind: len(section.items) for section in week.sections}


@pytest.fixture
def busy(repo):
    old = {"MEMORY.md": "- Ship it tomorrow\n" + facts("old", 30)}
    repo.commit(old, when="2026-09-01")
    bulk = {f"papers/p{n}.md": facts(f"paper{n}", 20) for n in range(10)}
    repo.commit({**bulk, "ci.md": facts("ci", 7)}, when="2026-10-11")
    return repo


def test_old_suspects_lead_and_no_folder_crowds_out_a_small_note(busy):
    week = busy.open().week()
    assert week.items[0].entry.text == "Ship it tomorrow" and week.items[0].reasons
    assert (len(week.items), shape(week)["ci.md"]) == (60, 7)
    assert week.left_out == {"new": 148, "older": 30}
    assert sum(section.left_out for section in week.sections) == 148


def test_more_is_added_until_nothing_is_left_out(busy):
    memory = busy.open().pinned()
    weeks = [memory.week(batches) for batches in (0, 1, 3)]
    first, second, last = ({item.entry for item in week.items} for week in weeks)
    assert first < second < last and (len(second), len(last)) == (120, 238)
    assert not weeks[-1].left_out


def test_verdicts_and_fixes_move_no_row(busy):
    memory = busy.open()
    before = memory.week()
    memory.flag(before.items[:10], "stale")
    memory.remove([item.entry for item in before.items[:3]])
    for rank in (True, False):
        after = memory.week(earlier=before, rank=rank)
        assert texts(i.entry for i in after.sections[0].items) == ["Ship it tomorrow"]
        assert {i.entry.text for i in after.items} == {i.entry.text for i in before.items}
        assert sum(bool(item.verdict) for item in after.items) == 10


def test_a_dreams_removals_come_last_and_take_few_places(repo):
    repo.commit({"MEMORY.md": facts("old", 90) + "- Kept\n"}, when="2026-09-01")
    repo.commit({"MEMORY.md": "- Kept\n- 部署用蓝绿发布\n"}, "dream: prune", when="2026-10-11")
    week = repo.open().week()
    assert list(shape(week).items()) == [("MEMORY.md", 1), ("removed", 8)]
    assert week.left_out["removed"] == 82


def test_an_unsure_entry_rests_and_returns_among_the_suspects(repo, monkeypatch):
    repo.commit({"MEMORY.md": "- Uses fish\n"}, when="2026-10-11")
    repo.open().flag("MEMORY.md:1", "unsure")
    monkeypatch.setenv("MEMTUI_NOW", "2026-10-20T12:00:00+00:00")
    assert not repo.open().week().items
    monkeypatch.setenv("MEMTUI_NOW", "2026-12-01T12:00:00+00:00")
    (item,) = repo.open().week().items
    assert (item.verdict, item.earlier.value) == (None, "unsure")


def test_a_folder_marked_as_reference_leaves_the_audit_of_every_clone(busy, tmp_path):
    settings = "# Ours\nchecks_off = ['orphan']\n"
    busy.commit({".memtui.toml": settings}, when="2026-10-11")
    memory = busy.open()
    assert memory.mark_reference("papers/").commit
    for week in (memory.week(), busy.clone(tmp_path / "clone").open().week()):
        assert (shape(week), week.reference) == ({"suspects": 1, "ci.md": 7}, {"papers/": 200})
    assert memory.search("paper3") and busy.read(".memtui.toml").startswith(settings)
    memory.mark_reference("papers/p1.md", False)
    assert shape(memory.week())["papers/p1.md"] == 20
    memory.undo()
    memory.undo()
    assert (busy.read(".memtui.toml"), memory.week().reference) == (settings, {})


def test_reference_in_a_plain_folder_and_what_cannot_be_reference(home):
    folder = Repo(home / "notes")
    folder.write({"MEMORY.md": "- One\n", "调查 [1].md": "- 二\n", "b.md": "- Three\n"})
    memory = folder.open()
    memory.mark_reference("调查 [1].md")
    memory.mark_reference("b.md")
    assert memory.week().reference == {"调查 [1].md": 1, "b.md": 1}
    assert memory.mark_reference("b.md").commit is None
    for path, why in (("MEMORY.md", "every session"), ("../x", "no note"), ("", "no note")):
        with pytest.raises(MemtuiError, match=why):
            memory.mark_reference(path)


def test_the_sample_depends_on_no_suspect(busy):
    memory = busy.open()
    before = [item.entry for item in memory.sample()]
    memory.dismiss(memory.findings_on(find(memory, "Ship it tomorrow")))
    assert memory.week().sections[0].kind == "note"
    assert [item.entry for item in memory.sample()] == before


def test_a_suspect_that_once_moved_keeps_its_row_when_it_is_removed(repo):
    repo.commit({"a.md": "- Ship the importer tomorrow\n- Use bun\n"}, when="2026-09-01")
    repo.commit(
        {"a.md": "- Use bun\n", "b.md": "- Ship the importer tomorrow\n"}, when="2026-09-02"
    )
    repo.commit({"c.md": "- Ines owns billing\n"}, when="2026-10-11")
    memory = repo.open()
    week = memory.week()
    memory.flag(week.items[0], "stale")
    memory.remove(week.items[0].entry)
    first, *_ = memory.week(earlier=week).items
    assert (first.entry.place, first.verdict.value) == ("b.md:1", "stale")
