"""A ranked list of bars, one of which can be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from msid_core.answers.credible import CANDIDATES
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import scaled_font, tooltip

_PAD = 6
_LABEL_STEP = 24
"""Pixels. The labels' width changes in steps, so that the bars seldom move."""
_SHORTEST_BAR = 16
"""Pixels kept for the bars, however long the labels are."""
_TIGHTEST_LINES = 0.78
"""A row's least height, in lines of text. Rows that don't fit then are scrolled to."""
_LOOSEST_LINES = 2.6
_HEADING_SCALE = 0.88
"""Of the usual type."""
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class Bar:
    label: str
    values: tuple[str, ...]
    colour: str
    solid: float
    pale: float = 0.0
    """Lengths of the two parts, as fractions of the longest bar."""
    rank: int | None = None
    is_true: bool = False
    """Such a row, like the chosen one, is shown however few rows fit."""
    is_strong: bool = False
    explanation: str = ""


class Bars(QWidget):
    chosen = Signal(int)
    """A row, or −1 when the choice is cleared."""

    def __init__(self, theme: Theme, title: str, headings: Sequence[str]) -> None:
        """The first heading is the labels', and the others are the values'."""
        super().__init__()
        self._theme, self.title, self.headings = theme, title, headings
        self.remark, self.empty_text = "", ""
        self.bars: list[Bar] = []
        self.current, self._scrolled = -1, 0
        self.most_rows: int | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumHeight(90)

    def show_bars(self, bars: list[Bar], current: int) -> None:
        if [bar.label for bar in bars] != [bar.label for bar in self.bars]:
            self._scrolled = 0
        self.bars, self.current = bars, current
        self.setAccessibleDescription("; ".join(" ".join([bar.label, *bar.values]) for bar in bars))
        self.update()

    def rows(self) -> dict[int, QRectF]:
        """The bars that fit, by their places in the list."""
        line = self.fontMetrics().height()
        top = _PAD + (1 + _HEADING_SCALE) * line
        space = self.height() - top - _PAD / 2
        count = self.most_rows or max(CANDIDATES, len(self.bars))
        height = min(max(space / count, _TIGHTEST_LINES * line), _LOOSEST_LINES * line)
        places = range(len(self.bars))
        wanted = [*(at for at in places if self.bars[at].is_true or at == self.current), *places[self._scrolled :]]
        shown = sorted(list(dict.fromkeys([*wanted, *reversed(places)]))[: max(1, int(space / height + 0.01))])
        return {at: QRectF(_PAD, top + row * height, self.width() - 2 * _PAD, height) for row, at in enumerate(shown)}

    def _row_at(self, y: float) -> int:
        return next((index for index, box in self.rows().items() if box.top() <= y < box.bottom()), -1)

    def columns(self) -> list[tuple[float, float]]:
        """The left edge and width of the mark, the rank, the label, the bar and each value. None overlaps another."""
        plain, small = self.fontMetrics(), QFontMetrics(scaled_font(_HEADING_SCALE))
        values = [
            max([small.horizontalAdvance(heading), *(plain.horizontalAdvance(bar.values[at]) for bar in self.bars)])
            + _PAD
            for at, heading in enumerate(self.headings[1:])
        ]
        mark = plain.horizontalAdvance("✓") + 2 if any(bar.is_true for bar in self.bars) else 0
        rank = max((plain.horizontalAdvance(str(bar.rank)) + _PAD for bar in self.bars if bar.rank), default=0)
        rest = max(0, self.width() - 2 * _PAD - mark - rank - sum(values))
        bold = QFontMetrics(scaled_font(1, bold=True))
        widest = max((bold.horizontalAdvance(bar.label) for bar in self.bars), default=0)
        # Rounded up, so that the bars don't shift as names come and go.
        label = max(0, min(_LABEL_STEP * ((widest + _PAD) // _LABEL_STEP + 1), rest - _SHORTEST_BAR))
        widths = mark, rank, label, rest - label, *values
        return [(_PAD + sum(widths[:at]), width) for at, width in enumerate(widths)]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line, rows = self._theme.colours, self.fontMetrics().height(), self.rows()
        plain, bold, small = self.font(), scaled_font(1, bold=True), scaled_font(_HEADING_SCALE)
        mark, rank, label, track, *values = self.columns()
        with QPainter(self) as painter:

            def write(
                row: QRectF, column: tuple[float, float], text: str, colour: str, font: QFont, right: bool = False
            ) -> None:
                painter.setFont(font)
                painter.setPen(QColor(colour))
                text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(column[1]))
                box = QRectF(column[0], row.center().y() - line, column[1], 2 * line)
                painter.drawText(box, _RIGHT if right else _LEFT, text)

            painter.fillRect(self.rect(), QColor(colours.panel))
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.panel))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            heading = QRectF(_PAD, _PAD / 2, self.width() - 2 * _PAD, line)
            write(heading, (_PAD, heading.width()), self.title, colours.text, bold)
            if not self.bars:
                painter.setFont(plain)
                painter.setPen(QColor(colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, line, -20, 0), flags, self.empty_text)
                return
            heading.translate(0, _HEADING_SCALE * line + _PAD / 2)
            hidden = (
                f"{len(rows)} of {len(self.bars)} fit: scroll"
                if len(rows) < len(self.bars) and not self.most_rows
                else ""
            )
            remark = self.remark or hidden
            names = [f"{self.headings[0]} ({remark})", remark] if remark else []
            room = label[1] + track[1]
            named = next(
                (name for name in names if QFontMetrics(small).horizontalAdvance(name) < room), self.headings[0]
            )
            write(heading, (label[0], room), named, colours.muted, small)
            for column, text in zip(values, self.headings[1:], strict=True):
                write(heading, column, text, colours.muted, small, right=True)
            for index, box in rows.items():
                bar = self.bars[index]
                if index == self.current:
                    painter.fillRect(box.adjusted(-_PAD / 2, 0, _PAD / 2, 0), faded(colours.accent, 50))
                if bar.is_true:
                    write(box, mark, "✓", colours.good, plain)
                if bar.rank:
                    write(box, (rank[0], rank[1] - _PAD + 1), str(bar.rank), colours.muted, plain, right=True)
                write(box, label, bar.label, colours.text, bold if bar.is_strong else plain)
                for column, text in zip(values, bar.values, strict=True):
                    write(box, column, text, colours.text if bar.is_strong else colours.muted, plain, right=True)
                top, height = box.top() + box.height() * 0.2, box.height() * 0.6
                solid = QRectF(track[0], top, min(max(2.0, track[1] * bar.solid), track[1]), height)
                painter.fillRect(solid, QColor(bar.colour))
                painter.fillRect(QRectF(solid.right(), top, track[1] * bar.pale, height), faded(bar.colour, 110))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._row_at(event.position().y())
        self.chosen.emit(-1 if index == self.current else index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if notches := event.angleDelta().y():
            self._scrolled = min(max(self._scrolled + (1 if notches < 0 else -1), 0), max(0, len(self.bars) - 2))
            self.update()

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
