"""All that is known about one recording, ready to print or export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from msid_core.answers.results import UNTRAINED_NOTE, Identification
from msid_core.bank.bank import Bank
from msid_core.errors import FileError
from msid_core.explain.palette import Palette
from msid_core.methods.analysis import analyse
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.turns import Turn, talk_seconds, turns_in
from msid_core.timelines.windows import timeline


@dataclass(frozen=True, eq=False)
class Findings:
    """One answer and its turns, or for a long recording the turns alone."""

    recording: Recording
    bank: Bank
    parameters: Parameters
    result: Identification | None
    turns: Sequence[Turn]
    palette: Palette | None = None

    @classmethod
    def of(
        cls,
        recording: Recording,
        bank: Bank,
        parameters: Parameters,
        full: bool = False,
        progress: Progress = no_progress,
    ) -> "Findings":
        if recording.is_long and not full:
            return cls(recording, bank, parameters, None, timeline(recording, bank, parameters, progress))
        analysis = analyse(recording, bank)
        result = analysis.identify_fully(parameters, progress) if full else analysis.identify(parameters)
        return cls(recording, bank, result.parameters, result, turns_in(result))

    @property
    def parameters_used(self) -> Parameters:
        return replace(self.parameters, method=self.bank.answering_method(self.parameters.method))

    def to_json(self) -> dict[str, Any]:
        if self.result:
            return self.result.to_json()
        method = self.parameters_used.method
        return {
            "method": method,
            "speakers": list(talk_seconds(self.turns)),
            "timeline": [turn.to_json() for turn in self.turns],
            "parameters": self.parameters.to_json(),
            **({"note": UNTRAINED_NOTE} if method != self.parameters.method else {}),
        }

    def one_answer(self) -> Identification:
        if self.result is None:
            raise FileError("A long recording has no single set of scores; select a stretch, or export who spoke when")
        return self.result
