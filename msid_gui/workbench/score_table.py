"""The TMR × condition table."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from msid_core.corpus import published
from msid_core.corpus.scores import NO_TMR, ScoreTable, Tally
from msid_core.corpus.truth import CONDITION_TITLES
from msid_gui.model.corpus import Corpus
from msid_gui.views.copying import offer_copy
from msid_gui.views.parts import described, tooltip

_CELL_PADDING = 12


class ScoreGrid(QTableWidget):
    """Cells and headings say as much as fits. The tooltips have the counts and the intervals."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        explanation = "The percentage of files that are right. Click a cell to list its files."
        described(self, "Scores", explanation)
        self._corpus, self._table = corpus, ScoreTable(())
        self._figures: published.Published = {}
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for signal in (self.cellClicked, self.cellActivated):
            signal.connect(self._list_cell)
        offer_copy(self)

    def show_scores(self, table: ScoreTable, figures: published.Published) -> None:
        self._table, self._figures = table, figures
        self.verticalHeader().setMinimumSectionSize(self.fontMetrics().height())
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.columns))
        self.setVerticalHeaderLabels([f"TMR {name}" if name.endswith("dB") else name for name in table.rows])
        self.setHorizontalHeaderLabels(
            self._fitting([[CONDITION_TITLES.get(name, name), name] for name in table.columns])
        )
        cells = [(tmr, condition) for tmr in table.rows for condition in table.columns]
        forms = [self._forms(table.cell(*cell), *cell) for cell in cells]
        for index, text in enumerate(self._fitting(forms)):
            item = QTableWidgetItem(text)
            item.setToolTip(tooltip(table.cell(*cells[index]).in_words))
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.setItem(*divmod(index, len(table.columns)), item)

    def _forms(self, tally: Tally, tmr: str, condition: str) -> list[str]:
        """From the longest to the shortest."""
        figure = None if tmr == NO_TMR else published.figure(self._figures, tmr, condition)
        forms = [f"{tally.figure} ({tally.right}/{tally.total})" if tally.total else tally.figure, tally.figure]
        return forms if figure is None else [f"{form} [SSC {figure:g}%]" for form in forms]

    def _fitting(self, forms: list[list[str]]) -> list[str]:
        """The longest form in which every text fits a column."""
        width = self.width() - self.verticalHeader().sizeHint().width()
        room, measure = width / self.columnCount() - _CELL_PADDING, self.fontMetrics().horizontalAdvance
        options = [list(texts) for texts in zip(*forms, strict=True)]
        return next((texts for texts in options if max(map(measure, texts)) <= room), options[-1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.show_scores(self._table, self._figures)

    def _list_cell(self, y: int, x: int) -> None:
        tmr, condition = self._table.rows[y], self._table.columns[x]
        self._corpus.list_only(f"{tmr}, {condition}", self._table.cell(tmr, condition).mixtures)
