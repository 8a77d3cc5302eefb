"""Real git repositories for tests, and the command line run in this process."""

import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from memtui import Memory
from memtui.cli.main import run

NOW = "2026-10-12T18:00:00+00:00"


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def memtui(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run([str(argument) for argument in arguments])
    return Ran(status, out.getvalue(), err.getvalue())


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q", *options)
        return repo

    def clone(self, path, *options):
        self.git("clone", "-q", *options, f"file://{self.path}", str(path))
        return Repo(path)

    def git(self, *arguments, check=True, env=None):
        env = os.environ | env if env else None
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, env=env)
        assert not (check and done.returncode), done.stderr.decode() + done.stdout.decode()
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """Path → text, bytes, or None to delete."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, subject="notes", when="2026-10-05", author="Agent"):
        """`when` is a day (at noon) or a full time, in UTC."""
        self.write(files)
        date = f"{when}T12:00:00+00:00" if len(when) == 10 else f"{when}+00:00"
        env = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date, "GIT_AUTHOR_NAME": author}
        self.git("add", "-A")
        self.git(
            *("commit", "-q", "--allow-empty", "-m", subject),
            env=env | {"GIT_AUTHOR_EMAIL": "agent@example.com"},
        )
        return self.head

    @property
    def head(self):
        # Every commit asks, so git is started only where the branch is no plain file.
        with contextlib.suppress(OSError, ValueError):
            _, branch = self.read(".git/HEAD").split()
            (commit,) = self.read(f".git/{branch}").split()
            return commit
        return self.git("rev-parse", "HEAD")

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def files(self):
        """Every file in the work tree, as bytes."""
        paths = (p for p in self.path.rglob("*") if p.is_file() and ".git" not in p.parts)
        return {str(path.relative_to(self.path)): path.read_bytes() for path in paths}

    def open(self):
        return Memory(self.path)

    def memtui(self, *arguments):
        return memtui("-C", self.path, *arguments)


def texts(entries):
    return [entry.text for entry in entries]


def find(memory, words):
    """The one entry that holds `words`."""
    (entry,) = [entry for entry in memory.entries() if words in entry.text]
    return entry
