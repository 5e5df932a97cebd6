"""A ranked list of bars, one of which can be chosen."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from msid_core.answers.credible import CANDIDATES
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import tooltip

_PAD = 8
_LABEL_STEP, _MAX_LABEL_FRACTION = 24, 0.58
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class Bar:
    label: str
    value: str
    colour: str
    solid: float
    pale: float = 0.0
    """Lengths of the two parts, as fractions of the longest bar."""
    is_true: bool = False
    is_strong: bool = False
    explanation: str = ""


class Bars(QWidget):
    chosen = Signal(int)
    """A row, or −1 when the choice is cleared."""

    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__()
        self._theme, self.title = theme, title
        self.caption, self.empty_text = "", ""
        self.bars: list[Bar] = []
        self.current = -1
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 90)

    def show_bars(self, bars: list[Bar], current: int) -> None:
        self.bars, self.current = bars, current
        self.setAccessibleDescription("; ".join(f"{bar.label} {bar.value}" for bar in bars))
        self.update()

    def _rows(self) -> list[QRectF]:
        """As many rows as fit."""
        line = self.fontMetrics().height()
        top = 2 * line + _PAD + 2
        space = self.height() - top - _PAD / 2
        height = min(max(space / CANDIDATES, line), 2 * line)
        count = min(len(self.bars), int(space / height + 0.01))
        return [QRectF(_PAD, top + index * height, self.width() - 2 * _PAD, height) for index in range(count)]

    def _row_at(self, y: float) -> int:
        return next((index for index, box in enumerate(self._rows()) if box.top() <= y < box.bottom()), -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = self._theme.colours, self.fontMetrics()
        plain, bold = self.font(), QFont(self.font())
        bold.setBold(True)
        with QPainter(self) as painter:

            def write(
                box: QRectF, text: str, colour: str, font: QFont = plain, align: Qt.AlignmentFlag = _LEFT
            ) -> None:
                painter.setFont(font)
                painter.setPen(QColor(colour))
                painter.drawText(
                    box, align, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
                )

            painter.fillRect(self.rect(), QColor(colours.panel))
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            heading = QRectF(_PAD, _PAD - 2, self.width() - 2 * _PAD, metrics.height())
            write(heading, self.title, colours.text, bold)
            write(heading.translated(0, metrics.height()), self.caption, colours.muted)
            if not self.bars:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 30, -20, 0), flags, self.empty_text)
            value_width = max((metrics.horizontalAdvance(bar.value) for bar in self.bars), default=0) + _PAD
            mark_width = metrics.height() if any(bar.is_true for bar in self.bars) else 0
            widest = max((QFontMetrics(bold).horizontalAdvance(bar.label) for bar in self.bars), default=0)
            # Rounded up, so that the bars don't shift as names come and go.
            label_width = min(
                _LABEL_STEP * (widest // _LABEL_STEP + 1), _MAX_LABEL_FRACTION * self.width() - mark_width
            )
            for index, (bar, box) in enumerate(zip(self.bars, self._rows(), strict=False)):
                if index == self.current:
                    painter.fillRect(box.adjusted(-_PAD / 2, 0, _PAD / 2, 0), faded(colours.accent, 50))
                name = QRectF(box.left() + mark_width, box.top(), label_width, box.height())
                if bar.is_true:
                    write(box, "✓", colours.good, bold)
                write(name, bar.label, colours.text, bold if bar.is_strong else plain)
                write(box, bar.value, colours.text if bar.is_strong else colours.muted, align=_RIGHT)
                left, full = name.right() + 4, max(0.0, box.right() - value_width - name.right() - 4)
                solid = QRectF(left, box.top() + box.height() * 0.2, max(2.0, full * bar.solid), box.height() * 0.6)
                painter.fillRect(solid, QColor(bar.colour))
                painter.fillRect(
                    QRectF(solid.right(), solid.top(), full * bar.pale, solid.height()), faded(bar.colour, 110)
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._row_at(event.position().y())
        self.chosen.emit(-1 if index == self.current else index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}.get(Qt.Key(event.key()))
        if step and self.bars:
            self.chosen.emit(min(max(self.current + step, -1), len(self.bars) - 1))
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self._row_at(event.pos().y())) >= 0:
            QToolTip.showText(event.globalPos(), tooltip(self.bars[index].explanation), self)
            return True
        return super().event(event)
