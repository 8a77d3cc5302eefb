"""Every kind of write, for the tests that kill it and race it.

Each prepares a memory in the home folder, and returns the write as a function of a `Memory`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass

from memtui.changes.merge import Decision
from memtui.llm import ModelSettings
from memtui.mcp.tools import Tools
from memtui.setup.agents import find_agent
from memtui.setup.connect import plan_setup, plan_undo
from tests.curate.conflicts import BASE, HERE, THERE, diverge
from tests.model_server import stand_in_program
from tests.repos import Repo, find

BEFORE = {"a.md": b"- Stays\n- Moves\n", "b.md": b"- Other\n", "gone.md": b"- Goes\n"}
CHANGE = {
    "a.md": b"- Stays\n",
    "b.md": b"- Other\n- Moves\n",
    "gone.md": None,
    "new.md": b"- New\n",
}
# The agent may have left lines uncommitted.
BESIDE = {"commit_pending": True}
SECRET = "Tulip@4821-FAKE"
DOUBT = ("It moved", "a.md", "moved the web server to port 443", "Port is 443 for the web server")


@dataclass(frozen=True)
class Write:
    prepare: Callable
    # Whether a kill may leave a part of it done, which the same command then finishes.
    has_stages: bool = False
    # The file that an agent writes to meanwhile, from the home folder.
    contested: str = "memory/MEMORY.md"


WRITES = {}


def listed(**traits):
    def add(prepare):
        WRITES[prepare.__name__] = Write(prepare, **traits)
        return prepare

    return add


def in_git(home, files=None, name="memory"):
    repo = Repo.create(home / name, "--template=")
    repo.commit({"MEMORY.md": BASE} | (files or {}))
    return repo


@listed()
def edit(home):
    in_git(home)
    return lambda memory: memory.edit(find(memory, "Port"), "Port is 443", **BESIDE)


@listed()
def edit_plain(home):
    Repo(home / "memory").write({"MEMORY.md": BASE})
    return lambda memory: memory.edit(find(memory, "Port"), "Port is 443")


@listed()
def revert(home):
    repo = in_git(home, BEFORE)
    dream = repo.commit(CHANGE | {"MEMORY.md": BASE.replace("- Uses bun\n", "")}, "dream: tidy")
    repo.commit({"b.md": "- Other\n- Moves\n- Later\n"})
    return lambda memory: memory.revert(dream, **BESIDE)


@listed()
def repair(home):
    in_git(home, BEFORE)
    fixes = (["MEMORY.md:4", "gone.md:1"], {"a.md:1": "stale"}, {"b.md:1": "Another"})
    return lambda memory: memory.repair(*fixes, **BESIDE)


@listed()
def mark_reference(home):
    in_git(home, BEFORE)
    return lambda memory: memory.mark_reference("a.md", **BESIDE)


@listed(has_stages=True)
def move_to_memory(home):
    in_git(home)
    team = in_git(home, {"MEMORY.md": "# Team\n"}, "team")
    return lambda memory: memory.move_to_memory("MEMORY.md:4", team.open(), "MEMORY.md", **BESIDE)


@listed()
def remember(home):
    in_git(home)
    fact = ("Vans are red", "vans.md", None, None, "an agent")
    return lambda memory: Tools([str(memory.root)], BESIDE).remember(*fact)


@listed()
def resolve(home):
    logs = ("- One\n", "- One\n- Tea\n", "- One\n- Fish\n")
    sides = ({"MEMORY.md": s, "n.md": n} for s, n in zip((BASE, HERE, THERE), logs, strict=True))
    memory = diverge(Repo.create(home / "memory", "--template="), *sides).open()
    memory.decide_conflict(memory.conflicts().questions[0].conflict.id, Decision("b"))
    return lambda memory: memory.resolve()


@listed()
def review(home):
    """One change is rejected, one edited, one accepted, and one wins a conflict."""
    repo = in_git(home, BEFORE)
    repo.git("switch", "-c", "topic")
    repo.commit({"MEMORY.md": THERE, "b.md": "- Other\n- Tea\n", "gone.md": None})
    repo.git("switch", "main")
    repo.commit({"MEMORY.md": HERE})
    seen = repo.open().review("topic")
    edits = {change.id: "Green tea" for change in seen.changes if change.entry.text == "Tea"}
    decisions = {conflict.id: Decision("b") for conflict in seen.conflicts}
    return lambda memory: memory.review("topic").merge(["gone.md"], edits, decisions, **BESIDE)


def behind_a_hub(home, here, there):
    repo, hub = in_git(home), Repo.create(home / "hub.git", "--bare", "--template=")
    repo.git("remote", "add", "origin", str(hub.path))
    repo.commit({"MEMORY.md": there})
    repo.git("push", "origin", "main")
    repo.git("reset", "--hard", "HEAD^")
    repo.commit({"MEMORY.md": here})
    return repo


@listed(has_stages=True)
def sync(home):
    behind_a_hub(home, HERE, BASE.replace("bun", "bun 2"))
    return lambda memory: memory.sync(**BESIDE)


@listed(has_stages=True)
def park(home):
    behind_a_hub(home, HERE, THERE)
    return lambda memory: memory.sync(park=True, **BESIDE)


@listed()
def settle_parked(home):
    memory = behind_a_hub(home, HERE, THERE).open()
    memory.sync(park=True)
    memory.decide_conflict(memory.conflicts().questions[0].conflict.id, Decision("b"))
    return lambda memory: memory.resolve(**BESIDE)


def with_repeats(home):
    notes = {f"{n}.md": f"- Likes short replies\n- Host {n} is {'xyz'[n]}\n" for n in range(3)}
    return in_git(home, notes).open()


@listed()
def apply_dream(home):
    memory = with_repeats(home)
    memory.dream()
    memory.accept_safe()
    return lambda memory: memory.apply_dream(**BESIDE)


@listed(has_stages=True)
def branch_dream(home):
    with_repeats(home)
    return lambda memory: memory.branch_dream("dream/1", memory.dream())


@listed()
def unsure(home):
    in_git(home)
    return lambda memory: memory.flag(["MEMORY.md:3", "MEMORY.md:4"], "unsure", "Ask Ines")


@listed()
def disputed(home):
    in_git(home).open().flag("MEMORY.md:3", "ok")
    return lambda memory: memory.flag("MEMORY.md:3", "disputed")


def with_evidence(home):
    return in_git(home, {"a.md": "- We moved the web server to port 443\n"}).open()


@listed(has_stages=True)
def propose(home):
    with_evidence(home)
    reason, *evidence, text = DOUBT
    request = ("MEMORY.md:3", reason, evidence, text, "an agent")
    return lambda memory: Tools([str(memory.root)], {}).propose(*request)


@listed(has_stages=True)
def reading(home):
    with_evidence(home)
    doubt = {"path": "MEMORY.md", "line": 3, "last_line": 3, "kind": "stale", "action": "correct"}
    doubt |= zip(("reason", "evidence_path", "quote", "text"), DOUBT, strict=True)
    answer = json.dumps({"look_ups": [], "doubts": [doubt]})
    program = stand_in_program(home / "model", f"print({answer!r})")

    def read(memory):
        reading = memory.reading(ModelSettings(command=(str(program),)))
        reading.agree()
        return reading.run()

    return read


@listed()
def accept_doubt(home):
    with_evidence(home).propose("MEMORY.md:3", *DOUBT)
    return lambda memory: memory.accept_doubt("MEMORY.md:3", **BESIDE)


def with_a_removed_secret(repo):
    memory = repo.open()
    memory.flag("MEMORY.md:3", "wrong")
    memory.edit("a.md:1", "Likes tea")
    memory.remove("a.md:2")
    return lambda memory: memory.purge()


@listed(has_stages=True)
def purge(home):
    return with_a_removed_secret(in_git(home, {"a.md": f"- Tea\n- password: {SECRET}\n"}))


@listed(has_stages=True)
def purge_plain(home):
    folder = Repo(home / "memory")
    folder.write({"MEMORY.md": BASE, "a.md": f"- Tea\n- password: {SECRET}\n"})
    return with_a_removed_secret(folder)


def connect(path, agent="claude"):
    plan_setup(find_agent(agent), [str(path)]).carry_out()


@listed(has_stages=True, contested=".claude.json")
def setup(home):
    in_git(home)
    Repo(home).write({".claude.json": '{"token": "FAKE"}', ".claude/CLAUDE.md": "Be brief\n"})
    return lambda memory: connect(memory.root)


@listed(has_stages=True, contested=".claude.json")
def setup_for_another_memory(home):
    Repo(home).write({"old/MEMORY.md": BASE, "memory/MEMORY.md": BASE, ".claude.json": "{}"})
    connect(home / "old")
    return lambda memory: connect(memory.root)


@listed(has_stages=True, contested=".claude.json")
def setup_undo(home):
    setup(home)
    connect(home / "memory")
    return lambda memory: plan_undo(find_agent("claude")).carry_out()
