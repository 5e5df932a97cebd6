"""The dialog that previews a figure or a table before it is saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from msid_core.errors import MsidError
from msid_core.export.page import WIDTHS, Chart, FigureOptions
from msid_core.export.sheets import Sheet
from msid_gui.model.tasks import JobSlot, Task, debounce
from msid_gui.views.parts import choice, column, described, holder, label, row

_SCREEN_SHARE = 0.9
_LARGEST_PIXELS = 1200, 800
_PREVIEW_PIXELS = 1400
"""The width of a preview, which is then scaled to fit."""
_MOST_DPI = 240
_PREVIEW_ROWS = 200
_CHOICES_IN_CHARACTERS = 26
_SETTLE_MS = 120

OTHER_FORMATS = 2
"""The dialog's result when the user asks for them."""


@dataclass(frozen=True)
class Part:
    """Something that can be exported."""

    title: str
    file_name: str
    make: Callable[[Task], Chart | Sheet]
    """It runs on another thread."""


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.image.size()
        box = QRect(self.rect().topLeft(), size.scaled(self.size().boundedTo(size), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(self.rect().center())
        ratio = self.devicePixelRatio()
        smooth = Qt.TransformationMode.SmoothTransformation
        with QPainter(self) as painter:
            painter.drawImage(box, self.image.scaled(box.size() * ratio, mode=smooth))


class ExportDialog(QDialog):
    def __init__(
        self, parent: QWidget, job: JobSlot, parts: Sequence[Part], options: FigureOptions, remark: str, other: str = ""
    ) -> None:
        """`other` names a button for formats that have no preview."""
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._job, self._parts = job, parts
        self.made: Chart | Sheet | None = None
        self.is_previewed = False
        self.what = choice("What to export", [part.title for part in parts])
        self.what.setEnabled(len(parts) > 1)
        self.page_width = choice("Width", [width.title for width in WIDTHS.values()])
        self.page_width.setCurrentIndex(list(WIDTHS).index(options.width))
        self.panels = described(QListWidget(), "Panels", "The panels to draw")
        self.panels.setWordWrap(True)
        self.titled = described(QCheckBox("Title and settings"), "Title", "Leave them out where a caption has them")
        self.titled.setChecked(options.title)
        self.picture, self.table, self.message = _Picture(), QTableWidget(), label(muted=True, wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self._table_title, self._csv_note = label(wrap=True), label(muted=True, wrap=True)
        self._table_page = holder(column(self._table_title, self.table, self._csv_note, grow=self.table))
        self._preview = described(QStackedWidget(), "Preview")
        for page in (self.message, self.picture, self._table_page):
            self._preview.addWidget(page)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save.setDefault(True)
        if other:
            self.other = buttons.addButton(other, QDialogButtonBox.ButtonRole.ResetRole)
            self.other.clicked.connect(partial(self.done, OTHER_FORMATS))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._for_figures = holder(column(label("Width"), self.page_width, label("Panels"), self.panels))
        choices = holder(column(label("What"), self.what, self.titled, self._for_figures, None))
        choices.setFixedWidth(_CHOICES_IN_CHARACTERS * self.fontMetrics().horizontalAdvance("0"))
        body = holder(row(choices, self._preview, grow=self._preview, spacing=10))
        self.setLayout(column(body, *([label(remark, wrap=True)] if remark else []), buttons, margin=10, grow=body))
        room = self.screen().availableSize() * _SCREEN_SHARE
        self.resize(min(room.width(), _LARGEST_PIXELS[0]), min(room.height(), _LARGEST_PIXELS[1]))

        self._timer = debounce(self, _SETTLE_MS, self.refresh)
        self.what.currentIndexChanged.connect(self._make)
        for signal in (self.page_width.currentIndexChanged, self.panels.itemChanged, self.titled.toggled):
            signal.connect(self._outdate)
        self._make()

    @property
    def part(self) -> Part:
        return self._parts[self.what.currentIndex()]

    @property
    def options(self) -> FigureOptions:
        items = map(self.panels.item, range(self.panels.count()))
        panels = [item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked]
        width = list(WIDTHS)[self.page_width.currentIndex()]
        return FigureOptions(width=width, panels=panels, title=self.titled.isChecked())

    @property
    def sheet(self) -> Sheet:
        assert isinstance(self.made, Sheet)
        return self.made if self.titled.isChecked() else replace(self.made, title="")

    def done(self, result: int) -> None:
        self._timer.stop()
        self._job.abandon()
        super().done(result)

    def _attempt[Value](self, work: Callable[[Task], Value], show: Callable[[Value], object]) -> None:
        """What stops the work is said in the preview's place."""

        def attempt(task: Task) -> Callable[[], object]:
            try:
                return partial(show, work(task))
            except MsidError as error:
                return partial(self._say, str(error))

        self._job.start("Drawing the preview", attempt, lambda finish: finish())

    def _say(self, text: str) -> None:
        self.save.setEnabled(False)
        self.message.setText(text)
        self._preview.setCurrentWidget(self.message)

    def _make(self) -> None:
        self._timer.stop()
        self.made, self.is_previewed = None, False
        self._say("Drawing…")
        self._attempt(self.part.make, self._take)

    def _take(self, made: Chart | Sheet) -> None:
        self.made = made
        self._for_figures.setVisible(isinstance(made, Chart))
        self.panels.clear()
        for panel in made.panels if isinstance(made, Chart) else ():
            item = QListWidgetItem(panel.title)
            item.setData(Qt.ItemDataRole.UserRole, panel.name)
            item.setCheckState(Qt.CheckState.Checked if panel.is_default else Qt.CheckState.Unchecked)
            self.panels.addItem(item)
        self.refresh()

    def _outdate(self) -> None:
        if self.made is not None:
            self.is_previewed = False
            self._job.abandon()
            self._timer.start()

    def refresh(self) -> None:
        made, options = self.made, self.options
        if isinstance(made, Sheet):
            self._show_table(self.sheet)
        elif made and not options.panels:
            self._say("Choose at least one panel.")
        elif made:
            self.save.setEnabled(True)
            dpi = min(_MOST_DPI, _PREVIEW_PIXELS / WIDTHS[options.width].inches)
            self._attempt(lambda task: QImage.fromData(made.to_bytes("png", options, dpi)), self._show_picture)

    def _show_picture(self, image: QImage) -> None:
        self.picture.image, self.is_previewed = image, True
        self.picture.update()
        self._preview.setCurrentWidget(self.picture)

    def _show_table(self, sheet: Sheet) -> None:
        header, *rows = replace(sheet, rows=sheet.rows[:_PREVIEW_ROWS]).texts()
        self.table.setRowCount(len(rows))
        self.table.setColumnCount(len(header))
        self.table.setHorizontalHeaderLabels(header)
        sides = [Qt.AlignmentFlag.AlignLeft if is_text else Qt.AlignmentFlag.AlignRight for is_text in sheet.is_text]
        for y, texts in enumerate(rows):
            for x, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setTextAlignment(sides[x] | Qt.AlignmentFlag.AlignVCenter)
                self.table.setItem(y, x, item)
        self.table.resizeColumnsToContents()
        self._table_title.setText(sheet.title)
        notes = [f"The first {len(rows)} of {len(sheet.rows):,} rows."] * (len(rows) < len(sheet.rows))
        notes += ["This is what LaTeX and Markdown hold. CSV has more, with counts and intervals."] * sheet.has_tallies
        self._csv_note.setText(" ".join(notes))
        self._preview.setCurrentWidget(self._table_page)
        self.save.setEnabled(True)
        self.is_previewed = True
