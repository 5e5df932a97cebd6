"""Every mixture of the folder with its truth and answer, to sort, filter and step through."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QTreeView, QWidget

from msid_core.corpus.faults import FAULTS
from msid_core.corpus.scores import tmr_label
from msid_core.corpus.truth import Mixture
from msid_gui.model.corpus import Corpus
from msid_gui.model.source import SourceModel
from msid_gui.model.wording import counted
from msid_gui.theme import Theme
from msid_gui.views.copying import offer_copy
from msid_gui.views.parts import Redraw, button, choice, column, described, label, row, tooltip
from msid_gui.workbench.listing import COLUMNS, STATES, Filter, Listing, Row

Index = QModelIndex | QPersistentModelIndex

_WIDTHS_IN_DIGITS = (7, 16, 16, 17, 7, 6, 8, 34)
_MARKS_EXPLAINED = "✓ The answer shown is right. ≈ Only the best guess behind it is. ✗ Neither is."
_ROOT = QModelIndex()
_ONLY_THIS_ROW = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows


class _Table(QAbstractTableModel):
    def __init__(self, corpus: Corpus, theme: Theme) -> None:
        super().__init__()
        self._corpus, self._theme = corpus, theme
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return COLUMNS[section] if role == 0 else None

    def is_stale(self, row: Row) -> bool:
        return row.outcome is not None and row.mixture not in self._corpus.run.outcomes

    def data(self, index: Index, role: int = 0) -> Any:
        row, colours = self.rows[index.row()], self._theme.colours
        if role == 0:
            return row.texts[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"From an earlier setting: {row.note}" if self.is_stale(row) else row.note)
        if role == Qt.ItemDataRole.FontRole and self.is_stale(row):
            italic = QFont()
            italic.setItalic(True)
            return italic
        if role == Qt.ItemDataRole.ForegroundRole and self.is_stale(row):
            return QColor(colours.muted)
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 0:
            return QColor({"Right": colours.good, "Best guess only": colours.caution}.get(row.state or "", colours.bad))
        return None

    def show_rows(self, rows: list[Row]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()


class Browser(QWidget):
    def __init__(self, source: SourceModel, corpus: Corpus, theme: Theme) -> None:
        super().__init__()
        self._source = source
        self._corpus = corpus
        self._listing = Listing()
        self._is_redrawing = False
        self._filter: Filter | None = None
        self.search = described(
            QLineEdit(placeholderText="Filter by file or talker", clearButtonEnabled=True), "Filter"
        )
        self.state = choice("Result", ["Any result", *STATES], _MARKS_EXPLAINED, shrinks=True)
        self.fault = choice("Error", ["Any error", *map(str.capitalize, FAULTS)], "Where the error arose", shrinks=True)
        self.tmr, self.condition = choice("TMR", [], shrinks=True), choice("Condition", [], shrinks=True)
        self.table = _Table(corpus, theme)
        self.view = described(
            QTreeView(rootIsDecorated=False, uniformRowHeights=True),
            "Mixtures",
            f"The arrow keys step through them. {_MARKS_EXPLAINED}",
        )
        self.view.setModel(self.table)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        offer_copy(self.view)
        self.view.header().setSectionsClickable(True)
        self.view.header().setSortIndicatorShown(True)
        self.view.header().setSortIndicator(len(COLUMNS) - 1, Qt.SortOrder.AscendingOrder)
        self.view.header().setMinimumSectionSize(16)
        for index, digits in enumerate(_WIDTHS_IN_DIGITS):
            self.view.setColumnWidth(index, digits * self.fontMetrics().horizontalAdvance("0"))
        self.summary = label(muted=True, wrap=True)
        self.show_all = button("Show all", lambda: corpus.list_only(None))
        self._boxes = self.state, self.fault, self.tmr, self.condition
        filters = column(row(self.state, self.fault), row(self.tmr, self.condition))
        self.setLayout(
            column(self.search, filters, self.view, row(self.summary, self.show_all, grow=self.summary), margin=6)
        )

        # Not the current row, which Qt also moves when the list merely gets the keyboard.
        self.view.selectionModel().selectionChanged.connect(self._inspect)
        Redraw(self, self._select_open_file, source.loaded, corpus.listed)
        corpus.urgent = self._in_view_first
        Redraw(self, self._draw_filters, corpus.listed)
        filtering = self.search.textChanged, *(box.activated for box in self._boxes)
        changes = corpus.listed, corpus.outcomes_changed, corpus.subset_changed
        Redraw(self, self._draw_rows, *changes, *filtering, self.view.header().sortIndicatorChanged)
        corpus.subset_changed.connect(self._show_subset)

    def _show_subset(self) -> None:
        """One of its files opens and the list takes the keyboard, so that ↓ goes to the next."""
        self._clear_filters()
        if self._corpus.subset and self.table.rows and not self._selected():
            self.view.selectionModel().setCurrentIndex(self.table.index(0, 0), _ONLY_THIS_ROW)
        self.view.scrollTo(self.view.currentIndex())
        # By then the list's panel is on show.
        QTimer.singleShot(0, self.view, self.view.setFocus)

    def _clear_filters(self) -> None:
        self.search.clear()
        for box in self._boxes:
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

    def _in_view_first(self) -> list[Mixture]:
        """The listed files, from the top of the view onwards."""
        top = max(0, self.view.indexAt(self.view.viewport().rect().topLeft()).row())
        rows = self.table.rows if self.isVisible() else []
        return [each.mixture for each in (*rows[top:], *rows[:top])]

    def _draw_rows(self) -> None:
        corpus, header = self._corpus, self.view.header()
        self._listing.update(corpus.mixtures, corpus.latest, corpus.names)
        state, fault, tmr, condition = (box.currentText() if box.currentIndex() > 0 else None for box in self._boxes)
        text = self.search.text().casefold().strip()
        wanted = Filter(text, state, fault, tmr, condition, corpus.subset and corpus.subset[1])
        selected = self._selected()
        chosen = selected or self._source.mixture
        # The open file stays listed when a slider fixes it, so that ↓ still goes to the next one.
        kept = selected if wanted == self._filter else None
        self._filter = wanted
        rows = [each for each in self._listing.rows if wanted.admits(each) or each.mixture is kept]
        sorted_by, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        rows.sort(key=lambda each: each.keys[sorted_by], reverse=order == Qt.SortOrder.DescendingOrder)
        self._show_rows(rows, chosen)

        self.show_all.setVisible(corpus.subset is not None)
        summary = f"{len(rows)} of {counted(len(corpus.mixtures), 'file')}"
        summary += f": {corpus.subset[0]}" if corpus.subset else ""
        summary += f", {stale} out of date" if (stale := sum(map(self.table.is_stale, rows))) else ""
        self.summary.setText(summary if corpus.mixtures else "Open a folder of mixtures under Corpus.")

    def _show_rows(self, rows: list[Row], chosen: Mixture | None) -> None:
        before = self.table.rows
        if len(rows) == len(before) and all(new.mixture is old.mixture for new, old in zip(rows, before, strict=True)):
            self.table.rows = rows
            self.view.viewport().update()
            return
        scrolled = self.view.verticalScrollBar().value()
        self.table.show_rows(rows)
        self._select(chosen)
        self.view.verticalScrollBar().setValue(scrolled)

    def _selected(self) -> Mixture | None:
        current = self.view.currentIndex()
        return self.table.rows[current.row()].mixture if self.view.selectionModel().isSelected(current) else None

    def _select(self, mixture: Mixture | None) -> None:
        place = next((index for index, each in enumerate(self.table.rows) if each.mixture is mixture), None)
        if place is not None:
            self._is_redrawing = True
            self.view.selectionModel().setCurrentIndex(self.table.index(place, 0), _ONLY_THIS_ROW)
            self._is_redrawing = False

    def _select_open_file(self) -> None:
        if self._selected() is not self._source.mixture:
            self._select(self._source.mixture)

    def _inspect(self) -> None:
        if (mixture := self._selected()) and not self._is_redrawing:
            self._corpus.inspect(mixture)
