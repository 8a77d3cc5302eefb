"""Random keys on every screen and dialog crash nothing, and lose no entry."""

import ast
import json
import os
import random
import traceback
from pathlib import Path

import pytest

import memtui.tui
from memtui.discovery.listing import describe
from memtui.discovery.locate import all_in_reach
from memtui.tui.actions import SCOPES
from memtui.tui.app import MemtuiApp
from memtui.tui.welcome import Welcome
from memtui.tui.widgets.dialogs import Form
from memtui.tui.widgets.modal import Dialog
from tests.curate.conflicts import diverge
from tests.curate.test_review_branch import on_branch
from tests.model_server import stand_in_program
from tests.repos import Repo, texts
from tests.scenarios.driver import NARROW, Driver, opened

KEYS = [a.keys[0] for scope in SCOPES.values() for a in scope if a.keys and a.name != "quit"]
KEYS += ["enter", "escape", "j"] * 5 + ["[", "语", "backspace", "tab"]
# These lead to no screen on which a key is forbidden, so the next need not wait for them.
HASTY = {*"jklhgGzowsnUcadfu12356", "space", "escape"}
SIZES = [NARROW, (140, 40), (40, 10), (200, 60), (12, 4)]
TUI = Path(memtui.tui.__file__).parent
ASKING = {"Choice", "Picker", "Form", "Editor", "Palette", "confirm", "fill_in", "edit_text"}

OPS = """\
# Ops

- The staging port is 8080 [source: https://example.com/1] [source: https://example.com/2]
- See [[team]], [[gone]] and [[docs/vans]]
- Likes short replies

Never use:

- the old VPN
- 旧的跳板机
"""
TEAM = """\
- Likes short replies
- Ines likes tea
- We moved staging to port 8081
"""
DOUBT = {"path": "ops.md", "line": 3, "last_line": 3, "kind": "stale", "action": "correct"}
DOUBT |= {"reason": "It moved", "text": "The staging port is 8081", "evidence_path": "team.md"}
ANSWER = {"look_ups": [], "doubts": [DOUBT | {"quote": "moved staging to port 8081"}]}

# The memory, the steps, and the view or the dialog's title that they lead to. A step is a key,
# `@words` for a row, `=text` to type, or `!file` and `+file` for what an agent changes in it.
# Each route works from the start, and after those above it.
ROUTES = [
    ("own", "1", "AuditTab"),
    ("own", "1 @9090 enter", "NotePage"),
    ("own", "1 @9090 b", "EntryTextPage"),
    ("own", "1 @9090 t", "TracePage"),
    ("own", "1 @9090 v", "Source"),
    ("own", "1 @9090 v enter", "Source"),
    ("own", "1 @9090 >", "Move the entry"),
    ("own", "1 @Never e", "Which?"),
    ("own", "1 @Never d", "Remove 3 entries?"),
    ("own", "1 @Vans X", "Mark as reference"),
    ("own", "1 W d", "Entries first written"),
    ("own", "1 R", "Before the first call"),
    ("own", "1 @Vans w N", "Note"),
    ("own", "1 @Lorries s f", "Judged stale"),
    ("own", "1 @Bikes n f f", "FixesPage"),
    ("own", "1 @Carts n f f j e", "Correct"),
    ("own", "1 @Boats d", "Done. How should it count?"),
    ("own", "2", "BrowseTab"),
    ("own", "2 D", "Describe"),
    ("own", "2 R", "Rename"),
    ("own", "2 C", "TextPage"),
    ("own", "2 @", "See the memory as it was"),
    ("own", "/ =gone enter enter enter", "Go to"),
    ("own", "3", "TimelineTab"),
    ("own", "3 g r", "Revert"),
    ("own", "3 g r d", "RevertPage"),
    ("own", "4 p", "DreamTab"),
    ("own", "4 p X", "Drop the waiting proposals?"),
    ("own", "4 p @Billing a", "Which is right?"),
    ("own", "4 p @short e", "Edit, and accept"),
    ("own", "4 p @short a enter", "Apply"),
    ("own", "4 i", "Dream over transcripts"),
    ("own", "4 m e", "Model"),
    ("own", "6", "HealthTab"),
    ("own", "6 @duplicate f", "Fix duplicate"),
    ("own", "6 R", "Save the report"),
    ("own", "I", "BranchesPage"),
    ("own", "I enter", "ReviewPage"),
    ("own", "I enter b j e", "Edit, and accept"),
    ("own", "I enter b enter", "Merge topic?"),
    ("own", "?", "HelpPage"),
    ("own", ":", "Commands"),
    ("own", "+", "Add an entry"),
    ("own", "A =port enter", "AnswerPage"),
    ("own", "1 @Trams e =s enter o !fleet.md u", "Edited again since"),
    ("own", "1 +team.md @Ines d", "Uncommitted changes"),
    ("own", "M", "Open"),
    ("merging", "5", "ConflictsTab"),
    ("merging", "5 e", "Write it for"),
    ("merging", "5 X", "Abort the merge?"),
    ("plain", "P", "Snapshots"),
    ("plain", "u", "Undo an earlier change?"),
    ("plain", "1 @Tea d", "Before you write"),
]


@pytest.fixture
def memories(home, monkeypatch):
    """Three memories, with stand-ins for every model and for the browser."""
    for name in ("claude", "codex"):
        stand_in_program(home / "bin" / name, f"print({json.dumps(ANSWER)!r})")
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(MemtuiApp, "open_url", lambda *_: None)
    own, plain = Repo.create(home / "own"), Repo(home / ".openclaw/workspace")
    fleet = "- Lorries are blue\n- Bikes need oil\n- Carts creak\n- Boats leak\n- Trams ring\n"
    own.commit({"ops.md": OPS, "team.md": TEAM}, when="2026-10-08")
    on_branch(own, {"ops.md": OPS.replace("8080", "8081"), "new.md": "- password: FAKE-pass-1\n"})
    later = {"docs/vans.md": "- Vans are red\n- Billing runs on port 7001\n", "fleet.md": fleet}
    later["billing.md"] = "- Billing runs on port 7000\n"
    own.commit(later | {"ops.md": OPS.replace("8080", "9090")}, when="2026-10-09")
    plain.write({"MEMORY.md": "- Tea is at four\n- Gone\n", "SOUL.md": "", "AGENTS.md": ""})
    plain.open().remove("MEMORY.md:2", yes=True)
    return {"own": own, "merging": diverge(Repo.create(home / "merging")), "plain": plain}


async def follow(app, repo, steps):
    for step in steps.split():
        kind, rest = step[0], step[1:]
        if not rest or kind.isalpha():
            await app.press(step)
        elif kind == "@":
            await app.go_to_row(rest)
        elif kind == "=":
            await app.type(rest)
        elif kind == "+":
            repo.write({rest: repo.read(rest) + "- The agent is writing\n"})
        else:
            repo.commit({rest: repo.read(rest).replace("rings", "rang")})
            await app.poll()


def shown(app):
    screen = app.app.screen
    return screen._heading if isinstance(screen, Dialog) else type(app.app.view).__name__


def in_the_source():
    """The names of the tabs and pages, and where each question is asked: file, first, last line."""
    views, questions = set(), set()
    for path in TUI.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ClassDef) and node.name.endswith(("Tab", "Page")):
                views.add(node.name)
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ASKING:
                questions.add((str(path), node.lineno, node.end_lineno))
    return {name for name in views if name[0] != "_"}, questions


def test_every_view_has_a_route():
    assert in_the_source()[0] <= {goal for _, _, goal in ROUTES}


@pytest.mark.soak
async def test_the_routes_reach_every_dialog(memories, monkeypatch):
    asked, make = set(), Dialog.__init__

    def noting(dialog, *arguments):
        asked.update((frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(None))
        make(dialog, *arguments)

    monkeypatch.setattr(Dialog, "__init__", noting)
    async with opened(*(repo.path for repo in memories.values()), size=NARROW) as app:
        for name, steps, goal in ROUTES:
            session = app.app.session
            for memory in [m for m in session.others if m.root == memories[name].path]:
                await app.app.use_memory(memory)
                await app.settle()
            await follow(app, memories[name], steps)
            assert shown(app).startswith(goal), f"{steps} led to:\n{app.brief}\n{app.told}"
            while not shown(app).endswith("Tab"):
                await app.press("escape")
    unasked = {
        f"{Path(path).relative_to(TUI)}:{first}"
        for path, first, last in in_the_source()[1]
        if asked.isdisjoint((path, line) for line in range(first, last + 1))
    }
    assert [place for place in unasked if not place.startswith("welcome.py")] == []


def is_allowed(app, key):
    """No random text may name a host, a program or a place outside the home folder, or quit."""
    if isinstance(app.app.screen, Form):
        return key != "/" and not (key == "enter" and shown(app) == "Model")
    return not (key == "enter" and shown(app) == "Commands")


def traced(memory):
    every = [*memory.entries(), *memory.removed()]
    return {event.entry.text for entry in every for event in memory.blame(entry)}


def start_at(number):
    """A few routes run by default, and all under `-m soak`."""
    goal = ROUTES[number][2]
    marks = [pytest.mark.soak] * (goal not in ("FixesPage", "ReviewPage"))
    return pytest.param(number, id=f"{number}-{goal}", marks=marks)


@pytest.mark.parametrize("number", list(map(start_at, range(len(ROUTES)))))
async def test_random_keys_never_crash_or_lose_an_entry(memories, number):
    (name, steps, goal), chance = ROUTES[number], random.Random(number)
    repo, own = memories[name], memories["own"]
    written = set(texts(own.open().entries()))
    others = (other.path for other in memories.values() if other is not repo)
    async with opened(repo.path, *others, size=NARROW) as app:
        await follow(app, repo, steps)
        assert shown(app).startswith(goal)
        for size in chance.sample(SIZES, 2):
            await app.pilot.resize_terminal(*size)
        for n in range(50):
            # Half are keys of the open view itself, or most would only lead away from it.
            at_home = [a.keys[0] for scope in app.app.view.scopes for a in SCOPES[scope]]
            key = chance.choice(chance.choice([KEYS, [*at_home, "j", "enter"]]))
            if is_allowed(app, key):
                app.send(key)
            if chance.random() < 0.5 or key not in HASTY:
                await app.settle()
            if chance.random() < 0.02:
                await app.pilot.resize_terminal(*chance.choice(SIZES))
            if chance.random() < 0.03:
                await app.settle()
                written.add(fact := f"Fact {n} came from the agent")
                own.commit({f"agent-{n}.md": f"- {fact}\n"})
                await app.poll()
    assert own.git("status", "--short") in ("", *["M team.md"] * ("+team.md" in steps))
    # Where a merge took the branch's words, blame follows those. The memory's own are just before.
    now, merges = own.open().pinned(), own.git("rev-list", "--merges", "HEAD").split()
    assert written <= traced(now).union(*(traced(now.at(f"{merge}^")) for merge in merges))
    own.git("fsck")


@pytest.mark.parametrize("is_in_reach", [False, True])
async def test_random_keys_on_the_welcome_screen(memories, monkeypatch, scaled, is_in_reach):
    monkeypatch.chdir(memories["own"].path)
    offered = [describe(place) for place in all_in_reach()] if is_in_reach else []
    chance, keys = random.Random(1), [key for key in KEYS if key not in ("enter", "escape")]
    async with (welcome := Welcome("dark", offered)).run_test() as pilot:
        await pilot.pause()
        for _ in range(scaled(100)):
            Driver(pilot).send(chance.choice(keys))
            await pilot.pause(0)
        await pilot.resize_terminal(*SIZES[-1])
        assert welcome.screen._heading == "Welcome to memtui"
        await pilot.press("enter")
    assert welcome.return_value
