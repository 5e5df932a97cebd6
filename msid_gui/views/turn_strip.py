"""Who spoke when, in a clip, as labelled blocks."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from msid_core.explain.palette import Palette
from msid_core.timelines.timeline import Turn
from msid_gui.views.parts import scaled_font, text_colour_on

_LABEL_PADDING = 6


class TurnStrip(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self.turns: Sequence[Turn] = ()
        self._blocks: list[tuple[QRectF, QColor, str]] = []
        self._bounds = QRectF()

    def show_turns(self, turns: Sequence[Turn], palette: Palette) -> None:
        self.turns, blocks = turns, []
        lanes = list(dict.fromkeys(turn.label for turn in turns))
        height = 1 / max(len(lanes), 2)
        for turn in turns:
            box = QRectF(turn.start, 1 - height * (lanes.index(turn.label) + 0.96), turn.seconds, 0.92 * height)
            blocks.append((box, QColor(palette[turn.speaker]), turn.label))
        if blocks != self._blocks:
            self.prepareGeometryChange()
            self._blocks, self._bounds = blocks, QRectF(0, 0, max((turn.stop for turn in turns), default=0), 1)
            self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        visible, to_pixels = self.mapRectFromView(self.getViewBox().viewRect()), painter.transform()
        painter.resetTransform()
        painter.setFont(scaled_font(0.85))
        for box, colour, name in self._blocks:
            if box.intersects(visible):
                block = to_pixels.mapRect(box & visible)
                block.setWidth(max(block.width(), 1))
                painter.fillRect(block, colour)
                is_tall_enough = block.height() > 0.8 * painter.fontMetrics().height()
                if block.width() > painter.fontMetrics().horizontalAdvance(name) + _LABEL_PADDING and is_tall_enough:
                    painter.setPen(QColor(text_colour_on(colour)))
                    painter.drawText(block.adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
