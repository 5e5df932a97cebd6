"""Percentages with their intervals."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg

from msid_core.arrays import Floats
from msid_core.corpus import published
from msid_core.corpus.scores import ALL, ScoreTable, tmr_label
from msid_core.explain.palette import COLOURS
from msid_core.parameters import format_number
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import described
from msid_gui.views.plots import Plots, set_ticks

_SYMBOLS = dict(zip("ostd+x", "●■▼◆+×", strict=True))

# pyqtgraph draws a symbol anew for every brush object that it hasn't met.
_brush = cache(pg.mkBrush)


class IntervalCurve:
    def __init__(self, plot: Any, symbol: str = "o") -> None:
        self.bars = pg.ErrorBarItem(x=np.zeros(0), y=np.zeros(0))
        plot.addItem(self.bars)
        self.line = plot.plot(symbol=symbol, symbolSize=8, symbolPen=None, antialias=True)

    def show(self, x: Floats, percents: Floats, intervals: Floats, colour: str, dots: Sequence[str] = ()) -> None:
        """`intervals` is (points, 2). `dots` gives each point a colour of its own."""
        low, high = intervals.reshape(-1, 2).T
        self.bars.setData(x=x, y=percents, bottom=percents - low, top=high - percents, pen=faded(colour, 150))
        brushes = [_brush(each) for each in dots] or _brush(colour)
        self.line.setData(x, percents, pen=pg.mkPen(colour, width=2), symbolBrush=brushes)


class AccuracyPlot(Plots):
    def __init__(self, theme: Theme, names: Sequence[str]) -> None:
        """`names` are those of the lines that it may be given."""
        super().__init__(theme)
        described(self, "Accuracy against TMR", "The chosen score at each TMR. Bars are 95% intervals.")
        self._plot = self.add_plot(0, left="Right (%)", bottom="TMR (dB)")
        self._key = self.caption(self._plot)
        self._plot.vb.sigResized.connect(self._place_key)
        self._entries: list[tuple[str, str]] = []
        *symbols, published_symbol = _SYMBOLS
        self._styles = dict(zip(names, cycle(symbols), strict=False)) | {"published": published_symbol}
        self.curves = {name: IntervalCurve(self._plot, symbol) for name, symbol in self._styles.items()}
        set_ticks(self._plot, "left", [(percent, str(percent)) for percent in range(0, 101, 25)])

    def show_tables(self, tables: Mapping[str, ScoreTable], figures: published.Published) -> None:
        lines: dict[str, Floats] = {}
        for system, table in tables.items():
            cells = [(tmr, table.cell(tmr_label(tmr), ALL)) for tmr in table.tmrs]
            lines[system] = np.array([(tmr, cell.percent, *cell.interval) for tmr, cell in cells]).reshape(-1, 4)
        if figures:
            lines["published"] = np.array([(tmr, *[figures[tmr_label(tmr)][-1]] * 3) for tmr in published.TMRS_DB])
        tmrs = sorted({tmr for line in lines.values() for tmr in line[:, 0]})
        self.set_hint("" if tmrs else "These files have no TMR." if tables else "Nothing has been scored yet.")
        key: list[tuple[str, str]] = []
        colours = dict(zip(self.curves, cycle(COLOURS), strict=False)) | {"published": self.theme.colours.muted}
        for name, curve in self.curves.items():
            colour = colours[name]
            mark = _SYMBOLS[self._styles[name]]
            line = lines.get(name, np.zeros((0, 4)))
            # Side by side, so that the intervals don't hide each other.
            shift = 0.12 * (len(key) - (len(lines) - 1) / 2)
            curve.show(line[:, 0] + shift, line[:, 1], line[:, 2:], colour)
            key += [(f"{mark} {name}", colour)] if name in lines else []
        self._entries = key
        self._place_key()
        if tmrs:
            self._plot.setXRange(tmrs[0] - 1, tmrs[-1] + 1, padding=0)
            set_ticks(self._plot, "bottom", [(tmr, format_number(tmr)) for tmr in tmrs])

    def _place_key(self) -> None:
        """Above 100%, where no curve can be."""
        self.write_key(self._key, self._entries)
        self._plot.setYRange(0, 102 / (1 - self.share_of_height(self._key)), padding=0)
