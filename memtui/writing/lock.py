"""One memtui writes to a work tree at a time. Agents know nothing of this lock."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from memtui.git.repository import Inherit, Repository
from memtui.storage import holding

PATIENCE_SECONDS = 120.0


@contextmanager
def locked(repository: Repository, patience: float = PATIENCE_SECONDS) -> Iterator[Inherit]:
    path = repository.git_dir / "memtui" / "write.lock"
    with holding(path, patience, "Another memtui is still writing here") as descriptor:
        yield {"pass_fds": (descriptor,)} if os.name == "posix" else {}
