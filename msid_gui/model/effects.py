"""What the last move of a slider changed."""

from dataclasses import fields

from PySide6.QtCore import QObject, Signal

from msid_core.answers.results import Identification
from msid_core.methods.table import METHODS
from msid_core.parameters import Parameters
from msid_gui.model.derived import Explanations
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.strips import Said
from msid_gui.model.tasks import debounce

_PAUSE_MS = 800
"""Changes that follow each other more quickly are one move."""


class SliderEffects(QObject):
    changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, explanations: Explanations) -> None:
        super().__init__()
        self._source, self._scoring, self._explanations = source, scoring, explanations
        self.field: str | None = None
        """The one field of the parameters that was last moved."""
        self.text = ""
        self._parameters = scoring.parameters
        self._before: list[Identification] = []
        self._move = debounce(self, _PAUSE_MS, lambda: None)
        scoring.parameters_changed.connect(self._follow_parameters)
        for signal in (scoring.result_changed, explanations.paper.changed):
            signal.connect(self._describe)
        for signal in (source.changed, source.grew, source.selection_changed, scoring.bank_changed):
            signal.connect(self._forget)

    def _on_show(self) -> list[Identification]:
        """The paper's answer comes first, since the sliders are its own."""
        return [each for each in (self._explanations.paper_result, self._scoring.result) if each]

    def _forget(self) -> None:
        if self.field:
            self.field, self.text = None, ""
            self.changed.emit()

    def _follow_parameters(self) -> None:
        before, now = self._parameters, self._scoring.parameters
        self._parameters = now
        moved = [each.name for each in fields(Parameters) if getattr(before, each.name) != getattr(now, each.name)]
        if len(moved) != 1 or self._source.stream:
            self._forget()
            return
        if moved[0] != self.field or not self._move.isActive():
            self.field, self.text, self._before = moved[0], "", self._on_show()
            self.changed.emit()
        self._move.start()

    def _describe(self) -> None:
        if self.field and (now := self._on_show()) and self._before:
            earlier = {each.method: each for each in self._before}
            text = _difference([(earlier[each.method], each) for each in now if each.method in earlier])
            if text != self.text:
                self.text = text
                self.changed.emit()


def _difference(results: list[tuple[Identification, Identification]]) -> str:
    """The largest change between each method's (before, after)."""
    said = [(after.method, Said.of(before, None).text, Said.of(after, None).text) for before, after in results]
    if flips := [f"{method.capitalize()}: now {new}" for method, old, new in said if old != new]:
        return ". ".join(flips)
    for before, after in reversed(results):
        if set(before.first_two) != set(after.first_two):
            return f"Same answer; {' + '.join(after.first_two)} lead stage one"
        for measure in (_credible_frames, _confidence):
            (old, name), (new, _) = measure(before), measure(after)
            if old != new:
                whose = "" if after is results[-1][1] else f" by {METHODS[after.method].phrase}"
                return f"Same answer; {old} → {new} {name}{whose}"
    return "Same answer"


def _credible_frames(result: Identification) -> tuple[str, str]:
    return str(int((result.ranking.credible_for >= 0).sum())), "credible frames"


def _confidence(result: Identification) -> tuple[str, str]:
    return f"{min(result.confidence, 0.99):.0%}", "confidence"
