"""Drive the app by keyboard, and read what a person would see."""

import asyncio
import os
import re
from contextlib import asynccontextmanager
from unittest.mock import patch

from rich.cells import cell_len
from textual import events
from textual._compositor import Compositor

from memtui import Memory
from memtui.tui.app import MemtuiApp
from memtui.tui.widgets.modal import Dialog

WIDE, NARROW = (140, 40), (80, 24)
# Seconds. Only a test that is going to fail waits this long.
PATIENCE = int(os.environ.get("MEMTUI_PATIENCE", "120"))


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        """Wait until nothing is left to do but answer a dialog, and paint the screen."""
        await self._wait()
        self._paint()

    async def _wait(self):
        # Frames on the way to a result are not painted: that was half of what a key cost.
        with patch.object(Compositor, "render_update", lambda *_, **__: None):
            async with asyncio.timeout(PATIENCE):
                await self.pilot.pause(0)
                while self._is_working:
                    # A pause sends every widget a message, which is too dear to poll with.
                    while self._is_working:
                        await asyncio.sleep(0.005)
                    await self.pilot.pause(0)
                self.app.typeahead.forget()
                await self.pilot.pause(0)

    @property
    def _is_working(self):
        dialogs = sum(isinstance(screen, Dialog) for screen in self.app.screen_stack)
        return len(self.app.workers) > dialogs or self.app.typeahead.is_holding

    def _paint(self):
        if self.app.screen_stack:
            with self.app._context():
                self.app.screen._compositor_refresh()

    def send(self, key):
        """One key, with no waiting."""
        character = " " if key == "space" else key if len(key) == 1 else None
        self.app.post_message(events.Key("space" if key == " " else key, character))

    async def rush(self, *keys):
        """Keys in one burst, as a person sends them who does not look at the screen."""
        for key in keys:
            self.send(key)
        await self.until(lambda: not self.app.keyboard._queue)

    async def until(self, is_so):
        async with asyncio.timeout(PATIENCE):
            await self.pilot.pause(0)
            while not is_so():
                await self.pilot.pause(0.005)

    async def press(self, keys):
        """Each view and dialog that opens is painted, as is any screen that a test reads."""
        for key in keys.split():
            before = (self.app.view, self.app.screen_stack)
            self.send(key)
            await self._wait()
            if (self.app.view, self.app.screen_stack) != before:
                self._paint()

    async def type(self, text):
        for letter in text:
            self.send(letter)
        await self.settle()

    async def click(self, words):
        y, row = next((y, row) for y, row in enumerate(self.rows) if words in row)
        await self.mouse(cell_len(row[: row.index(words)]), y, events.MouseDown, events.MouseUp)

    async def mouse(self, x, y, *kinds):
        """As the terminal sends them: the pilot's own clicks carry no style."""
        for kind in kinds:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
        await self.pilot.pause(0)
        await self.settle()

    async def poll(self):
        """What the app does by itself after a change: show it, then rank it."""
        await self._wait()
        for _ in range(2):
            self.app.spawn(self.app.loader.poll())
            await self._wait()
            if not self.app.view.is_stale:
                break

    async def go_to_row(self, words):
        """Put the cursor on the first row that holds `words`."""
        rows = self.app.view.pane
        if rows.go_to_next(lambda row: words in rows._draw(row)[0].plain, from_top=True):
            return await self._wait()
        raise AssertionError(f"No row holds {words!r}:\n{self.brief}")

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.rows)

    @property
    def brief(self):
        """The screen without its borders and gaps, for a failure's message."""
        rows = (re.sub(r"[ ─│╭╮╰╯]{3,}", "   ", row).strip() for row in self.rows)
        return "\n".join(filter(None, rows))

    @property
    def told(self):
        """The messages that are shown as toasts."""
        return "\n".join(note.message for note in self.app._notifications)

    def sees(self, *phrases):
        screen = self.screen
        for phrase in phrases:
            assert phrase in screen + self.told, f"{phrase!r} is not on:\n{self.brief}\n{self.told}"

    def does_not_see(self, *phrases):
        screen = self.screen
        for phrase in phrases:
            assert phrase not in screen + self.told, f"{phrase!r} is on:\n{self.brief}\n{self.told}"


@asynccontextmanager
async def opened(*paths, size=WIDE, settle=True, **options):
    app = MemtuiApp([Memory(path) for path in paths], **options)
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        if settle:
            await driver._wait()
        yield driver
