"""Rewrite the history that memtui keeps for a plain folder. A user's own is never rewritten."""

import io
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from memtui.git.log import stream_blobs
from memtui.git.objects import refs
from memtui.git.repository import Inherit, Repository

Rewrite = Callable[[bytes], bytes]
_COMMIT = re.compile(rb"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")
_ASIDE = "refs/rewritten"


def every_blob(repository: Repository) -> Iterator[bytes]:
    """Also those that no commit holds any more."""
    listing = ("cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectname)")
    rows = map(str.split, repository.text(*listing).splitlines())
    return stream_blobs(repository, [name for kind, name in rows if kind == "blob"])


@contextmanager
def rewriting_history(
    repository: Repository, rewrite: Rewrite, inherit: Inherit
) -> Iterator[dict[str, str]]:
    """Rewrite the checked-out branch's files and messages. Gives old commit → new.

    In other branches only the names of commits change. All move at once, after the block: until
    then, doing it again gives the same names.
    """
    assert repository.plain
    renamed: dict[str, str] = {}
    moves = ""
    tips, own = refs(repository, "refs/heads"), f"refs/heads/{repository.branch()}"
    for ref in sorted(tips, key=lambda ref: ref != own):
        change = rewrite if ref == own else partial(with_new_names, renamed)
        renamed |= _copy(repository, ref, change, inherit)
        moves += f"update {ref} {renamed[tips[ref]]} {tips[ref]}\n"
    yield renamed
    repository.run("update-ref", "--stdin", stdin=f"{moves}delete {_ASIDE}\n".encode(), **inherit)
    repository.run("read-tree", repository.head() or "--empty", **inherit)
    repository.run("reflog", "expire", "--expire=now", "--all", **inherit)
    repository.run("gc", "--quiet", "--prune=now", **inherit)


def with_new_names(renamed: Mapping[str, str], data: bytes) -> bytes:
    return _COMMIT.sub(lambda old: renamed.get(old[0].decode(), "").encode() or old[0], data)


def _copy(repository: Repository, ref: str, rewrite: Rewrite, inherit: Inherit) -> dict[str, str]:
    export = ("fast-export", "--show-original-ids", f"--refspec={ref}:{_ASIDE}", ref)
    stream, out = io.BytesIO(repository.run(*export).out), io.BytesIO()
    old: dict[str, str] = {}
    mark = ""
    while line := stream.readline():
        word, _, rest = line.strip().partition(b" ")
        if word == b"data":
            data = rewrite(stream.read(int(rest)))
            line = b"data %d\n%s" % (len(data), data)
        elif word == b"mark":
            mark = rest.decode()
        elif word == b"original-oid":
            old[mark] = rest.decode()
        out.write(line)
    with tempfile.TemporaryDirectory() as folder:
        marks = Path(folder, "marks")
        options = ("--quiet", "--force", f"--export-marks={marks}")
        repository.run("fast-import", *options, stdin=out.getvalue(), **inherit)
        return {old[mark]: new for mark, new in map(str.split, marks.read_text().splitlines())}
