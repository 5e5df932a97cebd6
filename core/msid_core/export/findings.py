"""All that is known about one recording, ready to print or export."""

from dataclasses import dataclass
from typing import Any

from msid_core.answers.answer import CONVERSATION_SECONDS, Answer
from msid_core.answers.results import Identification
from msid_core.bank.bank import Bank
from msid_core.conversations.recorded import whole_timeline
from msid_core.errors import FileError
from msid_core.explain.palette import Palette
from msid_core.methods.analysis import Analysis
from msid_core.methods.answering import make_answer
from msid_core.methods.training import prepare
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Findings:
    """A recording with its turns, and the result for it or for the part that is being inspected, if it has one."""

    recording: Recording
    bank: Bank
    parameters: Parameters
    result: Identification | None
    timeline: Timeline
    palette: Palette | None = None

    @classmethod
    def of(
        cls,
        recording: Recording,
        bank: Bank,
        parameters: Parameters,
        full: bool = False,
        progress: Progress = no_progress,
    ) -> Findings:
        if full:
            result = Analysis.of(recording, bank).identify_fully(parameters, progress)
            return cls(recording, bank, result.parameters, result, result.timeline)
        bank = prepare(bank, parameters.method, progress)
        if recording.is_long:
            return cls(recording, bank, parameters, None, whole_timeline(recording, bank, parameters, progress))
        result = Analysis.of(recording, bank).identify(parameters, progress)
        return cls(recording, bank, parameters, result, result.timeline)

    @property
    def answer(self) -> Answer:
        return self.result or make_answer(self.bank, None, self.whole_timeline())

    @property
    def note(self) -> str | None:
        """What the user should be told of how this was found, such as that the fallback method answered."""
        return self.timeline.note or (self.result.note if self.result else None)

    def to_json(self) -> dict[str, Any]:
        found = self.answer.to_json() | self._inspected_part()
        if self.recording.seconds > CONVERSATION_SECONDS:
            found["timeline"] = [turn.to_millisecond().to_json() for turn in self.whole_timeline()]
        if self.recording.notes:
            found["warnings"] = list(self.recording.notes)
        return found

    def _inspected_part(self) -> dict[str, float]:
        """The times that the result is about, unless that is the whole recording."""
        if self.result is None or len(self.result.frames.active) == len(self.recording.frame_store):
            return {}
        start = self.result.frames.start / FRAMES_PER_SECOND
        return {"start": start, "stop": round(start + self.result.stretch.seconds, 2)}

    def whole_timeline(self) -> Timeline:
        if not self.timeline.complete:
            raise FileError("Who spoke when isn't finished, so it can't be exported yet; let it run to the end")
        return self.timeline

    def one_answer(self) -> Identification:
        if self.result is None:
            raise FileError("A long recording has no single set of scores; select a stretch, or export who spoke when")
        return self.result
