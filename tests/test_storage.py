import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from memtui.dream.proposal_file import load_dream
from memtui.errors import DamagedFileError, NewerFormatError, NotFoundError
from memtui.storage import load_json, replace_file, resolve_id, save_json

PROPOSALS = (Path(__file__).parent / "fixtures/formats/proposals-1.json").read_text()


@pytest.mark.parametrize("name", ["kept.json", "kept.json.gz"])
def test_a_saved_file_is_private_and_versioned(tmp_path, name):
    path = tmp_path / name
    path.touch(0o644)
    save_json(path, 2, {"text": "部署"})
    assert load_json(path, 2, dict) == {"text": "部署"}
    assert (path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [path])
    with pytest.raises(NewerFormatError):
        load_json(path, 1, dict)


def test_a_file_that_the_user_edits_keeps_its_mode(tmp_path):
    (path := tmp_path / "config.toml").touch(0o640)
    replace_file(path, b"x")
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b"[]", "it should be an object, not a list"),
        ("a.json", b'{"version": "1"}', "version must be a whole number"),
        ("a.json", b'{"version": 1}', "it lacks 'text'"),
        ("a.json", b'{"version": 1', "line 1 column 14"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.json.gz", b"{}", "cannot be unpacked"),
    ],
    ids=range(6),
)
def test_damage_is_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DamagedFileError, match=cause):
        load_json(tmp_path / name, 1, lambda stored: stored["text"])


def leaves(value, path=()):
    if not (value and isinstance(value, dict | list)):
        return [path]
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return [leaf for key, item in items for leaf in leaves(item, (*path, key))]


def test_a_wrong_type_anywhere_in_the_proposals_is_named_with_its_place(tmp_path):
    path = tmp_path / "proposals.json"
    for *way, last in leaves(json.loads(PROPOSALS))[1:]:
        data = json.loads(PROPOSALS)
        reduce(getitem, way, data)[last] = 1.5
        path.write_text(json.dumps(data))
        with pytest.raises(DamagedFileError, match=rf"{last}\]? should be .*, not a number"):
            load_dream(path)


def test_an_id_may_be_shortened_while_it_names_one_thing():
    one, other = ["one"], ["other"]
    known = {"abcd01": one, "abcd02": other, "ffff01": one, "ffff02": one, "ab": other}
    assert [resolve_id(name, known, "thing", "") for name in ("ffff", "ab")] == [one, other]
    for name, cause in (("abcd", "More than one thing"), ("fff", "No thing"), ("", "No thing")):
        with pytest.raises(NotFoundError, match=cause):
            resolve_id(name, known, "thing", "")
