"""A slider whose track shows each method's answer along it."""

from itertools import groupby

from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QSlider, QToolTip

from msid_gui.model.scales import with_nearer_end_at
from msid_gui.model.strips import MARK_SIGNS, Said, TrackLanes
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import scaled_font, tooltip

_TEXT_SCALE = 0.85
_LANE_LINES = 0.88
_HANDLE_PIXELS = 7


class Track(QSlider):
    def __init__(self, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._theme = theme
        self.lanes: TrackLanes = {}
        """Each method's answer at each position, or none while they are being tried. Without lanes it is plain."""
        self._offered: TrackLanes = {}
        self._is_plain = False
        theme.changed.connect(self.update)

    def set_plain(self, is_plain: bool) -> None:
        """Where the answer isn't on show, its lanes would only distract."""
        self._is_plain = is_plain
        self.show_lanes(self._offered)

    def show_lanes(self, lanes: TrackLanes) -> None:
        self._offered = lanes
        lanes = {} if self._is_plain else lanes
        if lanes != self.lanes:
            self.lanes = lanes
            self.update()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(4 * line, 2 * round(_LANE_LINES * line) + 3)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    @property
    def handles(self) -> list[int]:
        return [self.sliderPosition()]

    def _bounds(self) -> QRectF:
        metrics = QFontMetrics(scaled_font(_TEXT_SCALE))
        names = max(metrics.horizontalAdvance(method) + 2 for method in self.lanes) if len(self.lanes) > 1 else 0
        return QRectF(self.rect()).adjusted(names + _HANDLE_PIXELS / 2, 1, -_HANDLE_PIXELS / 2, -1)

    def x_of(self, position: float) -> float:
        """Each position has an equal cell, and this is its middle."""
        bounds = self._bounds()
        return bounds.left() + (position + 0.5) * bounds.width() / (self.maximum() + 1)

    def _position_at(self, x: float) -> int:
        bounds = self._bounds()
        return min(max(int((x - bounds.left()) / bounds.width() * (self.maximum() + 1)), 0), self.maximum())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, bounds = self._theme.colours, self._bounds()
        with QPainter(self) as painter:
            painter.setFont(scaled_font(_TEXT_SCALE))
            if not self.lanes:
                painter.fillRect(QRectF(bounds.left(), bounds.center().y() - 2, bounds.width(), 4), colours.line)
            for index, (method, answers) in enumerate(self.lanes.items()):
                height = (bounds.height() + 1) / len(self.lanes)
                lane = QRectF(bounds.left(), bounds.top() + index * height, bounds.width(), height - 1)
                if len(self.lanes) > 1:
                    painter.setPen(QColor(colours.muted))
                    name = QRectF(0, lane.top() - 4, lane.left(), height + 6)
                    painter.drawText(name, Qt.AlignmentFlag.AlignVCenter, method)
                self._paint_lane(painter, lane, answers)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_handles(painter)

    def _paint_handles(self, painter: QPainter) -> None:
        colours = self._theme.colours
        painter.setPen(QColor(colours.panel))
        painter.setBrush(QColor(colours.accent if self.hasFocus() else colours.text))
        for position in self.handles:
            handle = QRectF(self.x_of(position) - _HANDLE_PIXELS / 2, 0, _HANDLE_PIXELS, self.height())
            painter.drawRoundedRect(handle, 3, 3)

    def _paint_lane(self, painter: QPainter, lane: QRectF, answers: list[Said]) -> None:
        colours, start = self._theme.colours, 0
        if not answers:
            painter.fillRect(lane, faded(colours.muted, 35))
            self._write(painter, lane, ["trying each value", "trying"], colours.muted)
        for index, (said, run) in enumerate(groupby(answers)):
            stop = start + len(list(run))
            left, right = round(self.x_of(start - 0.5)), round(self.x_of(stop - 0.5))
            box, start = QRectF(left, lane.top(), max(1, right - left - 1), lane.height()), stop
            fill = (colours.of_mark(said.mark), 60) if said.mark else (colours.muted, 45 + 45 * (index % 2))
            painter.fillRect(box, faded(*fill))
            sign = MARK_SIGNS[said.mark]
            self._write(painter, box, [sign + said.text, sign.strip()], colours.text)

    def _write(self, painter: QPainter, box: QRectF, texts: list[str], colour: str) -> None:
        """The first of the texts that fits, in the widest part of the box that no handle crosses."""
        inside = sorted(x for x in map(self.x_of, self.handles) if box.left() < x < box.right())
        starts = box.left(), *(x + _HANDLE_PIXELS / 2 for x in inside)
        stops = *(x - _HANDLE_PIXELS / 2 for x in inside), box.right()
        left, right = max(zip(starts, stops, strict=True), key=lambda part: part[1] - part[0])
        fitting = (text for text in texts if painter.fontMetrics().horizontalAdvance(text) + 2 < right - left)
        painter.setPen(QColor(colour))
        room = QRectF(left, box.top() - 4, right - left, box.height() + 7)
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter, next(fitting, ""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setSliderPosition(self._position_at(event.position().x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and any(self.lanes.values()):
            here = {method: each[self._position_at(event.pos().x())] for method, each in self.lanes.items() if each}
            lines = (f"{method.capitalize()}: {MARK_SIGNS[said.mark]}{said.text}" for method, said in here.items())
            QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
            return True
        return super().event(event)


class RangeTrack(Track):
    """Two handles. The arrow keys move the low one, and with Shift the high one."""

    range_moved = Signal(int, int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._low = self._high = 0
        self._anchor = 0
        """The end that stays put during a drag."""
        self.valueChanged.connect(self._follow_value)

    @property
    def handles(self) -> list[int]:
        return [self._low, self._high]

    def show_range(self, count: int, low: int, high: int) -> None:
        self._low, self._high = low, high
        with QSignalBlocker(self):
            self.setMaximum(count - 1)
            self.setValue(low)
        self.update()

    def _follow_value(self, low: int) -> None:
        """The slider's own value, which assistive technology sets, is the low end."""
        self.range_moved.emit(low, max(low, self._high))

    def _paint_handles(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(self._theme.colours.text), 1.5))
        painter.drawRect(
            QRectF(self.x_of(self._low), 1, self.x_of(self._high) - self.x_of(self._low), self.height() - 2)
        )
        super()._paint_handles(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().x())
        low, high = with_nearer_end_at(self._low, self._high, position)
        self._anchor = high if low == position else low
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.range_moved.emit(*sorted((self._anchor, self._position_at(event.position().x()))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, whole = Qt.Key, self.maximum()
        steps = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Home: -whole, key.Key_End: whole}
        if step := steps.get(Qt.Key(event.key())):
            self._step(step, event.modifiers())
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if notches := event.angleDelta().y():
            self._step(1 if notches > 0 else -1, event.modifiers())

    def _step(self, step: int, keys: Qt.KeyboardModifier) -> None:
        if keys & Qt.KeyboardModifier.ShiftModifier:
            self.range_moved.emit(self._low, min(max(self._high + step, self._low), self.maximum()))
        else:
            self.range_moved.emit(min(max(self._low + step, 0), self._high), self._high)
