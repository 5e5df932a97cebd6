"""Accuracy against λ, γ and the gain set over the folder, and A/B against a pinned setting."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from msid_core.corpus.tuning import GAIN_SETS, GAMMAS, LAMBDAS, Setting
from msid_core.parameters import MethodName, format_number
from msid_gui.model.corpus import Corpus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tuner import Tuner
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, button, choice, column, described, label, row
from msid_gui.views.plots import Picture, Plots, set_ticks
from msid_gui.workbench.evaluation import NEEDS_CORPUS

_SYSTEMS: dict[str, tuple[MethodName, int]] = {
    "The paper’s method": ("paper", 2),
    "The paper’s stage one": ("paper", 1),
    "The refined method": ("refined", 2),
    "The refined stage one": ("refined", 1),
}

# pyqtgraph draws a symbol anew for every brush object that it hasn't met.
_brush = cache(pg.mkBrush)


def _gain_label(gains: tuple[float, ...]) -> str:
    return "off" if len(gains) == 1 else f"{format_number(gains[-1])}…{format_number(gains[0])}\n×{len(gains)}"


class TuningView(QWidget):
    def __init__(self, scoring: ScoringModel, corpus: Corpus, tuner: Tuner, theme: Theme) -> None:
        super().__init__()
        self._scoring, self._corpus = scoring, corpus
        self._tuner, self._theme = tuner, theme
        self.system = choice("System to tune", list(_SYSTEMS))
        self.run = button("Sweep", self._sweep, "Try values around the sliders’ on every file")
        self.find_best = button(
            "Find best", self._find_best, "Choose on half the files, and report the gain on the other half"
        )
        self.use_best = button(
            "Use it",
            lambda: self._use(self._tuner.best.setting) if self._tuner.best else None,
            "Set the sliders to the best setting",
        )
        self.pin = button("Pin as A", tuner.pin, "Remember the sliders’ setting to compare others with")
        self.compare = button("Compare with A", tuner.compare, "Score the sliders’ setting against the pinned one")
        self.fixed, self.broken = (
            button("Fixed", lambda: self._list(0), "List the files fixed"),
            button("Broken", lambda: self._list(1), "List the files broken"),
        )
        self.progress, self.best_text, self.comparison = Line(muted=True), label(wrap=True), Line()

        self.plots = plots = described(Plots(theme), "Tuning plots", "Click a point or a cell to set the sliders.")
        axes = (
            ("λ", map(format_number, LAMBDAS)),
            ("γ", map(format_number, GAMMAS)),
            ("Gain set (dB, and count)", map(_gain_label, GAIN_SETS)),
        )
        self._lines = [
            plots.add_plot(*divmod(index, 2), left="Strict score (%)", bottom=name)
            for index, (name, _) in enumerate(axes)
        ]
        for plot, (_, labels) in zip(self._lines, axes, strict=True):
            ticks = list(enumerate(labels))
            set_ticks(plot, "bottom", ticks)
            plot.setXRange(-0.5, len(ticks) - 0.5, padding=0)
        self.curves = [plot.plot(symbol="o", symbolSize=8, symbolPen=None, antialias=True) for plot in self._lines]
        self._plane = plots.add_plot(1, 1, left="γ", bottom="λ")
        self._plane.setRange(xRange=(-0.5, len(LAMBDAS) - 0.5), yRange=(-0.5, len(GAMMAS) + 1), padding=0)
        set_ticks(self._plane, "bottom", list(enumerate(map(format_number, LAMBDAS))))
        set_ticks(self._plane, "left", list(enumerate(map(format_number, GAMMAS)))[::2])
        self.heat = Picture(colorMap="viridis")
        self._plane.addItem(self.heat)
        self._heat_key = plots.caption(self._plane)
        plots.scene().sigMouseClicked.connect(self._click)

        top = row(self.system, self.run, self.find_best, self.progress, grow=self.progress)
        bottom = row(self.pin, self.compare, self.comparison, self.fixed, self.broken, grow=self.comparison)
        self.setLayout(column(top, plots, row(self.best_text, self.use_best, grow=self.best_text), bottom, grow=plots))
        Redraw(self, self._draw, tuner.changed, scoring.parameters_changed, theme.changed)

    def _sweep(self) -> None:
        self._tuner.sweep(*_SYSTEMS[self.system.currentText()])

    def _find_best(self) -> None:
        if self._tuner.swept:
            self._tuner.find_best()
        else:
            self._tuner.sweep(*_SYSTEMS[self.system.currentText()], then=self._tuner.find_best)

    def _use(self, setting: Setting) -> None:
        self._scoring.set_parameters(setting.parameters)

    def _along_lines(self) -> list[list[Setting]]:
        grid = self._tuner.grid
        return [grid.by_lambda, grid.by_gamma, grid.by_gains]

    def _click(self, click: Any) -> None:
        for plot, settings in zip(
            (*self._lines, self._plane), (*self._along_lines(), self._tuner.grid.plane), strict=True
        ):
            if self._tuner.swept and plot.vb.sceneBoundingRect().contains(click.scenePos()):
                point = plot.vb.mapSceneToView(click.scenePos())
                x, y = round(point.x()), min(max(round(point.y()), 0), len(GAMMAS) - 1)
                index = x * len(GAMMAS) + y if plot is self._plane else x
                self._use(settings[min(max(index, 0), len(settings) - 1)])

    def _list(self, which: int) -> None:
        if compared := self._tuner.compared:
            self._corpus.list_only(("fixed by B", "broken by B")[which], compared.changes(*compared.settings)[which])

    def _draw(self) -> None:
        tuner, bank = self._tuner, self._scoring.bank
        ready = bool(self._corpus.mixtures and bank and bank.speakers)
        self.run.setEnabled(ready)
        self.find_best.setEnabled(ready)
        self.compare.setEnabled(ready and tuner.pinned is not None)
        self._draw_plots(ready)
        best = tuner.best
        self.best_text.setVisible(best is not None)
        self.use_best.setVisible(best is not None)
        if best:
            self.best_text.setText(
                f"Best on {best.tuned_on} files: {best.setting.parameters}. On the other {best.held_out} it scores "
                f"{best.held_out_percent:.1f}%, against {best.held_out_start_percent:.1f}% for the starting point."
            )
        compared = tuner.compared
        self.comparison.setText(f"A: {tuner.pinned}" if tuner.pinned else "")
        for each in (self.fixed, self.broken):
            each.setVisible(compared is not None)
        if compared:
            fixed, broken = compared.changes(*compared.settings)
            self.comparison.setText("A {:.1f}%, B {:.1f}% (strict score)".format(*compared.percents(compared.settings)))
            self.fixed.setText(f"{len(fixed)} fixed")
            self.broken.setText(f"{len(broken)} broken")

    def _draw_plots(self, ready: bool) -> None:
        swept, colours, now = self._tuner.swept, self._theme.colours, self._scoring.parameters
        if not (swept and swept.mixtures):
            self.plots.set_hint(
                "Press Sweep to score the folder at many values of λ, γ and the gain set." if ready else NEEDS_CORPUS
            )
            self.progress.clear()
            return
        self.plots.set_hint("")
        self.progress.setText(f"{len(swept.mixtures)} files, around the {self._tuner.grid.start.parameters}")
        lines = [swept.percents(settings) for settings in self._along_lines()]
        for plot, curve, settings, percents in zip(self._lines, self.curves, self._along_lines(), lines, strict=True):
            brushes = [_brush(colours.bad if each.parameters == now else colours.accent) for each in settings]
            curve.setData(
                np.arange(len(percents)), percents, pen=pg.mkPen(colours.accent, width=2), symbolBrush=brushes
            )
            plot.setYRange(min(map(min, lines)) - 3, max(map(max, lines)) + 3, padding=0)
        plane = swept.percents(self._tuner.grid.plane).reshape(len(LAMBDAS), len(GAMMAS))
        low, high = plane.min(), plane.max()
        self.heat.put((plane - low) / max(high - low, 1e-9), (-0.5, len(LAMBDAS) - 0.5), (-0.5, len(GAMMAS) - 0.5))
        self.plots.write(self._heat_key, f"Dark {low:.1f}%, bright {high:.1f}%")
