"""Copy, for tables and lists."""

import csv
import io

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication

from msid_core.tables import spreadsheet_safe


def offer_copy(view: QAbstractItemView) -> None:
    """Ctrl+C and the context menu copy the selected cells, separated by tabs as spreadsheets expect."""
    action = QAction("Copy", view, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
    action.setShortcut(QKeySequence.StandardKey.Copy)
    action.triggered.connect(lambda: _copy(view))
    view.addAction(action)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def _copy(view: QAbstractItemView) -> None:
    cells = {(index.row(), index.column()): index.data() or "" for index in view.selectionModel().selectedIndexes()}
    if cells:
        rows, columns = (sorted(set(places)) for places in zip(*cells, strict=True))
        text = io.StringIO()
        csv.writer(text, "excel-tab", lineterminator="\n").writerows(
            [spreadsheet_safe(cells.get((row, column), "")) for column in columns] for row in rows
        )
        QApplication.clipboard().setText(text.getvalue())
