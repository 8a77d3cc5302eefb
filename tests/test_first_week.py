"""From nothing to the first week's error rate, with memtui's commands and git alone."""

import pytest

from tests.repos import Repo, memtui

NOTE = "tools/deploys.md"


class Clone(Repo):
    def do(self, *arguments, status=0):
        ran = self.memtui(*arguments, "--json")
        assert ran.status == status, ran.out + ran.err
        return ran.json

    def learn(self, text, file=NOTE):
        return self.do(
            "add", text, "--file", file, "--source", f"https://example.com/{self.path.name}"
        )

    def ref(self, words):
        (entry,) = self.do("search", f'"{words}"')["entries"]
        return entry["id"]

    def facts(self):
        return sorted(e["text"] for e in self.do("ls")["entries"] if e["path"] != "MEMORY.md")


@pytest.fixture
def day(monkeypatch):
    """Move every clock to that day of the week, which starts on Monday 5 October."""

    def move(number, hour=10):
        for name in ("MEMTUI_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, f"2026-10-{4 + number:02}T{hour:02}:00:00+00:00")

    return move


def test_the_first_week(tmp_path, day):
    day(1)
    laptop, server = start(tmp_path)
    day(2)
    write_apart_and_merge_unasked(laptop, server)
    day(3)
    disagree_and_decide(laptop, server)
    day(4)
    server.learn("The freeze starts tomorrow")
    server.learn("Tomo likes short replies", "team.md")
    # This agent writes with git alone, so nothing stops it from repeating a fact.
    server.write({NOTE: server.read(NOTE) + "- Ines owns billing\n"})
    server.git("commit", "-qam", "Note who owns billing")
    server.do("sync")
    day(5, hour=3)
    dream(laptop)
    day(7)
    audit(laptop, server)
    day(8)
    server.learn("The office moves in November", "team.md")
    server.do("sync")
    laptop.do("sync")

    auditor = Clone(Repo(tmp_path / "remote.git").clone(tmp_path / "auditor").path)
    for clone in (laptop, server, auditor):
        report = clone.do("report", "--first-week")
        assert (report["since"], report["until"]) == ("2026-10-05", "2026-10-11")
        counts = [report[key] for key in ("total", "reviewed", "ok", "wrong", "stale", "noise")]
        assert counts == [9, 9, 6, 1, 1, 1]
        assert (report["error_rate"], report["basis"]) == (pytest.approx(2 / 9), "complete")
        assert report["interval"] == pytest.approx([0.063, 0.547], abs=0.001)
        assert clone.files() == laptop.files()
        assert clone.git("status", "--porcelain") == ""
        clone.git("fsck", "--strict")
    assert "22.2%" in auditor.memtui("report", "--first-week").out


def start(folder):
    started = memtui("init", folder / "laptop")
    assert started.status == 0
    assert all(step in started.out.lower() for step in ("pull", "search", "write", "push"))
    assert memtui("init", folder / "laptop").status == 2
    laptop, remote = Clone(folder / "laptop"), Repo.create(folder / "remote.git", "--bare")
    laptop.learn("The release train leaves on Tuesday")
    laptop.learn("Ines owns billing", "team.md")
    laptop.git("remote", "add", "origin", str(remote.path))
    laptop.do("sync")
    server = Clone(remote.clone(folder / "server").path)
    assert "[[tools/deploys]]" in server.read("MEMORY.md")
    return laptop, server


def write_apart_and_merge_unasked(laptop, server):
    laptop.learn("Staging needs no approval")
    laptop.learn("数据库每晚备份", "数据.md")
    server.learn("The frontend needs Node 20")
    server.learn("Lunch was pizza", "team.md")
    assert server.learn("Ines owns billing", "team.md")["reinforced"]
    for clone in (laptop, server, laptop):
        assert clone.do("sync")["conflicts"] == []
    assert laptop.facts() == server.facts()
    assert len(laptop.facts()) == 6


def disagree_and_decide(laptop, server):
    for clone, weekday in ((laptop, "Thursday"), (server, "Friday")):
        clone.do("edit", clone.ref("train"), "--text", f"The release train leaves on {weekday}")
    laptop.do("sync")
    (conflict,) = server.do("sync", status=1)["conflicts"]
    sides = {conflict[side][0]["text"].split()[-1]: side for side in ("base", "a", "b")}
    assert sides == {"Tuesday": "base", "Friday": "a", "Thursday": "b"}
    assert server.do("resolve", conflict["id"], "--take", "b")["resolved"]
    server.do("sync")
    events = server.do("blame", server.ref("train"))["events"]
    assert (events[0]["date"][:10], events[0]["kind"]) == ("2026-10-05", "added")
    assert events[-1]["text"] == "The release train leaves on Thursday"


def dream(laptop):
    laptop.do("sync")
    before = laptop.head
    proposals = laptop.do("dream")["proposals"]
    assert laptop.head == before
    chosen = [p["id"] for p in proposals if p["job"] in ("merge", "date")]
    laptop.do("dream", "accept", *chosen)
    commit = laptop.do("dream", "apply")["commit"]
    assert [run["commits"] for run in laptop.do("runs")["runs"]] == [[commit]]
    assert laptop.facts().count("Ines owns billing") == 1
    assert "2026-10-09" in laptop.do("search", "freeze", "by:dream")["entries"][0]["text"]
    laptop.do("sync")


def audit(laptop, server):
    bad = {"Staging needs": "wrong", "Node 20": "stale", "pizza": "noise"}
    for words, verdict in bad.items():
        laptop.do("flag", laptop.ref(words), verdict)
    # What the dream removed was written this week too, so it counts.
    for scope in ((), ("--removed",)):
        for entry in laptop.do("search", "verdict:unjudged is:note", *scope)["entries"]:
            laptop.do("flag", entry["id"], "ok")
    laptop.do("sync")
    server.do("sync")
    assert "Staging needs" not in server.do("context", "does staging need approval?")["text"]

    laptop.do("edit", laptop.ref("Node 20"), "--text", "The frontend needs Node 22")
    laptop.do("rm", laptop.ref("Staging needs"), laptop.ref("pizza"))
    laptop.do("sync")
    server.do("sync")
    told = server.do("context", "which Node version?")["text"]
    assert "Node 22" in told
    assert "Node 20" not in told
    assert server.do("check")["findings"] == []
