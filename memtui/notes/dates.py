"""Dates as people spell them. One that could be read two ways is never guessed."""

import re
import unicodedata
from datetime import date

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_TIME = re.compile(r"(?:t|,?\s+)\d{1,2}:\d{2}.*$")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})\s*[日号]?")
_COMPACT = re.compile(r"(\d{4})(\d{2})(\d{2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")
_DAY_MONTH = re.compile(r"(\d{1,2})(?:st|nd|rd|th)?[-\s.]+(?:of\s+)?([a-z]{3,})[-\s.,]+(\d{4})")
_MONTH_DAY = re.compile(r"([a-z]{3,})\.?\s+(\d{1,2})(?:st|nd|rd|th)?,?\s+(\d{4})")


def readings(text: str) -> list[date]:
    """Every date that `text` could mean: none, one, or two when day and month could swap."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    text = _TIME.sub("", _WEEKDAY.sub("", text))
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        options = {(int(found[1]), int(found[2]), int(found[3]))}
    elif found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        options = {(year, first, second), (year, second, first)}
    elif found := _DAY_MONTH.fullmatch(text):
        options = {(int(found[3]), _month(found[2]), int(found[1]))}
    elif found := _MONTH_DAY.fullmatch(text):
        options = {(int(found[3]), _month(found[1]), int(found[2]))}
    else:
        return []
    return sorted(day for option in options if (day := _valid(*option)))


def parse_date(text: str) -> date | None:
    options = readings(text)
    return options[0] if len(options) == 1 else None


def _month(name: str) -> int:
    return next((n for n, month in enumerate(_MONTHS, 1) if month.startswith(name)), 0)


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
