"""The command that reviews a branch."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from memtui.api import shapes
from memtui.changes.diff import Change, entries_of
from memtui.cli import output
from memtui.cli.checking import finding_lines
from memtui.cli.options import (
    CommitPending,
    DryRun,
    Json,
    Yes,
    given_decisions,
    open_memory,
    write_options,
)
from memtui.language.secrets import mask
from memtui.memory import Memory
from memtui.notes.display import count, one_line
from memtui.notes.entry import Entry

if TYPE_CHECKING:
    from memtui.changes.diff import FileChange
    from memtui.curate.review import BranchReview

commands = typer.Typer()
_SIDES = ("at the merge base", "the memory", "the branch")
_MOST_FILE_LINES = 40
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000
# A code host makes mentions, references, links, emoji and formulas of these, escaped or not.
_LIVE_ON_A_HOST = re.compile(r"[@#!](?=\w)|:(?=//|[\w+\\-]+:)|\bwww(?=\.)|\$")


@commands.command()
def review(
    context: typer.Context,
    revision: Annotated[
        str | None, typer.Argument(metavar="[REV]", help="With none, list the branches that wait.")
    ] = None,
    # An option takes one value, so the further ids after --reject arrive here.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ID...")] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Merge all that is not rejected.")] = False,
    reject: Annotated[
        list[str] | None, typer.Option(metavar="ID...", help="Changes, or paths, to leave out.")
    ] = None,
    edit: Annotated[
        list[str] | None, typer.Option(metavar="ID=TEXT", help="Your own words for a change.")
    ] = None,
    takes: Annotated[
        list[str] | None,
        typer.Option(
            "--take",
            metavar="ID=CHOICE",
            help="Decide one conflict: a (the memory's text), b (the branch's), both or neither.",
        ),
    ] = None,
    style: Annotated[Literal["text", "md"], typer.Option("--format")] = "text",
    yes: Yes = False,
    dry_run: DryRun = False,
    commit_pending: CommitPending = False,
    as_json: Json = False,
) -> None:
    """Show what a branch brings, by entry, with the findings that are new. Then merge it."""
    if (more and not reject) or (merge and not revision):
        raise typer.BadParameter("give one branch or revision")
    if (reject or edit or takes) and not merge:
        raise typer.BadParameter("--reject, --edit and --take go with --merge")
    if any("=" not in given for given in edit or ()):
        raise typer.BadParameter("give ID=TEXT", param_hint="--edit")
    memory = open_memory(context).pinned()
    if revision is None:
        _list_branches(memory, as_json)
        return
    branch = memory.review(revision)
    if not merge:
        if as_json:
            output.print_json(shapes.review_json(memory, branch))
        else:
            output.say(*(_comment if style == "md" else _lines)(memory, branch))
        return
    rejected = [*(reject or ()), *(more or ())]
    edits = {name: text for name, _, text in (given.partition("=") for given in edit or ())}
    conflicts = branch.preview(rejected, edits).conflicts
    decisions = given_decisions(takes, lambda: conflicts)
    if undecided := [conflict for conflict in conflicts if conflict.id not in decisions]:
        if as_json:
            rows = [shapes.conflict_json(memory, conflict) for conflict in undecided]
            output.print_json({"commit": None, "conflicts": rows})
        else:
            output.say(*(line for one in undecided for line in output.conflict_lines(one, *_SIDES)))
        output.warn("Nothing was merged. Decide each conflict with --take ID=CHOICE.")
        raise typer.Exit(1)
    options = write_options(yes, dry_run, commit_pending)
    output.print_outcome(memory, branch.merge(rejected, edits, decisions, **options), as_json)


def _list_branches(memory: Memory, as_json: bool) -> None:
    found = memory.branches()
    if as_json:
        output.print_json({"branches": list(map(shapes.branch_json, found))})
        return
    lines = [
        f"{name}  {tip.date:%Y-%m-%d}  {tip.author}: {mask(tip.subject)}" for name, tip in found
    ]
    output.say(*(lines or ["No branch waits. `memtui sync` or `git fetch` brings new ones."]))


def _summary(branch: BranchReview) -> str:
    parts = {
        "commit": branch.commits,
        "change": (*branch.changes, *branch.file_changes),
        "new finding": branch.findings,
        "conflict": branch.conflicts,
    }
    return ", ".join(count(len(items), noun) for noun, items in parts.items())


def _sides(memory: Memory, change: Change) -> Iterator[tuple[str, str]]:
    """Each entry with its sign, masked, and after its lead-in."""

    def text(entry: Entry) -> str:
        # Metadata is all that such a change has to show.
        suffix = entry.block.suffix if change.kind == "reformatted" else ""
        return one_line(" › ".join(map(mask, [*memory.lead_in(entry), entry.text])) + mask(suffix))

    before, after = ([*map(text, side)] for side in (change.before, change.after))
    yield from (("-", words) for words in before if before != after)
    yield from (("+" if before != after else " ", words) for words in after)
    yield from (("!", mask(f"lost {key}: {value}")) for key, value in change.lost_meta)


def _places(change: Change) -> str:
    places = (" › ".join((e.path, *e.headings[1:][-1:])) for e in entries_of(change))
    return mask(" → ".join(dict.fromkeys(places)))


def _file_lines(branch: BranchReview, file: FileChange) -> list[str]:
    lines = branch.lines(file)
    more = len(lines) - _MOST_FILE_LINES
    return lines[:_MOST_FILE_LINES] + [f"and {count(more, 'more line')}"] * (more > 0)


def _lines(memory: Memory, branch: BranchReview) -> Iterator[str]:
    if not branch.commits:
        yield f"{branch.name} has nothing that this memory lacks."
        return
    for change in branch.changes:
        yield f"{change.id}  {change.kind}  {_places(change)}"
        yield from (f"  {sign} {text}" for sign, text in _sides(memory, change))
        yield from (f"  ! {one_line(effect)}" for effect in branch.effects(change))
        yield from (f"  why: {one_line(reason)}" for reason in branch.reasons(change))
    for file in branch.file_changes:
        yield f"{file.id}  {file.what}  {file.path}"
        yield from (f"  {line}" for line in _file_lines(branch, file))
    for finding in branch.findings:
        yield from ("", *finding_lines(finding)[:2])
    for conflict in branch.conflicts:
        yield from ("", *output.conflict_lines(conflict, *_SIDES))
    yield f"\n{_summary(branch)}. Next: `memtui review {branch.name} --merge [--reject ID...]`."


def _comment(memory: Memory, branch: BranchReview) -> list[str]:
    """For a pull request. Findings come first, so that they are never what is cut."""
    parts = [f"## Memory review of {_inert(branch.name)}", f"\n{_summary(branch)}."]
    parts += ["\n### New findings\n"] * bool(branch.findings)
    for f in branch.findings:
        parts.append(f"- **{f.severity}** `{f.code}` at {_inert(f.place)}: {_inert(f.message)}")
    parts += ["\n### Conflicts\n"] * bool(branch.conflicts)
    for c in branch.conflicts:
        parts.append(f"- `{c.id}` {_inert(c.path)}: {_inert(c.reason)}")
        sides = {"Memory": c.a_text, "Branch": c.b_text}
        parts += [f"  - {whose}: {_inert(text) or '(nothing)'}" for whose, text in sides.items()]
    parts += ["\n### Changes\n"] * bool(branch.changes or branch.file_changes)
    labels = {"-": "Was", "+": "Now", " ": "Text", "!": "Note"}
    for change in branch.changes:
        parts.append(f"- `{change.id}` **{change.kind}** in {_inert(_places(change))}")
        parts += [f"  - {labels[sign]}: {_inert(text)}" for sign, text in _sides(memory, change)]
        parts += [f"  - {_inert(effect)}" for effect in branch.effects(change)]
        parts += [f"  - Why: {_inert(reason)}" for reason in branch.reasons(change)]
    for file in branch.file_changes:
        parts.append(f"- `{file.id}` **{file.what}** {_inert(file.path)}")
        lines = _file_lines(branch, file)
        parts += [
            f"  - {labels[t[0]]}: {_inert(t[2:])}" if t[0] in "+-" else f"  - {t}" for t in lines
        ]
    fitting = sum(size <= _LONGEST_COMMENT for size in accumulate(len(p) + 1 for p in parts))
    cut = f"\nAnd {count(len(parts) - fitting, 'more line')}: run `memtui review` to see them."
    return parts[:fitting] + [cut] * (fitting < len(parts))


def _inert(text: str) -> str:
    """A word joiner, which shows as nothing, keeps a host from acting on the text."""
    from memtui.audit.report import markdown_text

    return _LIVE_ON_A_HOST.sub(
        lambda m: r"\$" if m[0] == "$" else f"{m[0]}&#8288;", markdown_text(text)
    )
