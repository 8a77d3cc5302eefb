"""At every start, look for an action that a crash cut short. The writer settles it."""

from contextlib import suppress

from memtui.errors import MemtuiError
from memtui.git.staged import hook_index
from memtui.history.store import Store

# Long enough for the git of a killed memtui to end. A live memtui settles its own journal.
_PATIENCE_SECONDS = 2.0


def recover(store: Store) -> None:
    """Reading goes ahead even if this fails. The next write tries again, and says why not."""
    repository = store.repository
    is_unfinished = any((repository.state_dir / name).exists() for name in ("journal", "merging"))
    # Inside a commit's hook, that is most likely the write being committed.
    if is_unfinished and not hook_index(repository):
        from memtui.writing.writer import writing

        with suppress(MemtuiError), writing(store, _PATIENCE_SECONDS):
            pass
