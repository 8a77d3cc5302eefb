"""The conversations behind some of the demo's entries, in Claude Code's transcript format."""

import json
from datetime import datetime, timedelta
from pathlib import Path

# (session, days ago) → its turns; the person speaks first.
_SESSIONS = {
    ("session-222", 6): (
        "The payments suite failed on my branch. Is that me?",
        "No: the runner lost its network. I had to rerun the suite once, and it passed.",
        "Good. Start the test server on port 8123 this afternoon, as 8080 is taken.",
        "It is running there.",
    ),
    ("session-231", 4): (
        "We moved the frontend to Node 22, and the release train now leaves on Thursday.",
        "Noted. Should I post the changelog in #releases when a deploy ends?",
        "Yes. The security review passed too, so the Redis upgrade is done.",
        "I will update my notes.",
    ),
    ("session-228", 5): (
        "Can you put the new basket page on a preview? Previews need no approval, unlike staging.",
        "Done: the preview is up, and I have saved how deploys are approved.",
        "To try it, use the staging password: FAKE-for-the-demo-1",
        "I am in. The test cards listed in docs/payments.md all work.",
    ),
    ("session-233", 3): (
        "Draft the returns page. Plants can come back within 30 days, and pots within 60.",
        "Here is a draft. What should happen when a plant arrives damaged?",
        "A photo is enough. Nobody has to send a damaged plant back.",
        "Added, and noted for next time.",
    ),
    ("session-245", 1): (
        "The sale banner is cut off on small phones. Can you fix it?",
        "Fixed: the banner now wraps below 360 pixels.",
        "Thanks. From now on, check every banner at 320 pixels before you open a pull request.",
        "I will.",
        "And remember that the warehouse is closed on the first Monday of each month.",
        "Understood.",
        "Remember that the warehouse packs at most 900 orders a day.",
        "Noted.",
    ),
}


def write_transcripts(folder: Path, now: datetime) -> None:
    folder.mkdir(parents=True)
    for (session, days_ago), turns in _SESSIONS.items():
        start = (now - timedelta(days=days_ago)).replace(hour=9, minute=30, second=0)
        records = [
            {
                "type": (role := "assistant" if n % 2 else "user"),
                "sessionId": session,
                "timestamp": (start + timedelta(minutes=n)).isoformat(timespec="seconds"),
                "message": {"role": role, "content": text},
            }
            for n, text in enumerate(turns)
        ]
        lines = "".join(json.dumps(record) + "\n" for record in records)
        (folder / f"{session}.jsonl").write_text(lines, "utf-8")
