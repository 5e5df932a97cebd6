"""Audio to answer in one call."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from msid_core import limits
from msid_core.bank.bank import Bank
from msid_core.errors import AudioError
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.scoring.analysis import Analysis
from msid_core.scoring.results import Identification
from msid_core.sound.recording import Recording


def analyse(audio: str | Path | Recording, bank: Bank, start: float = 0, stop: float = float("inf")) -> Analysis:
    """Prepare a recording, or the stretch between two times in seconds, to be identified under any parameters."""
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    if min(stop, recording.seconds) - start > limits.LONG_SECONDS:
        raise AudioError(
            f"{recording.path or recording.name}: one answer covers at most {limits.LONG_SECONDS} s; "
            "choose a stretch, or ask for a timeline"
        )
    return Analysis(bank, recording.frames(bank.models.band, start, stop))


def identify(
    audio: str | Path | Recording,
    bank: Bank,
    parameters: Parameters | None = None,
    *,
    full: bool = False,
    progress: Progress = no_progress,
    **changes: Any,
) -> Identification:
    """Who is speaking. Keywords such as `gamma=0.5` or `method="paper"` override `parameters`."""
    parameters = replace(parameters or Parameters(), **changes)
    analysis = analyse(audio, bank)
    return analysis.identify_fully(parameters, progress) if full else analysis.identify(parameters)
