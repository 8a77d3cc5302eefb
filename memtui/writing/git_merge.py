"""Tell a merge that a crash cut short from one that waits for a person, and take it back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memtui.errors import GitError
from memtui.git import operation
from memtui.git.repository import Inherit, Repository
from memtui.writing.disk import Disk


@contextmanager
def merging(repository: Repository) -> Iterator[None]:
    """Under the write lock, from before git begins until it has committed or a person is asked."""
    sign = _sign(repository)
    sign.parent.mkdir(parents=True, exist_ok=True)
    sign.touch()
    try:
        yield
    except Exception:  # An interrupt leaves the sign, as a kill does.
        sign.unlink()
        raise
    sign.unlink()


def settle_merge(repository: Repository, inherit: Inherit) -> None:
    """Take back a merge that a crash cut short. One that was written to since goes on waiting."""
    if not _sign(repository).exists():
        return
    current = operation.read_operation(repository)
    if current and operation.is_sync_merge(repository) and operation.is_untouched(repository):
        paths = operation.staged_paths(repository)
        with suppress(GitError), Disk(repository.top).keeping_late_lines(paths):
            operation.abort(repository, current, inherit)
    _sign(repository).unlink()


def _sign(repository: Repository) -> Path:
    return repository.state_dir / "merging"
