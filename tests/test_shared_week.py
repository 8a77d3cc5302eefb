"""A week of three clones and a bare remote: two agents write through MCP, and a person reviews."""

from collections import Counter

from tests.mcp.test_server import connected
from tests.repos import Repo, texts

START = {
    "MEMORY.md": "# Memory\n\n## Index\n- [[ops]]\n- [[people]]\n",
    "ops.md": "# Ops\n\n- Hosts run Debian\n- The freeze starts tomorrow [added: 2026-10-04]\n",
    "people.md": "# People\n\n- Ines owns billing\n",
}
ONE, TWO = "A release needs 1 approval", "A release needs 2 approvals"
TWICE = "The team likes short replies"
# For each day, what the day agent and the night agent learn, and in which note.
DAYS = [
    ([("Backups go to vault-7", "ops")], [("Logs are kept for a week", "ops")]),
    ([("Tomo is on call for search", "people"), (TWICE, "people")], [(TWICE, "ops")]),
    ([(ONE, "ops")], [(TWO, "ops"), ("数据库每晚备份", "ops")]),
    ([("CI is Buildkite", "tools")], [("Packages are built with bun", "tools")]),
    ([("Mika reviews the schema", "people")], [("Staging is reset on Sundays", "ops")]),
]


def do(clone, *arguments):
    ran = clone.memtui(*arguments, "--json")
    assert ran.status == 0, ran.out + ran.err
    return ran.json


def test_nothing_is_lost_or_doubled(repo, tmp_path, monkeypatch):
    hub = Repo.create(tmp_path / "hub", "--bare")
    repo.commit(START, when="2026-10-04")
    repo.git("remote", "add", "origin", str(hub.path))
    do(repo, "sync")
    day, night = (hub.clone(tmp_path / name) for name in ("day", "night"))

    parked = []
    with (
        connected(day.path, name="day", in_process=True) as first,
        connected(night.path, name="night", in_process=True) as second,
    ):
        for n, lessons in enumerate(DAYS):
            for name in ("MEMTUI_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
                monkeypatch.setenv(name, f"2026-10-{13 + n}T18:00:00+00:00")
            for agent, own in zip((first, second), lessons, strict=True):
                for text, file in own:
                    agent.call("remember", text=text, file=file)
            parked += [b for clone in (day, night) for b in do(clone, "sync", "--park")["parked"]]
            if n == 3:
                do(night, "dream", "--branch", "dream/thursday")
                night.git("push", "origin", "dream/thursday")
        meanwhile = second.call("context", query="release approval")["text"]
        assert len(parked) == 1 and ONE in meanwhile and TWO not in meanwhile

        do(repo, "sync")
        (conflict,) = repo.memtui("resolve", "--json").json["conflicts"]
        assert [conflict[side][0]["text"] for side in "ab"] == [ONE, TWO]
        do(repo, "resolve", conflict["id"], "--take", "b")
        (waiting,) = do(repo, "review")["branches"]
        changes = do(repo, "review", waiting["name"])["changes"]
        (dating,) = [change for change in changes if "freeze" in str(change["before"])]
        do(repo, "review", waiting["name"], "--merge", "--reject", dating["id"])
        for clone in (repo, day, night):
            assert not do(clone, "sync", "--park")["parked"]
        settled = first.call("context", query="release approval")["text"]
        assert TWO in settled and ONE not in settled

    learned = {text for lessons in DAYS for own in lessons for text, _ in own} - {ONE}
    earlier = {"Hosts run Debian", "The freeze starts tomorrow", "Ines owns billing"}
    links = {"[[ops]]", "[[people]]", "[[tools]]"}
    for clone in (repo, day, night):
        memory = clone.open().pinned()
        assert Counter(texts(memory.entries())) == Counter(learned | earlier | links)
        assert clone.head == hub.git("rev-parse", "main") and not clone.git("status", "--short")
        assert not (memory.has_conflicts() or memory.branches())
    assert parked[0] not in hub.git("branch")
    assert learned <= {item.entry.text for item in repo.open().queue().items}
