"""One declaration per agent's layout, tried in order."""

from memtui.notes.layout import Layout

NATIVE = Layout("native", lambda paths: "MEMORY.md" in paths)
MARKDOWN = Layout("markdown", lambda paths: True)
LAYOUTS = (NATIVE, MARKDOWN)
