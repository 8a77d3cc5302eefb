"""A bordered pane that draws only the lines in sight."""

from collections.abc import Iterable

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip


class Pane(ScrollView, can_focus=False):
    """Keys reach a pane through the action table, so it never takes Textual's own focus."""

    is_active = False

    def activate(self, is_active: bool) -> None:
        if is_active != self.is_active:
            self.is_active = is_active
            self.set_class(is_active, "-active")
            self.refresh()

    def label(self, title: Text | str, subtitle: Text | str = "") -> None:
        """A plain string here would be read as markup."""
        self.border_title = Text.assemble(title)
        self.border_subtitle = Text.assemble(subtitle) if subtitle else None

    @property
    def page(self) -> int:
        return max(self.scrollable_content_region.height - 1, 1)

    def step(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_y + lines, animate=False, immediate=True)

    def draw_line(self, number: int, width: int) -> Iterable[Segment]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works these out afresh each time, which costs more than drawing a line.
        self._style, self._width = self.rich_style, self.scrollable_content_region.width
        self._top = self.scroll_offset.y
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        segments = Segment.apply_style(self.draw_line(self._top + y, self._width), self._style)
        return Strip(
            Segment.adjust_line_length(list(segments), self._width, self._style), self._width
        )
