"""All that is known about one recording, ready to print or export."""

from dataclasses import dataclass
from typing import Any

from msid_core.answers.results import Identification
from msid_core.bank.bank import Bank
from msid_core.conversations.recorded import timeline, timeline_of
from msid_core.errors import FileError
from msid_core.explain.palette import Palette
from msid_core.methods.analysis import analyse
from msid_core.methods.training import repair
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.summary import summarise
from msid_core.timelines.timeline import Timeline

CONVERSATION_SECONDS = 10
"""A longer recording is a conversation: it is reported with its timeline, and shown with a lane for each person."""


@dataclass(frozen=True, eq=False)
class Findings:
    """One answer and its turns, or for a long recording the turns alone."""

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
        if not full:
            repair(bank, parameters.method, progress)
        if recording.is_long and not full:
            return cls(recording, bank, parameters, None, timeline(recording, bank, parameters, progress))
        analysis = analyse(recording, bank)
        result = analysis.identify_fully(parameters, progress) if full else analysis.identify(parameters, progress)
        return cls(recording, bank, result.parameters, result, timeline_of(bank, result, recording.seconds))

    @property
    def note(self) -> str | None:
        """What the user should be told of how this was found, such as that the fallback method answered."""
        return self.timeline.note or (self.result.note if self.result else None)

    def to_json(self) -> dict[str, Any]:
        warnings = {"warnings": list(self.recording.notes)} if self.recording.notes else {}
        if self.result and self.recording.seconds <= CONVERSATION_SECONDS:
            return self.result.to_json() | warnings
        found = self.whole_timeline()
        turns, summary = [turn.to_json() for turn in found], summarise(found)
        if self.result:
            return self.result.to_json() | {"timeline": turns} | warnings
        return {
            "method": found.method,
            "speakers": list(summary.heard),
            "verdict": summary.verdict,
            "confidence": summary.confidence,
            "heard": list(summary.heard),
            "together": summary.together,
            "timeline": turns,
            "parameters": (found.parameters or self.parameters).to_json(),
            **({"note": found.note} if found.note else {}),
            **warnings,
        }

    def whole_timeline(self) -> Timeline:
        if not self.timeline.complete:
            raise FileError("Who spoke when isn't finished, so it can't be exported yet; let it run to the end")
        return self.timeline

    def one_answer(self) -> Identification:
        if self.result is None:
            raise FileError("A long recording has no single set of scores; select a stretch, or export who spoke when")
        return self.result
