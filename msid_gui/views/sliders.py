"""A slider under its title and a number box."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from msid_core.parameters import format_number, parse_number
from msid_gui.model.scales import nearest
from msid_gui.theme import Theme
from msid_gui.views.parts import Line, column, described, row
from msid_gui.views.track import Track


class TextBox(QLineEdit):
    """Offers its text when editing ends, and shows the value in force again whether or not that was accepted.

    Enter and Esc give the keyboard back, so that Space plays again.
    """

    _entered = Signal(str)
    """Through a signal, so that an error is reported as it is, and the key press still finishes."""

    def __init__(self, characters: int | None, entered: Callable[[str], object], *, takes_spaces: bool = False) -> None:
        """With no number of `characters`, it takes the room that there is."""
        super().__init__()
        self._characters, self._shown, self._takes_spaces = characters, "", takes_spaces
        self._entered.connect(entered)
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
            self._entered.emit(typed)

    def _fit(self) -> None:
        if self._characters:
            self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * self._characters + 10)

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
        characters = max(4, *(len(format_number(value)) for value in values))
        self.box = TextBox(characters, lambda text: self.moved.emit(parse_number(text)))
        described(self.box, f"{name} value", explanation).after = self.slider
        self.title = described(Line(), name, explanation)
        self.title.setText(meaning)
        self.slider.valueChanged.connect(lambda position: self.moved.emit(values[position]))
        self.setLayout(column(row(self.title, self.box, grow=self.title), self.slider, spacing=2))

    def show_value(self, value: float) -> None:
        if value == self._value:
            return
        self._value = value
        self.box.show_value(format_number(value))
        self.slider.blockSignals(True)
        self.slider.setValue(nearest(self.values, value))
        self.slider.blockSignals(False)
