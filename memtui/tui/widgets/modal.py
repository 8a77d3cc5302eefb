"""The frame of every dialog."""

import asyncio
from collections.abc import Sequence
from typing import Generic, TypeVar

from rich.console import Group, RenderableType
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from memtui.tui.render.text import line

T = TypeVar("T")


def key_of(event: events.Key) -> str:
    """The key as the action table spells it."""
    is_spelled = event.is_printable and event.character != " "
    return event.character if is_spelled and event.character else event.key


class Dialog(ModalScreen[None], Generic[T]):
    """Esc answers None."""

    def __init__(self, title: str, body: Sequence[RenderableType] = ()) -> None:
        super().__init__()
        self._heading, self._body = title, body
        self.answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = line(self._heading)
            if self._body:
                with VerticalScroll(classes="body", can_focus=False):
                    yield Static(Group(*self._body), markup=False)
            yield from self.controls()

    def controls(self) -> ComposeResult:
        raise NotImplementedError

    def close(self, answer: T | None) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)
            self.dismiss()

    def take_key(self, key: str) -> bool:
        """False leaves the key to the field that has the focus."""
        if key in ("escape", "ctrl+c"):
            self.close(None)
        return key in ("escape", "ctrl+c")
