"""One line of the screen: the header, a summary, the status or the footer."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget


class Bar(Widget):
    """`draw` is given the width, and is asked again at every refresh."""

    def __init__(self, draw: Callable[[int], Text], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._draw = draw

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        text = Text.assemble(self._draw(width))
        text.truncate(width, overflow="ellipsis", pad=True)
        return Strip(text.render(self.app.console), width).apply_style(self.rich_style)


def spread(left: Text, right: Text, width: int) -> Text:
    """`right` at the right edge, with `left` cut to make room."""
    left = left.copy()
    left.truncate(max(width - right.cell_len - 1, 0), overflow="ellipsis", pad=True)
    return Text.assemble(left, " ", right)


def as_many_as_fit(parts: Sequence[Text], width: int, gap: str = "  ") -> Text:
    line = Text()
    for part in filter(None, parts):
        longer = Text.assemble(line, (gap, "faint") if line else "", part)
        if longer.cell_len <= width or not line:
            line = longer
    return line
