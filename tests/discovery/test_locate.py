import json
import os
import re
import shutil

import pytest

from memtui import Memory, MemtuiError
from memtui.discovery import locate
from memtui.discovery.locate import NoMemoryError
from tests.layouts.samples import SAMPLES
from tests.repos import Repo, memtui, texts

PROJECT = {"package.json": "{}\n", "README.md": "- Run make\n", "docs/api.md": "- GET /items\n"}


def folder(path, files):
    Repo(path).write(files)
    return path


def claude_memory(config_folder, project):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    return folder(config_folder / "projects" / slug / "memory", {"MEMORY.md": "- Claude's\n"})


def test_a_subfolder_is_a_root_of_its_own(repo):
    repo.commit({"MEMORY.md": "- Top\n", "ops/ci.md": "- Buildkite\n"})
    memory = Memory(repo.path / "ops")
    assert [entry.place for entry in memory.entries()] == ["ci.md:1"]
    assert memory.plain_folder is None


@pytest.mark.parametrize("given", [True, False])
def test_a_projects_memory_folder_is_the_root(repo, monkeypatch, given):
    repo.commit({**PROJECT, "memory/a.md": "- See [[memory/b]]\n", "memory/b.md": "- B\n"})
    monkeypatch.chdir(repo.path / "docs")
    memory = Memory(repo.path if given else None)
    assert memory.root == repo.path / "memory"
    assert texts(memory.backlinks("b.md:1")) == ["See [[memory/b]]"]


def test_a_topic_called_memory_does_not_hide_the_notes_beside_it(repo):
    repo.commit({"disks.md": "- Two\n", "memory/ram.md": "- 4 GB\n"})
    assert texts(repo.open().entries()) == ["Two", "4 GB"]


def test_from_inside_a_memory_the_whole_of_it_is_found(home, monkeypatch):
    repo = SAMPLES["openclaw"].build(home)
    monkeypatch.chdir(repo.path / "memory/projects")
    assert Memory().root == repo.path


@pytest.mark.parametrize("more", [{}, {"memory/README.md": "- Allocator\n", "memory/a.c": ""}])
def test_a_code_projects_markdown_is_memory_only_when_its_path_is_given(repo, monkeypatch, more):
    repo.commit(PROJECT | more)
    monkeypatch.chdir(repo.path)
    with pytest.raises(NoMemoryError):
        Memory()
    assert "Run make" in texts(Memory(".").entries())


def test_an_index_in_a_code_project_brings_only_what_it_links(repo, monkeypatch):
    repo.commit({**PROJECT, "MEMORY.md": "- [[notes/ci]]\n", "notes/ci.md": "- Buildkite\n"})
    monkeypatch.chdir(repo.path)
    assert texts(Memory().entries()) == ["[[notes/ci]]", "Buildkite"]


def test_the_order_of_the_search(repo, home, monkeypatch):
    repo.commit(PROJECT)
    monkeypatch.chdir(repo.path / "docs")
    ran = memtui("ls")
    assert ran.status == 2 and "memtui agents" in ran.err
    usual = folder(home / "agent-memory", {"MEMORY.md": "- Usual\n"})
    claude = claude_memory(home / ".claude", repo.path)
    (claude / "MEMORY.md").rename(home / "aside")
    assert Memory().root == usual
    (home / "aside").rename(claude / "MEMORY.md")
    assert Memory().root == claude
    repo.commit({"memory/MEMORY.md": "- Here\n"})
    assert Memory().root == repo.path / "memory"


def test_a_linked_work_tree_shares_its_repositorys_claude_memory(repo, tmp_path, monkeypatch):
    repo.commit(PROJECT)
    repo.git("worktree", "add", "-q", str(tmp_path / "feature"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved [1]"))
    claude = claude_memory(tmp_path / "moved [1]", repo.path)
    monkeypatch.chdir(tmp_path / "feature")
    assert (Memory().root, Memory().layout) == (claude, "claude-code")


@pytest.mark.parametrize(
    ("tracked", "is_plain"),
    [
        ({".gitignore": "notes/\n"}, True),
        ({".bashrc": "\n"}, True),
        ({".gitignore": "*.md\n", "notes/.gitkeep": ""}, True),
        ({"notes/.gitkeep": ""}, False),
        ({"notes/old.md": "- Old\n"}, False),
    ],
)
def test_a_folder_that_the_repository_around_it_leaves_out_is_plain(repo, tracked, is_plain):
    head = repo.commit(tracked)
    memory = Memory(folder(repo.path / "notes", {"a.md": "- New\n"}))
    assert bool(memory.plain_folder) == is_plain
    assert "New" in texts(memory.entries())
    assert repo.head == head


def test_a_file_of_a_memory_opens_that_memory(repo):
    repo.commit({"MEMORY.md": "- Top\n", "ops/ci.md": "- Buildkite\n"})
    assert Memory(repo.path / "ops/ci.md").root == repo.path


@pytest.mark.parametrize("name", ["README.md", "CLAUDE.local.md"])
def test_any_other_file_is_a_memory_of_one_file(repo, name):
    repo.commit(PROJECT)
    repo.write({"CLAUDE.local.md": "- Run make\n"})
    memory = Memory(repo.path / name)
    assert bool(memory.plain_folder) == (name == "CLAUDE.local.md")
    memory.add("Then test")
    assert [entry.place for entry in memory.entries()] == [f"{name}:1", f"{name}:2"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone", "no folder"), ("package.json", "not a Markdown"), ("README.md/x", "no folder")],
)
def test_a_bad_path_names_its_cause(repo, name, cause):
    repo.commit(PROJECT)
    ran = memtui("-C", repo.path / name, "ls")
    assert ran.status == 2 and cause in ran.err


def test_config_overrides_the_layout_and_the_patterns(repo, configure):
    repo.commit({"MEMORY.md": "- A\n", "b.txt": "- B\n", "old/c.txt": "- C\n", "d.md": "- D\n"})
    configure(
        f'[memory."{repo.path}"]\nlayout = "Claude Code"\n'
        'include = ["MEMORY.md", "**/*.txt"]\nexclude = ["old/"]\n'
    )
    assert (repo.open().layout, texts(repo.open().entries())) == ("claude-code", ["A", "B"])


def test_settings_for_a_project_reach_its_memory_folder(repo, configure):
    repo.commit({**PROJECT, "memory/a.md": "- A\n", "memory/b.md": "- B\n"})
    configure(f'[memory."{repo.path}"]\nexclude = ["b.md"]\n')
    assert texts(repo.open().entries()) == ["A"]


def test_an_unknown_layout_lists_the_known_ones(repo, configure):
    configure('layout = "mem0"\n')
    ran = repo.memtui("ls")
    assert ran.status == 2 and "'mem0'" in ran.err and "claude-code, cline" in ran.err


def test_a_huge_folder_is_turned_down_before_anything_is_copied(
    tmp_path, home, monkeypatch, configure
):
    monkeypatch.setattr(locate, "MOST_NOTES", 2)
    big = folder(tmp_path / "big", {f"{n}.md": "- x\n" for n in range(3)})
    for path in (big, home):
        with pytest.raises(MemtuiError, match="does not look like a memory"):
            Memory(path)
    assert os.listdir(home) == [".gitconfig"]
    configure(f'[memory."{big}"]\nlayout = "markdown"\n')
    assert len(Memory(big).entries()) == 3


def test_agents_lists_every_memory_once_and_opens_none(home, tmp_path, configure):
    assert "No memories" in memtui("agents").out
    for name in ("native", "openclaw", "letta"):
        folder(home / SAMPLES[name].place, SAMPLES[name].files)
    claude = claude_memory(home / ".claude", "/srv/shop")
    (home / ".claude/projects/-empty/memory").mkdir(parents=True)
    configured = folder(tmp_path / "configured", SAMPLES["diffmem"].files)
    configure(f'[memory."{configured}"]\npeople = ["Mara"]\n[memory."/gone"]\npeople = []\n')
    os.utime(claude / "MEMORY.md", (4e9, 4e9))

    found = memtui("agents", "--json").json["agents"]
    assert (found[0]["path"], found[0]["files"]) == (str(claude), 1)
    layouts = sorted(memory["layout"] for memory in found)
    assert layouts == ["claude-code", "diffmem", "letta", "native", "openclaw"]
    assert not (home / ".local").exists()

    opened = Memory(folder(tmp_path / "opened", {"a.md": "- A\n"})).root
    assert opened in [memory.path for memory in Memory.discover()]


@pytest.mark.parametrize("name", ["claude-code-in-project", "serena", "cline"])
def test_a_memory_inside_a_project_opens_from_anywhere_in_it(repo, monkeypatch, name):
    sample = SAMPLES[name]
    repo.commit(PROJECT | sample.files)
    monkeypatch.chdir(repo.path / "docs")
    memory = Memory()
    assert (memory.root, memory.layout) == (repo.path / sample.prefix, sample.layout)
    assert [found.path for found in Memory.discover()] == [memory.root]


def test_a_command_says_which_of_several_it_took(repo, monkeypatch):
    repo.commit(SAMPLES["serena"].files | {"memories/holiday.md": "- Lisbon\n"})
    monkeypatch.chdir(repo.path)
    assert memtui("ls").err == ""
    repo.commit(SAMPLES["cline"].files)
    said = memtui("ls").err
    assert re.match(r"Using \S+/.serena/memories. Also here: \S+/memory-bank. Choose", said)
    assert memtui("-C", "memory-bank", "ls").err == ""


@pytest.mark.parametrize(
    ("variable", "place", "layout"),
    [
        ("HERMES_HOME", "memories", "hermes"),
        ("HERMES_HOME", "profiles/coder/memories", "hermes"),
        ("CODEX_HOME", "memories", "codex"),
        ("GEMINI_CLI_HOME", ".gemini/tmp/shop/memory", "gemini"),
        ("SERENA_HOME", "memories/global", "serena"),
        ("CLAUDE_CONFIG_DIR", "agent-memory/reviewer", "claude-code"),
        ("OPENCLAW_WORKSPACE_DIR", "", "openclaw"),
        ("OPENCLAW_STATE_DIR", "workspace", "openclaw"),
        ("HOME", ".openclaw-work/workspace", "openclaw"),
    ],
)
def test_a_home_that_was_moved_is_listed_and_known(tmp_path, monkeypatch, variable, place, layout):
    monkeypatch.setenv(variable, str(tmp_path / "moved [1]"))
    root = folder(tmp_path / "moved [1]" / place, {"MEMORY.md": "A fact\n"})
    assert [(found.path, found.layout) for found in Memory.discover()] == [(root, layout)]


def test_an_agents_settings_lead_to_the_projects_memory(repo, home, monkeypatch):
    repo.commit(PROJECT)
    monkeypatch.chdir(repo.path)
    gemini = {"projects.json": json.dumps({"projects": {str(repo.path): "shop"}})}
    folder(home / ".gemini", gemini | {"tmp/shop/memory/MEMORY.md": "- A\n", "GEMINI.md": "- B\n"})
    assert Memory().root == home / ".gemini/tmp/shop/memory"
    assert [found.layout for found in Memory.discover()] == ["gemini", "gemini"]

    shutil.rmtree(home / ".gemini")
    folder(home, {"notes/MEMORY.md": "- C\n", "diary/a.md": "- D\n", ".claude/settings.json": "{"})
    repo.write({".claude/settings.local.json": '{"autoMemoryDirectory": "~/diary"}'})
    with pytest.raises(NoMemoryError):
        Memory()
    folder(home, {".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}'})
    assert (Memory().root, Memory().layout) == (home / "notes", "claude-code")


def test_an_index_in_a_code_project_brings_logs_and_new_notes_but_no_manual(repo, monkeypatch):
    index = {"MEMORY.md": "- [[notes/ci]]\n- [[docs/ops]]\n", "docs/ops.md": "- Ops\n"}
    notes = {"notes/ci.md": "- Linked\n", "notes/new.md": "- New\n", "logs/day.md": "- Log\n"}
    repo.commit(PROJECT | index | notes)
    monkeypatch.chdir(repo.path)
    assert set(Memory().files()) == {*index, *notes}
