"""Keep typed-ahead keys from overtaking the action that an earlier key began."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from textual.widget import Widget

T = TypeVar("T")
# Past this, keys are handled again, so that nothing slow can freeze the app.
_LONGEST_HOLD_SECONDS = 0.6


class Pace:
    """Without it, text typed straight after `e` would land on the list as verdicts."""

    def __init__(self) -> None:
        # Each running action, and what it is parked on: a dialog, or long work.
        self._actions: dict[asyncio.Task[Any], asyncio.Future[Any] | None] = {}

    def begin(self, action: asyncio.Task[Any]) -> None:
        self._actions[action] = None
        action.add_done_callback(self._actions.pop)

    async def parked(self, waiting: Awaitable[T]) -> T:
        """Wait for `waiting`, and let keys through meanwhile."""
        future, action = asyncio.ensure_future(waiting), asyncio.current_task()
        if action in self._actions:
            self._actions[action] = future
        return await future

    @property
    def is_calm(self) -> bool:
        return all(future and not future.done() for future in self._actions.values())

    async def hold(self) -> None:
        clock = asyncio.get_running_loop().time
        deadline = clock() + _LONGEST_HOLD_SECONDS
        while not self.is_calm and clock() < deadline:
            await asyncio.sleep(0.002)


async def caught_up(field: Widget) -> None:
    """Wait until `field` has taken in the text typed so far, so that Enter finds all of it."""
    done = asyncio.Event()
    if field.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), 5)
