from pathlib import Path

import pytest

import memtui


@pytest.fixture(autouse=True)
def this_memtui(monkeypatch):
    """Git starts the merge driver as a new process, which must be the code under test."""
    monkeypatch.setenv("PYTHONPATH", str(Path(memtui.__file__).parent.parent))
