"""A bar chart of percentages."""

from collections.abc import Mapping

from textual.color import Color
from textual_plotext import PlotextPlot

_COLUMNS_PER_BAR = 13


class Trend(PlotextPlot):
    def __init__(self) -> None:
        super().__init__()
        self.theme = "textual-clear"
        self._shares: Mapping[str, float] = {}

    def plot(self, shares: Mapping[str, float]) -> None:
        """The newest come last, and the oldest are dropped when there is no room."""
        self._shares = shares
        self.on_resize()

    def on_resize(self) -> None:
        room = max((self.size.width - 5) // _COLUMNS_PER_BAR, 1)
        bars = {name: share * 100 for name, share in list(self._shares.items())[-room:]}
        top = min(max(10, 10 * int(max(bars.values(), default=0) // 10 + 1)), 100)
        color = Color.parse(self.app.current_theme.error or "red").rgb
        plot = self.plt
        plot.clear_figure()
        plot.frame(False)
        if bars:
            plot.bar(list(bars), list(bars.values()), color=color, width=0.5)
            plot.xlim(0.5, max(len(bars), min(room, 4)) + 0.5)
            plot.ylim(0, top)
            plot.yticks([0, top / 2, top], [f"{mark:.0f}% " for mark in (0, top / 2, top)])
        self.refresh()
