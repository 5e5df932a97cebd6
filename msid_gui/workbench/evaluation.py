"""The folder's scores: overall, by TMR and condition, and as confusions."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from msid_core.corpus import published
from msid_core.corpus.evaluation import System, systems
from msid_core.corpus.scores import ScoreTable
from msid_core.methods.table import METHODS
from msid_gui.model.corpus import Corpus
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, button, choice, column, described, holder, row, tooltip
from msid_gui.workbench.confusions import ConfusionPlot
from msid_gui.workbench.curves import AccuracyPlot
from msid_gui.workbench.score_table import OverallScores, ScoreGrid

NEEDS_CORPUS = "Open a folder of mixtures, or make a test set, in the Corpus menu."

_LINES_FOR_ALL_PARTS = 26


def _how_to_score(system: System) -> str:
    method = next((method for method in METHODS.values() if method.system == system), None)
    return f"choose {method.phrase} in the toolbar" if method else "press Full composition"


class EvaluationView(QWidget):
    """A low window shows the table, the chart or the confusions; a high one shows all three."""

    def __init__(
        self, corpus: Corpus, theme: Theme, compose_fully: Callable[[], object], export: Callable[[System], object]
    ) -> None:
        super().__init__()
        self._corpus = corpus
        titles = ["The method in use", *(system.capitalize() for system in systems())]
        self.system = choice("System", titles, "Whose answers are scored", shrinks=True)
        self.published = choice(
            "Published figures",
            ["No published figures", *(f"SSC {name}" for name in published.TABLES)],
            "The paper’s figures on the SSC corpus, shown in brackets",
            shrinks=True,
        )
        self._full = button("Full composition…", compose_fully, "Run the full composition on a small sample")
        self.export = button("Export…", lambda: export(self._system()), "Save a table, a chart or each file’s result")
        self.overall, self.status, self.problems = OverallScores(), Line(), Line(muted=True)
        self.table, self.chart, self.confusions = ScoreGrid(corpus), AccuracyPlot(theme), ConfusionPlot(corpus, theme)
        self.parts = described(QTabBar(expanding=False, drawBase=False), "Part of the evaluation")
        for title in ("Table", "Chart", "Confusions"):
            self.parts.addTab(title)
        self._plots = holder(row(self.chart, self.confusions))
        for part in (self.table, self.chart, self.confusions, self._plots):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = column(
            row(self.system, self.published, self._full, self.export),
            self.overall,
            row(self.parts, self.status, grow=self.status),
            self.table,
            self._plots,
            self.problems,
            spacing=4,
        )
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setStretchFactor(self.table, 9)
        layout.setStretchFactor(self._plots, 10)
        self.setLayout(layout)
        self.parts.currentChanged.connect(self._arrange)
        choices = self.system.currentIndexChanged, self.published.currentIndexChanged
        Redraw(self, self._draw, corpus.listed, corpus.scores_changed, theme.changed, *choices)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        all_fit = self.height() >= _LINES_FOR_ALL_PARTS * self.fontMetrics().height()
        self.parts.setVisible(not all_fit)
        parts: tuple[QWidget, ...] = self.table, self.chart, self.confusions
        for index, part in enumerate(parts):
            part.setVisible(all_fit or index == self.parts.currentIndex())
        self._plots.setVisible(all_fit or self.parts.currentIndex() > 0)

    def _system(self) -> System:
        chosen = self.system.currentIndex()
        return systems()[chosen - 1] if chosen > 0 else METHODS[self._corpus.reported.parameters.method].system

    def _draw(self) -> None:
        corpus, system, scores = self._corpus, self._system(), self._corpus.reported.scores
        table = scores.tables.get(system, ScoreTable(()))
        self.published.setEnabled(bool(table.tmrs))
        figures = [{}, *published.TABLES.values()][self.published.currentIndex()] if table.tmrs else {}
        self._full.setEnabled(corpus.is_complete)
        self.export.setEnabled(bool(corpus.reported.outcomes))
        self.overall.setEnabled(corpus.reported is corpus.run)
        self.status.setText(self._status(system))
        self.status.setToolTip(tooltip(f"{self.status.text()}\nScored by the {corpus.reported.parameters}"))
        self.problems.setVisible(bool(scores.problems))
        self.problems.setText("  ".join(reversed(scores.problems)))
        self.problems.setToolTip(tooltip("\n".join(scores.problems[-20:])))
        self.overall.show_scores(table)
        self.table.show_scores(table, figures)
        self.chart.show_tables(scores.tables, figures)
        self.confusions.show_cases(scores.confusions.get(system))
        self._arrange()

    def _status(self, system: System) -> str:
        corpus, tables = self._corpus, self._corpus.reported.scores.tables
        if not corpus.mixtures:
            return NEEDS_CORPUS
        if corpus.is_for_another_bank:
            return "Every file has a talker who isn’t in this bank. Enrol them, or open their bank."
        if not corpus.is_complete:
            so_far = f"{len(corpus.run.outcomes)} of {counted(len(corpus.mixtures), 'file')}"
            state = f"So far: {so_far}" if corpus.reported is corpus.run else f"Out of date: {so_far} rescored"
            return state if corpus.is_evaluating else f"{state}. F5 scores the rest."
        if system not in tables:
            return f"No answers yet: {_how_to_score(system)}." if tables else "No file has a truth to score."
        return f"{system.capitalize()}: best guesses that are right"
