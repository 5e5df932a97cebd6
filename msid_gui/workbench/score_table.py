"""The overall scores, and the TMR × condition table."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from msid_core.corpus import published
from msid_core.corpus.scores import NO_TMR, ScoreTable, Tally
from msid_gui.model.corpus import Corpus
from msid_gui.views.copying import offer_copy
from msid_gui.views.parts import Line, bold_font, column, described, row, tooltip

_CONDITIONS = {"ST": "Same talker (ST)", "SG": "Same gender (SG)", "DG": "Different gender (DG)"}
_SCORES = {
    "As shown": "Files of two different talkers whose headline names exactly those two.",
    "Strict score": "The same files, by the best guess, whatever the headline says.",
    "Paper score": "All files, right when the best guess holds every true talker, as the paper counts.",
}
_CELL_PADDING = 12


class OverallScores(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures = [described(Line(), *each) for each in _SCORES.items()]
        self._details = [Line(muted=True) for _ in _SCORES]
        self.figures[0].setFont(bold_font())
        self.setLayout(row(*(column(*lines, spacing=0) for lines in zip(self.figures, self._details, strict=True))))

    def show_scores(self, table: ScoreTable) -> None:
        tallies = table.shown, table.strict, table.paper
        for name, tally, figure, detail in zip(_SCORES, tallies, self.figures, self._details, strict=True):
            figure.setText(f"{name} {tally.percent:.1f}%" if tally.total else f"{name} –")
            low, high = tally.interval
            detail.setText(f"{tally.right} of {tally.total} ({low:.0f}–{high:.0f}%)" if tally.total else "")
            detail.setToolTip(tooltip("Files right, and the 95% interval"))


class ScoreGrid(QTableWidget):
    """Cells and headings say as much as fits. The tooltips have the rest."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        explanation = "Best guesses: percent right, right/files and the 95% interval. Click a cell to list its files."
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
        self.setHorizontalHeaderLabels(self._fitting([[_CONDITIONS.get(name, name), name] for name in table.columns]))
        cells = [(tmr, condition) for tmr in table.rows for condition in table.columns]
        forms = [self._forms(table.cell(*cell), *cell) for cell in cells]
        for index, text in enumerate(self._fitting(forms)):
            item = QTableWidgetItem(text)
            item.setToolTip(tooltip(forms[index][0]))
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.setItem(*divmod(index, len(table.columns)), item)

    def _forms(self, tally: Tally, tmr: str, condition: str) -> list[str]:
        """From the longest to the shortest."""
        figure = None if tmr == NO_TMR else published.figure(self._figures, tmr, condition)
        percent = f"{tally.percent:.1f}%"
        forms = [str(tally), f"{percent} ({tally.right}/{tally.total})", percent] if tally.total else ["–"] * 3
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
