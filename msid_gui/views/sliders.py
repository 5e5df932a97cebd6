"""A slider with a number box, and beside it what it is and what it last changed."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import QLineEdit, QWidget

from msid_core.parameters import format_number, parse_number
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, Redraw, column, described, row, scaled_font, tooltip
from msid_gui.views.track import Track

_CAPTION_SCALE = 0.92


class TextBox(QLineEdit):
    """Offers its text when editing ends, and shows the value in force again whether or not that was accepted.

    Enter and Esc give the keyboard back, so that Space plays again.
    """

    def __init__(self, characters: int, entered: Callable[[str], object], *, takes_spaces: bool = False) -> None:
        super().__init__()
        self._characters, self._entered, self._shown, self._takes_spaces = characters, entered, "", takes_spaces
        self.after: QWidget | None = None
        """Where the keyboard goes next."""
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

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_Escape:
                event.accept()
                return True
            if event.key() == Qt.Key.Key_Space and not self._takes_spaces:
                self._leave()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.show_value(self._shown)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._leave()
        else:
            super().keyPressEvent(event)

    def _leave(self) -> None:
        self._offer()
        self.clearFocus()
        if self.after:
            self.after.setFocus()


class ValueSlider(QWidget):
    """The slider steps through `values`. The box takes any number."""

    moved = Signal(float)

    def __init__(self, theme: Theme, name: str, meaning: str, explanation: str, values: Sequence[float]) -> None:
        super().__init__()
        self.values = values
        self._value: float | None = None
        self.slider = described(Track(theme), name, explanation)
        self.slider.setMaximum(len(values) - 1)
        self.slider.setPageStep(max(1, len(values) // 10))
        self.box = described(TextBox(4, lambda text: self.moved.emit(parse_number(text))), f"{name} value", explanation)
        self.box.after = self.slider
        self.title, self.effect = described(Line(), name, explanation), Line()
        self.title.setText(meaning)
        self.effect.setForegroundRole(QPalette.ColorRole.Link)
        self.slider.valueChanged.connect(lambda position: self.moved.emit(values[position]))
        caption = column(self.title, self.effect, spacing=0)
        self.setLayout(column(row(self.box, caption), self.slider, spacing=1))
        Redraw(self, self._restyle, theme.changed)

    def _restyle(self) -> None:
        for line in (self.title, self.effect):
            line.setFont(scaled_font(_CAPTION_SCALE))
            line.setFixedHeight(round(0.9 * line.fontMetrics().height()))

    def show_effect(self, text: str) -> None:
        if text != self.effect.text():
            self.effect.setText(text)
            self.effect.setToolTip(tooltip(text) if text else "")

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
