"""The way from a key to its field or its action. `typeahead.py` has the rules."""

import asyncio
import inspect
from collections import deque
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from textual import events
from textual._time import get_time
from textual.app import App
from textual.message_pump import MessagePump

from memtui.errors import MemtuiError
from memtui.notes.display import visible
from memtui.tui.actions import LOOKING, OPENING_A_FIELD, SCOPES, VERDICTS, actions_in, key_name
from memtui.tui.base_app import BaseApp, NotNowError
from memtui.tui.render.text import line
from memtui.tui.view import BaseView
from memtui.tui.widgets.modal import Dialog, key_of

# Imported when first used, to keep them off the first screen's path.
_HANDLERS = ("verdicts", "general", "fixes", "notes", "sources", "reading")
_UNSEEN = "The screen changed, so that key did nothing. Look, and press it again."
Input = events.Key | events.Paste | events.Click


class Keyboard:
    def __init__(self, app: BaseApp, view: Callable[[], BaseView[Any]]) -> None:
        self._app, self._view, self._typeahead = app, view, app.typeahead
        # The first is being dealt with.
        self._queue: deque[Input] = deque()

    def put(self, event: Input) -> None:
        self._queue.append(event)
        if len(self._queue) == 1:
            self._app.spawn(self._drain())

    async def _drain(self) -> None:
        while self._queue:
            await asyncio.sleep(0)  # an action whose dialog was just answered goes first
            while self._typeahead.is_holding:
                await asyncio.sleep(0.002)
            if not self._app.screen_stack:  # the app has quit
                return
            await self._app.reporting(self._take(self._queue[0]))
            self._queue.popleft()

    async def _take(self, event: Input) -> None:
        # An event is stamped when the terminal sends it, however long the screen was stalled.
        app, pressed_at = self._app, event.time
        if isinstance(event, events.Click):
            app.screen.set_focus(None)
            self._start(event.style.meta["action"], pressed_at)
        elif isinstance(event, events.Paste):
            # A field of one line would keep only the first, and any field would show an escape.
            lines = visible(event.text.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
            is_multiline = hasattr(app.focused, "document")
            event.text = "\n".join(lines) if is_multiline else " ".join(filter(None, lines))
            await self._type(event)
        elif not self._use(key_of(event), pressed_at):
            await self._type(event)

    def _use(self, key: str, pressed_at: float) -> bool:
        """False leaves the key to the field that is being typed in."""
        app, typeahead = self._app, self._typeahead
        if is_leaving := key in ("escape", "ctrl+c"):
            typeahead.forget()
        elif typeahead.is_stray_text(pressed_at):
            return True
        if isinstance(app.screen, Dialog):
            if not (is_leaving or app.focused) and typeahead.was_unseen(pressed_at):
                typeahead.refuse(pressed_at)
                return True
            return app.screen.take_key(key)
        typeahead.note_key(pressed_at)
        if (is_taken := self._view().take_key(key)) is not None:
            return is_taken
        here = (action for action in actions_in(self._view().scopes) if key in action.keys)
        if action := next(here, None):
            self._start(action.name, pressed_at)
        elif elsewhere := {s: a for s, own in SCOPES.items() for a in own if key in a.keys}:
            why = f"{key_name(key)} does nothing here. Help lists it under: {', '.join(elsewhere)}"
            app.say(line(why, "caution"))
            if all(action.name in OPENING_A_FIELD for action in elsewhere.values()):
                typeahead.ignore_text()
        return True

    async def _type(self, event: events.Key | events.Paste) -> None:
        """Wait until the field has taken it in, so that Enter finds all the text."""
        field = self._app.focused
        await App.on_event(self._app, event)
        # Backspace and its like are bindings, which act only once they have risen to the app.
        rises = isinstance(event, events.Key) and not event.is_printable
        for node in field.ancestors_with_self[: None if rises else 1] if field else ():
            await _caught_up(node)

    def _start(self, name: str, pressed_at: float) -> None:
        self._app.clear_messages()
        self._typeahead.begin(self._app.spawn(self.run(name, pressed_at)))

    async def run(self, name: str, pressed_at: float | None = None) -> None:
        """With no `pressed_at`, one action is handing over to another."""
        try:
            if name not in LOOKING:
                self._admit(name, pressed_at)
            methods = (getattr(holder, f"do_{name}", None) for holder in self._holders())
            if (method := next(filter(None, methods), None)) is None:
                raise NotNowError("That does not apply here")
            if inspect.isawaitable(result := method()):
                await result
        except MemtuiError:
            if name in OPENING_A_FIELD:
                self._typeahead.ignore_text()
            raise

    def _admit(self, name: str, pressed_at: float | None) -> None:
        typeahead = self._typeahead
        if self._view().is_loading or self._view().is_fetching:
            why = "Still loading, so that key did nothing"
        elif pressed_at is None:
            return
        elif name not in VERDICTS and typeahead.was_busy(pressed_at):
            why = "Still busy with the last action, so that key did nothing"
        elif typeahead.was_unseen(pressed_at):
            why = _UNSEEN
        else:
            return
        typeahead.refuse(pressed_at or get_time())
        raise NotNowError(why)

    def _holders(self) -> Iterator[object]:
        yield (view := self._view())
        for name in _HANDLERS:
            module = import_module(f"memtui.tui.handlers.{name}")
            yield getattr(module, f"{name.title()}Keys")(self._app, view)


async def _caught_up(node: MessagePump) -> None:
    done = asyncio.Event()
    if node.call_later(done.set):
        while not done.is_set() and node.is_running:
            await asyncio.sleep(0.002)
