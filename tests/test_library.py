import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import memtui
from memtui import Memory
from memtui.demo.build import build_demo
from tests import surface

PROMISED = Path(__file__).parent / "fixtures" / "surface.txt"


def test_the_examples_in_the_manual(home):
    build_demo(home / "larkspur")
    # To doctest, a closing fence would be more expected output.
    examples = doctest.DocTestParser().get_doctest(
        surface.MANUAL.replace("```", ""), {}, "library.md", None, 0
    )
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted) == (0, surface.MANUAL.count(">>> "))


def test_the_manual_names_the_whole_surface():
    names = [*surface.members(), *memtui.__all__]
    assert [
        n for n in names if f"`{n}`" not in surface.MANUAL and f"`{n}(" not in surface.MANUAL
    ] == []
    table = surface.MANUAL.partition("## Memory")[2].partition("`help(")[0]
    assert set(re.findall(r"`([a-z_]+)[(`]", table)) - {"with"} == set(surface.members())


def test_the_attributes_in_the_manual_exist(home):
    memory = Memory(build_demo(home / "demo")).pinned()
    examples = {"ref": memory.search("release train")[0], "run": memory.runs()[-1], "text": "Hello"}
    for source, names in surface.attributes().items():
        if source in memtui.__all__:
            kind = getattr(memtui, source)
            present = [*dir(kind), *kind.__annotations__]
        else:
            present = dir(eval(f"memory.{source}", {"memory": memory, **examples}))
        assert set(names) - set(present) == set(), source


def test_nothing_that_was_promised_has_gone(home):
    """MEMTUI_PROMISE=1 adds what is new to the promises. Nothing takes a line out."""
    listed = (f"attribute {of}.{n}" for of, names in surface.attributes().items() for n in names)
    present = {*surface.library(), *listed, *surface.command_line(), *surface.json_keys(home)}
    promised = set(PROMISED.read_text().splitlines())
    if os.environ.get("MEMTUI_PROMISE"):
        promised |= present
        PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised)))
    assert promised
    assert sorted(promised - present) == []


def test_the_library_never_imports_textual(home):
    program = """
import pathlib, sys
from memtui import *
assert "typer" not in sys.modules
from memtui.demo.build import build_demo
memory = Memory(build_demo(pathlib.Path("demo")))
memory.queue(), memory.check(), memory.conflicts(), memory.dream(), memory.ask("release day")
memory.plan_revert(memory.runs()[-1]).preview(), memory.add("Hello", dry_run=True)
print(*(name for name in sys.modules if name.startswith(("textual", "memtui.tui"))))
"""
    root = str(Path(memtui.__file__).parent.parent)
    done = subprocess.run(
        [sys.executable, "-c", program],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": root},
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "\n", "")


def test_an_unknown_name_is_an_attribute_error():
    assert set(memtui.__all__) < set(dir(memtui))
    with pytest.raises(AttributeError, match="no attribute 'Memroy'"):
        _ = memtui.Memroy
