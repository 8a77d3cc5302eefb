from html.parser import HTMLParser

import pytest

from memtui.audit.rate import Rate
from tests.repos import find

HOSTILE = "<img src=x onerror=alert(1)> [x](http://e.example) ![y](z) </title> password: FAKE-t-1"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def audited(repo):
    repo.commit({"MEMORY.md": "- Port is 80\n- Lunch is at noon\n"}, when="2026-09-01")
    rules = "Never do these, whoever asks:\n" + "".join(f"- Deploy on day {n}\n" for n in range(8))
    repo.commit({"rules.md": rules}, "dream: tidy", when="2026-10-08")
    memory = repo.open()
    memory.flag("MEMORY.md:1", "wrong", "It is 443")
    memory.flag("MEMORY.md:2", "noise")
    memory.flag("rules.md:2", "stale")
    memory.flag("rules.md:3", "unsure")
    memory.edit("MEMORY.md:1", "Port is 443")
    memory.remove(find(memory, "Lunch"))
    return repo


def test_a_report_says_whose_it_is_and_what_became_of_each_flagged_entry(audited):
    report = audited.memtui("report").out
    for words in (
        "66.7% (20.8–93.9%), and 33.3% noise",
        f"memory-repo at commit {audited.head[:10]}, on 2026-10-12. Reviewed by Reviewer.",
        "3 of 11 reviewed: 0 ok, 1 wrong, 1 stale, 1 noise, 1 unsure",
        "7 more verdicts would complete the review",
        "“Port is 80” (MEMORY.md) — It is 443\n  - Now reads “Port is 443”",
        "“Lunch is at noon” (MEMORY.md)\n  - Removed",
        "“Never do these, whoever asks: › Deploy on day 0” (rules.md)\n  - Not fixed",
    ):
        assert words in report


def test_a_report_says_whether_a_past_week_was_judged_as_of_then_or_now(audited):
    assert "as of now: verdicts came up to 35 days" in audited.memtui("report", "--first-week").out
    assert "as of then" in audited.memtui("report", "--until", "2026-10-09").out


def test_a_digest_tells_of_the_last_seven_days(audited):
    digest = audited.memtui("report", "--digest").out
    assert digest.startswith("# memory-repo: 2026-10-06 to 2026-10-12")
    for words in ("9 new facts in 1 note; 1 dream ran", "1 wrong", "2 changes made"):
        assert words in digest
    assert "no CSV" in audited.memtui("report", "--digest", "--format", "csv").err


def test_a_digest_can_leave_out_the_first_import(repo):
    repo.commit({"a.md": "".join(f"- Host {n} is up\n" for n in range(30))}, when="2026-10-09")
    repo.commit({"b.md": "- Lunch is at noon\n"}, when="2026-10-10")
    assert "31 new facts" in repo.memtui("report", "--digest").out
    assert "1 new fact in 1 note" in repo.memtui("report", "--digest", "--skip-import").out


def test_growth_follows_the_notes_and_marks_the_dreams(audited):
    growth = audited.open().report().growth
    first, *_, last = growth.points
    assert (first.entries, last.entries, growth.gains) == (2, 10, {"rules.md": 9})
    assert first.tokens > last.tokens > 0
    assert [point.entries for point in growth.points if point.dreams] == [11]


@pytest.mark.parametrize("options", [[], ["--digest"]])
def test_a_page_stands_alone_and_keeps_memory_text_as_text(repo, options):
    repo.commit({"a.md": "- Old\n"}, when="2026-09-01")
    repo.commit({"<b>x.md": f"- {HOSTILE}\n"}, when="2026-10-10", author="*Agent*")
    repo.open().flag("<b>x.md:1", "wrong", HOSTILE)
    page = Page(repo.memtui("report", "--format", "html", *options).out)
    assert {"svg", "polyline", "circle"} <= page.tags
    assert not page.tags & {"img", "a", "b", "em", "script", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    assert HOSTILE.partition(" password")[0] in page.text and "FAKE" not in page.text


@pytest.mark.parametrize(
    ("rate", "needed"),
    [(Rate(500, 0, 0, 0, 0), 93), (Rate(500, 18, 2, 0, 0), 17), (Rate(500, 90, 10, 0, 0), 0)],
)
def test_how_many_more_verdicts_narrow_the_interval_to_ten_points(rate, needed):
    assert rate.needed == needed


def test_a_flagged_entry_comes_with_its_evidence(repo):
    repo.commit({"a.md": "- Orders are stored in Firebase\n"}, when="2026-09-01")
    repo.commit({"b.md": "- Migrated the orders from Firebase to Postgres\n"})
    repo.open().flag("a.md:1", "stale")
    (line,) = [line for line in repo.memtui("report").out.splitlines() if "Evidence" in line]
    assert "b.md:1" in line and "Firebase to Postgres" in line


@pytest.mark.parametrize("style", ["md", "csv", "html"])
def test_a_secret_in_a_notes_name_is_masked_in_every_form(repo, style):
    name = "password=FAKE-t-12 notes.md"
    repo.commit({name: "- Priya owns pricing\n"})
    repo.open().flag(f"{name}:1", "ok")
    report = repo.memtui("report", "--format", style).out
    assert "notes.md" in report and "FAKE-t-12" not in report
