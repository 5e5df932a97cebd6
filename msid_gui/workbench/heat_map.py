"""A grid of coloured cells with its colour bar."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF

from msid_core.arrays import Floats, Ints
from msid_gui.views import pixels
from msid_gui.views.parts import Redraw, scaled_font
from msid_gui.views.plots import Picture, Plots, set_ticks


class HeatMap:
    """It fills one cell of the page's grid."""

    def __init__(self, plots: Plots, *, left: str, bottom: str) -> None:
        self._plots, self._unit = plots, ""
        self.layout = pg.GraphicsLayout()
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.plot = plots.add_plot(0, 0, left=left, bottom=bottom, into=self.layout)
        self.bar = plots.add_plot(0, 1, into=self.layout)
        self.bar.showAxes((False, False, True, False), showValues=(False, False, True, False))
        self.bar.setXRange(0, 1, padding=0)
        self.bar.getAxis("right").setStyle(tickLength=3)
        self.cells, self._ramp = Picture(), Picture()
        self.plot.addItem(self.cells)
        self.bar.addItem(self._ramp)
        self.numbers: list[Any] = []
        self._shape = 0, 0
        self.plot.vb.sigResized.connect(self._align_bar)
        Redraw(plots, self._restyle, plots.theme.changed)

    def _restyle(self) -> None:
        colours, line = self._plots.theme.colours, self._plots.fontMetrics().height()
        table = pg.ColorMap([0, 1], [colours.window, colours.accent]).getLookupTable(nPts=256, alpha=False)
        for picture in (self.cells, self._ramp):
            picture.setLookupTable(table)
        self.bar.setFixedWidth(4 * line)
        self.bar.getAxis("right").setWidth(3.2 * line)
        self._plots.style_axis(self.bar.getAxis("right"), self._unit)

    def _align_bar(self) -> None:
        self.bar.layout.setContentsMargins(1, 1, 1, self.plot.getAxis("bottom").height() + 1)

    def show(
        self, values: Floats | Ints, xs: Sequence[str], ys: Sequence[str], ends: tuple[int, int], unit: str
    ) -> None:
        """`values` is (xs, ys), and `ends` are those of the colour scale. Each cell is centred on whole numbers."""
        low, high = ends
        self._shape, self._unit = (len(xs), len(ys)), unit
        x_range, y_range = ((-0.5, max(count, 1) - 0.5) for count in self._shape)
        self.cells.put((values - low) / (high - low), x_range, y_range)
        self.plot.setRange(xRange=x_range, yRange=y_range, padding=0)
        self._ramp.put(pixels.RAMP, y=ends)
        self.bar.setYRange(low, high, padding=0)
        set_ticks(self.plot, "bottom", list(enumerate(xs)))
        set_ticks(self.plot, "left", list(enumerate(ys)))
        set_ticks(self.bar, "right", [(tick, str(tick)) for tick in sorted({low, (low + high) // 2, high})])
        self._plots.style_axis(self.bar.getAxis("right"), unit)

    def write_counts(self, counts: Ints) -> None:
        """Print (xs, ys) numbers in their cells, except the zeros."""
        colours, places = self._plots.theme.colours, list(zip(*counts.nonzero(), strict=True))
        while len(self.numbers) < len(places):
            self.numbers.append(pg.TextItem(anchor=(0.5, 0.5)))
            self.plot.addItem(self.numbers[-1])
        for number, place in zip(self.numbers, places, strict=False):
            number.setText(str(counts[place]), colours.panel if counts[place] > 0.6 * counts.max() else colours.text)
            number.setFont(scaled_font(0.92))
            number.setPos(*map(float, place))
        for index, number in enumerate(self.numbers):
            number.setVisible(index < len(places))

    def cell_at(self, position: QPointF) -> tuple[int, int] | None:
        """The (x, y) under a point of the scene."""
        point = self.plot.vb.mapSceneToView(position)
        x, y = round(point.x()), round(point.y())
        return (x, y) if 0 <= x < self._shape[0] and 0 <= y < self._shape[1] else None
