"""Sweeps of the method in use over the folder."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from msid_core.methods.table import BASELINE, METHODS
from msid_gui.model.corpus import Corpus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tuner import Tuner
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.parts import STRETCH, Redraw, button, choice, column, label, row
from msid_gui.workbench.score_choice import NEEDS_CORPUS, ScoreChoice
from msid_gui.workbench.sweep_plots import SweepPlots
from msid_gui.workbench.sweep_values import SweepValuesDialog


class TuningView(QWidget):
    def __init__(
        self, scoring: ScoringModel, corpus: Corpus, tuner: Tuner, theme: Theme, export: Callable[[], object]
    ) -> None:
        super().__init__()
        self._scoring, self._corpus, self._tuner = scoring, corpus, tuner
        self.stages = choice("Stages", ["Stage one alone", "Both stages"], "Whose answers are scored", shrinks=True)
        self.stages.activated.connect(lambda index: tuner.set_stages(index + 1))
        self.score = ScoreChoice(corpus)
        self.values = button("Values…", self._choose_values, "Choose the values that a sweep tries")
        self.run = button("Sweep", tuner.sweep, "Try each parameter’s values on every file")
        self.find_best = button(
            "Find best", tuner.find_best, "Choose on half the files, and report the gain on the other half"
        )
        self.use_best = button(
            "Use it",
            lambda: tuner.use(tuner.best.setting) if tuner.best else None,
            "Set the sliders to the best setting",
        )
        self.export = button("Export…", export, "Save the sweep as a table or a chart")
        self.progress, self.best_text = label(muted=True, wrap=True), label(wrap=True)
        self.plots = SweepPlots(theme, tuner.use)

        top = row(self.stages, self.score, self.values, self.run, self.find_best, STRETCH, self.export)
        best = row(self.best_text, self.use_best, grow=self.best_text)
        layout = column(top, self.plots, self.progress, best, grow=self.plots, spacing=4)
        layout.setContentsMargins(0, 4, 0, 0)
        self.setLayout(layout)
        Redraw(self, self._draw, tuner.changed, theme.changed)

    def _choose_values(self) -> None:
        tuner = self._tuner
        dialog = SweepValuesDialog(self, self._scoring.effective_parameters, tuner.stages, tuner.values)
        if dialog.exec():
            tuner.values |= dialog.values
            tuner.sweep()
        dialog.deleteLater()

    def _draw(self) -> None:
        tuner, best = self._tuner, self._tuner.best
        ready = bool(self._corpus.mixtures and self._scoring.names)
        self.stages.setCurrentIndex(tuner.stages - 1)
        for each in (self.values, self.run, self.find_best):
            each.setEnabled(ready)
        self.export.setEnabled(tuner.current is not None)
        self.use_best.setVisible(best is not None and not best.is_start)
        self._draw_sweep(ready)
        flat = [curve.parameter for curve in self.plots.shown if curve.is_flat] if tuner.current else []
        method = METHODS[self._scoring.effective_parameters.method]
        why_flat = method.tuning_note if set(flat) & set(BASELINE.parameters) else ""
        self.best_text.setText(str(best or why_flat))
        self.best_text.setVisible(bool(best or why_flat))

    def _draw_sweep(self, ready: bool) -> None:
        now, about = self._scoring.effective_parameters, ""
        if current := self._tuner.current:
            grid, swept = current
            self.score.show_measure(swept.measure, swept.has)
            self.plots.set_hint("")
            self.plots.show_sweep(grid, swept, now)
            about = f"{counted(int(swept.counted.sum()), 'file')}, around the {grid.start.parameters}"
        else:
            self.score.show_measure(self._corpus.measure)
            method = METHODS[now.method].phrase
            self.plots.set_hint(
                f"Press Sweep to score the folder by {method} at many settings." if ready else NEEDS_CORPUS
            )
        self.progress.setText(about)
