"""The colour scale beside a cochleogram."""

from msid_core.parameters import format_number
from msid_gui.model.focus import Focus
from msid_gui.views import pixels
from msid_gui.views.parts import Redraw, line_height
from msid_gui.views.plots import set_ticks
from msid_gui.views.time_plots import TimePlots, TimeRow

_TICKS_DB = range(-60, 11, 10)


class LevelScale:
    """It follows the contrast. Its owner calls `restyle`."""

    def __init__(self, plots: TimePlots, row: TimeRow, focus: Focus) -> None:
        self._plots, self._focus = plots, focus
        self._plot = plots.add_plot(plots.rows.index(row), 1)
        self._plot.showAxes((False, False, True, False), showValues=(False, False, True, False))
        self._ramp = plots.shaded()
        self._plot.addItem(self._ramp)
        set_ticks(self._plot, "right", [(level, format_number(level)) for level in _TICKS_DB])
        self._plot.getAxis("right").setStyle(tickLength=3)
        row.plot.vb.sigResized.connect(lambda box: self._plot.setFixedHeight(box.height()))
        Redraw(plots, self._draw, focus.contrast_changed)

    def restyle(self) -> None:
        line = line_height()
        self._plot.setFixedWidth(3.9 * line)
        self._plot.getAxis("right").setWidth(3.3 * line)
        self._plots.style_axis(self._plot.getAxis("right"), "dB re speech")

    def _draw(self) -> None:
        self._plot.setRange(xRange=(0, 1), yRange=self._focus.range_db, padding=0)
        self._ramp.put(pixels.RAMP, y=self._focus.range_db)
