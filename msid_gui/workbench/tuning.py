"""Sweeps of the method in use over the folder, and A/B against a pinned setting."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from msid_core.methods.table import BASELINE, METHODS
from msid_gui.model.corpus import Corpus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tuner import Tuner
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, button, choice, column, label, row, tooltip
from msid_gui.workbench.evaluation import NEEDS_CORPUS
from msid_gui.workbench.sweep_plots import SweepPlots


class TuningView(QWidget):
    def __init__(
        self, scoring: ScoringModel, corpus: Corpus, tuner: Tuner, theme: Theme, export: Callable[[], object]
    ) -> None:
        super().__init__()
        self._scoring, self._corpus, self._tuner = scoring, corpus, tuner
        self.stages = choice("Stages", ["Stage one alone", "Both stages"], "Whose answers are scored")
        self.stages.activated.connect(lambda index: tuner.set_stages(index + 1))
        self.run = button("Sweep", tuner.sweep, "Try values around the sliders’ on every file")
        self.find_best = button(
            "Find best", tuner.find_best, "Choose on half the files, and report the gain on the other half"
        )
        self.use_best = button(
            "Use it",
            lambda: tuner.use(tuner.best.setting) if tuner.best else None,
            "Set the sliders to the best setting",
        )
        self.export = button("Export…", export, "Save the sweep as a table or a chart")
        self.pin = button("Pin as A", tuner.pin, "Remember the sliders’ setting to compare others with")
        self.compare = button("Compare with A", tuner.compare, "Score the sliders’ setting against the pinned one")
        self.fixed = button("Fixed", lambda: self._list(0), "List the files fixed")
        self.broken = button("Broken", lambda: self._list(1), "List the files broken")
        self.progress, self.best_text, self.comparison = Line(muted=True), label(wrap=True), Line()
        self.plots = SweepPlots(theme, tuner.use)

        top = row(self.stages, self.run, self.find_best, self.progress, self.export, grow=self.progress)
        best = row(self.best_text, self.use_best, grow=self.best_text)
        bottom = row(self.pin, self.compare, self.comparison, self.fixed, self.broken, grow=self.comparison)
        layout = column(top, self.plots, best, bottom, grow=self.plots, spacing=4)
        layout.setContentsMargins(0, 4, 0, 0)
        self.setLayout(layout)
        Redraw(self, self._draw, tuner.changed, theme.changed)

    def _list(self, which: int) -> None:
        if compared := self._tuner.compared:
            self._corpus.list_only(("fixed by B", "broken by B")[which], compared.changes(*compared.settings)[which])

    def _draw(self) -> None:
        tuner, best = self._tuner, self._tuner.best
        ready = bool(self._corpus.mixtures and self._scoring.names)
        self.stages.setCurrentIndex(tuner.stages - 1)
        self.run.setEnabled(ready)
        self.find_best.setEnabled(ready)
        self.export.setEnabled(tuner.current is not None)
        self.compare.setEnabled(ready and tuner.pinned is not None)
        self.use_best.setVisible(best is not None and not best.is_start)
        self._draw_sweep(ready)
        self._draw_comparison()
        flat = [curve.parameter for curve in self.plots.shown if curve.is_flat] if tuner.current else []
        method = METHODS[self._scoring.effective_parameters.method]
        why_flat = method.tuning_note if set(flat) & set(BASELINE.parameters) else ""
        self.best_text.setText(str(best or why_flat))
        self.best_text.setVisible(bool(best or why_flat))

    def _draw_sweep(self, ready: bool) -> None:
        now, about = self._scoring.effective_parameters, ""
        if current := self._tuner.current:
            grid, swept = current
            self.plots.set_hint("")
            self.plots.show_sweep(grid, swept, now)
            files = counted(int(swept.counted().sum()), "file")
            about = f"{grid.start.measure} on {files}, around the {grid.start.parameters}"
        else:
            method = METHODS[now.method].phrase
            self.plots.set_hint(
                f"Press Sweep to score the folder by {method} at many settings." if ready else NEEDS_CORPUS
            )
        self.progress.setText(about)
        self.progress.setToolTip(tooltip(about))

    def _draw_comparison(self) -> None:
        pinned, compared = self._tuner.pinned, self._tuner.compared
        text = details = f"A: {pinned}" if pinned else ""
        for each in (self.fixed, self.broken):
            each.setVisible(compared is not None)
        if compared:
            a, b = compared.settings
            fixed, broken = compared.changes(a, b)
            before, after = compared.percents([a, b])
            text = f"A {before:.1f}%, B {after:.1f}% ({a.measure.lower()})"
            details += f"\nB: {b.parameters}"
            self.fixed.setText(f"{len(fixed)} fixed")
            self.broken.setText(f"{len(broken)} broken")
        self.comparison.setText(text)
        self.comparison.setToolTip(tooltip(details))
