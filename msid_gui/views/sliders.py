"""A slider with a number box, and a strip that shows where along it the answer changes."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QToolTip, QWidget

from msid_core.parameters import format_number, parse_number
from msid_gui.views.parts import column, described, label, row, tooltip

_HANDLE_PIXELS = 14
_STRIP_POINTS = 16


class TextBox(QLineEdit):
    """Offers its text when editing ends, and shows the value in force again whether or not that was accepted."""

    def __init__(self, characters: int, entered: Callable[[str], object]) -> None:
        super().__init__()
        self._characters, self._entered, self._shown = characters, entered, ""
        self.editingFinished.connect(self._offer)
        self._fit()

    def show_value(self, text: str) -> None:
        self._shown = text
        self.setText(text)
        self.setCursorPosition(0)

    def _offer(self) -> None:
        typed = self.text()
        self.show_value(self._shown)
        if typed != self._shown:
            self._entered(typed)

    def _fit(self) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * self._characters + 14)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.selectAll()


class Strip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cells: list[tuple[str, QColor]] = []
        """An answer in words and its colour, at evenly spaced points."""
        self.setFixedHeight(5)

    def show_cells(self, cells: list[tuple[str, QColor]]) -> None:
        if cells != self.cells:
            self.cells = cells
            self.setAccessibleDescription(", then ".join(dict.fromkeys(text for text, _ in cells)))
            self.update()

    def _pitch(self) -> float:
        return (self.width() - _HANDLE_PIXELS) / max(1, len(self.cells) - 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for index, (text, colour) in enumerate(self.cells):
                left, right = (round(_HANDLE_PIXELS / 2 + (index + side) * self._pitch()) for side in (-0.5, 0.5))
                gap = 2 if index and text != self.cells[index - 1][0] else 0
                painter.fillRect(QRectF(left + gap, 0, right - left - gap, self.height()), colour)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.cells:
            index = round((event.pos().x() - _HANDLE_PIXELS / 2) / self._pitch())
            QToolTip.showText(event.globalPos(), tooltip(self.cells[min(max(index, 0), len(self.cells) - 1)][0]), self)
            return True
        return super().event(event)


class ValueSlider(QWidget):
    """The slider steps through `values`. The box takes any number."""

    moved = Signal(float)

    def __init__(self, title: str, name: str, explanation: str, values: Sequence[float], unit: str = "") -> None:
        super().__init__()
        self.values = values
        self._value: float | None = None
        self.slider = described(QSlider(Qt.Orientation.Horizontal), name, explanation)
        self.slider.setMaximum(len(values) - 1)
        self.slider.setPageStep(max(1, len(values) // 10))
        self.slider.setMinimumWidth(60)
        self.box = described(TextBox(5, lambda text: self.moved.emit(parse_number(text))), f"{name} value", explanation)
        self.strip = described(Strip(), f"Answers along {name}")
        self.slider.valueChanged.connect(lambda position: self.moved.emit(values[position]))
        track = column(self.slider, self.strip)
        track.setSpacing(1)
        self.setLayout(
            row(
                described(label(title, bold=len(title) == 1), name, explanation),
                track,
                self.box,
                *([label(unit)] if unit else []),
            )
        )

    @property
    def strip_values(self) -> list[float]:
        count = min(_STRIP_POINTS, len(self.values))
        return [self.values[round(index * (len(self.values) - 1) / (count - 1))] for index in range(count)]

    def show_value(self, value: float) -> None:
        if value == self._value:
            return
        self._value = value
        self.box.show_value(format_number(value))
        self.slider.blockSignals(True)
        self.slider.setValue(
            min(range(len(self.values)), key=lambda at: (self.values[at] != value, abs(self.values[at] - value)))
        )
        self.slider.blockSignals(False)
