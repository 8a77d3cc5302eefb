"""Answers that are kept by the words they looked up are always those of a cold start."""

import subprocess
import sys
from random import Random

import pytest

from memtui.evidence.signals import Signals
from memtui.language.index import rounded
from tests.repos import Repo

NOUNS = [f"{a}{b}" for a in ("ka", "lo", "mi", "nu", "pe", "ro") for b in ("bar", "dex", "fin")]
NOUNS += [f"{noun}{end}" for noun in NOUNS for end in ("ox", "um", "ik", "az")]
FORMS = (
    *("{} uses {} for {} in {}", "Pending: move {} to {} after {} {}", "Always run {} on {} {} {}"),
    *("Migrated {} from {} to {} {}", "Done: moved {} to {} {} {}", "Never run {} on {} {} {}"),
)


def line(random):
    nouns = random.choices(NOUNS, [1 / (n + 3) for n in range(len(NOUNS))], k=4)
    return f"- {random.choice(FORMS).format(*nouns)}\n"


def change(random, files):
    path, other = random.sample(sorted(files.keys() - {"MEMORY.md"}), 2)
    lines, at = files[path], random.randrange(len(files[path]))
    match random.choice(["append", "append", "insert", "reword", "move", "heading", "rename"]):
        case "append":
            lines.append(line(random))
        case "insert":
            lines.insert(at, line(random))
        case "reword":
            lines[at] = line(random)
        case "move":
            files[other].append(lines.pop(at))
        case "heading":
            lines.insert(at, f"\n## To do: {random.choice(NOUNS)}\n\n")
        case "rename":
            files[f"{random.choice(['', 'drafts/'])}new{at}.md"] = files.pop(path)


def ranking(repo):
    with repo.open() as memory:
        return [(s.entry.place, s.score, s.reasons, s.evidence) for s in memory.suspects(None)]


@pytest.fixture
def compared(monkeypatch):
    """The entries whose neighbours were searched."""
    found, find = [], Signals._find
    monkeypatch.setattr(Signals, "_find", lambda self, e: found.append(e) or find(self, e))
    return found


def test_a_ranking_after_any_change_is_that_of_a_cold_start(tmp_path, monkeypatch, scaled):
    # As in a large memory, where most words are too common to be read.
    monkeypatch.setattr(Signals, "_budget", 12)
    random, repo, written = Random(5), Repo.create(tmp_path / "memory"), {}
    names = [f"note{n}.md" for n in range(5)] + [f"logs/2026-09-0{n}.md" for n in range(1, 6)]
    files = {name: [line(random) for _ in range(13)] for name in names}
    files["MEMORY.md"] = [f"- [Pending: {NOUNS[n]}](note{n}.md)\n" for n in range(5)]
    for step in range(scaled(80)):
        texts = {path: "".join(lines) for path, lines in files.items()}
        repo.write(dict.fromkeys(written.keys() - texts.keys()) | texts)
        written, way = texts, random.choice(["commit", "commit", "leave", "amend"] if step else "c")
        if way == "amend":
            repo.git("commit", "-qa", "--amend", "--allow-empty", "--no-edit")
        elif way != "leave":
            repo.commit({}, when=f"2026-10-{1 + step // 8:02}T{step % 8:02}:00:00")
        warm = ranking(repo)
        with monkeypatch.context() as cold:
            cold.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache{step}"))
            assert warm == ranking(repo), step
        change(random, files)


def test_a_new_line_has_only_the_entries_with_its_words_compared_again(repo, compared):
    notes = {f"{noun}.md": f"- Service {noun} keeps {noun}data\n" for noun in NOUNS[:38]}
    repo.commit(notes | {"logs/2026-10-05.md": "- Quiet day\n"})
    ranking(repo)
    compared.clear()
    repo.commit({"logs/2026-10-05.md": "- Quiet day\n- Dropped kadexdata\n"}, when="2026-10-06")
    ranking(repo)
    assert [entry.path for entry in compared] == ["kadex.md"]


def test_a_count_is_rounded_to_its_leading_digits():
    assert [rounded(n, 3) for n in (0, 7, 9, 100, 110, 128)] == [0, 7, 10, 96, 112, 128]


def test_processes_that_share_a_cache_give_the_same_answer(repo):
    random = Random(1)
    repo.commit({f"note{n}.md": "".join(line(random) for _ in range(9)) for n in range(6)})
    command = [sys.executable, "-m", "memtui", "-C", repo.path, "suspects", "--json"]
    together = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    answers = {process.communicate()[0] for process in together}
    assert answers == {repo.memtui("suspects", "--json").out} and "note1.md" in answers.pop()
