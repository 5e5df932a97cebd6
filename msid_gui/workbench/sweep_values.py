"""Asks which values a sweep should try."""

from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from msid_core.corpus.sweep_values import USUAL_VALUES, Values, axis_title, format_values, parse_values, sweepable
from msid_core.corpus.tuning import Grid
from msid_core.errors import ParameterError
from msid_core.parameters import Parameters
from msid_gui.views.parts import column, described, label

_WIDTH_IN_CHARACTERS = 80
_HINT = (
    "Each parameter is tried alone, with the others at the sliders’ values, and λ is tried with γ as well. "
    "Slashes separate gain sets. Leave a line empty to skip its parameter."
)


class SweepValuesDialog(QDialog):
    def __init__(self, parent: QWidget, parameters: Parameters, stages: int, chosen: Values) -> None:
        super().__init__(parent)
        self.setWindowTitle("Values to sweep")
        self._parameters, self._stages = parameters, stages
        self.values: dict[str, list[Any]] = {}
        self.boxes = {name: described(QLineEdit(), axis_title(name)) for name in sweepable(parameters.method, stages)}
        form = QFormLayout()
        for name, box in self.boxes.items():
            box.setPlaceholderText("Not swept")
            form.addRow(axis_title(name), box)
        self.problem = label(wrap=True, bold=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel | kinds.RestoreDefaults)
        buttons.button(kinds.Ok).setText("Sweep")
        buttons.button(kinds.RestoreDefaults).clicked.connect(lambda: self._fill(USUAL_VALUES))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, label(_HINT, muted=True, wrap=True), self.problem, buttons, margin=10))
        self.setMinimumWidth(_WIDTH_IN_CHARACTERS * self.fontMetrics().horizontalAdvance("0"))
        self._fill({**USUAL_VALUES, **chosen})

    def _fill(self, values: Values) -> None:
        for name, box in self.boxes.items():
            box.setText(format_values(name, values.get(name, ())))
            box.setCursorPosition(0)

    def accept(self) -> None:
        """It stays open, with what was typed, until that makes a sweep."""
        try:
            self.values = {name: self._read(name) for name in self.boxes}
            Grid.around(self._parameters, self._stages, self.values)
        except ParameterError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _read(self, name: str) -> list[Any]:
        try:
            return parse_values(name, self.boxes[name].text())
        except ParameterError as error:
            self.boxes[name].setFocus()
            raise ParameterError(f"{axis_title(name)}: {error}") from error
