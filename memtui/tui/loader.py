"""Keep the open view in step with the disk."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from memtui.errors import CancelledError, MemtuiError
from memtui.tui.base_app import BaseApp
from memtui.tui.jobs import resume_collecting
from memtui.tui.render.text import explained, plain
from memtui.tui.session import RepositoryState
from memtui.tui.view import BaseView

if TYPE_CHECKING:
    from memtui.history.watcher import Watcher
    from memtui.memory import Memory

# Between polls, however busy the folder or lasting the trouble.
_LEAST_SECONDS = 0.3


class Loader:
    def __init__(
        self,
        app: BaseApp,
        views: Callable[[], Sequence[BaseView[Any]]],
        view: Callable[[], BaseView[Any]],
    ) -> None:
        self._app, self._views, self._view = app, views, view
        self._is_tracing = False
        self._last_problem = ""
        self._watcher: Watcher | None = None
        self._last_poll = 0.0

    def mark_stale(self) -> None:
        for view in self._views():
            view.is_stale = True

    def start(self) -> None:
        self._ensure_history()
        if self._app.session.memory.history_ready() or not self._view().needs_history:
            self._app.spawn(self.catch_up())

    def tick(self) -> None:
        """Poll, if anything may have changed."""
        if self._is_busy() or time.monotonic() - self._last_poll < _LEAST_SECONDS:
            return
        if self._view().is_stale or not self._watcher or self._watcher.has_changed():
            self._last_poll = time.monotonic()
            self._app.spawn(self.poll())

    def _is_busy(self) -> bool:
        return self._view().reloading.locked() or self._is_tracing or self._app.jobs.is_writing

    async def poll(self) -> None:
        view = self._view()
        if self._is_busy():
            return
        try:
            async with view.reloading:
                await self._load(view, is_poll=True)
            self._last_problem = ""
        except MemtuiError as problem:
            # The same trouble would otherwise be announced at every poll.
            if problem.message != self._last_problem:
                self._last_problem = problem.message
                raise

    async def catch_up(self) -> None:
        """Load the open view if it is stale. One view never waits for another."""
        view = self._view()
        with self._app.typeahead.waiting(is_busy=True):
            async with view.reloading:
                while view.is_stale and view is self._view() and not await self._load(view):
                    pass
        self._ensure_history()

    async def _load(self, view: BaseView[Any], is_poll: bool = False) -> bool:
        """False if the memory on screen was replaced meanwhile, so that what was read is old."""
        app, session = self._app, self._app.session
        # A page leaves these to the tab under it, whose rows do not hold them yet.
        is_current = not app.jobs.is_writing and not view.is_page
        saved = dict(session.fresh_verdicts) if is_current else {}
        shown, is_due, view.is_stale = session.memory, view.is_stale, False
        view.is_polled = is_poll
        try:
            watcher, memory, standing, data = await asyncio.to_thread(_read, shown, view, is_due)
        except MemtuiError as problem:
            view.is_stale = True
            if view.is_loading and view.is_attached:
                view.say_empty("This could not be loaded", plain(explained(problem)))
            raise
        if app.session.memory is not shown:
            view.is_stale = True
            return False
        is_stale = view.is_stale or (is_due and not data)
        self._watcher, session.memory, session.standing = watcher, memory, standing
        for key, verdict in saved.items():
            if session.fresh_verdicts.get(key, verdict) is verdict:
                session.fresh_verdicts.pop(key, None)
        if memory is not shown:
            self.mark_stale()
        view.is_stale = is_stale
        if data and view.is_attached:
            view.present(*data, is_unasked=is_poll)
        app.redraw_bars()
        return True

    def _ensure_history(self) -> None:
        memory = self._app.session.memory
        if not (memory.history_ready() or self._is_tracing):
            self._is_tracing = True
            self._app.spawn(self._trace(memory))

    async def _trace(self, memory: "Memory") -> None:
        """Read history behind the screen. What needs none, such as Browse, works meanwhile."""
        try:
            await self._app.long("Reading history", lambda job: memory.load_history(job.report))
        except CancelledError:
            self._app.say("History was not read. Going to any tab starts it again.")
            return
        finally:
            self._is_tracing = False
            resume_collecting()
        await self._app.reload()


def _read(
    shown: "Memory", view: BaseView[Any], is_due: bool
) -> tuple["Watcher", "Memory", RepositoryState, tuple[object] | None]:
    watcher = shown.watch()
    shown.snapshot()
    memory = shown.pinned()
    with ThreadPoolExecutor(1) as aside:
        # That is mostly a wait for git, which can have the other core.
        standing = aside.submit(_standing, memory)
        if shown.history_ready():
            memory.load_history()
        can_load = memory.history_ready() or not view.needs_history
        data = (view.load(memory),) if can_load and (is_due or memory is not shown) else None
    return watcher, memory, standing.result(), data


def _standing(memory: "Memory") -> RepositoryState:
    return RepositoryState(
        memory.branch(), memory.unpushed().commits, memory.has_conflicts(), len(memory.branches())
    )
