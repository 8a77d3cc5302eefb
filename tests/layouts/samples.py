"""An invented memory for each layout, in its real shape and at its usual place.

Every one tells the same story. On 5 October it learns DEPLOY and BILLING. On the 7th a session
rewords DEPLOY. On the 9th a dream drops BILLING. On the 10th a session adds LATER.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from memtui import Memory
from tests.repos import Repo

DEPLOY = "Deploys go out from the release branch on Tuesday"
REWORDED = "Deploys go out from the release branch on Thursday"
BILLING = "Ines answers for the billing service"
LATER = "测试数据库每晚重建"

LETTA_HOOK = """#!/bin/sh
git diff --cached --name-only --diff-filter=ACM | grep -E '^(system|reference)/.*\\.md$' |
while read -r file; do
  git show ":$file" | sed -n 2p | grep -q '^description: .' || exit 1
done
"""


@dataclass(frozen=True)
class Sample:
    layout: str
    # From the home folder to the path that a person would give.
    place: str
    files: dict
    # The files that hold DEPLOY and BILLING, and the one that LATER is appended to.
    deploy: str
    billing: str
    later: str
    # What the dream writes, besides dropping BILLING's line.
    dream: dict
    dream_subject: str = "dream: tidy up"
    dream_author: str = "Agent"
    # The memory's root under `place`.
    prefix: str = ""
    plain: bool = False
    # How LATER is appended.
    joint: str = "- {}\n"
    # Where a new note may go.
    folder: str = ""
    # Tells apart two samples of one layout.
    variant: str = ""

    def build(self, home):
        """Write the memory and its history under `home`. Its `path` is the one to open."""
        folder = Path(home) / self.place
        folder.mkdir(parents=True)
        repo = Repo(folder) if self.plain else Repo.create(folder)
        if self.layout == "diffmem":
            repo = _linked_work_tree(repo)
        self._record(repo, self.files, "2026-10-05")
        deploy, billing, later = (self.prefix + p for p in (self.deploy, self.billing, self.later))
        self._record(repo, {deploy: repo.read(deploy).replace(DEPLOY, REWORDED)}, "2026-10-07")
        kept = (line for line in repo.read(billing).splitlines(True) if BILLING not in line)
        dream = {billing: "".join(kept), **self.dream}
        self._record(repo, dream, "2026-10-09", self.dream_subject, self.dream_author)
        self._record(repo, {later: repo.read(later) + self.joint.format(LATER)}, "2026-10-10")
        if self.layout == "codex":
            remake_codex_git(repo)
        if self.layout == "letta" and not self.variant:
            repo.write({".git/hooks/pre-commit": LETTA_HOOK})
            (repo.path / ".git/hooks/pre-commit").chmod(0o755)
        return repo

    def _record(self, repo, files, day, subject="Update memory", author="Agent"):
        if not self.plain:
            repo.commit(files, subject, day, author)
            return
        repo.write(files)
        noon = f"{day}T12:00:00+00:00"
        with patch.dict(os.environ, GIT_AUTHOR_DATE=noon, GIT_COMMITTER_DATE=noon):
            Memory(repo.path).close()


def remake_codex_git(repo):
    """As Codex does after each consolidation."""
    shutil.rmtree(repo.path / ".git", ignore_errors=True)
    repo.git("init", "-q")
    repo.commit({".git/codex-baseline-version": "1\n"}, "Initialize Codex git baseline")


def _linked_work_tree(storage):
    """DiffMem keeps each user on an orphan branch, checked out beside its storage."""
    tree = storage.git("hash-object", "-w", "-t", "tree", os.devnull)
    storage.git("branch", "user/mara", storage.git("commit-tree", tree, "-m", "Start"))
    path = storage.path.parent / "worktrees/mara"
    storage.git("worktree", "add", "-q", str(path), "user/mara")
    return Repo(path)


NATIVE = Sample(
    "native",
    "agent-memory",
    {
        "MEMORY.md": "# Memory\n\n- Mara likes short replies\n\n## Index\n\n- [[ops/deploys]]\n"
        "- [[people]]\n",
        "ops/deploys.md": f"# Deploys\n\n- {DEPLOY} [source: https://example.com/s/7; "
        "added: 2026-10-05]\n  - Check the queue first with [[ops/queue.sql]]\n",
        "ops/queue.sql": "select count(*) from jobs;\n",
        "people.md": f"# People\n\n- {BILLING}\n- Tomo is on call in October\n",
    },
    deploy="ops/deploys.md",
    billing="people.md",
    later="people.md",
    dream={},
)

_CLAUDE_INDEX = (
    "- [Release day](feedback_release.md) — when and how to ship\n"
    "- [Stack](reference_stack.md) — tools in use\n"
)
CLAUDE_CODE = Sample(
    "claude-code",
    ".claude/projects/-srv-shop/memory",
    {
        "MEMORY.md": "- [Billing](project_billing.md) — who to ask\n" + _CLAUDE_INDEX,
        "feedback_release.md": "---\nname: release-day\ndescription: Shipping: one day a week\n"
        "metadata:\n  type: feedback\n  originSessionId: 5b1e-77\n---\n\n"
        f"{DEPLOY}\n\n**Why:** A Friday push once broke checkout.\n\n"
        "**How to apply:** Hold other merges, and see [[our-stack]].\n",
        "project_billing.md": "---\nname: billing\ndescription: Who to ask about invoices\n"
        f"type: project\n---\n\n{BILLING}\n",
        "reference_stack.md": "---\nname: our-stack\ndescription: Tools in use\ntype: reference\n"
        "originSessionId: 90ac-12\n---\n\n- The web app is built with bun\n- CI is Buildkite\n",
    },
    deploy="feedback_release.md",
    billing="project_billing.md",
    later="reference_stack.md",
    dream={"project_billing.md": None, "MEMORY.md": _CLAUDE_INDEX},
    plain=True,
)

DIFFMEM = Sample(
    "diffmem",
    "diffmem/storage",
    {
        "index.md": "# Memory Index\n\n### Ines O'Hara\n- **Strength**: High\n",
        "repo_guide.md": "# Guide\n\n- Keep one file for each entity\n",
        "sessions/s-41.md": "Mara: the release moved again\n",
        "mara.md": "# Mara\n\n## Core Identity [ALWAYS_LOAD]\n\n• Runs the platform team\n",
        "memories/people/ines_o'hara_(billing).md": "# Ines O'Hara\n\n/START\n"
        f"### Role [Strength: High] [ALWAYS_LOAD]\n• {BILLING}\n• Works from Lisbon\n"
        "    ↳ Offline after four\n/END role\n\n/START\n### Interactions\n"
        "#### 2026-10-05 (Session: s-41)\n"
        "**Event**: Walked through [[memories/contexts/releases|the release plan]]\n"
        '/END interactions\n\n## SEMANTIC INDEX\n{"name":"Ines","hard_cues":["invoices"]}\n',
        "memories/contexts/releases.md": "---\nname: Releases\ntype: context\n---\n# Releases\n\n"
        f"/START\n#### 2026-10-05 (Session: s-41)\n * {DEPLOY}\n/END releases\n",
        "timeline/2026-10.md": "### 2026-10-05\n- Talked about releases\n",
    },
    deploy="memories/contexts/releases.md",
    billing="memories/people/ines_o'hara_(billing).md",
    later="mara.md",
    dream={"index.md": "# Memory Index\n\n### Ines O'Hara\n- **Strength**: Medium\n"},
    dream_subject="consolidate(dedupe): merge two entities",
    folder="memories/",
)

OPENCLAW = Sample(
    "openclaw",
    ".openclaw/workspace",
    {
        "MEMORY.md": f"# Long-term memory\n\n- {BILLING}\n- {DEPLOY}\n",
        "USER.md": "# User\n\n- **Name:** Mara\n",
        "SOUL.md": "# Soul\n\n- Be brief\n",
        "skills/weather/SKILL.md": "- Ask for the city\n",
        "memory/projects/shop.md": "# Shop\n\n- Checkout is written in Go\n",
        "memory/2026-10-05.md": "# 2026-10-05\n\n- Staging certificates renew monthly\n\n"
        "<!-- openclaw:dreaming:light:start -->\n- Candidate: certificates\n"
        "<!-- openclaw:dreaming:light:end -->\n",
    },
    deploy="MEMORY.md",
    billing="MEMORY.md",
    later="USER.md",
    dream={
        "MEMORY.md": f"# Long-term memory\n\n- {REWORDED}\n\n## Promoted\n\n"
        "<!-- openclaw-memory-promotion:memory:2026-10-05:3 -->\n"
        "- Staging certificates renew monthly "
        "[score=0.8 recalls=0 source=memory/2026-10-05.md:3-3]\n",
        "DREAMS.md": "# Dream diary\n\nA night of certificates.\n",
    },
    dream_subject="backup",
    folder="memory/",
)

LETTA = Sample(
    "letta",
    ".letta/agents/agent-3f/memory",
    {
        "system/human.md": "---\ndescription: What I know of Mara\nlimit: 2000\n---\n\n"
        f"- Prefers metric units\n- {BILLING}\n- Shipping is in [[reference/releases.md]]\n",
        "system/persona.md": "---\ndescription: Who I am\nread_only: true\n---\n\nI am terse.\n",
        "reference/releases.md": f"---\ndescription: How we ship\n---\n\n{DEPLOY}\n",
        "skills/triage/SKILL.md": "---\nname: triage\ndescription: Sort bugs\n---\n\n"
        "1. Reproduce it\n",
    },
    deploy="reference/releases.md",
    billing="system/human.md",
    later="system/human.md",
    dream={},
    dream_subject="chore: prune",
    dream_author="Reflection Subagent",
    folder="reference/",
)

MARKDOWN = Sample(
    "markdown",
    "projects/shop",
    {
        "README.md": "# Shop\n\n- Run `make` to build\n",
        "package.json": "{}\n",
        "memory/ops/Releases.md": f"Releases\r\n========\r\n\r\n1. {DEPLOY}\r\n2. Ask [[team]]\r\n",
        "memory/team.md": f"| Area | Notes |\n|---|---|\n| Money | {BILLING} |\n| Web | Tomo |\n",
        "memory/scratch.md": "- The office closes at six\n",
        "memory/notes-2026-10-05.md": "- Paired on the cart bug\n",
    },
    deploy="ops/Releases.md",
    billing="team.md",
    later="scratch.md",
    dream={},
    dream_subject="chore(memory-flush): prune",
    prefix="memory/",
)

LETTA_CURRENT = Sample(
    "letta",
    ".letta/lc-local-backend/memfs/agent-9c/memory",
    {
        "MEMORY.md": "- [Operations](ops/MEMORY.md)\n",
        "human.md": "---\nname: human\ndescription: What I know of Mara\n---\n\n"
        f"- Prefers metric units\n- {BILLING}\n",
        "ops/MEMORY.md": "- [Releases](releases.md) — how we ship\n",
        "ops/releases.md": f"---\nname: releases\ndescription: How we ship\n---\n\n{DEPLOY}\n",
    },
    deploy="ops/releases.md",
    billing="human.md",
    later="human.md",
    dream={},
    dream_subject="chore(defrag): prune",
    folder="home/rooms/",
    variant="-current",
)

_PROJECT = {"README.md": "# Shop\n\n- Run `make` to build\n", "package.json": "{}\n"}
CLAUDE_IN_PROJECT = Sample(
    "claude-code",
    "projects/till",
    _PROJECT | {f".claude/memory/{path}": text for path, text in CLAUDE_CODE.files.items()},
    deploy=CLAUDE_CODE.deploy,
    billing=CLAUDE_CODE.billing,
    later=CLAUDE_CODE.later,
    dream={f".claude/memory/{path}": text for path, text in CLAUDE_CODE.dream.items()},
    prefix=".claude/memory/",
    variant="-in-project",
)

SERENA = Sample(
    "serena",
    "projects/cart",
    {
        **_PROJECT,
        ".serena/project.yml": "project_name: cart\n",
        ".serena/memories/suggested_commands.md": f"# Commands\n\n- {DEPLOY}\n\n"
        "```bash\nmake test\n```\n",
        ".serena/memories/team/owners.md": f"# Owners\n\n- {BILLING}\n- Tomo has the web app\n",
    },
    deploy="suggested_commands.md",
    billing="team/owners.md",
    later="team/owners.md",
    dream={},
    prefix=".serena/memories/",
)

CLINE = Sample(
    "cline",
    "projects/stock",
    {
        **_PROJECT,
        ".clinerules/bank.md": "Read every file of the memory bank first.\n",
        "memory-bank/projectbrief.md": "# Brief\n\nA stock list for one shop.\n",
        "memory-bank/techContext.md": f"# Tech\n\n## Releases\n\n- {DEPLOY}\n",
        "memory-bank/activeContext.md": f"# Active\n\n- {BILLING}\n- The scanner is next\n",
        "memory-bank/progress.md": "# Progress\n\n- [x] Login\n",
    },
    deploy="techContext.md",
    billing="activeContext.md",
    later="progress.md",
    dream={},
    prefix="memory-bank/",
)

_HERMES_HOSTS = "Hosts:\n- web runs in Frankfurt\n\n- db runs in Paris"
HERMES = Sample(
    "hermes",
    ".hermes/memories",
    {
        "MEMORY.md": f"{_HERMES_HOSTS}\n§\n{BILLING}\n§\nSee § 4 of the lease",
        "MEMORY.md.lock": "",
        "USER.md": f"Mara likes short replies\n§\n{DEPLOY}",
    },
    deploy="USER.md",
    billing="MEMORY.md",
    later="MEMORY.md",
    dream={"MEMORY.md": f"{_HERMES_HOSTS}\n§\nSee § 4 of the lease"},
    plain=True,
    joint="\n§\n{}",
)

CODEX = Sample(
    "codex",
    ".codex/memories",
    {
        "memory_summary.md": f"v1\n\n## User Profile\n\n- {BILLING}\n- Mara runs the platform\n",
        "MEMORY.md": f"# Task Group: releases\n\n## Reusable knowledge\n\n- {DEPLOY}\n",
        "raw_memories.md": "# Raw Memories\n\n- A release was cut\n",
        "rollout_summaries/release.md": "- The release went out\n",
    },
    deploy="MEMORY.md",
    billing="memory_summary.md",
    later="MEMORY.md",
    dream={},
    plain=True,
)

NANOBOT = Sample(
    "nanobot",
    ".nanobot/workspace",
    {
        "AGENTS.md": "# Agent\n\n- Ask before scheduling\n",
        "SOUL.md": "# Soul\n\n- Be brief\n",
        "USER.md": f"# User\n\n- {BILLING}\n- Mara is in Lisbon\n",
        "memory/MEMORY.md": f"# Long-term Memory\n\n## Project Context\n\n- {DEPLOY}\n",
        "memory/.dream_cursor": "4",
    },
    deploy="memory/MEMORY.md",
    billing="USER.md",
    later="SOUL.md",
    dream={"memory/.dream_cursor": "9"},
    folder="memory/",
)

GEMINI = Sample(
    "gemini",
    ".gemini/tmp/shop/memory",
    {
        "MEMORY.md": f"- {BILLING}\n- [Releases](releases.md) — how we ship\n",
        "releases.md": f"# Releases\n\n- {DEPLOY}\n",
    },
    deploy="releases.md",
    billing="MEMORY.md",
    later="releases.md",
    dream={},
    plain=True,
)

SAMPLES = {
    sample.layout + sample.variant: sample
    for sample in (
        *(NATIVE, CLAUDE_CODE, CLAUDE_IN_PROJECT, DIFFMEM, OPENCLAW, LETTA, LETTA_CURRENT),
        *(SERENA, CLINE, HERMES, CODEX, NANOBOT, GEMINI, MARKDOWN),
    )
}


def every_layout(turn):
    """Three long tests share the layouts out by default, and each has them all under `-m soak`."""
    cases = [
        pytest.param(sample, id=name, marks=[] if n % 3 == turn else pytest.mark.soak)
        for n, (name, sample) in enumerate(SAMPLES.items())
    ]
    return pytest.mark.parametrize("sample", cases)
