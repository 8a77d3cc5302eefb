"""What a name given to revert stands for."""

from memtui.errors import NotFoundError
from memtui.history.days import commit_at_end_of, parse_day
from memtui.history.history import History
from memtui.history.runs import Run, named_run


def find_span(history: History, name: str) -> Run:
    """A run's id, a commit, or `A..B`, where each end is a revision or a day."""
    start, is_range, end = name.partition("..")
    if is_range:
        first, last = _revision(history, start), _revision(history, end)
        if first == last != start:
            raise NotFoundError(f"Nothing was committed in {name}", "A day stands for its end.")
        name = f"{first}..{last}"
    return named_run(history.store.repository, history.runs, name)


def _revision(history: History, when: str) -> str:
    if (day := parse_day(when)) is None or history.store.repository.resolve(when):
        return when
    if commit := commit_at_end_of(history, day):
        return commit
    raise NotFoundError(f"The history starts after {day}")
