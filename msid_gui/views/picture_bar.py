"""The line under the plots: what the colours mean, what is under the pointer, and the contrast."""

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from msid_core.explain.palette import NEUTRAL
from msid_core.parameters import format_number
from msid_core.sound.frames import FLOOR_DB
from msid_gui.model.focus import Cell, Focus
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import faded
from msid_gui.views.parts import Redraw, described, label, row
from msid_gui.views.pixels import NOT_CREDIBLE_ALPHA
from msid_gui.views.time_plots import clock_to

_LOWEST_FLOOR_DB = -60
_HIGHEST_FLOOR_DB = -12
_WIDEST_READOUT = "00:00.00  ·  0000 Hz  ·  −00 dB"


def readout(cell: Cell) -> str:
    parts = [f"{cell.seconds:.2f} s" if cell.seconds < 60 else clock_to(cell.seconds, 2)]
    if cell.hertz is not None:
        parts.append(f"{cell.hertz:.0f} Hz")
    if cell.level_db is not None:
        parts.append("silent" if cell.level_db <= FLOOR_DB else f"{format_number(round(cell.level_db))} dB")
    return "  ·  ".join(parts)


class FrameKey(QWidget):
    """The colours of the frames. Where there is no room names are left out, and the chosen speaker's last of all."""

    def __init__(self, scoring: ScoringModel, focus: Focus) -> None:
        super().__init__()
        self._scoring, self._focus = scoring, focus
        self.entries: list[tuple[str, QColor]] = []
        self.is_shown = True
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        Redraw(self, self.draw, scoring.stage_one_changed, focus.choice_changed)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def draw(self) -> None:
        first, palette = self._scoring.stage_one, self._scoring.palette
        entries = []
        if first and self.is_shown:
            names = sorted(first.names, key=lambda name: name == self._focus.speaker)
            entries = [(name, QColor(palette[name])) for name in names if palette[name] != NEUTRAL]
            entries += [("someone else", QColor(NEUTRAL)), ("not credible", faded(NEUTRAL, NOT_CREDIBLE_ALPHA))]
        if entries != self.entries:
            self.entries = entries
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, x = self.fontMetrics(), 0.0
        side = round(0.6 * metrics.height())
        widths = [metrics.horizontalAdvance(text) + 2.6 * side for text, _ in self.entries]
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            for index, (text, colour) in enumerate(self.entries):
                if x + sum(widths[index:]) - side <= self.width():
                    painter.fillRect(QRectF(x, (self.height() - side) / 2, side, side), colour)
                    room = QRectF(x + 1.4 * side, 0, widths[index], self.height())
                    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)
                    x += widths[index]


class PictureBar(QWidget):
    def __init__(self, scoring: ScoringModel, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.key = FrameKey(scoring, focus)
        self.readout = label()
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.contrast = QSlider(Qt.Orientation.Horizontal)
        self.contrast.setRange(_LOWEST_FLOOR_DB, _HIGHEST_FLOOR_DB)
        described(self.contrast, "Contrast", "The quietest level that the cochleogram shows.")
        self.contrast.setFixedWidth(70)
        self.contrast.valueChanged.connect(focus.set_floor)
        layout = row(self.key, self.readout, label("Contrast", muted=True), self.contrast, grow=self.key, spacing=10)
        layout.setContentsMargins(8, 2, 8, 4)
        self.setLayout(layout)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        Redraw(self, self._draw_readout, focus.cell_changed)
        Redraw(self, lambda: self.contrast.setValue(round(focus.range_db[0])), focus.contrast_changed)

    def show_key(self, is_shown: bool) -> None:
        self.key.is_shown = is_shown
        self.key.draw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._draw_readout()

    def _draw_readout(self) -> None:
        self.readout.setFixedWidth(self.fontMetrics().horizontalAdvance(_WIDEST_READOUT))
        # In a narrow bar the key needs its room back.
        self.readout.setVisible(self._focus.cell is not None)
        self.readout.setText(readout(self._focus.cell) if self._focus.cell else "")
