"""The jobs that a person feels on screen, each beside a bare Textual app."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from textual import events
from textual.app import App
from textual.widgets import OptionList

from tests.bench.job import Job, bare_app, process

KEYS = 60
# The real entry point, headless, leaving as soon as the queue has been painted.
FIRST_SCREEN = """
import os, sys
import memtui.cli.opening as opening
from memtui.__main__ import main

opening.has_terminal = lambda: True
from textual.app import App
run, display = App.run, App._display
App.run = lambda app: run(app, headless=True, size=(140, 40))

def painted(app, *arguments):
    display(app, *arguments)
    if %s:
        os._exit(0)

App._display = painted
main()
"""


def _until(condition, folder):
    return process(sys.executable, "-c", FIRST_SCREEN % condition, str(folder))


def first_frame(folder):
    return _until("app.is_running and app._tabs", folder)


def first_queue(folder):
    return _until("app._tabs and app.view.is_loaded", folder)


async def _key_to_paint(app, key, is_ready=lambda: True):
    """The median time from a key to the next paint."""
    painted, times = asyncio.Event(), []
    display = app._display

    def paint(screen, update):
        if update is not None:
            update.render_segments(app.console)
            painted.set()
        display(screen, update)

    async with app.run_test(size=(140, 40)):
        while not is_ready():
            await asyncio.sleep(0.1)
        app._display = paint
        for _ in range(KEYS):
            await asyncio.sleep(0.15)
            painted.clear()
            start = time.perf_counter()
            app.post_message(events.Key(key, key if len(key) == 1 else None))
            await painted.wait()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def bare_list(_folder):
    class Bare(App):
        def compose(self):
            yield OptionList(*(f"Row {n} of a list, about as long as an entry" for n in range(200)))

    return asyncio.run(_key_to_paint(Bare(), "down"))


def _in_audit(folder, key):
    from memtui import Memory
    from memtui.tui.app import MemtuiApp

    app = MemtuiApp([Memory(folder)], "audit")
    return asyncio.run(_key_to_paint(app, key, lambda: app.view.is_loaded and not app.tasks))


def cursor_move(folder):
    return _in_audit(folder, "j")


def verdict(folder):
    with tempfile.TemporaryDirectory() as copy:
        subprocess.run(["git", "clone", "-q", folder, copy], check=True)
        return _in_audit(Path(copy), "o")


JOBS = [
    Job("first frame", first_frame, bare_app, 1.5),
    Job("first screen with the queue", first_queue, bare_app, 1.5),
    Job("cursor move with blame", cursor_move, bare_list, 2),
    Job("verdict", verdict, bare_list, 2),
]
