"""Times as pixels, and turns as blocks."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from msid_core.arrays import Floats

LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
PAD = 6
"""Pixels around text."""


@dataclass(frozen=True)
class Scale:
    """`start` to `stop` seconds, across `width` pixels from `left`."""

    start: float
    stop: float
    left: float
    width: float

    @property
    def pixels_per_second(self) -> float:
        return max(self.width, 1) / max(self.stop - self.start, 1e-3)

    def x(self, seconds: float) -> float:
        return self.left + (seconds - self.start) * self.pixels_per_second

    def seconds(self, x: float) -> float:
        return self.start + (x - self.left) / self.pixels_per_second

    def box(self, start: float, stop: float, row: QRectF) -> QRectF:
        """At least a pixel wide, and cut just outside the view."""
        left, right = max(self.x(start), self.left - 2), min(self.x(stop), self.left + self.width + 2)
        return QRectF(left, row.top(), max(right - left, 1), row.height())

    def whole_box(self, start: float, stop: float, row: QRectF) -> QRectF:
        """Uncut, as an image needs it."""
        return QRectF(self.x(start), row.top(), (stop - start) * self.pixels_per_second, row.height())

    def fill(self, painter: QPainter, spans: Floats, row: QRectF, colour: QColor) -> None:
        """(spans, 2) seconds, each at least a pixel wide. They are drawn as one image, so an hour costs little."""
        spans = spans[(spans[:, 1] > self.start) & (spans[:, 0] < self.stop)].clip(self.start, self.stop)
        if not len(spans):
            return
        lefts, rights = np.rint((spans - self.start) * self.pixels_per_second).astype(int).T
        rights = np.maximum(rights, lefts + 1)
        width = int(rights.max())
        depth = np.cumsum(np.bincount(lefts, minlength=width) - np.bincount(rights)[:width])
        content = ((depth > 0) * np.uint32(colour.rgba())).tobytes()
        image = QImage(content, width, 1, QImage.Format.Format_ARGB32)
        image.convertTo(QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QRectF(self.left, row.top(), width, row.height()), image)


def write(painter: QPainter, box: QRectF, text: str, colour: str, side: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(QColor(colour))
    painter.drawText(box, side, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width())))
