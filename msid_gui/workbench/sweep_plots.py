"""A sweep's score along each parameter, and over λ and γ together."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from msid_core.corpus.tuning import Curve, Grid, Setting, Sweep
from msid_core.parameters import Parameters
from msid_gui.theme import Theme
from msid_gui.views.parts import described
from msid_gui.views.plots import Plots, set_ticks
from msid_gui.workbench.curves import IntervalCurve
from msid_gui.workbench.heat_map import HeatMap


class SweepPlots(Plots):
    def __init__(self, theme: Theme, choose: Callable[[Setting], object]) -> None:
        super().__init__(theme)
        described(self, "Tuning plots", "Bars are 95% intervals. Click a point or a cell to set the sliders.")
        self._choose = choose
        self._grid: Grid | None = None
        self.lines: dict[str, tuple[Any, IntervalCurve, Any]] = {}
        """Each parameter's plot, curve and caption."""
        self.shown: list[Curve] = []
        self.plane = HeatMap(self, left="γ", bottom="λ")
        self.scene().sigMouseClicked.connect(self._click)

    def _lay_out(self, curves: list[Curve], has_plane: bool) -> None:
        for curve in curves:
            if curve.parameter not in self.lines:
                plot = self.add_plot(None, bottom=curve.axis)
                self.lines[curve.parameter] = plot, IntervalCurve(plot), self.caption(plot)
            plot = self.lines[curve.parameter][0]
            set_ticks(plot, "bottom", [(x, text.replace(" ×", "\n×")) for x, text in enumerate(curve.labels)])
            plot.setXRange(-0.5, len(curve.labels) - 0.5, padding=0)
        self.ci.clear()
        items = [*(self.lines[curve.parameter][0] for curve in curves), *[self.plane.layout] * has_plane]
        columns = math.ceil(len(items) / 2) if len(items) > 2 else len(items)
        for index, item in enumerate(items):
            self.addItem(item, *divmod(index, columns))
        self.restyle()

    def show_sweep(self, grid: Grid, swept: Sweep, now: Parameters) -> None:
        curves, colours = swept.curves(grid), self.theme.colours
        if grid is not self._grid:
            self._lay_out(curves, bool(grid.plane))
        self._grid, self.shown = grid, curves
        ends = np.concatenate([curve.intervals for curve in curves])
        for curve in curves:
            plot, line, caption = self.lines[curve.parameter]
            dots = [colours.bad if setting.parameters == now else colours.accent for setting in curve.settings]
            line.show(np.arange(len(dots), dtype=float), curve.percents, curve.intervals, colours.accent, dots)
            self.write(caption, "No effect on the score" if curve.is_flat else "")
            caption.setAnchor((0, 1))
            caption.setPos(0, plot.vb.height())
            plot.setYRange(ends.min(), ends.max(), padding=0.06)
            self.set_title(plot, "left", "Right (%)")
        if grid.plane:
            plane = swept.plane(grid)
            low = min(math.floor(plane.min()), 99)
            xs, ys = grid.plane_labels
            self.plane.show(plane, xs, ys, (low, max(math.ceil(plane.max()), low + 1)), "Right (%)")

    def _click(self, click: Any) -> None:
        if self.hint or not self._grid:
            return
        if self._grid.plane and (cell := self.plane.cell_at(click.scenePos())):
            self._choose(self._grid.plane[cell[0] * len(self._grid.values["gamma"]) + cell[1]])
            return
        for curve in self.shown:
            box = self.lines[curve.parameter][0].vb
            if box.sceneBoundingRect().contains(click.scenePos()):
                index = round(box.mapSceneToView(click.scenePos()).x())
                self._choose(curve.settings[min(max(index, 0), len(curve.settings) - 1)])
