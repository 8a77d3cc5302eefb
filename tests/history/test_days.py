import time
from datetime import date, datetime

import pytest

from tests.repos import texts


def summary(changes):
    return [(change.kind, change.entry.text) for change in changes]


@pytest.fixture
def week(repo):
    repo.commit({"a.md": "- Use bun\n"}, when="2026-10-05")
    repo.commit({"a.md": "- Use bun\n- Freeze is on\n"}, when="2026-10-06")
    repo.commit({"a.md": "- Use bun\n"}, when="2026-10-08")
    repo.commit({"a.md": "- Use bun\n- Priya owns pricing\n"}, when="2026-10-11")
    return repo


@pytest.mark.parametrize(
    "when",
    ["2026-10-07", "7 Oct 2026", "5d", "HEAD~2", date(2026, 10, 6), datetime(2026, 10, 6, 9)],
)
def test_the_memory_at_the_end_of_a_day(week, when):
    assert texts(week.open().entries(when)) == ["Use bun", "Freeze is on"]


def test_before_the_first_commit_there_is_nothing(week):
    assert week.open().entries("2026-10-04") == week.open().entries("0001-01-01") == []


def test_a_week_lists_what_came_and_went(week):
    assert summary(week.open().diff("2026-10-05", "today")) == [
        ("added", "Priya owns pricing"),
        ("came-and-went", "Freeze is on"),
    ]
    assert summary(week.open().diff("2026-10-06", "2026-10-08")) == [("removed", "Freeze is on")]


def test_with_no_span_the_last_active_day_is_shown(week):
    assert summary(week.open().diff()) == [("added", "Priya owns pricing")]


def test_days_count_their_changes(week):
    days = [(day.date.day, dict(day.counts)) for day in week.open().days()]
    assert days == [(5, {"added": 1}), (6, {"added": 1}), (8, {"removed": 1}), (11, {"added": 1})]


@pytest.mark.parametrize(("zone", "day"), [("UTC", 5), ("CST-8", 6), ("HST10", 5)])
def test_days_are_in_the_users_time_zone(repo, monkeypatch, zone, day):
    repo.commit({"a.md": "- Late\n"}, when="2026-10-05T23:30:00")
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    memory = repo.open()
    assert [found.date for found in memory.days()] == [date(2026, 10, day)]
    assert [len(memory.entries(date(2026, 10, n))) for n in (day - 1, day)] == [0, 1]


def test_a_branchs_work_belongs_to_the_day_of_its_merge(week):
    week.git("checkout", "-qb", "side", "HEAD~3")
    week.commit({"b.md": "- From the side\n"}, when="2026-10-07")
    week.git("checkout", "-q", "main")
    week.git("merge", "-q", "side")
    assert "From the side" not in texts(week.open().entries("yesterday"))
    assert summary(week.open().diff("yesterday")) == [("added", "From the side")]


def test_an_entry_that_drifts_step_by_step_is_one_rewording(repo):
    words = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    for step in range(7):
        repo.commit({"a.md": f"- {' '.join(words[step : step + 6])}\n"})
    assert [change.kind for change in repo.open().diff("HEAD~6")] == ["reworded"]


def test_the_raw_diff_includes_what_is_not_committed(week):
    week.write({"a.md": "- Use bun\n", "-新.md": "- Fresh\n"})
    memory = week.open()
    assert "+- Freeze is on\n" in memory.raw_diff("2026-10-01", "2026-10-06")
    assert "-- Priya owns pricing\n" in memory.raw_diff("HEAD")
    assert "+++ b/-新.md\n@@ -0,0 +1 @@\n+- Fresh\n" in memory.raw_diff("HEAD")
    assert "-- Fresh\n" in memory.raw_diff("today", "HEAD")


@pytest.mark.parametrize(
    ("when", "cause"),
    [("03/04/2026", "could be"), ("2026-13-45", "neither a day"), ("soon", "neither a day")],
)
def test_a_bad_day_names_its_cause(week, when, cause):
    ran = week.memtui("diff", when)
    assert ran.status == 2
    assert cause in ran.err
