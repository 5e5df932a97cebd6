"""The accuracy that the paper reports."""

from msid_core.corpus.published import TABLES, TMRS_DB, figure
from msid_core.corpus.scores import ALL, tmr_label
from msid_core.explain.palette import COLOURS
from msid_core.parameters import format_number
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, described, line_height
from msid_gui.views.plots import Plots, set_ticks

_SYMBOLS = {"o": "●", "s": "■", "t1": "▲"}
_PERCENTS = range(85, 101, 5)


class ResultsView(Plots):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        described(self, "The paper’s published accuracy").setToolTip("")
        self._plot = self.add_plot(0, left="Both talkers found (%)", bottom="Target-to-masker ratio (dB)")
        set_ticks(self._plot, "bottom", [(tmr, format_number(tmr)) for tmr in sorted(TMRS_DB)])
        set_ticks(self._plot, "left", [(percent, str(percent)) for percent in _PERCENTS])
        self.curves = [
            self._plot.plot(TMRS_DB, [figure(table, tmr_label(tmr), ALL) for tmr in TMRS_DB], antialias=True)
            for table in TABLES.values()
        ]
        self._key = self.caption(self._plot)
        Redraw(self, self._draw, theme.changed, self._plot.vb.sigResized)

    def _draw(self) -> None:
        line, key = line_height(), []
        self._plot.getAxis("left").setWidth(3.2 * line)
        for curve, title, colour, symbol in zip(self.curves, TABLES, COLOURS, _SYMBOLS, strict=False):
            curve.setPen(colour, width=line / 6)
            curve.setSymbol(symbol)
            curve.setSymbolBrush(colour)
            curve.setSymbolPen(None)
            curve.setSymbolSize(0.6 * line)
            key.append((f"{_SYMBOLS[symbol]} {title}", colour))
        self.write_key(self._key, key)
        low, high = _PERCENTS[0] - 1, _PERCENTS[-1] + 1
        top = low + (high - low) / (1 - self.share_of_height(self._key))
        self._plot.setRange(xRange=(min(TMRS_DB) - 1, max(TMRS_DB) + 1), yRange=(low, top), padding=0)
