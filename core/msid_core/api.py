"""Audio to answer in one call."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from msid_core.answers.results import Identification
from msid_core.bank.bank import Bank
from msid_core.methods.analysis import analyse
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording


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
