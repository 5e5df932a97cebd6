"""The time axis with its readout, and an overview of the whole recording."""

import math

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from msid_core.explain.words import clock
from msid_gui.conversation.drawing import Scale, write
from msid_gui.conversation.lanes import Lanes
from msid_gui.model.focus import Focus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.turn_editor import TurnEditor
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import Redraw, described
from msid_gui.views.time_plots import TimeAxis, clock_to

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_TICK_LINES = 4.5
_STEPS_PER_SECOND = 100


class _Strip(QWidget):
    def __init__(self, lines: float) -> None:
        super().__init__()
        self._lines = lines
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, round(self._lines * self.fontMetrics().height()))


class Ruler(_Strip):
    def __init__(self, lanes: Lanes, axis: TimeAxis, theme: Theme) -> None:
        super().__init__(1.15)
        self._lanes, self._theme = lanes, theme
        self._source, self._focus, self._playback = source, focus, playback = axis
        Redraw(self, self.update, focus.visible_changed, playback.moved, source.grew, theme.changed)

    @property
    def readout(self) -> str:
        if self._source.stream:
            return "Time (min:s)"
        return f"{clock_to(self._playback.position or 0)} of {clock(self._focus.seconds)}"

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, room = self._theme.colours, self._lanes.scale, _TICK_LINES * self.fontMetrics().height()
        step = next((step for step in _TICK_SECONDS if step * scale.pixels_per_second >= room), _TICK_SECONDS[-1])
        with QPainter(self) as painter:
            write(painter, QRectF(0, 0, scale.left, self.height()), self.readout, colours.text)
            for index in range(max(0, math.ceil(scale.start / step)), math.floor(scale.stop / step) + 1):
                x, text = round(scale.x(index * step)), clock_to(index * step, int(step < 1))
                painter.fillRect(QRectF(x, 0, 1, self.height() * 0.6), QColor(colours.muted))
                if x + 4 + self.fontMetrics().horizontalAdvance(text) <= self.width():
                    write(painter, QRectF(x + 4, 0, room, self.height()), text, colours.muted)


class Overview(_Strip):
    def __init__(self, scoring: ScoringModel, editor: TurnEditor, focus: Focus, theme: Theme) -> None:
        super().__init__(1.1)
        described(self, "Overview", "The whole recording. Click or drag to look at another part.")
        self._scoring, self._editor, self._focus, self._theme = scoring, editor, focus, theme
        self._picture = QPixmap()
        self._drawn_for: object = None
        Redraw(self, self.update, editor.changed, focus.visible_changed, theme.changed)

    @property
    def _scale(self) -> Scale:
        return Scale(0, self._focus.seconds, 0, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, lanes = self._theme.colours, self._scale, self._editor.lanes
        if self._drawn_for != (state := (lanes, scale, colours, self.height())):
            self._drawn_for, self._picture = state, QPixmap(self.size())
            self._picture.fill(QColor(colours.panel))
            with QPainter(self._picture) as painter:
                for index, lane in enumerate(lanes):
                    row = QRectF(0, index * self.height() / len(lanes), 0, self.height() / len(lanes))
                    scale.fill(painter, lane.spans, row, QColor(self._scoring.palette[lane.speaker]))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(QColor(colours.text))
            painter.setBrush(faded(colours.accent, 40))
            painter.drawRect(scale.box(*self._focus.visible, QRectF(self.rect())).adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (start, stop), centre = self._focus.visible, self._scale.seconds(event.position().x())
        self._focus.look_at(centre - (stop - start) / 2, centre + (stop - start) / 2)

    mouseMoveEvent = mousePressEvent


def time_scrollbar(focus: Focus) -> QScrollBar:
    bar = described(QScrollBar(Qt.Orientation.Horizontal), "Position in the recording")

    def draw() -> None:
        start, stop, whole = (round(seconds * _STEPS_PER_SECOND) for seconds in (*focus.visible, focus.seconds))
        bar.blockSignals(True)
        bar.setRange(0, whole - (stop - start))
        bar.setPageStep(stop - start)
        bar.setSingleStep((stop - start) // 10)
        bar.setValue(start)
        bar.blockSignals(False)

    def scroll(position: int) -> None:
        start, stop = focus.visible
        focus.look_at(position / _STEPS_PER_SECOND, position / _STEPS_PER_SECOND + stop - start)

    bar.valueChanged.connect(scroll)
    Redraw(bar, draw, focus.visible_changed)
    return bar
