"""Snapshots to merge."""

from memtui.notes.layout import Layout
from memtui.notes.snapshot import Snapshot

LAYOUT = Layout("any", lambda paths: True)


def snapshot(files):
    data = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    return Snapshot.of(LAYOUT, data)


def contents(side):
    return {path: side.data(path) for path in side.files}
