"""The time, in the user's zone. MEMTUI_NOW fixes it, for reports that must be reproducible."""

import os
from datetime import date, datetime, time, timedelta

from memtui.errors import MemtuiError


def now() -> datetime:
    fixed = os.environ.get("MEMTUI_NOW")
    try:
        return (datetime.fromisoformat(fixed) if fixed else datetime.now()).astimezone()
    except ValueError:
        raise MemtuiError(f"MEMTUI_NOW is not an ISO date and time: {fixed!r}") from None


def today() -> date:
    return now().date()


def local(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp).astimezone()


def start_of(day: date) -> float:
    # Days outside this span overflow the platform's clock, and no commit lies there.
    day = min(max(day, date(1970, 1, 3)), date(2999, 1, 1))
    return datetime.combine(day, time.min).timestamp()


def end_of(day: date) -> float:
    """The first instant that is no longer on `day`."""
    return start_of(min(day, date(2999, 1, 1)) + timedelta(days=1))
