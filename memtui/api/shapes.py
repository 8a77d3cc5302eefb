"""Results as JSON, the same for the command line and the MCP server.

Give a pinned memory, since each entry's verdict is looked up in it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from memtui.errors import MemtuiError, NotFoundError
from memtui.language.secrets import mask

if TYPE_CHECKING:
    from memtui.api.memories import Memories
    from memtui.changes.diff import Change
    from memtui.changes.merge import Conflict, Settled
    from memtui.checks.finding import Finding
    from memtui.curate.add import Added
    from memtui.curate.resolve.state import Question, Resolution
    from memtui.curate.review import BranchReview
    from memtui.dream.proposal import Dream, Proposal
    from memtui.evidence.evidence import Evidence
    from memtui.evidence.reading.doubt import Doubt
    from memtui.evidence.suspects import Suspect
    from memtui.git.branches import Branch
    from memtui.history.history import Event
    from memtui.memory import Memory
    from memtui.notes.entry import Entry
    from memtui.recall.context import Context
    from memtui.recall.joint import JointContext
    from memtui.writing.action import Outcome

Data = dict[str, Any]


def entry_json(memory: Memory, entry: Entry) -> Data:
    try:
        verdict = memory.verdict(entry)
    except NotFoundError:  # only planned, or from a branch outside this history
        verdict = None
    return {
        "id": entry.id,
        "path": entry.path,
        "line": entry.line,
        "end_line": entry.end_line,
        "text": entry.text,
        "meta": entry.meta,
        "links": entry.links,
        "headings": entry.headings,
        "verdict": verdict.value if verdict else None,
    }


def masked_entry_json(memory: Memory, entry: Entry) -> Data:
    """For an agent: it holds no secret. Without its lead-in, an entry may say the opposite."""
    return entry_json(memory, entry) | {
        "text": mask(entry.text),
        "links": [link for link in entry.links if mask(link) == link],
        "headings": list(map(mask, entry.headings)),
        "lead_in": list(map(mask, memory.lead_in(entry))),
        "meta": {
            key: [mask(f"{key}: {value}").removeprefix(f"{key}: ") for value in values]
            for key, values in entry.meta.items()
        },
    }


def context_json(memory: Memory, found: Context) -> Data:
    entries = [masked_entry_json(memory, entry) for entry in found.entries]
    return {"text": found.text, "tokens": found.tokens, "entries": entries, "notes": found.notes}


def joint_context_json(several: Memories, found: JointContext) -> Data:
    """As `context_json`. Each entry names its memory, by the root."""

    def labelled(memory: Memory, entry: Entry) -> Data:
        return masked_entry_json(memory, entry) | {"memory": str(memory.root)}

    parts = list(zip(several.memories, found.parts, strict=True))
    disagreements = [
        {"entries": [labelled(several.memories[n], e) for n, _, e in (a, b)], "difference": how}
        for a, b, how in found.disagreements
    ]
    return {
        "text": found.text,
        "tokens": found.tokens,
        "entries": [labelled(memory, entry) for memory, part in parts for entry in part.entries],
        "notes": [f"{memory.root}: {note}" for memory, part in parts for note in part.notes],
        "disagreements": disagreements,
    }


def evidence_json(evidence: Evidence) -> Data:
    """It may quote the project or a transcript, so it holds no secret."""
    text = mask(evidence.text)
    return {
        "kind": evidence.kind,
        "path": evidence.path,
        "line": evidence.line,
        "text": text,
        "date": evidence.date and evidence.date.isoformat(),
        "about": mask(evidence.about),
        "words": [word for word in evidence.words if text == evidence.text or word in text],
    }


def suspect_json(memory: Memory, suspect: Suspect) -> Data:
    return {
        "entry": masked_entry_json(memory, suspect.entry),
        "score": round(suspect.score),
        "reasons": suspect.reasons,
        "evidence": list(map(evidence_json, suspect.evidence)),
        "doubt": suspect.doubt and _doubt_json(suspect.doubt),
    }


def _doubt_json(doubt: Doubt) -> Data:
    fields = {name: getattr(doubt, name) for name in ("kind", "reason", "action", "text", "by")}
    return {**fields, "entries": [entry.id for entry in doubt.entries]}


def event_json(event: Event) -> Data:
    return {
        "commit": event.commit.hash or None,
        "date": event.commit.date.isoformat(),
        "author": event.commit.author,
        "writer": event.writer,
        "kind": event.kind,
        "path": event.entry.path,
        "text": event.entry.text,
    }


def change_json(memory: Memory, change: Change) -> Data:
    return {
        "id": change.id,
        "kind": change.kind,
        "before": [entry_json(memory, entry) for entry in change.before],
        "after": [entry_json(memory, entry) for entry in change.after],
    }


def outcome_json(memory: Memory, outcome: Outcome) -> Data:
    changes = [change_json(memory, change) for change in outcome.changes]
    return {"commit": outcome.commit, "changes": changes, "notes": outcome.notes}


def added_json(memory: Memory, added: Added) -> Data:
    return outcome_json(memory, added) | {
        "entry": entry_json(memory, added.entry),
        "reinforced": added.reinforced,
        "near": [entry_json(memory, entry) for entry in added.near],
    }


def finding_json(finding: Finding) -> Data:
    """Entries go by id alone, since their text may hold a secret."""
    fix = finding.fix
    return {
        "id": finding.id,
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "places": finding.places,
        "entries": [entry.id for entry in finding.entries],
        "fix": {"title": fix.title, "safe": fix.lossless} if fix else None,
    }


def conflict_json(memory: Memory, conflict: Conflict) -> Data:
    sides = {"base": conflict.base, "a": conflict.a, "b": conflict.b}
    return {
        "id": conflict.id,
        "path": conflict.path,
        **{name: [entry_json(memory, e) for e in side] for name, side in sides.items()},
        "texts": {"base": conflict.base_text, "a": conflict.a_text, "b": conflict.b_text},
        "reason": conflict.reason,
        "choices": conflict.choices,
    }


def question_json(memory: Memory, question: Question) -> Data:
    labels = {"a": question.a.label, "b": question.b.label}
    return conflict_json(memory, question.conflict) | {"labels": labels}


def resolution_json(memory: Memory, state: Resolution, settled: Iterable[Settled]) -> Data:
    return {
        "resolved": not state,
        "conflicts": [question_json(memory, question) for question in state.undecided],
        "operation": state.kind or None,
        "decided": {q.conflict.id: q.decision.take for q in state.questions if q.decision},
        "settled": [{"path": s.path, "reason": s.reason, "text": s.text} for s in settled],
        "left_to_git": state.left_to_git,
    }


def proposal_json(memory: Memory, proposal: Proposal) -> Data:
    options = proposal.options if proposal.is_choice else ()
    return {
        **change_json(memory, proposal.change),
        "id": proposal.id,
        "job": proposal.job,
        "safe": proposal.safe,
        "reason": proposal.reason,
        "evidence": [asdict(evidence) for evidence in proposal.evidence],
        "drops": [detail.text for detail in proposal.drops],
        "invents": [detail.text for detail in proposal.invents],
        "options": [change_json(memory, option.change) for option in options],
        "by_model": proposal.by_model,
        "decision": proposal.decision,
        "out_of_date": proposal.out_of_date or None,
    }


def dream_json(memory: Memory, dream: Dream | None) -> Data:
    return {
        "proposals": [proposal_json(memory, p) for p in dream.proposals] if dream else [],
        "notes": {**asdict(dream.notes), "lines": dream.notes.lines} if dream else None,
    }


def branch_json(branch: Branch) -> Data:
    tip = branch.tip
    about = {"date": tip.date.isoformat(), "author": tip.author, "subject": mask(tip.subject)}
    return {"name": branch.name, "commit": tip.hash, **about}


def review_json(memory: Memory, review: BranchReview) -> Data:
    return {
        "base": review.base,
        "tip": review.tip,
        "changes": [
            change_json(memory, c) | {"reasons": review.reasons(c), "effects": review.effects(c)}
            for c in review.changes
        ],
        "file_changes": [
            {"id": file.id, "path": file.path, "what": file.what, "lines": review.lines(file)}
            for file in review.file_changes
        ],
        "findings": list(map(finding_json, review.findings)),
        "conflicts": [conflict_json(memory, conflict) for conflict in review.conflicts],
    }


def error_json(error: MemtuiError) -> Data:
    return {"error": error.message, "hint": error.hint, "commit": None}
