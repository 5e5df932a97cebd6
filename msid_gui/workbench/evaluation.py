"""One of the folder's scores: overall, by TMR and condition, as confusions, and by where the errors arose."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from msid_core.corpus import published
from msid_core.corpus.evaluation import System, systems
from msid_core.corpus.faults import FAULTS, Fault
from msid_core.corpus.measures import PAPER, Measure
from msid_core.corpus.scores import Tally
from msid_core.methods.table import METHODS
from msid_gui.model.corpus import Corpus
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.parts import (
    STRETCH,
    Redraw,
    button,
    choice,
    column,
    described,
    holder,
    label,
    row,
    tooltip,
)
from msid_gui.workbench.confusions import ConfusionPlot
from msid_gui.workbench.curves import AccuracyPlot
from msid_gui.workbench.score_choice import NEEDS_CORPUS, ScoreChoice
from msid_gui.workbench.score_table import ScoreGrid

_PARTS = ("table", "chart", "confusions")
_MOST_PROBLEMS_IN_A_TOOLTIP = 20
_LINES_FOR_ALL_PARTS = 32


class Shown(NamedTuple):
    """What the tab is showing."""

    system: System
    measure: Measure
    figures: published.Published
    part: str


def _how_to_score(system: System) -> str:
    method = next((method for method in METHODS.values() if method.system == system), None)
    return f"choose {method.phrase} in the toolbar" if method else "press Full composition"


class EvaluationView(QWidget):
    """A low window shows the table, the chart or the confusions; a high one shows all three."""

    def __init__(
        self, corpus: Corpus, theme: Theme, compose_fully: Callable[[], object], export: Callable[[Shown], object]
    ) -> None:
        super().__init__()
        self._corpus = corpus
        titles = ["The method in use", *(system.capitalize() for system in systems())]
        self.system, self.score = choice("System", titles, "Whose answers are scored"), ScoreChoice(corpus)
        self.published = choice(
            "Published figures",
            ["No published figures", *(f"SSC {name}" for name in published.TABLES)],
            "The paper’s figures on the SSC corpus, shown in brackets beside the paper score",
        )
        self._full = button("Full composition…", compose_fully, "Run the full composition on a small sample")
        self.export = button("Export…", lambda: export(self._shown()), "Save a table, a chart or each file’s result")
        self.overall, self.status = label(bold=True), label(wrap=True)
        self.overlooked = button(
            "", self._list_overlooked, "List the files with a wrong headline that this score passes"
        )
        self.faults = {
            fault: button(fault.capitalize(), partial(self._list_fault, fault), f"{meaning} Click to list these files.")
            for fault, meaning in FAULTS.items()
        }
        self.problems = label(muted=True, wrap=True)
        self.problems.setMinimumWidth(1)
        self.table, self.confusions = ScoreGrid(corpus), ConfusionPlot(corpus, theme)
        self.chart = AccuracyPlot(theme, systems())
        self.parts = described(QTabBar(expanding=False, drawBase=False), "Part of the evaluation")
        for part in _PARTS:
            self.parts.addTab(part.capitalize())
        self._plots = holder(row(self.chart, self.confusions))
        for widget in (self.table, self.chart, self.confusions, self._plots):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        policy = self.overlooked.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.overlooked.setSizePolicy(policy)
        layout = column(
            row(self.system, self.score, STRETCH, self._full, self.export),
            row(self.overall, self.status, self.overlooked, grow=self.status),
            row(label("Errors"), *self.faults.values(), STRETCH),
            row(self.parts, STRETCH, self.published),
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
        self.published.activated.connect(lambda index: corpus.choose_measure(PAPER if index else corpus.measure))
        scored = corpus.listed, corpus.scores_changed, corpus.measure_changed
        Redraw(self, self._draw, *scored, theme.changed, self.system.currentIndexChanged)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        all_fit = self.height() >= _LINES_FOR_ALL_PARTS * self.fontMetrics().height()
        self.parts.setVisible(not all_fit)
        parts: tuple[QWidget, ...] = self.table, self.chart, self.confusions
        for index, part in enumerate(parts):
            part.setVisible(all_fit or index == self.parts.currentIndex())
        self._plots.setVisible(all_fit or self.parts.currentIndex() > 0)

    def _shown(self) -> Shown:
        """A system without a verdict has no score as shown. Only the paper score has published figures."""
        chosen, scores = self.system.currentIndex(), self._corpus.reported.scores
        system = systems()[chosen - 1] if chosen > 0 else METHODS[self._corpus.reported.parameters.method].system
        measure = self._corpus.measure if self._applies(system, self._corpus.measure) else PAPER
        has_figures = measure is PAPER and scores.table(system, measure).tmrs
        figures = [{}, *published.TABLES.values()][self.published.currentIndex()] if has_figures else {}
        return Shown(system, measure, figures, _PARTS[self.parts.currentIndex() if self.parts.isVisible() else 0])

    def _applies(self, system: System, measure: Measure) -> bool:
        return not measure.judges_verdict or any(method.system == system for method in METHODS.values())

    def _list_fault(self, fault: Fault) -> None:
        system, measure, *_ = self._shown()
        self._corpus.list_only(fault, self._corpus.reported.scores.faults(system, measure)[fault])

    def _list_overlooked(self) -> None:
        system, measure, *_ = self._shown()
        self._corpus.list_only("wrong as shown", self._corpus.reported.scores.overlooked(system, measure))

    def _draw(self) -> None:
        corpus, scores = self._corpus, self._corpus.reported.scores
        system, measure, figures, _ = self._shown()
        table, is_current = scores.table(system, measure), corpus.reported is corpus.run
        self.score.show_measure(measure, partial(self._applies, system))
        self.published.setEnabled(bool(table.tmrs))
        if table.tmrs and not figures:
            self.published.setCurrentIndex(0)
        self._full.setEnabled(corpus.is_complete)
        self.export.setEnabled(bool(corpus.reported.outcomes))
        self.overall.setEnabled(is_current)
        self.overall.setText(table.overall.figure)
        self.overall.setToolTip(tooltip(f"{table.overall.in_words}\n{measure.explanation}"))
        self.status.setText(self._status(system, table.overall))
        self.status.setToolTip(tooltip(f"Scored by the {corpus.reported.parameters}"))
        overlooked = scores.overlooked(system, measure)
        self.overlooked.setText(f"{counted(len(overlooked), 'wrong headline')} not counted" if overlooked else "")
        self.overlooked.setVisible(bool(overlooked))
        faults = scores.faults(system, measure)
        for fault, each in self.faults.items():
            each.setText(f"{fault.capitalize()}: {len(faults[fault]) if faults else '–'}")
            each.setEnabled(is_current and bool(faults.get(fault)))
        self._draw_problems(scores.problems)
        self.table.show_scores(table, figures)
        self.chart.show_tables(scores.tables_under(measure), figures)
        wrong = len(table.overall.wrong) + len(overlooked)
        self.confusions.show_cases(scores.confusions(system, measure) if table.overall.total else None, wrong)
        self._arrange()

    def _draw_problems(self, problems: list[str]) -> None:
        """The last ones count files, and the others name one each."""
        totals = [problem for problem in problems if problem.startswith("Not scored")]
        named = len(problems) - len(totals)
        damaged = [f"{counted(named, 'problem')} with reading the files: point here to see."] * bool(named)
        self.problems.setVisible(bool(problems))
        self.problems.setText("  ".join([*totals, *damaged]))
        self.problems.setToolTip(tooltip("\n".join(problems[-_MOST_PROBLEMS_IN_A_TOOLTIP:])))

    def _status(self, system: System, overall: Tally) -> str:
        corpus, tables = self._corpus, self._corpus.reported.scores.tables
        if not corpus.mixtures:
            return NEEDS_CORPUS
        if corpus.is_for_another_bank and not corpus.is_complete:
            return "Every file has a talker who isn’t in this bank. Enrol them, or open their bank."
        if not corpus.is_complete:
            so_far = f"{len(corpus.run.outcomes)} of {counted(len(corpus.mixtures), 'file')}"
            state = f"So far: {so_far}" if corpus.reported is corpus.run else f"Out of date: {so_far} rescored"
            return state if corpus.is_evaluating else f"{state}. F5 scores the rest."
        if overall.total:
            return f"{overall.right:,} of {counted(overall.total, 'file')} right, by {system}"
        if tables and system not in tables:
            return f"No answers yet: {_how_to_score(system)}."
        has_truths = any(mixture.talkers for mixture in corpus.mixtures)
        return "No file counts towards this score." if has_truths else "No file has a truth to score."
