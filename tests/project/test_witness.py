"""What the project says about an entry, and the findings that come of it."""

import json
import shutil
from pathlib import Path

import pytest

from memtui import Memory
from memtui.config import cache_folder
from memtui.notes.layouts.claude_code import project_pattern
from memtui.notes.text import short_hash
from memtui.project import manifests
from memtui.project.locate import project_folder, project_of
from memtui.project.names import names_in, settings
from memtui.project.testimony import testimony as told_about
from tests.repos import Repo

BODY = "".join(f"step_{n} = {n}\n" for n in range(9))
DEAD = {
    "Deploy with scripts/ship.sh.": ("dead-path", "deleted scripts/ship.sh"),
    "入口是src/old.py文件": ("dead-path", "renamed src/old.py to src/new.py"),
    "Trace with `just serve-traced`": ("dead-command", "removed `just serve-traced`"),
    "Seed with npm run seed": ("dead-command", "renamed `npm run seed` to `npm run db:seed`"),
    "先运行 `make db`": ("dead-command", "no `make db`"),
    "OldLoader reads the orders": ("dead-symbol", "renamed `OldLoader` to `OrderLoader`"),
    "价格由`price_of`计算": ("dead-symbol", "removed `price_of`"),
    "Set `SLOW_MODE` to debug": ("dead-symbol", "removed `SLOW_MODE`"),
}
QUIET = [
    "The bundle is dist/app.js",
    "Write it as path/to/file.js",
    "Removed OldLoader",
    "已删除 scripts/ship.sh",
    "`NeverCommitted` and src/never.py are planned",
    "src/old.py became src/new.py",
    "Make sure to just ask, then run `make test`, `just serve` and `yarn install`",
    "Run `cd ~/other && npm run elsewhere`",
    "2026-09-02: wrote scripts/ship.sh",
    "See src/app.py and/or `kept_name`",
]
WATCHED = ["`FLAT_LIMIT=0.006`", "Uses React 18", "Uses Vite 5.2 and Python 3.12", "See app.py"]


def package(scripts, react):
    needs = {"react": react, "vite": "^5.0.0"}
    return json.dumps({"scripts": scripts, "dependencies": needs}, indent=2)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A project with its memory inside it, and the commit that outdated that."""
    repo = Repo.create(tmp_path_factory.mktemp("shop"))
    app = "def kept_name():\n    pass\nFLAT_LIMIT = {}\n"
    files = {
        "memory/a.md": "".join(f"- {text}\n" for text in [*DEAD, *QUIET, *WATCHED]),
        "scripts/ship.sh": "ship",
        "dist/app.js": "built",
        "src/old.py": BODY,
        "src/load.py": "class OldLoader:\n    pass\ndef price_of(order):\n    return 1\n",
        "src/mode.js": "const SLOW_MODE = true;\n",
        "src/app.py": app.format(0.006),
        "justfile": "serve:\n    run\n\nserve-traced port='80':\n    trace\n",
        "Makefile": "test: lint\n\tpytest\n",
        "package.json": package({"seed": "node seed.js"}, "^18.2.0"),
        "pyproject.toml": 'requires-python = ">=3.11"\n',
    }
    repo.commit(files, when="2026-09-01")
    (repo.path / "dist/app.js").unlink()
    changed = {
        ".gitignore": "dist/\n",
        "scripts/ship.sh": None,
        "src/old.py": None,
        "src/new.py": BODY + "more = 1\n",
        "src/load.py": "class OrderLoader:\n    pass  # price_of was here\n",
        "src/mode.js": "/*\nconst SLOW_MODE = true;\n*/\n",
        "src/app.py": app.format(0.007),
        "justfile": "serve:\n    run\n",
        "package.json": package({"db:seed": "node seed.js"}, "^19.0.0"),
        "CHANGELOG.md": "OldLoader is no more\n",
    }
    commit = repo.commit(changed, "Rework", when="2026-09-10")
    repo.commit({"src/app.py": app.format(0.009)}, when="2026-09-11")
    return repo, commit


def dead(memory, project=None):
    return [f for f in memory.check(project) if f.code.startswith("dead-")]


def said(memory, text):
    view = memory._view()
    entry = next(entry for entry in memory.entries() if entry.text == text)
    return told_about(project_of(view.store), view.history, entry)


def test_what_the_project_lost_is_found_unasked_and_its_look_alikes_are_not(shop):
    repo, commit = shop
    found = {entry.text: f for f in dead(repo.open()) for entry in f.entries}
    assert found.keys() == DEAD.keys()
    for text, (code, words) in DEAD.items():
        assert found[text].code == code
        assert words in found[text].message
        assert "make db" in text or commit[:7] in found[text].message
    assert found["Deploy with scripts/ship.sh."].id == short_hash("dead-path", "scripts/ship.sh")


def test_a_fix_writes_the_new_name(shop, tmp_path):
    memory = shop[0].clone(tmp_path / "clone").open()
    for finding in dead(memory):
        if finding.fix:
            memory.fix(finding.id)
    new = {"入口是src/new.py文件", "Seed with npm run db:seed", "OrderLoader reads the orders"}
    assert new <= {entry.text for entry in memory.entries()}


def test_values_versions_and_changes_are_told_without_a_finding(shop):
    memory = shop[0].open()
    (limit,), (react,), fine, (app,) = (said(memory, text) for text in WATCHED)
    assert (limit.state, limit.line) == ("differs", ("src/app.py", 3, "FLAT_LIMIT = 0.009"))
    assert react.message == "package.json asks for React ^19.0.0, not 18"
    assert [told.state for told in fine] == ["present", "present"]
    assert app.message == "src/app.py has changed twice since this was written"


def test_only_the_projects_own_listed_text_is_read(shop, tmp_path):
    repo = shop[0].clone(tmp_path / "clone")
    (tmp_path / "outside").write_text("kept_name")
    (repo.path / "link.py").symlink_to(tmp_path / "outside")
    repo.write({".env": "kept_name=1", "dist/app.js": "kept_name"})
    project = project_of(repo.open()._store)
    assert "src/app.py" in project.files
    assert "memory/a.md" not in project.files
    assert project.search(["kept_name"]) == {"kept_name": [("src/app.py", 1, "def kept_name():")]}
    assert project.lines("../outside") == project.lines("link.py") == []


def test_later_commits_and_a_damaged_cache_change_only_what_they_should(shop, tmp_path):
    repo = shop[0].clone(tmp_path / "clone")
    memory = repo.open()
    before = {f.message for f in dead(memory)}
    repo.commit({"src/app.py": "FLAT_LIMIT = 1\n"}, "Trim")
    (new,) = {f.message for f in dead(memory)} - before
    assert "removed `kept_name`" in new
    kept = list(cache_folder().glob("*.sqlite"))
    assert kept
    for path in kept:
        path.write_text("{")
    assert {f.message for f in dead(repo.open())} == before | {new}
    repo.git("reset", "-q", "--hard", "HEAD^")
    assert {f.message for f in dead(memory)} == before


@pytest.mark.parametrize("is_partial", [False, True])
def test_an_absent_blob_leaves_the_rest_checked(shop, tmp_path, is_partial):
    source = Repo(shutil.copytree(shop[0].path, tmp_path / "source"))
    if is_partial:
        source.git("config", "uploadpack.allowFilter", "true")
        project = source.clone(tmp_path / "partial", "--filter=blob:none")
        project.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    else:
        project, blob = source, source.git("rev-parse", "HEAD~2:src/old.py")
        (source.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    notes = Repo.create(tmp_path / "notes")
    notes.commit({"a.md": "".join(f"- {text}\n" for text in DEAD)})
    messages = " ".join(f.message for f in dead(notes.open(), project.path))
    assert "deleted scripts/ship.sh" in messages
    assert "deleted src/old.py" in messages
    assert is_partial or "OrderLoader" in messages


def test_a_moved_folder_is_one_finding_with_one_fix(repo):
    text = "- See lib/a.py and `lib/deep/b.py`\n- All is in `lib/deep/`\n- And lib/c.py\n"
    names = ("a.py", "deep/b.py", "c.py")
    repo.commit({"memory/a.md": text, "Makefile": ""} | {f"lib/{n}": n for n in names})
    repo.git("mv", "lib", "core")
    repo.commit({})
    memory = repo.open()
    record = {"type": "dismissal", "id": short_hash("dead-path", "lib/c.py"), "dismissed": True}
    memory._log.append([record], "dismissed in the release")
    (finding,) = dead(memory)
    assert finding.message.startswith("The project moved lib/ in ")
    memory.fix(finding)
    assert repo.read("memory/a.md") == text.replace("lib/", "core/", 3)


def test_a_note_full_of_dead_names_is_one_finding_and_records_are_none(repo):
    names = [f"OldPart{letter}" for letter in "ABCDE"]
    code = "".join(f"class {name}:\n    pass\n" for name in names)
    records = (
        "- Seen in memory/logs/a.md\n- DONE: added OldPartA\n\n## Files modified\n\n- lib/a.py\n"
    )
    files = {"memory/a.md": "".join(f"- Call {name}\n" for name in names), "memory/b.md": records}
    repo.commit(files | {"lib/a.py": code, "memory/logs/a.md": "- Day\n", "Makefile": ""})
    repo.commit({"lib/a.py": None, "memory/logs/a.md": None})
    (finding,) = dead(repo.open())
    assert finding.message.startswith("The project lacks 5 symbols in this note: OldPartA, ")
    assert len(finding.entries) == 5


def test_an_agents_memory_leads_to_its_project(home, tmp_path):
    project = Repo.create(tmp_path / "my.work/the-shop")
    (tmp_path / "my-work").mkdir()
    project.commit({"run/go.sh": "go", "keep": ""})
    project.commit({"run/go.sh": None})
    root = home / ".claude/projects" / project_pattern(str(project.path)) / "memory"
    Repo(root).write({"MEMORY.md": "- Start with run/go.sh\n"})
    assert [finding.code for finding in dead(Memory(root))] == ["dead-path"]
    listing = json.dumps({"projects": {str(project.path): "shop"}})
    Repo(home).write({".gemini/projects.json": listing})
    assert project_folder(home / ".gemini/tmp/shop/memory") == project.path
    Repo.create(home)
    assert project_folder(home / ".claude/projects/-gone/memory") is None
    assert project_folder(Path("/nowhere")) is None


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("Makefile", "CC := cc\na b: c\n\techo x: y\n", ["make a", "make b"]),
        ("Makefile", "include more.mk\n", ["make *"]),
        ("justfile", "alias t := test\n@test *args:\n  a: b\n", ["just t", "just test"]),
        ("Taskfile.yml", "tasks:\n  db:up:\n    aliases: [up]\n", ["task db:up", "task up"]),
        ("package.json", "{broken", ["npm *"]),
        ("node_modules/x/package.json", '{"scripts": {"a": ""}}', []),
    ],
)
def test_commands_are_read_from_their_lists(path, text, names):
    assert list(manifests.commands(path, text)) == names


@pytest.mark.parametrize(
    ("line", "entry", "agrees"),
    [
        ('"next": "^14.1.0"', "Next.js 14", True),
        ('"next": "^14.1.0"', "前端用Next.js 13.4", False),
        ('"node": ">=22.18.0"', "**Node.js**: Runtime (>=18.0.0)", False),
        ('deps = ["a>=1", "fastapi[all]==0.115.2"]', "`fastapi==0.100`", False),
        ('serde = { version = "1.0", features = [] }', "| serde | v1.0.200 |", True),
        ("go 1.22", "Go 1.21+", False),
    ],
)
def test_versions_are_compared_as_far_as_their_digits_go(line, entry, agrees):
    declared = dict(manifests.dependencies("manifest", line))
    (name,) = (n for n in names_in(entry) if n.kind == "dependency" and n.text in declared)
    assert manifests.allows(declared[name.text].value, name.value) == agrees


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("`FLAT_LIMIT` 0.006→0.009", {"FLAT_LIMIT": "0.009"}),
        ("const maxRetries: number = 1_000;", {"maxRetries": "1000"}),
        ("将`FLAT_LIMIT`：0.50，DRY_RUN=True", {"FLAT_LIMIT": "0.5", "DRY_RUN": "true"}),
        ("TIME_OUT = 60 * 5, port = 80, API_V2, topic_id: 1", {}),
    ],
)
def test_the_value_given_to_a_symbol(text, values):
    assert settings(text) == values


@pytest.mark.parametrize(
    ("note", "findings"),
    [
        ("- Call OldPart\n", 1),
        ("- OldPart is dead code\n", 0),
        ("- OldPart は廃止\n", 0),
        ("- `OldPart` → `Whole`\n", 0),
        ("- Call Whole, not `OldPart`\n", 0),
    ],
)
def test_an_entry_that_knows_a_name_is_gone_draws_no_finding(repo, note, findings):
    repo.commit({"memory/a.md": note, "lib/a.py": "class OldPart:\n    pass\n", "Makefile": ""})
    repo.commit({"lib/a.py": None})
    assert len(dead(repo.open())) == findings
