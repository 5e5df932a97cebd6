"""The TMR × condition table, accuracy against TMR, and the confusion map."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from msid_core.corpus import published, scores
from msid_core.corpus.evaluation import SYSTEM_OF_METHOD, SYSTEMS, System
from msid_core.corpus.scores import ALL, ScoreTable
from msid_core.corpus.truth import Mixture
from msid_core.explain.palette import COLOURS
from msid_core.methods.table import answering_method
from msid_core.parameters import format_number
from msid_gui.model.corpus import Corpus
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme
from msid_gui.views.parts import STRETCH, Line, Redraw, button, choice, column, described, row, tooltip
from msid_gui.views.plots import Plots, set_ticks, short

NEEDS_CORPUS = "Open a folder of mixtures, or make a test set, in the Corpus menu."

_MAX_CONFUSED = 40
_CONDITIONS = {"ST": "Same talker (ST)", "SG": "Same gender (SG)", "DG": "Different gender (DG)"}


class EvaluationView(QWidget):
    def __init__(
        self, scoring: ScoringModel, corpus: Corpus, theme: Theme, compose_fully: Callable[[], object]
    ) -> None:
        super().__init__()
        self._scoring = scoring
        self._corpus, self._theme = corpus, theme
        self.system = choice(
            "System",
            ["The method in use", *(system.capitalize() for system in SYSTEMS)],
            "Whose answers the table scores",
        )
        self.published = choice(
            "Published figures",
            ["No published figures", *(f"Published SSC {name}" for name in published.TABLES)],
            "The paper’s figures on the SSC corpus, shown in brackets",
        )
        self._full = button("Full composition…", compose_fully, "Run the full composition on a small sample")
        self.summary, self.problems = Line(), Line(muted=True)
        self.table = described(
            QTableWidget(),
            "Scores",
            "Percent right, then right/files and the 95% interval. Click a cell to list its files.",
        )
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setMinimumSectionSize(self.fontMetrics().height() + 2)
        for signal in (self.table.cellClicked, self.table.cellActivated):
            signal.connect(self._list_cell)

        self.plots = described(
            Plots(theme), "Accuracy against TMR, and confusions", "Click a confusion to list its files."
        )
        self._by_tmr = self.plots.add_plot(0, 0, left="Files right (%)", bottom="TMR (dB)")
        self._curves = {
            name: self._by_tmr.plot(symbolSize=6, symbolPen=None, antialias=True) for name in (*SYSTEMS, "published")
        }
        self._key = self.plots.caption(self._by_tmr)
        self._confusion = self.plots.add_plot(0, 1, left="Missed talker", bottom="Named instead")
        self._confusion.invertY()
        self.confusions = self.plots.shaded()
        self._confusion.addItem(self.confusions)
        self._worst = self.plots.caption(self._confusion)
        self.plots.scene().sigMouseClicked.connect(self._list_confusion)
        self.plots.scene().sigMouseMoved.connect(self._name_confusion)

        layout = column(
            row(self.system, self.published, STRETCH, self._full), self.summary, self.table, self.plots, self.problems
        )
        layout.setStretchFactor(self.table, 8)
        layout.setStretchFactor(self.plots, 10)
        self.setLayout(layout)
        self.scores = ScoreTable(())
        self._cases: dict[tuple[int, int], list[Mixture]] = {}
        self._confused: list[int] = []
        changes = corpus.listed, corpus.scores_changed, scoring.bank_changed, theme.changed
        Redraw(self, self._draw, *changes, self.system.currentIndexChanged, self.published.currentIndexChanged)

    def _system(self) -> System:
        if self.system.currentIndex() > 0:
            return SYSTEMS[self.system.currentIndex() - 1]
        return SYSTEM_OF_METHOD[
            answering_method(self._scoring.bank, self._scoring.parameters.method) if self._scoring.bank else "paper"
        ]

    def _draw(self) -> None:
        corpus, system, tables = self._corpus, self._system(), self._corpus.scores.tables
        self.scores = tables.get(system, ScoreTable(()))
        figures = [{}, *published.TABLES.values()][self.published.currentIndex()]
        self._full.setEnabled(corpus.is_complete)
        self.plots.set_hint("" if tables else self._why_empty())
        so_far = "" if corpus.is_complete else f" (after {len(corpus.outcomes)} of {len(corpus.mixtures)} files)"
        how = {"refined": "choose the refined method in the toolbar", "full composition": "press Full composition"}
        unscored = f"No answers yet: {how[system]}." if tables and system in how else ""
        self.summary.setText(f"{system.capitalize()}{so_far}:  {self.scores.summary}" if system in tables else unscored)
        self.problems.setVisible(bool(corpus.scores.problems))
        self.problems.setText("  ".join(reversed(corpus.scores.problems)))
        self.problems.setToolTip(tooltip("\n".join(corpus.scores.problems[-20:])))
        self._draw_table(figures)
        self._draw_curves(tables, figures)
        self._draw_confusions(system)

    def _why_empty(self) -> str:
        if self._corpus.is_for_another_bank:
            return "Every file has a talker who isn’t in this bank. Enrol them, or open their bank."
        return "Nothing has been scored yet." if self._corpus.mixtures else NEEDS_CORPUS

    def _draw_table(self, figures: published.Published) -> None:
        table = self.scores
        self.table.setRowCount(len(table.rows))
        self.table.setColumnCount(len(table.columns))
        self.table.setVerticalHeaderLabels(table.rows)
        self.table.setHorizontalHeaderLabels([_CONDITIONS.get(column, column) for column in table.columns])
        for y, tmr in enumerate(table.rows):
            for x, condition in enumerate(table.columns):
                figure, cell = published.figure(figures, tmr, condition), table.cell(tmr, condition)
                item = QTableWidgetItem(str(cell) if figure is None else f"{cell.percent:.1f}% [SSC {figure:g}%]")
                item.setToolTip(str(cell))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.table.setItem(y, x, item)

    def _draw_curves(self, tables: dict[System, ScoreTable], figures: published.Published) -> None:
        lines: dict[str, tuple[list[float], list[float]]] = {
            system: (table.tmrs, [table.cell(scores.tmr_label(tmr), ALL).percent for tmr in table.tmrs])
            for system, table in tables.items()
        }
        if figures:
            lines["published"] = (
                list(published.TMRS_DB),
                [figures[scores.tmr_label(tmr)][-1] for tmr in published.TMRS_DB],
            )
        key = []
        for (name, curve), colour in zip(
            self._curves.items(), (*COLOURS[: len(SYSTEMS)], self._theme.colours.muted), strict=True
        ):
            curve.setData(*lines.get(name, ([], [])), pen=pg.mkPen(colour, width=2), symbol="o", symbolBrush=colour)
            key += [(f"● {name}", colour)] if name in lines else []
        self.plots.write_key(self._key, key)

        tmrs = sorted({tmr for x, _ in lines.values() for tmr in x}) or [0]
        self._by_tmr.setRange(xRange=(tmrs[0] - 1, tmrs[-1] + 1), yRange=(0, 135), padding=0)
        set_ticks(self._by_tmr, "bottom", [(tmr, format_number(tmr)) for tmr in tmrs])
        set_ticks(self._by_tmr, "left", [(percent, str(percent)) for percent in range(0, 101, 25)])

    def _draw_confusions(self, system: System) -> None:
        names = self._corpus.names
        self._cases = self._corpus.scores.confusions.get(system, {})
        self._confused, counts = scores.confusion_map(self._cases, _MAX_CONFUSED)
        size = len(self._confused)
        self.confusions.put(np.sqrt(counts.T / counts.max(initial=1)), (0, size), (0, size))
        self._confusion.setRange(xRange=(0, size or 1), yRange=(-0.15 * size, size or 1), padding=0)
        ticks = [(place + 0.5, short(names[speaker], 6)) for place, speaker in enumerate(self._confused)]
        for side, room in (("left", self.plots.height() / 24), ("bottom", self.plots.width() / 130)):
            set_ticks(self._confusion, side, ticks[:: 1 + int(size // max(room, 1))])
        worst = max(self._cases, key=lambda cell: len(self._cases[cell]), default=None)
        self.plots.write(
            self._worst,
            f"Most often: {self._describe(worst)} ({len(self._cases[worst])} files)" if worst else "No confusions",
        )

    def _describe(self, cell: tuple[int, int]) -> str:
        return "{} taken for {}".format(*(self._corpus.names[speaker] for speaker in cell))

    def _list_cell(self, y: int, x: int) -> None:
        tmr, condition = self.scores.rows[y], self.scores.columns[x]
        self._corpus.list_only(f"{tmr}, {condition}", self.scores.cell(tmr, condition).mixtures)

    def _confusion_at(self, position: QPointF) -> tuple[int, int] | None:
        point, size = self._confusion.vb.mapSceneToView(position), len(self._confused)
        if 0 <= point.x() < size and 0 <= point.y() < size:
            return self._confused[int(point.y())], self._confused[int(point.x())]
        return None

    def _name_confusion(self, position: QPointF) -> None:
        if cell := self._confusion_at(position):
            self.plots.write(self._worst, f"{self._describe(cell)} ({len(self._cases.get(cell, []))} files)")

    def _list_confusion(self, click: Any) -> None:
        if cell := self._confusion_at(click.scenePos()):
            self._corpus.list_only(self._describe(cell), self._cases.get(cell, []))
