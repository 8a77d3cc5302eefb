"""Review a branch: what it brings since its merge base, and a merge of what a person accepts.

Rejections and edits become one more commit on top of the branch, and that is what is merged.
So blame keeps each author, and git knows that the rejected changes have been dealt with.
"""

import difflib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Unpack

from memtui.changes.diff import (
    Change,
    FileChange,
    by_id,
    by_path,
    diff,
    entries_of,
    file_changes,
    paths_of,
)
from memtui.changes.edits import Reword, apply_edits
from memtui.changes.merge import MERGE, REVERT, Conflict, Decisions, Merged, Merger, merge
from memtui.checks import gate
from memtui.checks.check import listed, quote
from memtui.checks.finding import Finding
from memtui.curate.merging import merge_in
from memtui.curate.proposal_trailer import Proposed, about, read_proposed
from memtui.errors import DecisionNeededError, MemtuiError
from memtui.git import branches
from memtui.git.log import messages, read_commits
from memtui.git.repository import Repository
from memtui.history.days import commit_named, fork_point
from memtui.language.secrets import mask
from memtui.notes.display import count
from memtui.notes.document import Document
from memtui.notes.encoding import decode, looks_binary
from memtui.notes.entry import Entry
from memtui.notes.outline import in_full, lead_entries, subject
from memtui.notes.snapshot import Files, Snapshot
from memtui.storage import resolve_id
from memtui.view import View
from memtui.writing import committing
from memtui.writing.action import Outcome, WriteOptions, check_options
from memtui.writing.writable import require_writable
from memtui.writing.writer import heed_layout

# A person's own words, by the id of the change that they replace.
Edits = Mapping[str, str]


@dataclass(frozen=True)
class Reviewed(Outcome):
    """`changes` are what the merge did to the memory, or in a preview would do."""

    # Where both sides changed one thing. `a` is the memory's text, and `b` the branch's.
    conflicts: tuple[Conflict, ...] = ()
    undecided: tuple[Conflict, ...] = ()


class BranchReview:
    """One branch's changes, to choose from. It holds the branch as it was when opened."""

    def __init__(self, view: View, revision: str) -> None:
        repository = view.store.repository
        if repository.plain:
            raise MemtuiError("This folder is not in git, so it has no branches to review")
        self.name = _with_remote(repository, revision)
        self.tip = commit_named(repository, self.name)
        self.base = fork_point(repository, "HEAD", self.name)
        self.commits = tuple(read_commits(repository, "--reverse", self.tip, "^HEAD"))
        self._view, self._store = view, view.store
        self._before, self._after = view.at(self.base).snapshot, view.at(self.tip).snapshot
        self.changes = tuple(diff(self._before, self._after))
        self.file_changes = tuple(file_changes(self._before, self._after, self.changes))
        self._by_id = by_id(self.changes, self.file_changes)
        self._by_path = by_path([*self.changes, *self.file_changes])

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Those new on the branch, then those that arise only when it meets the memory."""
        view, here = self._view, self._view.at(self._view.head)
        view.load_history()  # so that the other histories start from this one
        found = gate.new_findings(view.at(self.tip), view.at(self.base), here)
        if self.commits and self.base != view.head:
            merged = here.with_uncommitted(self._store.stamped(here.snapshot, self._whole.files))
            found += gate.new_findings(merged, here, view.at(self.tip))
        return tuple(found)

    @property
    def conflicts(self) -> tuple[Conflict, ...]:
        """With every change accepted."""
        return self._whole.conflicts

    def findings_on(self, change: Change) -> list[Finding]:
        found = (f for entry in change.after for f in self._findings_by_entry.get(entry.id, ()))
        return list({finding.id: finding for finding in found}.values())

    def reasons(self, change: Change) -> list[str]:
        """Why a dream says that it made the change. The text is the branch's, and is masked."""
        return [mask(proposed.reason) for proposed in self._proposals(change)]

    def effects(self, change: Change) -> list[str]:
        """What it does to entries that are not changed themselves, but hang from it. Masked."""
        entries = entries_of(change) if change.kind != "reformatted" else ()
        return list(
            dict.fromkeys(t for entry in entries for t in self._regrouped.get(entry.id, ()))
        )

    def lines(self, file: FileChange) -> list[str]:
        """What changed in a file apart from its entries, as masked lines with `-` or `+`."""
        old, new = (
            self._structure(side.document(file.path)) for side in (self._before, self._after)
        )
        patch = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [f"{line[0]} {line[1:]}" for line in patch if line[0] != "@"]

    def preview(
        self,
        reject: Collection[str] = (),
        edits: Edits | None = None,
        decisions: Decisions | None = None,
    ) -> Reviewed:
        """What merging would do. `reject` takes ids of changes, of their entries, or paths."""
        return self._merged(self._amended(reject, edits or {}), decisions)

    def merge(
        self,
        reject: Collection[str] = (),
        edits: Edits | None = None,
        decisions: Decisions | None = None,
        **options: Unpack[WriteOptions],
    ) -> Reviewed:
        """Merge all that is not rejected. Nothing is written while a conflict is undecided."""
        check_options(options)
        store, repository, edits = self._store, self._store.repository, edits or {}
        if repository.is_ancestor(self.tip):
            return Reviewed(None, notes=(f"{self.name} has nothing that this memory lacks.",))
        self._require_mergeable()
        amended = self._amended(reject, edits)
        result = self._merged(amended, decisions)
        if result.undecided:
            raise DecisionNeededError(
                f"{count(len(result.undecided), 'conflict')} must be decided first",
                "Give --take ID=a to keep the memory's text, or ID=b for the branch's.",
            )
        accepted, now = self._after.with_files(amended), store.work_tree()
        changed = {path: accepted.data(path) for path in self._before.differing(accepted)}
        incoming = {p: data for p, data in changed.items() if data != self._before.data(p)}
        require_writable(repository, "resolve", {p: now.data(p) for p in incoming}, incoming)
        if options.get("dry_run"):
            return replace(result, notes=(*heed_layout(store, now, incoming, True), *result.notes))
        committing.require_ready(repository)
        tip = self._commit_amendments(amended, reject, edits)
        message = committing.message("review", f"Merge {self.name}, reviewed")
        notes, waiting = merge_in(
            store, tip, incoming, message, decisions=decisions, fast_forward=False, **options
        )
        notes += self._remember_rejections([*reject, *edits])
        if waiting and not repository.operation():
            raise DecisionNeededError(
                f"Someone else committed the merge of {self.name}, with its conflict markers",
                "Decide them with `memtui resolve`.",
            )
        if waiting:
            raise DecisionNeededError(
                f"The merge of {self.name} has begun, and git found more to decide",
                "Finish it with `memtui resolve`, or give that --abort.",
            )
        return replace(result, commit=repository.head(), notes=(*notes, *result.notes))

    def _require_mergeable(self) -> None:
        repository = self._store.repository
        if outside := branches.beyond_the_memory(repository, self.base, self.tip):
            raise MemtuiError(
                f"{self.name} also changes links, or files outside the memory: {listed(outside)}",
                "memtui merges only what it has shown you. Merge this branch with git.",
            )
        if repository.merge_base("HEAD", self.tip) != self.base:
            raise MemtuiError(f"Part of {self.name} was merged meanwhile", "Review it again.")

    def _merged(self, amended: Files, decisions: Decisions | None) -> Reviewed:
        here, accepted = (
            self._store.at(self._store.repository.head()),
            self._after.with_files(amended),
        )
        merged = merge(self._before, here, accepted, MERGE, decisions)
        result = here.with_files(merged.files)
        unsafe = gate.unsafe_findings(self._store, here, result)
        notes = tuple(gate.naming(finding, "with this merge") for finding in unsafe)
        return Reviewed(None, tuple(diff(here, result)), notes, merged.conflicts, merged.undecided)

    @cached_property
    def _whole(self) -> Merged:
        return merge(self._before, self._view.at(self._view.head).snapshot, self._after)

    def _amended(self, reject: Collection[str], edits: Edits) -> Files:
        """What to write over the branch's tip."""
        rejected = self._chosen(reject)
        rewords = {self._editable(name): text for name, text in edits.items()}
        for change in rejected.keys() & rewords.keys():
            raise MemtuiError(f"The change {change.id} is both rejected and edited")
        # An entry that the branch removes is corrected instead.
        rejected |= dict.fromkeys(change for change in rewords if not change.after)
        files = self._taken_back(rejected) if rejected else {}
        own_words = [Reword(change.entry, text) for change, text in rewords.items()]
        return {**files, **apply_edits(self._after.with_files(files), own_words)}

    def _taken_back(self, rejected: Collection[Change | FileChange]) -> Files:
        changes = [change for change in rejected if isinstance(change, Change)]
        paths = [file.path for file in rejected if isinstance(file, FileChange)]
        backwards = [replace(c, before=c.after, after=c.before) for c in changes]
        files = self._reverter.merge(only=[*backwards, *paths]).files
        result = self._after.with_files(files)
        for entry in self._misplaced(result, {*files, *chain(*map(paths_of, changes))}, changes):
            ids = " ".join(self._tied_to(entry))
            raise DecisionNeededError(
                f"{quote(entry.text)} is tied to a lead-in: decide that and its items alike",
                f"Accept or reject together {ids}, or all of {entry.path}.",
            )
        return files

    @cached_property
    def _reverter(self) -> Merger:
        return Merger(self._after, self._after, self._before, REVERT)

    def _misplaced(
        self, result: Snapshot, paths: Collection[str], rejected: Collection[Change]
    ) -> Iterator[Entry]:
        """Entries that did not end as chosen, or that lost their `Never:` or gained another's."""
        sides = [self._before.documents(paths), self._after.documents(paths)]
        wanted = [e for document in sides[1].values() for e in document.entries]
        wanted += [entry for change in rejected for entry in change.before]
        found = [
            entry for document in result.documents(paths).values() for entry in document.entries
        ]
        unwanted = [entry for change in rejected for entry in change.after]
        counts = Counter((entry.path, entry.text) for entry in wanted)
        counts.subtract((entry.path, entry.text) for entry in (*found, *unwanted))
        yield from (entry for entry in wanted + found if counts[entry.path, entry.text])
        known = {_standing(d, e) for side in sides for d in side.values() for e in d.entries}
        yield from (e for e in found if _standing(result.document(e.path), e) not in known)

    def _tied_to(self, entry: Entry) -> list[str]:
        """The ids of the changes to `entry`, to what it hangs from, and to what hangs from it."""
        tied: list[Entry] = []
        for document in (side.document(entry.path) for side in (self._before, self._after)):
            for other in document.entries:
                line = [*lead_entries(document, other), other]
                tied += line if any(one.text == entry.text for one in line) else []
        return list(dict.fromkeys(self._by_id[e.id].id for e in tied if e.id in self._by_id))

    def _chosen(self, names: Collection[str]) -> dict[Change | FileChange, None]:
        """A path, or a file that comes or goes, stands for every change to that file."""
        chosen: dict[Change | FileChange, None] = {}
        for name in names:
            for found in self._by_path.get(name) or [self._find(name)]:
                is_whole = isinstance(found, FileChange) and found.what.endswith("the file")
                chosen |= dict.fromkeys(self._by_path[paths_of(found)[0]] if is_whole else [found])
        return chosen

    def _find(self, name: str) -> Change | FileChange:
        return resolve_id(name, self._by_id, "change", f"`memtui review {self.name}` lists them.")

    def _editable(self, name: str) -> Change:
        change = self._find(name)
        if isinstance(change, FileChange) or len(change.after or change.before) != 1:
            raise MemtuiError(f"The change {change.id} has no single entry to edit")
        return change

    @cached_property
    def _findings_by_entry(self) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for finding in self.findings:
            for entry in finding.entries:
                found.setdefault(entry.id, []).append(finding)
        return found

    @cached_property
    def _regrouped(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, new in self._after.documents(self._by_path).items():
            old = self._before.document(path)
            earlier = {entry.id: entry for entry in old.entries}
            for entry in (e for e in new.entries if e.id in earlier and e.id not in self._by_id):
                was, now = (
                    {lead.id for lead in lead_entries(*place)}
                    for place in ((old, earlier[entry.id]), (new, entry))
                )
                for lead in was ^ now:
                    found.setdefault(lead, []).append(f"It affects: {in_full(new, entry, mask)}")
        return found

    def _structure(self, document: Document) -> list[str]:
        if self._after.layout.holds(document.path) and not document.skipped:
            text = "\n".join(block.raw for block in document.blocks if not block.is_entry)
        elif looks_binary(document.data):
            text = f"({count(len(document.data), 'byte')} that are not text)"
        else:
            text = decode(document.data)[0]
        return [line for line in mask(text).splitlines() if line.strip()]

    def _commit_amendments(self, amended: Files, reject: Collection[str], edits: Edits) -> str:
        if not amended:
            return self.tip
        counts = f"{len(self._chosen(reject))} rejected, {len(edits)} edited"
        message = committing.message("review", f"Review {self.name}: {counts}")
        return branches.commit_onto(self._store.repository, self.tip, amended, message)

    def _proposals(self, change: Change) -> list[Proposed]:
        known = self._proposed
        found = (p for words in about(change) for p in known.get(words, ())) if known else ()
        return list({proposed.id: proposed for proposed in found}.values())

    @cached_property
    def _proposed(self) -> dict[str, list[Proposed]]:
        found: dict[str, list[Proposed]] = {}
        for proposed in read_proposed(messages(self._store.repository, self.base, self.tip)):
            for words in proposed.about:
                found.setdefault(words, []).append(proposed)
        return found

    def _remember_rejections(self, names: Collection[str]) -> list[str]:
        """The merge is made, so a failure here is only worth a note."""
        changes = (change for change in self._chosen(names) if isinstance(change, Change))
        records = {p.id: p.rejection for change in changes for p in self._proposals(change)}
        try:
            if records:
                self._view.log.append([*records.values()], f"review: rejected {len(records)}")
        except MemtuiError as error:
            return [f"A dream may propose the rejected changes again: {error.message}"]
        return []


def _with_remote(repository: Repository, name: str) -> str:
    """As for `git switch`, a remote's branch may go by its own name."""
    known = (f"{remote}/{name}" for remote in repository.remotes())
    return next(filter(repository.resolve, chain([name], known)), name)


def _standing(document: Document, entry: Entry) -> tuple[str, str, int, bool]:
    place = subject(document, entry)
    return entry.path, entry.text, len(place.lead), place.is_forbidden
