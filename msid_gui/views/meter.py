"""The microphone's level, and the live window's length."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from msid_core.arrays import to_db
from msid_core.conversations.live import MAX_WINDOW_SECONDS, MIN_WINDOW_SECONDS
from msid_core.explain.words import clock
from msid_gui.model.capture import Capture
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, described, label, row

_RANGE_DB = 60


class Meter(QWidget):
    def __init__(self, capture: Capture, theme: Theme) -> None:
        super().__init__()
        described(self, "Input level", "The peak level, from −60 dB to full scale. It turns red when the sound clips.")
        self._capture, self._theme = capture, theme
        self.setMinimumWidth(130)
        self.setFixedHeight(self.fontMetrics().height())
        Redraw(self, self.update, capture.ticked, capture.mode_changed)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, clipping = self._theme.colours, self._capture.is_clipping
        filled = min(max(1 + float(to_db(self._capture.peak**2)) / _RANGE_DB, 0), 1)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.line))
            painter.fillRect(
                QRectF(0, 0, filled * self.width(), self.height()), QColor(colours.bad if clipping else colours.good)
            )
            if clipping:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Clipping")


class CaptureBar(QWidget):
    """Shown while the microphone is on."""

    def __init__(self, source: SourceModel, capture: Capture, theme: Theme) -> None:
        super().__init__()
        self._source, self._capture = source, capture
        self.state = label(bold=True)
        self.facts = Line(muted=True)
        self.window_length = described(
            QDoubleSpinBox(
                minimum=MIN_WINDOW_SECONDS, maximum=MAX_WINDOW_SECONDS, decimals=1, singleStep=0.5, suffix=" s"
            ),
            "Live window",
            "How much of the latest sound each answer uses. Longer is surer, shorter is quicker.",
        )
        self.window_length.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.window_length.setValue(capture.window_seconds)
        self.window_length.valueChanged.connect(lambda seconds: setattr(capture, "window_seconds", seconds))
        parts = self.state, Meter(capture, theme), self.facts, label("Window"), self.window_length
        self.setLayout(row(*parts, grow=self.facts, spacing=10))
        capture.mode_changed.connect(self._draw_mode)
        Redraw(self, self._draw_facts, capture.ticked)
        self._draw_mode()

    def _draw_mode(self) -> None:
        self.state.setText("Recording: R stops" if self._capture.mode == "record" else "Live: nothing is saved")

    def _draw_facts(self) -> None:
        microphone, stream = self._capture.microphone, self._source.stream
        if microphone and stream:
            lost = f"  ·  {microphone.overflows} overflow(s): some sound was lost; close other programs"
            text = f"{clock(stream.seconds_so_far)}  ·  {microphone.device.name}, {stream.rate / 1000:g} kHz"
            self.facts.setText(text + (lost if microphone.overflows else ""))
