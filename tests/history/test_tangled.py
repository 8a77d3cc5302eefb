"""Random branches and merges of a few repeated lines, with clocks that run backwards."""

import random
import shutil

from memtui.config import cache_folder
from tests.repos import Repo

LINES = ["# A", "", "- x: one two", "- x: one three", "  - one two", "- one two; four five"]
LINES += ["- four five", "* four five", "| x | one |", "- None", "- None [source: s]", "- [[a]]"]
SUBJECTS = ["notes", "dream: tidy", "Undo\n\nMemtui-Action: undo"]


def scribble(repo, dice):
    for name in dice.sample(["MEMORY.md", "a.md", "b.md", "logs/c.md"], 2):
        lines = repo.read(name).split("\n") if (repo.path / name).exists() else []
        lines = [line for line in lines if dice.random() < 0.8]
        for line in dice.choices(LINES, k=dice.randint(0, 3)):
            lines.insert(dice.randint(0, len(lines)), line)
        repo.write({name: "\n".join(lines)})


def tangle(repo, dice):
    repo.commit({"MEMORY.md": "- First\n"})
    repo.git("checkout", "-qb", "side")
    memory, branches = repo.open(), ["side", "main"]
    for _ in range(14):
        if dice.random() < 0.3:
            branches.reverse()
            repo.git("checkout", "-q", branches[0])
        if dice.random() < 0.3:
            repo.git("merge", "--no-commit", "--no-ff", branches[1], check=False)
        else:
            scribble(repo, dice)
        repo.commit({}, dice.choice(SUBJECTS), f"2026-10-{dice.randint(1, 12):02}")
        memory.load_history()
    scribble(repo, dice)


def answers(repo):
    memory = repo.open().pinned()
    stories = [memory.blame(entry) for entry in (*memory.entries(), *memory.removed())]
    return stories, memory.diff("2026-10-03"), memory.days(), memory.queue(1)


def test_no_cache_changes_an_answer_and_every_item_can_be_judged(tmp_path, scaled):
    for seed in range(scaled(30)):
        repo = Repo.create(tmp_path / str(seed))
        tangle(repo, random.Random(seed))
        warm = answers(repo)
        shutil.rmtree(cache_folder())
        assert answers(repo) == warm, seed
        memory = repo.open()
        memory.flag(memory.queue(9).items, "ok")
        assert all(item.verdict for item in memory.queue(9).items), seed
        memory.flag(memory.sample(), "ok")
        assert memory.report().basis == "complete", seed


def test_history_and_verdicts_follow_the_memorys_folder_through_renames(repo):
    first = repo.commit({"mem/MEMORY.md": "- Deploys need approval\n", "README.md": "Code\n"})
    Repo(repo.path / "mem").memtui("flag", "MEMORY.md:1", "ok")
    repo.git("mv", "mem", "notes")
    repo.commit({"notes/MEMORY.md": "- Deploys need approval\n- Tea\n"}, when="2026-10-06")
    (repo.path / "agent").mkdir()
    repo.git("mv", "notes", "agent/memory")
    repo.commit({}, when="2026-10-07")
    repo.commit({"mem/MEMORY.md": "- Another memory\n"}, when="2026-10-08")
    memory = Repo(repo.path / "agent/memory").open()
    assert [event.commit.hash for event in memory.blame("MEMORY.md:1")] == [first]
    assert memory.verdict(memory.entry("MEMORY.md:1")).value == "ok"
    assert [(c.kind, c.entry.text) for c in memory.diff("2026-10-05")] == [("added", "Tea")]
    assert memory.removed() == []


def test_a_removed_field_can_be_restored_while_its_namesake_stands(repo):
    whole = "## Alpha\n- Status: active\n- Owner: Ana\n## Beta\n- Status: active\n"
    repo.commit({"a.md": whole})
    repo.commit({"a.md": whole.replace("- Status: active\n", "", 1)})
    (entry,) = repo.memtui("ls", "--removed", "--json").json["entries"]
    repo.memtui("restore", entry["id"])
    assert repo.read("a.md") == whole


def test_a_field_with_a_longer_value_is_reworded(repo):
    before = repo.commit({"a.md": "- Editor: vim\n- Shell: zsh\n"})
    repo.commit({"a.md": "- Editor: Visual Studio Code\n- Shell: fish\n"})
    assert [change.kind for change in repo.open().diff(before)] == ["reworded", "reworded"]


def test_an_entry_between_two_rewordings_is_known_by_its_place(repo):
    before = repo.commit({"a.md": "- 小王负责前端开发\n- 用户喜欢简短的回答\n- 用户住在上海\n"})
    repo.commit({"a.md": "- 前端开发由小王负责\n- 用户偏好简短回答\n- 用户住在上海浦东\n"})
    assert [change.kind for change in repo.open().diff(before)] == ["reworded"] * 3
