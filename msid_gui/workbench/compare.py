"""Two settings, methods or banks on the folder: both scores, the files that change, and McNemar's test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QHeaderView, QLabel, QMenu, QPushButton, QTreeWidgetItem, QWidget

from msid_core.corpus.paired import Comparison, Side
from msid_core.corpus.scores import Tally
from msid_core.corpus.truth import Mixture
from msid_core.explain.words import pair_label
from msid_core.methods.table import METHODS
from msid_core.parameters import Parameters
from msid_gui.model.comparer import Comparer
from msid_gui.model.corpus import Corpus
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.copying import offer_copy
from msid_gui.views.parts import (
    STRETCH,
    Redraw,
    button,
    by_keyboard,
    column,
    described,
    filled_on_show,
    flat_list,
    holder,
    label,
    row,
    tooltip,
)
from msid_gui.workbench.curves import AccuracyPlot
from msid_gui.workbench.score_choice import NEEDS_CORPUS, ScoreChoice

_STALE = "Stale: the sliders, the method or the bank have changed since."


class CompareView(QWidget):
    def __init__(
        self,
        corpus: Corpus,
        comparer: Comparer,
        theme: Theme,
        choose_bank: Callable[[], object],
        export: Callable[[], object],
    ) -> None:
        super().__init__()
        self._corpus, self._comparer, self._theme, self._choose_bank = corpus, comparer, theme, choose_bank
        self._listed: list[Mixture] = []
        self.pin = button("Pin as A", comparer.choose, "Keep the bank and the sliders’ setting, to compare others with")
        self.choose = by_keyboard(described(QPushButton("Choose A"), "Choose A", "Another method, bank or setting"))
        self.choose.setMenu(filled_on_show(QMenu(self), self._offer_sides))
        self.run = button("Compare", comparer.compare, "Score A, and the window’s bank and setting as B")
        self.score = ScoreChoice(corpus)
        self.export = button("Export…", export, "Save the comparison as a table or a chart")
        self.figures = [label(bold=True) for _ in "AB"]
        self.sides = [label(wrap=True) for _ in "AB"]
        self.status = label(wrap=True)
        self.fixed = button("Fixed", partial(self._list, "fixed"), "List the files that A gets wrong and B right")
        self.broken = button("Broken", partial(self._list, "broken"), "List the files that A gets right and B wrong")
        self.chart = AccuracyPlot(theme, ("A", "B"))
        self.files = described(flat_list("Change", "Truth", "A", "B"), "Files that change", "Choose one to open it.")
        self.files.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.files.setUniformRowHeights(True)
        self.files.itemSelectionChanged.connect(self._inspect)
        offer_copy(self.files)

        scores = QGridLayout()
        for line, widgets in enumerate(zip(self.figures, self.sides, strict=True)):
            for place, widget in enumerate(widgets):
                scores.addWidget(widget, line, place, Qt.AlignmentFlag.AlignTop)
        scores.setColumnStretch(1, 1)
        results = row(self.chart, self.files)
        results.setStretch(0, 2)
        results.setStretch(1, 3)
        self.results = holder(results)
        top = row(self.pin, self.choose, self.run, self.score, STRETCH, self.export)
        test = row(self.status, self.fixed, self.broken, grow=self.status)
        layout = column(top, scores, test, self.results, grow=self.results)
        layout.setContentsMargins(0, 4, 0, 0)
        self.setLayout(layout)
        self._drawn: object = None
        Redraw(self, self._draw, comparer.changed, theme.changed)

    def _offer_sides(self, menu: QMenu) -> None:
        if not (b := self._comparer.b):
            return
        others = {each.title: replace(b.parameters, method=name) for name, each in METHODS.items()}
        others["The sliders’ defaults"] = Parameters(method=b.parameters.method)
        for title, parameters in others.items():
            action = menu.addAction(title, partial(self._comparer.choose, parameters))
            action.setEnabled(Side(b.bank, parameters).answering != b.answering)
        menu.addAction("Another bank…", self._choose_bank)

    def _list(self, change: str) -> None:
        if result := self._comparer.result:
            self._corpus.list_only(f"{change} by B", result.fixed if change == "fixed" else result.broken)

    def _inspect(self) -> None:
        if chosen := self.files.selectedItems():
            self._corpus.inspect(self._listed[self.files.indexOfTopLevelItem(chosen[0])])

    def _draw(self) -> None:
        comparer, result, colours = self._comparer, self._comparer.result, self._theme.colours
        self.score.show_measure(self._corpus.measure)
        self.run.setEnabled(comparer.can_compare)
        self.export.setEnabled(bool(result and result.a.total))
        for each in (self.pin, self.choose):
            each.setEnabled(comparer.b is not None)
        sides = result.sides if result else (comparer.a, comparer.b)
        tallies = (result.a, result.b) if result else (Tally(), Tally())
        for letter, figure, text, side, tally in zip("AB", self.figures, self.sides, sides, tallies, strict=True):
            self._show_side(figure, letter, tally)
            text.setText(str(side or "Not chosen yet"))
        for widget in (*self.figures, *self.sides, self.results):
            widget.setEnabled(not comparer.is_stale)
        self.status.setText(self._status())
        self.status.setStyleSheet(f"color: {colours.caution}" if comparer.is_stale else "")
        self.status.setToolTip(tooltip("\n".join(result.problems[:20])) if result and result.problems else "")
        self.fixed.setText(f"{len(result.fixed) if result else 0} fixed")
        self.broken.setText(f"{len(result.broken) if result else 0} broken")
        self.fixed.setEnabled(bool(result and result.fixed))
        self.broken.setEnabled(bool(result and result.broken))
        if self._drawn != (result, colours):
            self._drawn = result, colours
            self.chart.show_tables(dict(zip("AB", result.tables, strict=True)) if result else {}, {})
            self._draw_files(result)

    def _show_side(self, figure: QLabel, letter: str, tally: Tally) -> None:
        figure.setText(f"{letter}  {tally.figure}")
        figure.setToolTip(tooltip(tally.in_words))

    def _status(self) -> str:
        comparer, result = self._comparer, self._comparer.result
        if not self._corpus.mixtures:
            return NEEDS_CORPUS
        if result is None:
            if comparer.a is None:
                return "B is what the window uses. Pin it as A and then change something, or choose another A."
            return (
                "Press Compare."
                if comparer.can_compare
                else "Now move a slider, switch the method or open another bank."
            )
        if comparer.is_stale:
            return f"{_STALE} {'Press Compare to score them.' if comparer.can_compare else 'They are now A’s.'}"
        if not comparer.is_whole:
            return f"So far: {len(result.outcomes)} of {counted(len(self._corpus.mixtures), 'file')}."
        left_out = len(self._corpus.mixtures) - result.a.total
        remark = f" {counted(left_out, 'file')} outside this score." if left_out else ""
        return f"{result.test}. {result.conclusion}.{remark}"

    def _draw_files(self, result: Comparison | None) -> None:
        self.files.blockSignals(True)
        self.files.clear()
        self.files.blockSignals(False)
        self._listed = [*result.broken, *result.fixed] if result else []
        if result is None:
            return
        outcomes, colours = {a.mixture: (a, b) for a, b in result.outcomes}, self._theme.colours
        items = []
        for place, mixture in enumerate(self._listed):
            is_broken = place < len(result.broken)
            said = [
                each.headline if result.measure.judges_verdict else pair_label(each.answer or ("nobody",))
                for each in outcomes[mixture]
            ]
            truth = pair_label(mixture.truth(result.sides[1].bank.names))
            item = QTreeWidgetItem(["✗ Broken" if is_broken else "✓ Fixed", truth, *said])
            item.setForeground(0, QColor(colours.bad if is_broken else colours.good))
            item.setToolTip(0, tooltip(str(mixture.path)))
            items.append(item)
        self.files.addTopLevelItems(items)
