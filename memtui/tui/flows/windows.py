"""Ask which days an audit or an error rate should cover."""

from typing import TYPE_CHECKING

from memtui.notes.display import count
from memtui.tui.view import UnavailableError

if TYPE_CHECKING:
    from memtui.tui.app import MemtuiApp


async def choose_window(app: "MemtuiApp", title: str, usual: str) -> None:
    """Audit and Health share the choice. `usual` names having no window."""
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
            window = None
        case "f" | "i" as key:
            window = memory.window(first_week=True, skip_import=key == "i")
        case "l":
            window = memory.window("6d", "today")
        case "d":
            fields = [Field("From", example="2026-10-05, or 14d"), Field("To", example="today")]
            if not (days := await app.ask(Form("Entries first written", fields))):
                return
            window = memory.window(days[0] or None, days[1] or None)
        case _:
            return
    app.session.window = window
    app.mark_stale()
    await app.loader.reload()
