"""Ask which days an audit or an error rate should cover."""

from typing import TYPE_CHECKING, NamedTuple

from memtui.audit.cohort import Window
from memtui.tui.render.text import count
from memtui.tui.view import UnavailableError

if TYPE_CHECKING:
    from memtui.tui.app import MemtuiApp


class Chosen(NamedTuple):
    window: Window | None


async def choose_window(app: "MemtuiApp", title: str, usual: str) -> Chosen | None:
    """`usual` names the choice of no window."""
    from memtui.tui.widgets.dialogs import Choice, Field, Form

    memory = app.session.memory
    if not memory.history_ready():
        raise UnavailableError("That must wait until the history is read")
    options = {"n": usual, "f": "The first week"}
    if imported := memory.first_week().import_size:
        options["i"] = f"The first week, less the first commit's {count(imported, 'entry')}"
    options |= {"l": "The last seven days", "d": "Other days…"}
    match await app.ask(Choice(title, options)):
        case "n":
            return Chosen(None)
        case "f" | "i" as key:
            return Chosen(memory.window(first_week=True, skip_import=key == "i"))
        case "l":
            return Chosen(memory.window("6d", "today"))
        case "d":
            fields = [Field("From", example="2026-10-05, or 14d"), Field("To", example="today")]
            if days := await app.ask(Form("Entries first written", fields)):
                return Chosen(memory.window(days[0] or None, days[1] or None))
    return None
