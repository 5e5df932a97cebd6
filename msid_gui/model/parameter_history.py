"""Undo for the parameters, apart from the history of banks and corrections."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from msid_core.parameters import Parameters
from msid_gui.model.scoring import ScoringModel


class ParameterHistory(QObject):
    """Who is present is left out: it goes by names, which follow the bank."""

    changed = Signal()

    def __init__(self, scoring: ScoringModel) -> None:
        super().__init__()
        self._scoring = scoring
        self.done: list[Parameters] = []
        """The parameters before each step."""
        self.undone: list[Parameters] = []
        self._latest = self._in_force()
        self._steps_before_drag: int | None = None
        self._set_aside: tuple[list[Parameters], list[Parameters]] | None = None
        scoring.parameters_changed.connect(self._record)

    def begin_drag(self) -> None:
        """Every change until `end_drag` is one step."""
        if self._steps_before_drag is None:
            self._steps_before_drag = len(self.done)

    def end_drag(self) -> None:
        steps_before, self._steps_before_drag = self._steps_before_drag, None
        if steps_before is not None and self.done[steps_before:] == [self._latest]:
            self.done.pop()
            self.changed.emit()

    def undo(self) -> None:
        self._step(self.done, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.done)

    def start_afresh(self) -> None:
        """For a lesson. The user's own steps wait for `resume`."""
        self._set_aside = self._set_aside or (self.done, self.undone)
        self.done, self.undone = [], []
        self.changed.emit()

    def resume(self) -> None:
        if self._set_aside:
            (self.done, self.undone), self._set_aside = self._set_aside, None
            self.changed.emit()

    def _in_force(self) -> Parameters:
        return replace(self._scoring.parameters, only=())

    def _record(self) -> None:
        before, self._latest = self._latest, self._in_force()
        continues_drag = self._steps_before_drag is not None and len(self.done) > self._steps_before_drag
        if before != self._latest and not continues_drag:
            self.done.append(before)
            self.undone.clear()
            self.changed.emit()

    def _step(self, source: list[Parameters], target: list[Parameters]) -> None:
        self.end_drag()
        if source:
            target.append(self._latest)
            self._latest = source.pop()
            self._scoring.set_parameters(replace(self._latest, only=self._scoring.parameters.only))
            self.changed.emit()
