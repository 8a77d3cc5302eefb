"""Each write in the table is killed at random moments, and raced against an agent."""

import gzip
import itertools
import json
import random
import re
import shutil
import signal
import threading
from functools import partial

import pytest

from memtui.curate.sync import Synced
from memtui.errors import MemtuiError
from memtui.writing.landing import UNCHANGED
from tests.repos import Repo
from tests.writing.faults import at_step, die, each_step, in_child, run_to_the_last_process
from tests.writing.writes import WRITES

KILLS, RACES = 15, 10
AGENTS_LINE = re.compile(rb"- agent line \d+\n")


class Site:
    """The home folder, with a write that can be tried again and again from the same start."""

    def __init__(self, home, saved, write):
        self.home, self.write, self._saved = home, write, saved
        self.repo = Repo(home / "memory")
        self.action = write.prepare(home)
        self.repo.open().close()
        shutil.copytree(home, saved)

    def reset(self):
        for path in self.home.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self._saved, self.home, dirs_exist_ok=True)

    def act(self):
        with self.repo.open() as memory:
            return self.action(memory)

    def git_dirs(self):
        return [Repo(path.parent) for path in self.home.rglob("objects")]

    def files(self):
        """The memories' notes and the agents' config."""
        paths = (path.relative_to(self.home) for path in self.home.rglob("*") if path.is_file())
        own = {".git", "hub.git", ".local"}
        return {str(p): (self.home / p).read_bytes() for p in paths if not own & set(p.parts)}

    def memory(self):
        """What a kill must leave either as it was or as it is meant to be."""
        if not (self.repo.path / ".git").exists():
            return self.files()
        status = self.repo.git("status", "--porcelain=v2", "--branch")
        return self.files(), status, (self.repo.path / ".git/MERGE_HEAD").exists()

    def stored(self):
        """Refs and memtui's own files. The clock stands still, so commits keep their names."""
        found = {str(git.path): git.git("for-each-ref") for git in self.git_dirs()}
        for path in self.home.rglob("memtui/**/[!.]*.json*"):
            data = path.read_bytes()
            found[str(path)] = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
            # Setup's steps are each in a place of their own, so their order means nothing.
            for steps in found[str(path)].get("agents", {}).values():
                steps.sort(key=str)
        return found


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("name", WRITES)
def test_a_write_survives_kills_and_races(name, home, tmp_path, cache, monkeypatch, scaled):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    site = Site(home, tmp_path / "saved", WRITES[name])
    start = site.files(), site.memory(), site.stored()
    steps = in_child(partial(rehearse, site))
    end = site.files(), site.memory(), site.stored()
    assert end != start
    # Most moments fall where things are changing.
    chance, first = random.Random(name), steps.index(True)
    for n in range(scaled(KILLS)):
        step = chance.randrange(0 if n % 5 == 4 else first, len(steps))
        site.reset()
        check_kill(site, step, chance.choice([0, chance.uniform(0, 0.01)]), start, end)
    for n in range(scaled(RACES)):
        moments = {chance.randrange(0 if n % 5 == 4 else first, len(steps)) for _ in range(3)}
        site.reset()
        check_race(site, {step: chance.random() < 0.5 for step in moments}, start[0], end[0])


def rehearse(site):
    """For each step of the write, whether it changes anything."""
    steps = []
    changing = re.compile(r"'(merge|memtui-merge|update-ref|fetch|fast-import)'")
    each_step(
        lambda event, about: steps.append(
            event != "subprocess.Popen" or bool(changing.search(about))
        )
    )
    site.act()
    return steps


def check_kill(site, step, delay, start, end):
    def doomed():
        steps = itertools.count()
        at_step(lambda *_: next(steps) == step, threading.Timer(delay, die).start if delay else die)
        site.act()

    status = run_to_the_last_process(doomed)
    print(f"A kill {delay:.3f} s after step {step} gave the status {status}")
    assert status in (0, -signal.SIGKILL)
    site.repo.open().close()
    now = site.files(), site.memory(), site.stored()
    if site.write.has_stages or start[1] == end[1]:
        is_unfinished = now != end
    else:
        assert now[1] in (start[1], end[1])
        is_unfinished = now[1] == start[1]
    if is_unfinished:
        site.act()
        assert site.files() == end[0]
        assert site.memory() == end[1]
        assert site.stored() == end[2]
    for git in site.git_dirs():
        git.git("fsck", "--no-dangling")


def check_race(site, moments, before, after):
    """`moments` are the steps before which the agent writes, each with whether it also commits."""
    path = site.home / site.write.contested

    def agent(step):
        if path.suffix == ".json":
            path.write_text(json.dumps(json.loads(path.read_text()) | {f"agent {step}": 1}))
            return
        with path.open("a") as file:
            file.write(f"- agent line {step}\n")
        if moments[step] and (site.repo.path / ".git").exists():
            site.repo.git("commit", "-qam", "agent", check=False)

    def race():
        steps, reached, said = itertools.count(), [], None

        def interrupt(*_):
            if (step := next(steps)) in moments:
                reached.append(step)
                agent(step)

        each_step(interrupt)
        try:
            outcome = site.act()
            if isinstance(outcome, Synced) and outcome.conflicts:
                said = "A conflict waits"
        except MemtuiError as error:
            said = f"{error.message} {error.hint}"
        return reached, said

    reached, said = in_child(race)
    print(f"The agent wrote at {moments}, and memtui said: {said}")
    if said is None:
        assert less_the_agents(site.files()) == less_the_agents(after)
        for git in site.git_dirs():
            assert "<<<<<<<" not in git.git("show", "HEAD:MEMORY.md", check=False)
    elif UNCHANGED in said:
        assert less_the_agents(site.files()) == less_the_agents(before)
    elif b"<<<<<<<" in path.read_bytes():
        assert "onflict" in said or "resolve" in said
        assert site.repo.open().conflicts().questions
    if said and path.suffix == ".json":
        site.act()
        assert less_the_agents(site.files()) == less_the_agents(after)
    found = re.findall(r"agent (?:line )?(\d+)", path.read_text())
    assert sorted(map(int, found)) == reached


def less_the_agents(files):
    def rest(path, data):
        if not path.endswith(".json"):
            return AGENTS_LINE.sub(b"", data)
        return {key: value for key, value in json.loads(data).items() if key[:6] != "agent "}

    return {path: rest(path, data) for path, data in files.items()}
