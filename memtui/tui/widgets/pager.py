"""Wrapped text that scrolls."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Group, RenderableType
from rich.segment import Segment
from textual.geometry import Size

from memtui.tui.widgets.pane import Pane


class Pager(Pane):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[RenderableType] = []
        self._lines: list[list[Segment]] = []
        self._start: Callable[[], int] | None = None
        self._is_opened = self._is_held = False
        # What `prepare` drew, with the parts and the room that it was drawn for.
        self._prepared: tuple[object, list[list[Segment]]] = (None, [])

    def show(
        self,
        parts: Iterable[RenderableType],
        from_top: bool = True,
        start: Callable[[], int] | None = None,
    ) -> None:
        """`start` gives the line to open at, once the parts have been drawn."""
        self._parts, self._start = list(parts), start
        self._wrap()
        if from_top and self.scroll_offset.y:
            self.scroll_to(y=0, animate=False, immediate=True)

    def prepare(self, parts: list[RenderableType]) -> None:
        """Draw now what the next `show` may ask for. Any other `show` drops it."""
        if self._has_room:
            self._prepared = self._terms(parts), self._draw(parts)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Of all that is shown meanwhile, only the last is drawn."""
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False
        self._wrap()

    def room(self) -> tuple[int, bool]:
        """Its height, and whether it is being read."""
        return self.scrollable_content_region.height, self.is_active

    def activate(self, is_active: bool) -> None:
        if is_active != self.is_active:
            super().activate(is_active)
            self._wrap()

    def on_resize(self) -> None:
        self._wrap()

    @property
    def _has_room(self) -> bool:
        return self.is_attached and self.scrollable_content_region.width > 0

    def _terms(self, parts: list[RenderableType]) -> object:
        return parts, self.scrollable_content_region.size, self.is_active

    def _draw(self, parts: list[RenderableType]) -> list[list[Segment]]:
        if self._prepared[0] == self._terms(parts):
            return self._prepared[1]
        console, width = self.app.console, self.scrollable_content_region.width
        options = console.options.update(width=width, markup=False, highlight=False)
        return console.render_lines(Group(*parts), options.reset_height(), pad=False)

    def _wrap(self) -> None:
        if self._is_held or not self._has_room:
            return
        region = self.scrollable_content_region
        self._lines, self._prepared = self._draw(self._parts), (None, [])
        # To assign it would lay out the screen, and paint once more if the scrollbar came or went.
        self.set_reactive(Pager.virtual_size, Size(0, max(len(self._lines), region.height)))
        self._scroll_update(self.virtual_size)
        if self._start and not self._is_opened:
            self._is_opened = True
            self.scroll_to(y=self._start() - region.height // 3, animate=False, force=True)
        self.refresh()

    def draw_line(self, number: int, width: int) -> Iterable[Segment]:
        return self._lines[number] if number < len(self._lines) else ()
