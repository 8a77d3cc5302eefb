"""The audit branch: append-only JSON lines, apart from the agent's files, branch and index."""

import json
import os
import random
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from memtui import clock
from memtui.errors import GitError, MemtuiError, NewerFormatError
from memtui.git.repository import Repository

BRANCH = "memtui-audit"
FORMAT = 1
_REF = f"refs/heads/{BRANCH}"
_ATTEMPTS = 60

Record = Mapping[str, Any]


class AuditLog:
    """Every record has a `type`; the log adds `v`, `root`, `by`, `at` and `order`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def tips(self) -> dict[str, str]:
        """Ref → commit, for the local branch and its remote-tracking ones."""
        refs = (_REF, f"refs/remotes/*/{BRANCH}")
        listing = self._repository.text("for-each-ref", "--format=%(refname) %(objectname)", *refs)
        return {ref: commit for ref, commit in map(str.split, listing.splitlines())}  # noqa: C416

    def read(self, tips: Mapping[str, str]) -> list[Record]:
        """This memory's records on all of `tips`, oldest first."""
        records = _parse(self._lines(tips))
        return [record for record in records if record.get("root", "") == self._repository.prefix]

    def append(self, records: Sequence[Record], subject: str) -> str | None:
        """Commit `records`, with all that the remote branches hold. Returns the new tip."""
        if self._repository.branch() == BRANCH:
            raise MemtuiError(f"The branch {BRANCH} is checked out", "Switch to the memory's.")
        for attempt in range(_ATTEMPTS):
            tips = self.tips()
            commit = self._commit(tips, records, subject)
            if commit is None or commit == tips.get(_REF):
                return commit
            moved = self._repository.run(
                "update-ref", _REF, commit, tips.get(_REF, ""), check=False
            )
            if moved.status == 0:
                return commit
            if self.tips() == tips and attempt > 5:
                break
            time.sleep(random.uniform(0, 0.05))
        raise GitError(f"Could not save to the branch {BRANCH}: {moved.err}")

    @cached_property
    def identity(self) -> tuple[str, str]:
        """The reviewer's name and address. A verdict is worth keeping even without them."""
        known = self._repository.text("var", "GIT_AUTHOR_IDENT", check=False)
        name, _, rest = known.partition(" <")
        return name or os.environ.get("USER") or "reviewer", rest.partition(">")[0]

    def _commit(
        self, tips: Mapping[str, str], records: Sequence[Record], subject: str
    ) -> str | None:
        run = self._repository.text
        parents = list(dict.fromkeys(tips.values()))
        if len(parents) > 1:
            parents = run("merge-base", "--independent", *parents).split()
        if not records and len(parents) < 2:
            return next(iter(parents), None)
        files = self._lines(tips)
        latest = max((record["order"] for record in _parse(files)), default=0)
        month = files.setdefault(f"{clock.now():%Y-%m}.jsonl", {})
        month.update(dict.fromkeys(self._stamped(records, latest)))
        rows = []
        for name, lines in files.items():
            data = b"".join(line + b"\n" for line in lines)
            blob = run("hash-object", "-w", "--no-filters", "--stdin", stdin=data)
            rows.append(f"100644 blob {blob}\t{name}\0")
        tree = run("mktree", "-z", stdin=os.fsencode("".join(rows)))
        name, email = self.identity
        env = {f"GIT_{who}_NAME": name for who in ("AUTHOR", "COMMITTER")}
        env |= {f"GIT_{who}_EMAIL": email for who in ("AUTHOR", "COMMITTER")}
        options = [option for parent in parents for option in ("-p", parent)]
        return run("commit-tree", "--no-gpg-sign", *options, "-m", subject, tree, env=env)

    def _stamped(self, records: Sequence[Record], latest: int) -> list[bytes]:
        now = clock.now()
        # Later than every record seen, whatever the clocks say, so that judging again replaces.
        first = max(int(now.timestamp() * 1000), latest + 1)
        stamp = {
            "root": self._repository.prefix,
            "by": self.identity[0],
            "at": now.isoformat(timespec="seconds"),
        }
        return [
            json.dumps({"v": FORMAT, **record, **stamp, "order": first + n}).encode()
            for n, record in enumerate(records)
        ]

    def _lines(self, tips: Mapping[str, str]) -> dict[str, dict[bytes, None]]:
        """File → its distinct lines on all of `tips`."""
        files: dict[str, dict[bytes, None]] = {}
        for tip in dict.fromkeys(tips.values()):
            for row in self._repository.paths("ls-tree", "--full-tree", "-z", tip):
                about, name = row.split("\t", 1)
                if about.startswith("100"):
                    lines = self._repository.blob(about.split()[2]).splitlines()
                    files.setdefault(name, {}).update(dict.fromkeys(lines))
        return files


def _parse(files: Mapping[str, Mapping[bytes, None]]) -> list[Record]:
    """A damaged line is passed over here, and kept on the branch."""
    records = []
    for line in (line for name in files if name.endswith(".jsonl") for line in files[name]):
        try:
            record = json.loads(line)
            if record["v"] > FORMAT:
                raise NewerFormatError(f"The branch {BRANCH}", record["v"])
            if isinstance(record["order"], int) and isinstance(record["type"], str):
                records.append(record)
        except (ValueError, KeyError, TypeError):
            continue
    return sorted(records, key=lambda record: (record["order"], str(record.get("by"))))
