"""Reading works, or says why not, whatever the repository and git's settings are like."""

import pytest

from tests.repos import Repo, memtui, texts

READING = [
    *(["ls"], ["ls", "--removed"], ["ls", "--at", "7d"], ["diff"], ["diff", "30d"], ["runs"]),
    *(["diff", "--format", "md"], ["report"], ["report", "--first-week", "--format", "csv"]),
]
HOSTILE = {
    "diff.noprefix": "true",
    "color.ui": "always",
    "core.quotepath": "true",
    "diff.external": "false",
    "diff.renames": "copies",
    "diff.relative": "true",
    "diff.context": "0",
    "diff.suppressBlankEmpty": "true",
    "diff.mnemonicPrefix": "true",
    "log.showSignature": "true",
    "format.pretty": "oneline",
    "core.abbrev": "5",
    "commit.gpgsign": "true",
    "gpg.program": "false",
    "i18n.logOutputEncoding": "UTF-16",
    "diff.md.textconv": "false",
    "trailer.separators": "=",
    "core.commentChar": "M",
}


def fill(repo, path="MEMORY.md"):
    first = repo.commit({path: "# 记忆\n\n- Port is 80\n- Use bun\n"})
    repo.commit({path: "# 记忆\n\n- Port is 443\n"}, "Tidy\n\nMemtui-Action: dream", "2026-10-06")
    return first


def assert_audit_works(repo, first, path="MEMORY.md"):
    assert [repo.memtui(*command).status for command in READING] == [0] * len(READING)
    assert repo.memtui("flag", "--", f"{path}:3", "wrong").status == 0
    memory = repo.open()
    assert memory.blame(f"{path}:3")[0].commit.hash == first
    assert memory.report().rate.wrong == 1


def test_browsing_changes_nothing(repo):
    fill(repo)
    repo.write({"MEMORY.md": "- Port is 8443\n", "new.md": "- Untracked\n"})

    def everything():
        files = (path for path in repo.path.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    before = everything()
    for command in (*READING, ["blame", "new.md:1"], ["flag", "new.md:1", "ok", "--dry-run"]):
        assert repo.memtui(*command, "--json").status == 0
    memory = repo.open()
    assert memory.queue().items and memory.days() and memory.raw_diff("30d")
    assert everything() == before


def test_a_missing_path_is_named(tmp_path):
    ran = memtui("-C", tmp_path / "nowhere", "ls")
    assert (ran.status, ran.out) == (2, "")
    assert "nowhere" in ran.err


def test_an_empty_repository(repo):
    assert [repo.memtui(*command).status for command in READING] == [0] * len(READING)
    memory = repo.open()
    assert (memory.queue().items, memory.days(), memory.raw_diff()) == ([], [], "")
    repo.write({"MEMORY.md": "- First\n"})
    memory.flag("MEMORY.md:1", "ok")
    repo.commit({})
    assert memory.verdict("MEMORY.md:1").value == "ok"


def test_a_shallow_clone_says_so_until_it_is_deepened(repo, tmp_path):
    first = fill(repo)
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    assert "shallow" in clone.memtui("blame", "MEMORY.md:3").err
    assert_audit_works(clone, repo.head)
    clone.git("fetch", "-q", "--unshallow")
    assert clone.open().blame("MEMORY.md:3")[0].commit.hash == first
    assert clone.open().verdict("MEMORY.md:3").value == "wrong"


def test_a_detached_head(repo):
    first = fill(repo)
    assert repo.open().branch() == "main"
    repo.git("checkout", "-q", "--detach")
    assert repo.open().branch() is None
    assert_audit_works(repo, first)


def test_commit_dates_from_1970_and_the_far_future(repo):
    first = fill(repo)
    for seconds in (0, 10**14):
        repo.write({"odd.md": f"- At {seconds}\n"})
        repo.git("add", "odd.md")
        repo.git("commit", "-qm", "dream: odd", env={"GIT_COMMITTER_DATE": f"@{seconds} +0000"})
    assert_audit_works(repo, first)
    assert len(repo.open().days()) == 4


def test_no_git_identity(repo, home):
    first = fill(repo)
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert_audit_works(repo, first)


def test_a_sha256_repository(tmp_path):
    repo = Repo.create(tmp_path / "long", "--object-format=sha256")
    assert_audit_works(repo, fill(repo))


def test_a_linked_worktree_shares_its_verdicts(repo, tmp_path):
    first = fill(repo)
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert_audit_works(Repo(tmp_path / "linked"), first)
    assert repo.open().verdict("MEMORY.md:3").value == "wrong"


def test_memories_in_two_folders_of_one_repository_stay_apart(repo):
    first = fill(repo, "one/MEMORY.md")
    fill(repo, "two/MEMORY.md")
    assert_audit_works(Repo(repo.path / "one"), first)
    assert Repo(repo.path / "two").open().report().rate.reviewed == 0


@pytest.mark.parametrize(
    "name",
    ["a b.md", 'it\'s "x".md', "笔记/部署.md", "-rf.md", "a:1[*].md", "a\nb.md", "\udcff.md"],
)
def test_odd_file_names(repo, name):
    assert_audit_works(repo, fill(repo, name), name)


def test_hostile_git_settings_change_no_answer(repo, monkeypatch, tmp_path):
    first = fill(repo, "笔记.md")

    def answers():
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / str(len(repo.git("config", "-l")))))
        raw = repo.open().raw_diff("HEAD~1")
        return [repo.memtui(*command, "--json").out for command in READING], raw

    repo.write({"fresh.md": "- New\n", ".gitattributes": "*.md diff=md\n"})
    before = answers()
    for name, value in HOSTILE.items():
        repo.git("config", name, value)
    assert answers() == before
    assert_audit_works(repo, first, "笔记.md")


def test_autocrlf_makes_no_change(repo, tmp_path):
    first = fill(repo)
    clone = repo.clone(tmp_path / "windows", "--config", "core.autocrlf=true")
    assert "\r\n" in clone.read("MEMORY.md")
    assert clone.open().diff("HEAD") == []
    assert clone.open().days()[-1].date.day == 6
    assert_audit_works(clone, first)


def test_binary_files_and_symlinks_are_left_out(repo, tmp_path):
    (tmp_path / "outside.md").write_text("- Private\n")
    (repo.path / "link.md").symlink_to(tmp_path / "outside.md")
    repo.write({"image.png": bytes(range(256)), "binary.md": bytes(range(256))})
    assert_audit_works(repo, fill(repo))
    assert texts(repo.open().entries()) == ["Port is 443"]
    assert "Skipped binary.md: it is a binary file" in repo.memtui("ls").err


def test_markup_and_escapes_stay_text(repo):
    text = "Ends with [/END] \x1b[2J\x9b31m"
    repo.commit({"MEMORY.md": f"- {text}\n"}, "dream: \x1b[2J", author="A\x1b[2Jgent")
    repo.open().flag("MEMORY.md:1", "wrong", "\x1b[2J")
    for command in (*READING, ["blame", "MEMORY.md:1"]):
        for style in ([], ["--json"]):
            assert not {"\x1b", "\x9b"} & set(repo.memtui(*command, *style).out)
    assert repo.memtui("ls", "--json").json["entries"][0]["text"] == text
