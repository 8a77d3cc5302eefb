"""Wrapped text that scrolls."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.segment import Segment
from textual.geometry import Size

from memtui.tui.widgets.pane import Pane


class Pager(Pane):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[RenderableType] = []
        self._lines: list[list[Segment]] = []

    def show(self, parts: Iterable[RenderableType], from_top: bool = True) -> None:
        self._parts = list(parts)
        self._wrap()
        if from_top and self.scroll_offset.y:
            self.scroll_to(y=0, animate=False, immediate=True)

    def on_resize(self) -> None:
        self._wrap()

    def _wrap(self) -> None:
        console, region = self.app.console, self.scrollable_content_region
        if region.width <= 0:
            return
        options = console.options.update(width=region.width, markup=False, highlight=False)
        self._lines = console.render_lines(Group(*self._parts), options.reset_height(), pad=False)
        # A new size costs a layout of the screen, so all that fits counts as one size.
        self.virtual_size = Size(0, max(len(self._lines), region.height))
        self.refresh()

    def draw_line(self, number: int, width: int) -> Iterable[Segment]:
        return self._lines[number] if number < len(self._lines) else ()
