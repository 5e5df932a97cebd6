"""The time axis with its readout, and an overview of the whole recording."""

import math

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_core.explain.words import clock
from msid_gui.conversation.painting import PAD, Scale, write
from msid_gui.conversation.scene import TimelineScene
from msid_gui.theme import faded
from msid_gui.views.parts import Redraw, described
from msid_gui.views.time_plots import clock_to

_TICK_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_TICK_LINES = 5
"""The least room for a tick's label."""
_NARROWEST_VIEW_PIXELS = 4


class _Strip(QWidget):
    def __init__(self, scene: TimelineScene, lines: float) -> None:
        super().__init__()
        self._scene = scene
        self._lines = lines
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, round(self._lines * self.fontMetrics().height()))


class Ruler(_Strip):
    def __init__(self, scene: TimelineScene) -> None:
        super().__init__(scene, 1.35)
        Redraw(self, self.update, scene.focus.visible_changed, scene.playback.moved, scene.source.grew)

    @property
    def readout(self) -> str:
        if self._scene.source.stream:
            return "Time (min:s)"
        return f"{clock_to(self._scene.playback.position or 0)} of {clock(self._scene.focus.seconds)}"

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, room = self._scene.theme.colours, self._scene.scale, _TICK_LINES * self.fontMetrics().height()
        step = next((step for step in _TICK_SECONDS if step * scale.pixels_per_second >= room), _TICK_SECONDS[-1])
        decimals = 0 if step >= 1 else 1 if step >= 0.1 else 2
        with QPainter(self) as painter:
            write(painter, QRectF(PAD, 0, scale.left - PAD, self.height()), self.readout, colours.text)
            for index in range(max(0, math.ceil(scale.start / step)), math.floor(scale.stop / step) + 1):
                x, text = round(scale.x(index * step)), clock_to(index * step, decimals)
                painter.fillRect(QRectF(x - 1, self.height() / 2, 1, self.height() / 2), QColor(colours.muted))
                if x + 4 + self.fontMetrics().horizontalAdvance(text) <= self.width():
                    write(painter, QRectF(x + 3, 0, room - 4, self.height()), text, colours.muted)


class Overview(_Strip):
    def __init__(self, scene: TimelineScene) -> None:
        super().__init__(scene, 1.9)
        described(self, "Overview", "The whole recording. Click or drag to look at another part.")
        self._picture = QPixmap()
        self._drawn_for: object = None
        Redraw(self, self.update, scene.editor.changed, scene.focus.visible_changed, scene.theme.changed)

    @property
    def scale(self) -> Scale:
        view = self._scene.scale
        return Scale(0, self._scene.focus.seconds, view.left, view.width)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, lanes = self._scene.theme.colours, self.scale, self._scene.editor.lanes
        whole = QRectF(scale.left, 4, scale.width, self.height() - 5)
        hues = [self._scene.scoring.palette[lane.speaker] for lane in lanes]
        if self._drawn_for != (state := (lanes, hues, scale, colours, self.size())):
            self._drawn_for, self._picture = state, QPixmap(self.size() * self.devicePixelRatio())
            self._picture.setDevicePixelRatio(self.devicePixelRatio())
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as painter:
                painter.fillRect(whole, QColor(colours.panel))
                for index, (lane, hue) in enumerate(zip(lanes, hues, strict=True)):
                    height = (whole.height() - 4) / len(lanes)
                    scale.fill(painter, lane.spans, QRectF(0, whole.top() + 2 + index * height, 0, height), QColor(hue))
        view = scale.box(*self._scene.focus.visible, whole)
        view.setWidth(max(view.width(), _NARROWEST_VIEW_PIXELS))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            write(painter, QRectF(PAD, whole.top(), scale.left - PAD, whole.height()), "Overview", colours.muted)
            painter.setPen(QColor(colours.accent))
            painter.setBrush(faded(colours.accent, 30))
            painter.drawRect(view.adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (start, stop), centre = self._scene.focus.visible, self.scale.seconds(event.position().x())
        self._scene.focus.look_at(centre - (stop - start) / 2, centre + (stop - start) / 2)

    mouseMoveEvent = mousePressEvent
