import pytest

NOTE = "\ufeff---\r\nname: tea\r\ndescription:{}\r\ntype:  user\r\n---\r\nLikes tea\r\n"
INDEX = "- [Tea](tea.md) — {}\n- [Cups](tea.md) — another hook\n"


@pytest.mark.parametrize("old", [" Likes black tea", " >-\r\n  Likes black\r\n  tea"])
def test_only_the_description_and_its_echo_change_and_undo_takes_it_back(repo, old):
    repo.commit({"tea.md": NOTE.format(old), "MEMORY.md": INDEX.format("Likes black tea")})
    before = repo.files()
    ran = repo.memtui("describe", "tea.md", "--text", "Tea: green\nonly")
    assert "Description of tea.md: Tea: green only" in ran.out
    assert repo.read("tea.md") == NOTE.format(' "Tea: green only"')
    assert repo.read("MEMORY.md") == INDEX.format("Tea: green only")
    repo.open().undo()
    assert repo.files() == before


def test_bad_input_names_its_cause(repo):
    repo.commit({"tea.md": NOTE.format(" Tea"), "bare.md": "description: no front matter\n"})
    for file, text, cause in [
        ("tea.md", " ", "cannot be empty"),
        ("bare.md", "New", "has no description"),
        ("../tea.md", "New", "no file"),
        ("gone", "New", "not a memory file"),
    ]:
        ran = repo.memtui("describe", file, "--text", text)
        assert (ran.status, cause in ran.err) == (2, True)
