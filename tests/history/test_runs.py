import pytest

from memtui.errors import NotFoundError


def runs(repo):
    return [[commit.hash for commit in run.commits] for run in repo.open().runs()]


def note(repo, subject, time="12:00", author="Agent"):
    return repo.commit(
        {"a.md": f"- {time} {subject!r}\n"}, subject, f"2026-10-05T{time}:00", author
    )


def test_dreams_are_known_by_their_signs_and_not_by_a_keyword(repo):
    ordinary = ["Ignore DREAMS.md", "refactor: consolidate load_token()", "chore(memory): log"]
    signs = ["dream: tidy", "consolidate(dedupe): x", "chore(memory-flush): x", "fix(defrag): x"]
    signs.append("Tidy\n\nMemtui-Action: dream")
    for subject in ordinary:
        note(repo, subject)
    dreams = [note(repo, subject, f"{13 + n}:00") for n, subject in enumerate(signs)]
    dreams.append(note(repo, "Update", "20:00", "Reflection Subagent"))
    assert runs(repo) == [[dream] for dream in dreams]


def test_a_run_ends_after_ten_minutes_or_another_commit(repo):
    one = [note(repo, "dream: a", "01:00"), note(repo, "dream: b", "01:09")]
    late = note(repo, "dream: c", "01:20")
    note(repo, "notes", "01:21")
    assert runs(repo) == [one, [late]]
    interrupted = note(repo, "dream: d", "01:22")
    assert runs(repo) == [one, [late], [interrupted]]


def test_patterns_can_be_configured(repo, configure):
    nightly = note(repo, "Nightly cleanup")
    assert runs(repo) == []
    configure('dream_patterns = ["^Nightly"]')
    assert runs(repo) == [[nightly]]


def test_a_run_is_summarised_from_its_diff(repo):
    repo.commit({"a.md": "- Use bun\n- Deploy on Friday\n"})
    dream = repo.commit({"a.md": "- Use bun\n"}, "dream: add deploy notes")
    (run,) = repo.memtui("runs", "--json").json["runs"]
    assert (run["commits"], run["summary"]) == ([dream], "1 removed")
    assert repo.open().run(run["id"]).why == run["why"]


def test_any_commit_or_range_can_be_treated_as_a_run(repo):
    commits = [repo.commit({f"{name}.md": f"- {name}\n"}) for name in "abc"]
    memory = repo.open()
    assert [change.entry.text for change in memory.changes(commits[0][:8])] == ["a"]
    assert [change.entry.text for change in memory.changes("HEAD~2..")] == ["b", "c"]
    for name in ("HEAD..HEAD~1", "nothing", "--all"):
        with pytest.raises(NotFoundError):
            memory.run(name)
