"""A report of the error rate, or a digest of what was learned, judged and fixed, in words."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from memtui import clock
from memtui.audit.cohort import Window, cohort
from memtui.audit.item import Item, fact_item, fact_key, fact_verdict
from memtui.audit.rate import Rate, Report
from memtui.errors import MemtuiError
from memtui.history.history import is_curation
from memtui.language.secrets import mask
from memtui.notes.display import count, one_line
from memtui.notes.outline import in_full
from memtui.view import View

BASIS_MEANING = {
    "complete": "every fact was reviewed",
    "sample": "a fair sample, reviewed in random order",
    "picked": "chosen by the reviewer or as suspects, so the rate is biased",
}
# Fewer can begin the shuffle by mere chance, and say nothing anyway.
_SMALLEST_SAMPLE = 5
_DAYS_TO_JUDGE = 7
_LONGEST_QUOTE = 500
_MOST_NOTES = 15
_EXAMPLES = 3
_MOST_EVIDENCE = 2
_COUNTS = ("total", "reviewed", "ok", "wrong", "stale", "noise")


def describe_rate(rate: Rate) -> str:
    if rate.error_rate is None or rate.interval is None:
        return "no rate yet"
    low, high = rate.interval
    return f"{rate.error_rate:.1%} ({low * 100:.1f}–{high:.1%})"


def describe_needed(rate: Rate) -> str:
    if not rate.needed:
        return ""
    is_all = rate.needed == rate.total - sum(rate.counts.values())
    goal = "complete the review" if is_all else "narrow the interval to ±10 points"
    return f"{count(rate.needed, 'more verdict')} would {goal}."


def describe_timing(report: Report) -> str:
    """Whether `stale` means stale within the window, or by now."""
    if not (report.window.until and report.last_judged):
        return ""
    late = (report.last_judged - report.window.until).days
    if late <= _DAYS_TO_JUDGE:
        return "Judged as of then: every verdict was given by a week after the window."
    return (
        f"Judged as of now: verdicts came up to {late} days after the window,"
        " so stale includes what has changed since."
    )


def describe_fair_part(report: Report) -> str:
    """Empty unless the whole is biased, and holds a part that is not."""
    if report.basis != "picked" or report.fair.reviewed < _SMALLEST_SAMPLE:
        return ""
    fair = report.fair
    return f"The first {fair.reviewed} in random order are a fair sample: {describe_rate(fair)}."


def describe_window(window: Window) -> str:
    if window.since and window.until:
        span = f"{window.since} to {window.until}"
    elif window.since or window.until:
        span = f"since {window.since}" if window.since else f"until {window.until}"
    else:
        span = "all time"
    return span + (", less the first import" if window.skip_import else "")


def markdown_text(text: str) -> str:
    """A user's text on one line, with no secret and no live Markdown."""
    return re.sub(r"[\\`*_\[\]<>|~&]", r"\\\g<0>", one_line(mask(text)))


def signature(view: View, reviewers: Sequence[str]) -> str:
    """Which memory, at which commit, and by whom."""
    commit = f" at commit {view.head[:10]}" if view.head else ""
    by = f" Reviewed by {markdown_text(', '.join(reviewers))}." if reviewers else ""
    return f"Memory: {markdown_text(view.store.root.name)}{commit}, on {clock.today()}.{by}"


def as_markdown(report: Report) -> str:
    rate = report.rate
    noise = f", and {rate.noise_rate:.1%} noise" if rate.reviewed else ""
    tally = ", ".join(f"{n} {value}" for value, n in rate.counts.items())
    summary = [
        signature(report.view, report.reviewers),
        f"Facts first written: {describe_window(report.window)}. {describe_timing(report)}",
        f"{rate.reviewed} of {rate.total} reviewed: {tally}. {describe_needed(rate)}",
        "The rate is (wrong + stale) / reviewed, with Wilson's 95% interval."
        + (" Unsure and disputed facts stay out of it." if rate.unsure + rate.disputed else ""),
        f"Basis: {report.basis} ({BASIS_MEANING[report.basis]})." if report.basis else "",
        describe_fair_part(report),
        *map(markdown_text, report.view.damage),
    ]
    lines = [f"# Error rate: {describe_rate(rate)}{noise}", ""]
    lines += [f"- {sentence.strip()}" for sentence in summary if sentence]
    if report.flagged:
        lines += ["", "## Flagged", "", *flagged_lines(report.view, report.flagged)]
    for title, groups in report.breakdowns.items() if report.basis else ():
        lines += ["", f"## By {title}", ""]
        lines.append(f"| {title.title()} | Reviewed | Wrong | Stale | Noise | Unsure | Rate |")
        lines.append("|---|---|---|---|---|---|---|")
        lines += [
            f"| {markdown_text(name)} | {r.reviewed} of {r.total} | {r.wrong} | {r.stale} "
            f"| {r.noise} | {r.unsure} | {describe_rate(r) if r.reviewed else '–'} |"
            for name, r in groups.items()
            if r.reviewed or r.unsure
        ]
    return "\n".join(lines) + "\n"


def item_text(view: View, item: Item) -> str:
    """In quotes, so that no text can open a heading or a list."""
    first, *rest = item.entries
    head = in_full(view.note_of(first), first, mask)
    return _quoted(" · ".join([head, *(mask(entry.text) for entry in rest)]))


def _quoted(text: str) -> str:
    text = one_line(mask(text))
    cut = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
    return f"“{markdown_text(cut)}”"


def flagged_lines(view: View, items: Sequence[Item]) -> Iterator[str]:
    for item in sorted(items, key=lambda item: (item.entry.path, item.entry.line)):
        assert item.verdict
        note = f" — {markdown_text(item.verdict.note)}" if item.verdict.note else ""
        place = markdown_text(item.entry.path)
        yield f"- **{item.verdict.value}**: {item_text(view, item)} ({place}){note}"
        yield f"  - {_what_was_done(view, item)}"
        if item.verdict.value != "noise":
            yield from (f"  - {line}" for line in _evidence_lines(view, item))


def _evidence_lines(view: View, item: Item) -> Iterator[str]:
    """Conversations stay out, since a report is made to be passed on."""
    from memtui.evidence.gather import gather

    own = [view.history.follow(e) for e in item.entries]
    found = gather(view, item.entry, _MOST_EVIDENCE + len(own) + 1)
    shown = [q for q in found if q.kind != "transcript" and not (q.entry and q.entry in own)]
    for quote in shown[:_MOST_EVIDENCE]:
        where = markdown_text(", ".join(filter(None, (quote.place, quote.about))))
        yield f"Evidence ({where}): {_quoted(quote.text)}"


def _what_was_done(view: View, item: Item) -> str:
    if item.kind == "removed":
        return "A dream removed it" + ("; restored" if view.history.follow(item.entry) else "")
    now = {entry: view.history.follow(entry) for entry in item.entries}
    if not any(now.values()):
        return "Removed"
    if new := [e for old, e in now.items() if e and e.block.normal != old.block.normal]:
        return f"Now reads {_quoted(new[0].text)}"
    if not all(now.values()):
        return "Removed in part"
    is_marked = any("flag" in entry.meta for entry in now.values() if entry)
    return "Marked for the agent" if is_marked else "Not fixed: still in memory"


def as_csv(report: Report) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["group", "name", *_COUNTS, "error_rate", "low", "high", "basis"])
    overall = ("all", {describe_window(report.window): report.rate})
    for title, groups in (overall, *report.breakdowns.items()):
        for name, rate in groups.items():
            shares = (rate.error_rate, *(rate.interval or (None, None)))
            writer.writerow(
                [title, _cell(name), *(getattr(rate, count) for count in _COUNTS)]
                + ["" if share is None else f"{share:.4f}" for share in shares]
                + [report.basis or ""]
            )
    return out.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    text = one_line(mask(text))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_digest(view: View, window: Window) -> str:
    title = f"# {markdown_text(view.store.root.name)}: {describe_window(window)}"
    parts = (_learned(view, window), _judged(view, window), _fixed(view, window))
    return "\n".join([title, "", signature(view, ()), *(n for part in parts for n in part)]) + "\n"


def _learned(view: View, window: Window) -> Iterator[str]:
    history, notes = view.history, dict[str, list[tuple[int, ...]]]()
    for member in sorted(cohort(view, window)):
        notes.setdefault(history.versions[member.shown[0]].path, []).append(member.shown)
    dreams = sum(window.holds(run.commits[-1].time) for run in history.runs)
    facts = count(sum(map(len, notes.values())), "new fact")
    yield from ("", "## Learned", "")
    yield f"{facts} in {count(len(notes), 'note')}; {count(dreams, 'dream')} ran.\n"
    for path in sorted(notes, key=lambda path: (-len(notes[path]), path))[:_MOST_NOTES]:
        yield f"- **{markdown_text(path)}**: {len(notes[path])}"
        yield from (f"  - {item_text(view, fact_item(view, n))}" for n in notes[path][:_EXAMPLES])
    if len(notes) > _MOST_NOTES:
        yield f"- and {count(len(notes) - _MOST_NOTES, 'more note')}"


def _judged(view: View, window: Window) -> Iterator[str]:
    facts: dict[object, list[int]] = {}
    for wording, verdict in view.verdicts.by_wording.items():
        if window.holds(verdict.at.timestamp()):
            facts.setdefault(fact_key(view.history, wording), []).append(wording)
    verdicts = [(parts, found) for parts in facts.values() if (found := fact_verdict(view, parts))]
    tally = Counter(verdict.value for _, verdict in verdicts)
    said = ", ".join(f"{n} {value}" for value, n in tally.most_common())
    yield from ("", "## Judged", "", f"{said or 'Nothing'}.\n")
    yield from flagged_lines(view, [fact_item(view, p) for p, found in verdicts if found.is_bad])


def _fixed(view: View, window: Window) -> Iterator[str]:
    commits = (view.history.lineage.commits[n] for n in view.history.active)
    made = [commit for commit in commits if is_curation(commit) and window.holds(commit.time)]
    yield from ("", "## Fixed", "", f"{count(len(made), 'change')} made through memtui.\n")
    for commit in made:
        about = markdown_text(f"{commit.subject} ({commit.author}, {commit.short})")
        yield f"- {commit.date.date()}: {about}"


def write_up(report: Report, style: str, is_digest: bool = False) -> str:
    """The report, or its window's digest, as `md`, `html` or `csv`."""
    if style == "csv":
        if is_digest:
            raise MemtuiError("A digest is prose, and has no CSV form", "Use md or html.")
        return as_csv(report)
    markdown = as_digest(report.view, report.window) if is_digest else as_markdown(report)
    if style == "md":
        return markdown
    from memtui.audit.html_page import as_page

    return as_page(markdown, report.by_week, report.growth.points)
