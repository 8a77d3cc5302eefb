"""Any folder of Markdown."""

from pathlib import PurePosixPath

from memtui.notes.layout import Layout

MARKDOWN = Layout(
    "markdown",
    recognise=lambda folder: True,
    index=("MEMORY.md", "index.md"),
    wiki_index=False,
    # As in most wikis, `[[name]]` finds name.md in any folder.
    note_name=lambda document: PurePosixPath(document.path).stem,
    # Making a MEMORY.md would turn the folder into a native memory.
    default_note=lambda text: "notes.md",
)
