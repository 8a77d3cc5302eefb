"""Links, the index, the size of notes, and paths into the project."""

import pytest

from memtui import Memory
from memtui.checks import links
from tests.repos import Repo

INDEX = "# Memory\n\n## Index\n\n"


@pytest.fixture
def claude(home):
    """Open a Claude Code memory that has this index."""

    def opened(index):
        folder = home / ".claude/projects/-shop/memory"
        folder.mkdir(parents=True)
        (folder / "MEMORY.md").write_text(index)
        return Memory(folder)

    return opened


def test_a_broken_link_and_an_orphan_each_have_a_fix(repo):
    repo.commit(
        {"MEMORY.md": f"{INDEX}- [[kept]]\n- [[gone]]\n", "kept.md": "- A\n", "extra.md": "- B\n"}
    )
    memory = repo.open()
    findings = memory.check()
    assert [(f.code, f.place) for f in findings] == [
        ("broken-link", "MEMORY.md:6"),
        ("orphan", "extra.md:1"),
    ]
    for finding in findings:
        memory.fix(finding)
    assert repo.read("MEMORY.md") == f"{INDEX}- [[kept]]\n- [[extra]]\n"
    assert memory.check() == []


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        (
            "See [[Team_Notes|us]] and [[Team_Notes]]",
            "See [[team/team-notes|us]] and [[team/team-notes]]",
        ),
        ("See [us](team-notes.md#top)", "See [us](../team/team-notes.md#top)"),
        ("See [[old]]", "See [[new]]"),
        ("See [[gone|the plan]] first", "See the plan first"),
        ("See [the plan](gone.md) first", "See the plan first"),
    ],
)
def test_a_link_is_mended_if_its_file_can_be_found(repo, found, text, mended):
    repo.commit({"team/team-notes.md": "- Ann leads\n", "old.md": "- Bob tests\n"})
    files = {"old.md": None, "new.md": "- Bob tests\n", "x/a.md": f"- {text}\n"}
    repo.open().fix(*found("broken-link", files))
    assert repo.read("x/a.md") == f"- {mended}\n"


def test_what_is_no_broken_link(found):
    text = (
        "- [a](https://example.com/x) [b](#top) [c](sql/q.sql) [d](sql) [e](ignored.txt)\n"
        "- `[[code]]`, if [[ -f x ]], [[1, 2]], [[<name>]]\n"
    )
    files = {"a.md": text, "sql/q.sql": "", ".gitignore": "ignored.txt", "ignored.txt": ""}
    assert found("broken-link", files) == []


def test_links_into_one_missing_folder_are_one_finding(found):
    (finding,) = found("broken-link", {"a.md": "".join(f"- [[wiki/p{n}]]\n" for n in range(6))})
    assert (len(finding.entries), finding.fix) == (6, None)
    assert "wiki/" in finding.message


def test_what_is_no_orphan(found):
    files = {
        "MEMORY.md": f"{INDEX}- [[a]]\n- Details are in `c.md`, and one note each in people/\n",
        "a.md": "- See [b](deep/b.md)\n",
        **dict.fromkeys(("deep/b.md", "c.md", "people/ann.md", "README.md", "logs/x.md"), "- A\n"),
        "lonely.md": "- Only [[lonely]] links here\n",
    }
    assert [finding.path for finding in found("orphan", files)] == ["lonely.md"]


def test_an_index_that_links_nothing_makes_one_finding_of_its_orphans(repo, found):
    files = {"MEMORY.md": "- Use bun\n", **dict.fromkeys(("a.md", "b.md", "c.md"), "- A\n")}
    (finding,) = found("orphan", files)
    assert (finding.severity, finding.places) == ("info", ("a.md:1", "b.md:1", "c.md:1"))
    repo.open().fix(finding)
    assert found("orphan") == []
    assert len(found("orphan", {"MEMORY.md": INDEX})) == 3


def test_one_form_filled_in_many_times_is_no_catch_all(found):
    records = "".join(f"## Shop {n}\n- Town: t{n}x\n- Owner: o{n}x\n" for n in range(60))
    assert found("catch-all", {"shops.md": records}) == []


def test_a_missing_index_can_be_made(repo, found, configure):
    assert found("missing-index", {"a.md": "- A\n", "b.md": "- B\n"}) + found("orphan") == []
    configure('layout = "native"')
    repo.open().fix(*found("missing-index"))
    assert [entry.links for entry in repo.open().entries()[:2]] == [["a"], ["b"]]
    assert repo.open().check() == []


def test_an_overflowing_index_names_what_the_agent_never_sees(claude):
    lines = ["# Memory", "", "- Port is 80", *(f"- Fact {n}" for n in range(197))]
    memory = claude("\n".join([*lines, "- Port is now 443\n"]))
    findings = {finding.code: finding for finding in memory.check()}
    assert findings.keys() == {"index-overflow", "contradiction"}
    assert findings["index-overflow"].line == memory.loads()[0].cut.start == 201
    assert "Port is now 443" in findings["index-overflow"].message


def test_the_limit_counts_characters_and_not_bytes(claude):
    memory = claude(("語" * 100 + "\n") * 100)
    assert memory.check() == []
    assert memory.loads()[0].measures[0].share == pytest.approx(0.4, abs=0.01)


def test_a_nearly_full_index_says_what_it_costs(claude):
    memory = claude("".join(f"- Fact {n}\n" for n in range(180)))
    (finding,) = memory.check()
    assert finding.code == "index-bloat"
    assert f"{memory.loads()[0].tokens} tokens" in finding.message


def test_a_note_with_no_topic_outgrows_it_sooner(found):
    def facts(count):
        return "".join(f"- Fact number {n}\n" for n in range(count))

    rows = "| a | b |\n|---|---|\n" + "".join(f"| row {n} | x |\n" for n in range(150))
    files = {"misc.md": facts(40), "ci.md": facts(40), "deploys.md": facts(150), "t.md": rows}
    assert [finding.path for finding in found("catch-all", files)] == ["deploys.md", "misc.md"]


def test_a_dead_path_names_the_commit_that_deleted_it(repo, tmp_path):
    project = Repo.create(tmp_path / "project")
    project.commit({"scripts/ship.sh": "ship", "src/old.py": "x = 1\n" * 9, "src/app.py": "app"})
    deletion = project.commit({"scripts/ship.sh": None})
    (project.path / "scripts").rmdir()
    project.commit({"src/old.py": None, "src/new.py": "x = 1\n" * 9})
    text = (
        "- Deploy with scripts/ship.sh.\n- 入口是src/old.py文件\n"
        "- See src/app.py and/or other/repo.py\n- scripts/ship.sh was removed\n"
    )
    repo.commit({"a.md": text})
    memory = repo.open()
    assert memory.check() == []
    deleted, renamed = memory.check(project.path)
    assert (deleted.code, deleted.places) == ("dead-path", ("a.md:1",))
    assert deletion[:7] in deleted.message
    memory.fix(renamed)
    assert memory.entry("a.md:2").text == "入口是src/new.py文件"


def test_a_project_without_history(repo, tmp_path):
    (tmp_path / "project/src").mkdir(parents=True)
    repo.commit({"a.md": "- See src/gone.py, not other/repo.py\n"})
    (finding,) = repo.open().check(tmp_path / "project")
    assert finding.message == "The project has no src/gone.py"


def test_links_into_a_folder_that_was_never_memory_are_quiet(repo, found):
    links = "".join(f"- [Page {n}](wiki/p{n}.md)\n" for n in range(4))
    text = f"{links}- [All](wiki)\n- [Code](src/a.py#L3)\n- [Plan](ops/plan.md)\n"
    assert [finding.line for finding in found("broken-link", {"a.md": text})] == [7]
    repo.commit({"wiki/p0.md": "- A\n"})
    lines = {e.line for f in found("broken-link", {"wiki/p0.md": None}) for e in f.entries}
    assert {1, 2, 3, 4} <= lines


def test_an_index_that_names_notes_by_path_needs_no_links(found):
    files = {"MEMORY.md": "- Hosts are in `a.md`\n", "a.md": "- A\n", "b.md": "- B\n"}
    assert [finding.path for finding in found("orphan", files)] == ["b.md"]
    assert found("orphan", {"c.md": "- C\n"}) == []


@pytest.mark.parametrize(("lines", "codes"), [(180, []), (220, ["index-bloat"])])
def test_a_size_that_is_only_advised_counts_once_it_is_passed(repo, lines, codes):
    repo.commit({"MEMORY.md": "".join(f"- Fact {n}\n" for n in range(lines))})
    assert [finding.code for finding in repo.open().check()] == codes


@pytest.mark.parametrize(
    ("text", "codes"),
    [("*(nothing yet)*", []), ("（暂无）", []), ("No squash merges on main", ["duplicate"])],
)
def test_an_empty_sections_placeholder_is_no_duplicate(repo, text, codes):
    repo.commit({"MEMORY.md": f"## Tools\n\n{text}\n\n## Habits\n\n{text}\n"})
    assert [finding.code for finding in repo.open().check()] == codes


def test_a_paragraph_is_not_read_again_for_each_of_its_broken_links(repo, monkeypatch):
    repo.commit({"MEMORY.md": "See " + " ".join(f"[[note-{n}]]" for n in range(200)) + "\n"})
    reads, find_links = [], links.find_links
    monkeypatch.setattr(links, "find_links", lambda text: reads.append(1) or find_links(text))
    assert "200 links in MEMORY.md lead to no file" in repo.memtui("check").out
    assert len(reads) < 10


def test_a_link_to_an_ignored_note_is_not_broken(repo):
    repo.commit(
        {"MEMORY.md": "- [[private]]\n", ".gitignore": "private.md\n", "private.md": "- A\n"}
    )
    assert "broken-link" not in repo.memtui("check").out


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("[a]: gone.md\n[b]: MEMORY.md", "[b]: MEMORY.md"),
        (
            "See [this](MEMORY.md) first\n[a]: gone.md\nand (then) go",
            "See [this](MEMORY.md) first\nand (then) go",
        ),
        ('Read [the `[x]` guide](gone.md "Ovens (old)") first', "Read the `[x]` guide first"),
    ],
)
def test_dropping_a_broken_link_takes_that_link_and_no_more(repo, found, text, left):
    (finding,) = found("broken-link", {"MEMORY.md": INDEX + "- [[a]]\n", "a.md": f"{text}\n"})
    repo.open().fix(finding)
    assert repo.read("a.md") == f"{left}\n"
