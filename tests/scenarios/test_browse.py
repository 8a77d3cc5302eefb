import os
import sys

import pytest
from textual import events

from memtui import Memory
from memtui.tui.welcome import Welcome
from tests.layouts.samples import LATER, SAMPLES, every_layout
from tests.repos import Repo, find, texts
from tests.scenarios.driver import NARROW, Driver, opened

HOSTILE = ["[/END] closes nothing", "[@click=app.quit]x[/] and [x]", "an \x1b[31mescape\x07 byte"]


async def test_search_narrows_as_you_type_and_enter_goes_to_the_note(demo):
    async with opened(demo.path, tab="audit") as app:
        await app.press("/")
        await app.type("stripe idem")
        app.sees("Results", "1 entry", "Stripe webhooks")
        await app.press("enter enter")
        app.sees("Refunds over 200", "▸  Stripe webhooks")
        await app.press("escape")
        app.sees("Results")
        await app.press("escape")
        app.does_not_see("Results")


async def test_enter_follows_a_link_and_escape_returns(demo):
    async with opened(demo.path, tab="browse") as app:
        await app.press("l j j j enter")
        app.sees("team/people.md", "Priya owns pricing")
        await app.press("escape")
        app.sees("▸  [[team/people]]")


async def test_an_entry_opened_from_the_audit_returns_there(demo):
    async with opened(demo.path, tab="audit") as app:
        await app.go_to_row("Labels print")
        await app.press("enter")
        app.sees("Packing", "▌• Labels print", "Paper padding")
        await app.press("enter")
        app.sees("▸  Labels print")
        await app.press("escape")
        app.sees("This week", "▸  + Labels print")


async def test_a_past_day_shows_the_text_of_that_day_and_is_not_edited(demo):
    async with opened(demo.path, tab="browse") as app:
        await app.press("@")
        await app.type("2026-10-01")
        await app.press("enter /")
        await app.type("release train")
        await app.press("enter")
        app.sees("As on Thu 1 Oct", "leaves on Tuesday")
        await app.press("d")
        app.sees("has been reworded since")


async def test_a_removed_entry_is_found_and_restored(demo):
    async with opened(demo.path, tab="browse") as app:
        await app.press("G l")
        await app.go_to_row("heat pack")
        await app.press("r")
        app.sees("Restored")
    assert "heat pack" in demo.read("projects/checkout.md")


async def test_add_move_and_rename(demo):
    async with opened(demo.path, tab="browse") as app:
        await app.press("j j +")
        await app.type("Pots ship in pairs")
        await app.press("enter >")
        await app.type("projects/warehouse.md")
        await app.press("enter")
        assert find(demo.open(), "Pots ship").path == "projects/warehouse.md"
        await app.press("h g j j R ctrl+u")
        await app.type("projects/basket.md")
        await app.press("enter")
    assert "[[projects/basket]]" in demo.read("MEMORY.md")


async def test_context_and_ask_work_with_no_model(demo):
    async with opened(demo.path, tab="browse") as app:
        await app.press("/")
        await app.type("refunds")
        await app.press("enter C")
        app.sees("What an agent would be told about: refunds", "second approver")
        await app.press("escape A")
        await app.type("When do live plants ship?")
        await app.press("enter")
        app.sees("Context", "Monday to Wednesday")


async def test_several_memories_are_searched_together_and_kept_apart(demo, repo):
    repo.commit({"MEMORY.md": "# Memory\n\n- Stripe keys rotate monthly\n"}, when="2026-10-12")
    async with opened(demo.path, repo.path, tab="browse") as app:
        await app.press("/")
        await app.type("stripe")
        await app.press("enter G")
        app.sees("larkspur", "memory-repo", "Stripe webhooks", "switch to that memory")
        await app.press("w")
        app.sees("no entry under the cursor")
        await app.press("enter w M")
        app.sees("~/larkspur")
    assert (demo.open().report().rate.reviewed, repo.open().report().rate.wrong) == (0, 1)


async def test_long_edits_go_through_the_persons_editor(demo, monkeypatch, tmp_path):
    script = tmp_path / "my editor.py"
    script.write_text("import sys; open(sys.argv[1], 'w').write('Use pnpm\\n')")
    monkeypatch.setenv("VISUAL", f"{sys.executable} '{script}'")
    async with opened(demo.path, tab="browse") as app:
        # The headless driver has no terminal to hand over.
        monkeypatch.setattr(app.app, "suspend", lambda: open(os.devnull))  # noqa: SIM115
        await app.press("l j E")
    assert "- Use pnpm [source:" in demo.read("MEMORY.md")


async def test_users_text_is_never_markup_or_an_escape_on_any_tab(repo):
    name = "[bold]odd[/] \x1b.md"
    notes = "# [/x]\n\n## [/y]\n\n" + "".join(f"- {text} [source: [/z]]\n" for text in HOSTILE)
    repo.commit({"MEMORY.md": "- [[gone]]\n", name: notes}, "[/subject]", "2026-10-12", "[/who]")
    async with opened(repo.path) as app:
        app.sees("[/END] closes nothing", "[@click=app.quit]x[/] and [x]", "␛[31mescape␇")
        for keys in (
            "b",
            "escape w f",
            "escape e",
            "escape 2 j j l",
            "R",
            "escape 3 z j D",
            "4 p",
            "6",
        ):
            await app.press(keys)
            assert "\x1b" not in app.screen + app.told


async def test_looking_at_everything_changes_nothing(demo):
    def state():
        index = (demo.path / ".git/index").read_bytes()
        return demo.files(), demo.git("for-each-ref"), index

    before = state()
    async with opened(demo.path, size=NARROW) as app:
        await app.press("1 j b escape t escape 2 j l j 3 j D D r escape 4 5 6 j ? j j escape T")
    assert state() == before


@pytest.mark.parametrize("kind", ["empty", "detached", "shallow", "binary", "no identity"])
async def test_an_odd_repository_opens_on_every_tab(repo, tmp_path, home, kind):
    if kind != "empty":
        repo.commit({"MEMORY.md": "- One\n"}, when="2026-10-11")
        repo.commit({"MEMORY.md": "- One\n- Two\n", "a.md": b"\0\1\2" * 99}, when="2026-10-12")
    if kind == "detached":
        repo.git("checkout", "-q", "--detach")
    elif kind == "shallow":
        repo = repo.clone(tmp_path / "shallow", "--depth=1")
    elif kind == "no identity":
        (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    expected = {
        "empty": ("1", "Nothing waits for a verdict"),
        "detached": ("1 d", "detached"),
        "shallow": ("1 b", "shallow"),
        "binary": ("2", "skipped a.md: it is a binary file"),
        "no identity": ("1 d", "user.name"),
    }
    async with opened(repo.path) as app:
        await app.press("o d u u 2 l enter 3 r escape 4 p enter 5 enter 6 f x " * (kind == "empty"))
        await app.press("2 3 4 5 6 " + expected[kind][0])
        app.sees(expected[kind][1])
    assert kind == "empty" or texts(repo.open().entries()) == ["One", "Two"]


@every_layout(turn=2)
async def test_every_tab_works_on_every_layout(sample, home):
    folder = sample.build(home)
    before = folder.files()
    async with opened(folder.path, tab="audit") as app:
        await app.press("2 l j 3 j 4 p 5 6 1")
        await app.go_to_row(LATER)
        await app.press("w f d")
        if "Before you write" in app.screen:
            await app.press("enter")
        assert folder.files() != before, app.screen + app.told
        await app.press("u")
    assert folder.files() == before


async def test_the_cut_is_drawn_where_the_agent_stops_reading(home):
    folder = Repo(home / ".claude/projects/shop/memory")
    folder.write({"MEMORY.md": "".join(f"- Fact number {n}\n" for n in range(1, 203))})
    async with opened(folder.path, tab="browse") as app:
        app.sees("not in git")
        await app.press("P")
        app.sees("crontab")
        await app.press("escape l G")
        cut = next(n for n, row in enumerate(app.rows) if "does not load what follows" in row)
        assert "Fact number 201" in app.rows[cut + 1]


async def test_with_no_memory_in_reach_the_machines_own_are_offered(home):
    root = SAMPLES["letta"].build(home).path
    async with (app := Welcome("dark")).run_test() as pilot:
        await pilot.pause()
        Driver(pilot).sees("Letta", "The demo")
        await pilot.press("enter")
    assert app.return_value == root


async def test_a_crash_report_holds_no_memory_and_no_secret(demo, monkeypatch, capsys):
    def crash(memory, entry):
        raise RuntimeError(entry.text)

    with pytest.raises(RuntimeError):
        async with opened(demo.path, tab="audit") as app:
            monkeypatch.setattr(Memory, "trace", crash)
            await app.press("/ p a s s w o r d enter")
            await app.press("t")
    report = capsys.readouterr().err
    assert "RuntimeError" in report
    assert "FAKE-for" not in report and "Larkspur sells" not in report


async def test_a_notes_description_is_corrected(repo):
    repo.commit({"style.md": "---\ndescription: Likes tabs\n---\n\nLikes spaces.\n"})
    async with opened(repo.path, tab="browse") as app:
        await app.press("D")
        await app.type("Likes spaces")
        await app.press("enter")
    assert "description: Likes spaces\n" in repo.read("style.md")


async def test_no_line_of_a_paste_is_lost(demo):
    async with opened(demo.path, tab="browse") as app:
        await app.press("+")
        app.app.post_message(events.Paste("Pots ship\r\nin pairs\n"))
        await app.settle()
        await app.press("enter")
    assert "Pots ship in pairs" in texts(demo.open().entries())
