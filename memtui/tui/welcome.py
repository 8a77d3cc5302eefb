"""With no memory in reach: offer those on this machine, and the demo."""

from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import App

from memtui.memory import Memory
from memtui.notes.display import count
from memtui.tui.render.text import day, folder
from memtui.tui.theme import use_theme
from memtui.tui.widgets.dialogs import Picker
from memtui.tui.widgets.modal import Dialog, key_of

DEMO = "The demo: an invented memory, with faults to find"


class Welcome(App[Path | str], inherit_bindings=False):
    """Answers with a path, or DEMO."""

    CSS_PATH = "memtui.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, theme: str) -> None:
        super().__init__()
        use_theme(self, theme)

    def on_mount(self) -> None:
        self.run_worker(self._offer())

    async def _offer(self) -> None:
        choices: dict[str, Path | str] = {}
        for found in Memory.discover():
            about = f"{count(found.files, 'note')}, {day(found.modified.date())}"
            choices[f"{found.agent}: {folder(found.path)} ({about})"] = found.path
        choices[DEMO] = DEMO
        advice = (
            "There is no memory here. Pick one, or quit and run `memtui PATH` or `memtui init`."
        )
        picker = Picker("Welcome to memtui", choices, [Text(advice)])
        await self.push_screen(picker)
        self.exit(choices.get(await picker.answer or ""))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and isinstance(self.screen, Dialog):
            self.screen.take_key("escape" if event.key == "q" else key_of(event))
        else:
            await super().on_event(event)
