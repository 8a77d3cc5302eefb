import pytest

from memtui.errors import CancelledError
from tests.generated.accuracy import SIZE, git_misses, our_misses
from tests.generated.history import generate
from tests.generated.prose import STYLES
from tests.repos import Repo, find, texts

OTHERS = "- Priya owns pricing\n- The train leaves on Thursday\n"


def story(repo, words):
    memory = repo.open()
    return [(event.kind, event.commit.hash) for event in memory.blame(find(memory, words))]


def test_a_dream_moves_and_rewords_an_old_entry(repo):
    first = repo.commit(
        {"MEMORY.md": OTHERS + "- Run migrations with make db\n"}, when="2026-09-02"
    )
    files = {"MEMORY.md": OTHERS, "db.md": "- Always run migrations with make db\n"}
    dream = repo.commit(files, "dream: tidy")
    events = repo.memtui("blame", "db.md:1", "--json").json["events"]
    assert [(e["commit"], e["kind"], e["path"], e["writer"]) for e in events] == [
        (first, "added", "MEMORY.md", "session"),
        (dream, "reworded", "db.md", "dream"),
    ]
    assert events[0]["date"] == "2026-09-02T12:00:00+00:00"
    assert (events[0]["author"], events[0]["text"]) == ("Agent", "Run migrations with make db")


def test_removal_and_return(repo):
    first = repo.commit({"a.md": OTHERS + "- Use bun\n"})
    gone = repo.commit({"a.md": OTHERS})
    memory = repo.open()
    (removed,) = memory.removed()
    assert [event.kind for event in memory.blame(removed.id)] == ["added", "removed"]
    back = repo.commit({"b.md": "- Use bun.\n"})
    assert story(repo, "bun") == [("added", first), ("removed", gone), ("restored", back)]
    assert memory.removed() == []


def test_a_merge_has_both_origins(repo):
    first = repo.commit({"a.md": "- Ines owns billing\n"})
    second = repo.commit({"b.md": "- Alerts page Tomo at night\n"})
    merge = repo.commit({"a.md": "- Ines owns billing; alerts page Tomo at night\n", "b.md": None})
    assert story(repo, "Ines") == [("added", first), ("added", second), ("merged", merge)]


def test_the_same_text_twice_has_two_origins_even_after_a_rename(repo):
    first = repo.commit({"a.md": f"# A\n- No issues\n{OTHERS}# B\n"})
    second = repo.commit({"a.md": f"# A\n- No issues\n{OTHERS}# B\n- No issues\n"})
    repo.commit({"b.md": repo.read("a.md"), "a.md": None})
    memory = repo.open()
    assert [memory.blame(f"b.md:{line}")[0].commit.hash for line in (2, 6)] == [first, second]


def test_lineage_follows_both_parents_of_a_git_merge(repo):
    first = repo.commit({"a.md": OTHERS, "b.md": "- Port is 80\n"})
    repo.git("checkout", "-qb", "side")
    side = repo.commit({"b.md": "- Port is 443\n- Use bun\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"a.md": "- Priya owns pricing\n"})
    repo.git("merge", "-q", "side")
    assert story(repo, "bun") == [("added", side)]
    assert story(repo, "443") == [("added", first), ("reworded", side)]
    assert texts(repo.open().removed()) == ["The train leaves on Thursday"]


def test_an_uncommitted_entry_is_labelled_so(repo):
    first = repo.commit({"a.md": "- Port is 80\n"})
    repo.write({"a.md": "- Port is 443\n"})
    events = repo.memtui("blame", "a.md:1", "--json").json["events"]
    assert [(e["kind"], e["commit"]) for e in events] == [("added", first), ("reworded", None)]


def test_follow_finds_what_an_entry_has_become(repo):
    repo.commit({"a.md": OTHERS + "- Run migrations with make db\n"})
    repo.write({"new.md": "- Not committed\n"})
    memory = repo.open()
    pricing, train, migrations, fresh = memory.entries()
    files = {"a.md": "- Priya owns pricing\n", "new.md": "- Above\n- Not committed\n"}
    repo.commit(files | {"db.md": "- Always run migrations with make db\n"})
    followed = [memory.follow(entry) for entry in (pricing, train, migrations, fresh)]
    assert [entry and entry.place for entry in followed] == ["a.md:1", None, "db.md:1", "new.md:2"]


def test_history_loads_behind_the_entries_and_can_be_cancelled(repo):
    repo.commit({"a.md": OTHERS})
    memory, calls = repo.open().pinned(), []

    def cancel(done, total):
        raise CancelledError

    assert len(memory.entries()) == 2
    with pytest.raises(CancelledError):
        memory.load_history(cancel)
    assert not memory.history_ready()
    memory.load_history(lambda *counts: calls.append(counts))
    assert memory.history_ready()
    assert calls == [(0, 1)]


@pytest.mark.parametrize("style", STYLES)
def test_blame_finds_the_true_first_commit_in_generated_histories(tmp_path, scaled, style):
    for seed in range(201, 201 + scaled(10)):
        repo = Repo(tmp_path / str(seed))
        truth = generate(repo.path, seed=seed, style=style, **SIZE)
        ours, theirs = (len(misses(repo, truth)) for misses in (our_misses, git_misses))
        assert ours <= 0.03 * len(truth) < theirs
