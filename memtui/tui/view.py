"""What every tab and page has in common: panes, a summary line, and data loaded off-screen."""

import asyncio
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget
from textual.worker import Worker

from memtui.tui.base_app import BaseApp, NotNowError
from memtui.tui.session import Session
from memtui.tui.widgets.bar import Bar
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.pane import Pane
from memtui.tui.widgets.rows import Rows
from memtui.tui.widgets.search_line import SearchLine

if TYPE_CHECKING:
    from memtui.memory import Memory

Data = TypeVar("Data")
T = TypeVar("T")
_TO_THE_END = 10**9
# A dialog that closes takes with it any wait for its paint.
_PAINT_SECONDS = 0.25
_LOADING = Text(" Loading…", "info")


class BaseView(Widget, Generic[Data]):
    app: BaseApp
    scopes: ClassVar[tuple[str, ...]] = ("Pages",)
    # The names of the actions for the footer, most useful first.
    footer = "back"
    needs_history: ClassVar[bool] = True
    search_line: SearchLine | None = None

    def __init__(self, *lists: Rows[Any]) -> None:
        """A list of the class `side` stands beside the others and the detail pane."""
        super().__init__()
        # `load` runs on another thread, where Textual cannot tell which app is active.
        self._owner = self.app
        self.detail = Pager()
        self._laid_out: list[Pane] = [*lists, self.detail]
        # In the order in which Tab visits them.
        self.panes = list(self._laid_out)
        self.pane = self._zoomed_from = self.panes[0]
        self.pane.activate(True)
        self._summary = Bar(lambda width: _LOADING if self.is_loading else self.summary(width))
        self.is_loading = self.is_stale = True
        # Whether the load under way is one that nobody asked for.
        self.is_polled = False
        self.reloading = asyncio.Lock()
        self._fetching: Worker[None] | None = None

    def compose(self) -> ComposeResult:
        yield self._summary
        yield from [self.search_line] if self.search_line else []
        yield from self.above_panes()
        sides = [pane for pane in self._laid_out if pane.has_class("side")]
        main = Container(*(pane for pane in self._laid_out if pane not in sides), classes="main")
        yield Container(*sides, main, classes="panes")

    def above_panes(self) -> Sequence[Widget]:
        return ()

    @property
    def session(self) -> Session:
        return self._owner.session

    @property
    def is_page(self) -> bool:
        return ".pages." in type(self).__module__

    def load(self, memory: "Memory") -> Data:
        """Runs on another thread, so it must not touch a widget."""
        raise NotImplementedError

    def show(self, data: Data) -> None:
        raise NotImplementedError

    def say_loading(self) -> None:
        if self.is_stale:
            self.is_loading = True
            self.redraw_summary()
            is_waiting = self.needs_history and not self.session.memory.history_ready()
            advice = ["History is being read. Browse (2) is ready meanwhile."] * is_waiting
            self.say_empty("Loading…", *advice)

    def present(self, data: Data, is_unasked: bool) -> None:
        with self._replacing(is_unasked), self.detail.held():
            self.is_loading = False
            self.show(data)
            self.redraw()

    @contextmanager
    def _replacing(self, is_unasked: bool = False) -> Iterator[None]:
        """Keys that were pressed for what was under the cursor must not act on its successor."""
        before, scrolled = self._under_cursors(), self.detail.scroll_offset.y
        yield
        if self._under_cursors() == before:
            # Somebody who is reading far down is not sent back to the top.
            self.detail.scroll_to(y=scrolled, animate=False, immediate=True)
        elif self.display:
            self.app.typeahead.screen_changed(by_itself=is_unasked)

    def _under_cursors(self) -> list[Hashable] | None:
        lists = (pane for pane in self.panes if isinstance(pane, Rows))
        return None if self.is_loading else [rows.current_key for rows in lists]

    def fetch(self, work: Callable[[], T], show: Callable[[T], object], aside: str = "") -> None:
        """Run `work` on a thread and `show` its result, unless a later fetch replaces it.

        Until then no key acts on the rows. Name an `aside` that leaves them alone, and none waits.
        """

        async def run() -> None:
            if aside:  # even on another thread, it would hold up the paint
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.wait_for_refresh(), _PAINT_SECONDS)
            found = await self.app.jobs.read((type(self), aside), work)
            if aside:
                show(found)
                return
            with self._replacing():
                show(found)
            self.app.redraw_status()

        async def reported() -> None:
            await self.app.reporting(run())

        worker: Worker[None] = self.run_worker(reported, group=f"fetch {aside}", exclusive=True)
        self._fetching = self._fetching if aside else worker

    def stop_fetching(self) -> None:
        self.workers.cancel_group(self, "fetch ")
        self._fetching = None

    @property
    def is_fetching(self) -> bool:
        return self._fetching is not None and not self._fetching.is_finished

    def summary(self, width: int) -> Text:
        return Text()

    def describe(self) -> None:
        """Fill the detail pane for what is under the cursor."""

    def copied(self) -> str:
        raise NotNowError("There is nothing to copy here")

    def take_key(self, key: str) -> bool | None:
        """True if the key is dealt with, False if it is typing, None to use the action table."""
        return self.search_line.take_key(key) if self.search_line else None

    async def go_back(self) -> bool:
        """Undo one step of navigation, if there is one."""
        if self.has_class("-zoomed"):
            self.do_zoom()
            return True
        selecting = [pane for pane in self.panes if isinstance(pane, Rows) and pane.selected]
        for rows in selecting:
            rows.select([])
        return bool(selecting)

    def redraw(self) -> None:
        for widget in (self._summary, *self.panes):
            widget.refresh()
        if not self.is_loading:
            self.describe()

    def redraw_summary(self) -> None:
        self._summary.refresh()

    def say_empty(self, title: Text | str, *lines: Text | str) -> None:
        self.workers.cancel_group(self, "fetch detail")
        self.detail.label("")
        self.detail.show(
            [Text.assemble(title, style="bold"), Text(), *(Text.assemble(line) for line in lines)]
        )

    def enter(self, pane: Pane) -> None:
        self.pane = pane
        for other in self.panes:
            other.activate(other is pane)
        is_zoomed, kept = self.has_class("-zoomed"), pane.ancestors_with_self
        for part in self.query("Pane, Container"):
            part.set_class(is_zoomed and part not in kept, "-aside")

    def do_zoom(self) -> None:
        """The pane that is being read takes the screen; from a list, that is the detail."""
        self.toggle_class("-zoomed")
        if self.has_class("-zoomed"):
            self._zoomed_from = self.pane
            self.enter(self.detail if isinstance(self.pane, Rows) else self.pane)
        else:
            self.enter(self._zoomed_from)

    def on_click(self, event: events.Click) -> None:
        if isinstance(event.widget, Pane):
            self.enter(event.widget)

    def do_right(self) -> None:
        self.enter(self.panes[min(self.panes.index(self.pane) + 1, len(self.panes) - 1)])

    def do_left(self) -> None:
        self.enter(self.panes[max(self.panes.index(self.pane) - 1, 0)])

    def do_cycle(self) -> None:
        self.enter(self.panes[(self.panes.index(self.pane) + 1) % len(self.panes)])

    def do_down(self) -> None:
        self.pane.step(1)

    def do_up(self) -> None:
        self.pane.step(-1)

    def do_page_down(self) -> None:
        self.pane.step(self.pane.page)

    def do_page_up(self) -> None:
        self.pane.step(-self.pane.page)

    def do_top(self) -> None:
        self.pane.step(-_TO_THE_END)

    def do_bottom(self) -> None:
        self.pane.step(_TO_THE_END)
