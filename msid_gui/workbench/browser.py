"""Every mixture of the folder with its truth and answer, to sort, filter and step through."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QTreeView, QWidget

from msid_core.corpus.scores import tmr_label
from msid_gui.model.corpus import Corpus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, button, choice, column, described, row, tooltip
from msid_gui.workbench.listing import COLUMNS, STATES, Listing, Row

Index = QModelIndex | QPersistentModelIndex

_WIDTHS_IN_DIGITS = (3, 13, 7, 6, 13, 8, 34)
_ROOT = QModelIndex()


class _Table(QAbstractTableModel):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return COLUMNS[section] if role == 0 else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == 0:
            return self.rows[index.row()].texts[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.rows[index.row()].note)
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 0:
            return QColor(
                self._theme.colours.good if self.rows[index.row()].state == "Right" else self._theme.colours.bad
            )
        return None

    def show_rows(self, rows: list[Row]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()


class Browser(QWidget):
    def __init__(self, source: SourceModel, scoring: ScoringModel, corpus: Corpus, theme: Theme) -> None:
        super().__init__()
        self._source = source
        self._corpus = corpus
        self._listing = Listing()
        self._is_redrawing = False
        self.search = described(
            QLineEdit(placeholderText="Filter by file or talker", clearButtonEnabled=True), "Filter"
        )
        self.state = choice("Outcome", ["Right or wrong", *STATES])
        self.tmr, self.condition = choice("TMR", []), choice("Condition", [])
        self.table = _Table(theme)
        self.view = described(
            QTreeView(rootIsDecorated=False, uniformRowHeights=True), "Mixtures", "The arrow keys step through them."
        )
        self.view.setModel(self.table)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.header().setSectionsClickable(True)
        self.view.header().setSortIndicatorShown(True)
        self.view.header().setSortIndicator(len(COLUMNS) - 1, Qt.SortOrder.AscendingOrder)
        self.view.header().setMinimumSectionSize(16)
        for index, digits in enumerate(_WIDTHS_IN_DIGITS):
            self.view.setColumnWidth(index, digits * self.fontMetrics().horizontalAdvance("0"))
        self.summary = Line(muted=True)
        self.show_all = button("Show all", lambda: corpus.list_only(None))
        filters = row(self.state, self.tmr, self.condition)
        self.setLayout(
            column(self.search, filters, self.view, row(self.summary, self.show_all, grow=self.summary), margin=6)
        )

        self.view.selectionModel().currentRowChanged.connect(self._inspect)
        corpus = corpus
        Redraw(self, self._draw_filters, corpus.listed)
        filtering = self.search.textChanged, self.state.activated, self.tmr.activated, self.condition.activated
        changes = corpus.listed, corpus.outcomes_changed, corpus.subset_changed, scoring.bank_changed
        Redraw(self, self._draw_rows, *changes, *filtering, self.view.header().sortIndicatorChanged)
        corpus.subset_changed.connect(self._clear_filters)

    def _clear_filters(self) -> None:
        self.search.clear()
        for box in (self.state, self.tmr, self.condition):
            box.setCurrentIndex(0)
        self._draw_rows()

    def _draw_filters(self) -> None:
        mixtures = self._corpus.mixtures
        tmrs = sorted({each.tmr_db for each in mixtures if each.tmr_db is not None}, reverse=True)
        conditions = sorted({each.condition for each in mixtures if each.condition})
        for box, options in (
            (self.tmr, ["Any TMR", *map(tmr_label, tmrs)]),
            (self.condition, ["Any type", *conditions]),
        ):
            box.clear()
            box.addItems(options)
        self._clear_filters()

    def _draw_rows(self) -> None:
        corpus, header = self._corpus, self.view.header()
        self._listing.update(corpus.mixtures, corpus.outcomes, corpus.names)
        state, tmr, condition = (
            box.currentText() if box.currentIndex() > 0 else None for box in (self.state, self.tmr, self.condition)
        )
        rows = self._listing.matching(self.search.text(), state, tmr, condition, corpus.subset and corpus.subset[1])
        column_index, descending = (
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        rows.sort(key=lambda each: each.keys[column_index], reverse=descending)

        current, scrolled = self.view.currentIndex(), self.view.verticalScrollBar().value()
        chosen = self.table.rows[current.row()].mixture if current.isValid() else self._source.mixture
        self._is_redrawing = True
        self.table.show_rows(rows)
        place = next((index for index, each in enumerate(rows) if each.mixture is chosen), None)
        if place is not None:
            self.view.setCurrentIndex(self.table.index(place, 0))
        self.view.verticalScrollBar().setValue(scrolled)
        self._is_redrawing = False

        self.show_all.setVisible(corpus.subset is not None)
        why = f": {corpus.subset[0]}" if corpus.subset else ""
        self.summary.setText(
            f"{len(rows)} of {len(corpus.mixtures)} files{why}"
            if corpus.mixtures
            else "Open a folder of mixtures under Corpus."
        )

    def _inspect(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_redrawing:
            self._corpus.inspect(self.table.rows[index.row()].mixture)
