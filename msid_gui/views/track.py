"""A slider whose track shows each method's answer along it."""

from itertools import groupby

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QToolTip

from msid_gui.model.strips import MARK_SIGNS, Lanes, Said
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import scaled_font, tooltip

_TEXT_SCALE = 0.8
_LANE_LINES = 0.72
_HANDLE_PIXELS = 7


class Track(QSlider):
    def __init__(self, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._theme = theme
        self.lanes: Lanes = {}
        """An answer for each position, or none while they aren't known."""
        theme.changed.connect(self.update)

    def show_lanes(self, lanes: Lanes) -> None:
        if lanes != self.lanes:
            self.lanes = lanes
            self.update()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(4 * line, 2 * round(_LANE_LINES * line) + 3)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _bounds(self) -> QRectF:
        metrics = QFontMetrics(scaled_font(_TEXT_SCALE))
        names = max((metrics.horizontalAdvance(method) + 2 for method in self.lanes), default=0)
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
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    QRectF(0, lane.top() - 4, lane.left(), height + 6), Qt.AlignmentFlag.AlignVCenter, method
                )
                self._paint_lane(painter, lane, answers)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.panel))
            painter.setBrush(QColor(colours.accent if self.hasFocus() else colours.text))
            handle = QRectF(self.x_of(self.sliderPosition()) - _HANDLE_PIXELS / 2, 0, _HANDLE_PIXELS, self.height())
            painter.drawRoundedRect(handle, 3, 3)

    def _paint_lane(self, painter: QPainter, lane: QRectF, answers: list[Said]) -> None:
        colours, start, handle = self._theme.colours, 0, self.x_of(self.sliderPosition())
        if not answers:
            painter.fillRect(lane, faded(colours.muted, 35))
        for index, (said, run) in enumerate(groupby(answers)):
            stop = start + len(list(run))
            left, right = round(self.x_of(start - 0.5)), round(self.x_of(stop - 0.5))
            box, start = QRectF(left, lane.top(), max(1, right - left - 1), lane.height()), stop
            fill = (colours.of_mark(said.mark), 85) if said.mark else (colours.muted, 55 + 45 * (index % 2))
            painter.fillRect(box, faded(*fill))
            if box.left() < handle < box.right():
                # The words go on the wider side of the handle.
                if handle < box.center().x():
                    box.setLeft(handle + _HANDLE_PIXELS / 2)
                else:
                    box.setRight(handle - _HANDLE_PIXELS / 2)
            texts = MARK_SIGNS[said.mark] + said.text, MARK_SIGNS[said.mark].strip()
            fitting = (text for text in texts if painter.fontMetrics().horizontalAdvance(text) + 2 < box.width())
            painter.setPen(QColor(colours.text))
            painter.drawText(box.adjusted(0, -4, 0, 3), Qt.AlignmentFlag.AlignCenter, next(fitting, ""))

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
