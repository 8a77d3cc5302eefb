"""Transcripts and model answers for the tests of dreams."""

import json


def claude_record(role, content, day="2026-10-10", session="s-1", **more):
    message = {"role": role, "content": content}
    stamp = f"{day}T09:00:00.000Z"
    return {"type": role, "timestamp": stamp, "sessionId": session, "message": message, **more}


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    return path


def talk(path, *turns, day="2026-10-10"):
    """A Claude Code transcript in which the person speaks first, and the two take turns."""
    roles = ("user", "assistant")
    records = (claude_record(roles[n % 2], t, day, path.stem) for n, t in enumerate(turns))
    return write_lines(path, records)


def operation(op, *entries, **fields):
    return {"op": op, "ids": [entry.id for entry in entries], "reason": "Because", **fields}


def jobs(dream):
    return [proposal.job for proposal in dream.proposals]


def only(dream, job):
    (proposal,) = [proposal for proposal in dream.proposals if proposal.job == job]
    return proposal


def apply_all(memory):
    memory.accept([proposal.id for proposal in memory.waiting_dream().proposals], option=0)
    return memory.apply_dream()
