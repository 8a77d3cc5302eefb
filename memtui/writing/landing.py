"""Take a journalled action to its end, also after a crash: into git, or back out of the files."""

from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memtui.errors import MemtuiError
from memtui.git import operation
from memtui.git.log import AGENT_TRAILER
from memtui.git.repository import Inherit, Repository
from memtui.writing import committing
from memtui.writing.journal import Journal
from memtui.writing.records import Record, records

# Said only after the files and the index have really been put back.
UNCHANGED = "Nothing was changed."
_NOT_LOST = "Nothing was lost."


class Landing(NamedTuple):
    """`commit` is None where a resolved git operation made none."""

    commit: str | None


def carry_out(repository: Repository, record: Record, inherit: Inherit) -> Landing | None:
    """None if a file changed under the plan, which must then be made again."""
    with closing(Journal.begin(repository, record)) as journal:
        try:
            landing = _land(repository, record, inherit) if journal.place() else None
        except Exception as error:
            cause = cannot_write(error, repository.root) if isinstance(error, OSError) else error
            _roll_back(repository, journal, cause)
            if isinstance(cause, MemtuiError):
                cause.hint = f"{UNCHANGED} {cause.hint.removeprefix(_NOT_LOST)}".strip()
                raise cause from None
            raise
        if landing:
            # The action is made. If its record cannot be filed now, the next start does that.
            with suppress(OSError):
                journal.finish(landing.commit)
        else:
            _roll_back(repository, journal)
        return landing


def cannot_write(error: OSError, root: Path) -> MemtuiError:
    place = error.filename2 or error.filename or root
    return MemtuiError(f"Cannot write {place}: {error.strerror}", _NOT_LOST)


def settle_journal(repository: Repository, inherit: Inherit) -> None:
    """After a crash, go forward if at all possible: the agent may have committed a part."""
    if journal := Journal.left_behind(repository):
        with closing(journal):
            if landing := _resume(repository, journal, inherit):
                journal.finish(landing.commit)
            else:
                _roll_back(repository, journal)


def _resume(repository: Repository, journal: Journal, inherit: Inherit) -> Landing | None:
    record = journal.record
    if record.resolves_operation and not _is_still_waiting(repository, record):
        return Landing(None)
    if journal.is_going_back:
        return None
    with suppress(MemtuiError):
        if not record.resolves_operation:
            if commit := committing.landed(repository, record, repository.head()):
                return Landing(commit)
            if committing.require_ready(repository) != record.branch:
                return None
        journal.place_the_rest()
        return _land(repository, record, inherit)
    return None


def _is_still_waiting(repository: Repository, record: Record) -> bool:
    """Whether git is at the same step, and has not been moved on or aborted since."""
    current = operation.read_operation(repository)
    return current is not None and current.key == record.subject


def _land(repository: Repository, record: Record, inherit: Inherit) -> Landing:
    if record.resolves_operation:
        return Landing(operation.conclude(repository, record.after, inherit))
    undone = record.undoes
    if isinstance(undone, int):
        undone = next((other.commit for other in records(repository) if other.id == undone), None)
    trailers = [f"Memtui-Undoes: {undone}"] if undone else []
    trailers += [f"{AGENT_TRAILER}: {record.agent}"] if record.agent else []
    text = committing.message(record.action, record.subject, *trailers, body=record.body)
    return Landing(committing.commit_action(repository, record, text, inherit))


def _roll_back(repository: Repository, journal: Journal, cause: Exception | None = None) -> None:
    record = journal.record
    try:
        journal.put_back()
        if record.index is None:
            committing.unstage_new_files(repository, record)
        elif repository.head() != record.head:
            pass  # The agent's commit ended the operation, so no file is unmerged any more.
        elif operation.index_rows(repository, record.after) != record.index:
            operation.restore_index(repository, record.index)
        journal.discard()
    except (MemtuiError, OSError) as error:
        obstacle = cannot_write(error, repository.root) if isinstance(error, OSError) else error
        raise MemtuiError(
            f"The {record.action} of {', '.join(record.after)} is half done. {cause or obstacle}",
            f"{_NOT_LOST} Once that is put right, memtui settles it when it next starts.",
        ) from None
