from pathlib import Path

import pytest

from memtui.config import Config, load_config
from memtui.errors import MemtuiError, NewerFormatError

STORED = (Path(__file__).parent / "fixtures/formats/config-1.toml").read_text()


def test_no_file_means_the_defaults():
    assert load_config() == Config()


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_the_stored_format_opens_however_it_was_saved(configure, home, encoding, newline):
    configure("").write_bytes(STORED.replace("\n", newline).encode(encoding))
    usual = {"dream_patterns": ("^Nightly",), "checks_off": ("orphan",)}
    assert load_config(home) == Config(**usual, people=("ines@example.com",))
    own = Config(**usual, layout="markdown", exclude=("drafts/",), people=("Tomo",))
    assert load_config(home / "work-memory") == own


def test_a_newer_format_is_refused(configure):
    configure("version = 2\nfuture = true")
    with pytest.raises(NewerFormatError):
        load_config()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("people = [", "not valid TOML"),
        ("peeple = []", "unknown setting 'peeple'"),
        ("people = [1]", "list of strings"),
        ("layout = 3", "must be a string"),
        ('version = "1"', "whole number"),
        ('dream_patterns = ["("]', "bad dream pattern"),
        ('memory = "x"', "takes tables"),
    ],
)
def test_a_bad_setting_names_its_cause(configure, text, cause):
    path = configure(text)
    with pytest.raises(MemtuiError, match=cause) as raised:
        load_config()
    assert str(path) in raised.value.message
