"""Large text with a dot in each named speaker's colour, followed by small marks."""

from itertools import accumulate, product

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_gui.theme import faded
from msid_gui.views.parts import scaled_font

_SCALES = (1.9, 1.7, 1.5, 1.3, 1.15, 1.0)
_MIDDLE_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_MARK_GAP = 8


class Headline(QWidget):
    """Long names make the text smaller, and only then are they cut short. The first mark always has room."""

    def __init__(self, scale: float = _SCALES[0]) -> None:
        """`scale` is the largest size of its type, against the usual."""
        super().__init__()
        self._scales = [each for each in _SCALES if each <= scale]
        self.text = ""
        self.dots: dict[str, str] = {}
        """Each name's colour, in the order of the text."""
        self.marks: list[tuple[str, str]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, round(self.fontMetrics().height() * self._scales[0] * 1.1))

    def lay_out(self) -> tuple[float, list[tuple[str, str]]]:
        """The font's scale, and the pieces of text, each with its dot's colour or none."""
        pieces, rest = [], self.text
        for name, colour in self.dots.items():
            if name in rest:
                before, _, rest = rest.partition(name)
                pieces += [(before, ""), (name, colour)]
        pieces.append((rest, ""))
        whole = self.width() - self._dot * (1.5 * len(self.dots) + 1)
        rooms = (
            whole - sum(self._mark_width(mark) + _MARK_GAP for mark in kept) for kept in (self.marks, self.marks[:1])
        )
        for room, scale in product(rooms, self._scales):
            metrics = QFontMetrics(scaled_font(scale, bold=True))
            if sum(metrics.horizontalAdvance(text) for text, _ in pieces) <= room:
                return scale, pieces
        room -= sum(metrics.horizontalAdvance(text) for text, colour in pieces if not colour)
        each = int(room / max(len(self.dots), 1))
        return scale, [(metrics.elidedText(t, Qt.TextElideMode.ElideRight, each) if c else t, c) for t, c in pieces]

    def marks_left_out(self) -> list[str]:
        scale, pieces = self.lay_out()
        metrics = QFontMetrics(scaled_font(scale, bold=True))
        x = self._dot + sum(metrics.horizontalAdvance(text) + 1.5 * self._dot * bool(colour) for text, colour in pieces)
        ends = accumulate(self._mark_width(mark) + _MARK_GAP for mark in self.marks)
        return [text for (text, _), end in zip(self.marks, ends, strict=True) if x + end - _MARK_GAP > self.width()]

    @property
    def _dot(self) -> int:
        return self.height() * 2 // 5

    def _mark_width(self, mark: tuple[str, str]) -> int:
        return self.fontMetrics().horizontalAdvance(mark[0]) + self.fontMetrics().height() + 6

    def paintEvent(self, event: QPaintEvent) -> None:
        (scale, pieces), dot, x = self.lay_out(), self._dot, 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(scaled_font(scale, bold=True))
            for text, colour in pieces:
                if colour:
                    self._pill(painter, x + 1, dot, dot, QColor(colour))
                    x += 1.5 * dot
                painter.setPen(self.palette().windowText().color())
                painter.drawText(QRectF(x, 0, self.width(), self.height()), _MIDDLE_LEFT, text)
                x += painter.fontMetrics().horizontalAdvance(text)
            painter.setFont(self.font())
            x += dot
            for mark in self.marks[: len(self.marks) - len(self.marks_left_out())]:
                width = self._mark_width(mark)
                box = self._pill(painter, x, width, self.fontMetrics().height() + 6, faded(mark[1], 36))
                painter.setPen(QColor(mark[1]))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, mark[0])
                x += width + _MARK_GAP

    def _pill(self, painter: QPainter, x: float, width: float, height: float, colour: QColor) -> QRectF:
        box = QRectF(x, (self.height() - height) / 2, width, height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(box, height / 2, height / 2)
        return box
