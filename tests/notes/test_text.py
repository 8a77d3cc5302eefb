import pytest

from memtui.notes.display import visible
from memtui.notes.text import normal, short_hash, terms


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use  bun, not npm", "Use bun; not npm."),
        ("Use **bun** for _all_ scripts", "Use bun for all scripts"),
        ("Deploy — on Friday", "Deploy - on Friday"),
        ("部署（蓝绿），每晚。", "部署 (蓝绿), 每晚"),
        ("ＡＰＩ ｖ２", "API v2"),
        ("“quoted”", '"quoted"'),
        ("cafe\u0301", "café"),
    ],
)
def test_formatting_is_no_difference(first, second):
    assert normal(first) == normal(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Needs >=3.11", "Needs <3.11"),
        ("Run git branch -d", "Run git branch -D"),
        ("Offset is 5", "Offset is -5"),
        ("Run `a b`", "Run `a  b`"),
        ("Run `make`", "Run make"),
        ("x != y", "x = y"),
        ("Costs 1.5", "Costs 15"),
        ("Costs 1,000", "Costs 1.000"),
        ("Edit .env", "Edit env"),
        ("Use C++", "Use C"),
        ("Call __init__", "Call init"),
    ],
)
def test_a_sign_a_case_or_code_is_a_difference(first, second):
    assert normal(first) != normal(second)


def test_terms_are_stems_and_chinese_pairs():
    assert terms("Deploys deployed") == ["deploy", "deploy"]
    assert terms("用 bun 部署它") == ["用", "bun", "部署", "署它"]


def test_the_hash_behind_stored_ids_never_changes():
    assert short_hash("a.md", "Use bun", 0) == "605f2335e5"


def test_nothing_can_steer_a_terminal_or_stay_unseen():
    assert visible("\x1b[31mred\x07\u202e") == "␛[31mred␇‹U+202E›"
    assert visible("ok" + "".join(chr(0xE0000 + ord(c)) for c in "hi")) == "ok‹hidden: hi›"
    assert visible("👩‍🔬 می‌خواهم") == "👩‍🔬 می‌خواهم"
