"""How often blame finds the true first commit: `python -m tests.generated.accuracy [SEED…]`."""

import os
import re
import sys
import tempfile
from pathlib import Path

from tests.generated.history import generate
from tests.generated.prose import STYLES
from tests.repos import Repo

SIZE = {"entries": 600, "commits": 500}


def our_misses(repo, truth):
    memory = repo.open().pinned()
    return [
        (path, line)
        for (path, line), (first, _) in truth.items()
        if memory.blame(f"{path}:{line}")[0].commit.hash != first
    ]


def git_misses(repo, truth):
    credited = {}
    for path in {path for path, _ in truth}:
        porcelain = repo.git("blame", "-w", "-M", "-C", "-C", "--porcelain", "--", path)
        for commit, line in re.findall(r"^([0-9a-f]{40}) \d+ (\d+)", porcelain, re.M):
            credited[path, int(line)] = commit
    return [place for place, (first, _) in truth.items() if credited[place] != first]


def measure(style, seeds):
    total = ours = theirs = 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = folder
            repo = Repo(Path(folder, "memory"))
            truth = generate(repo.path, seed=seed, style=style, **SIZE)
            total += len(truth)
            ours += len(our_misses(repo, truth))
            theirs += len(git_misses(repo, truth))
    print(f"{total} entries in {len(seeds)} {style} histories")
    print(f"memtui blame           {1 - ours / total:.1%}")
    print(f"git blame -w -M -C -C  {1 - theirs / total:.1%}")


if __name__ == "__main__":
    for style in STYLES:
        measure(style, [int(seed) for seed in sys.argv[1:]] or range(101, 111))
