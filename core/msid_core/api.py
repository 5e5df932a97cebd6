"""Audio to answer in one call."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from msid_core.answers.results import Identification
from msid_core.bank.bank import Bank
from msid_core.methods.analysis import analyse
from msid_core.methods.training import repair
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
    """Say who is speaking in a recording of up to 60 s.

    Args:
        audio: A file, or a `Recording`.
        bank: The enrolled speakers.
        parameters: The settings; by default `Parameters()`.
        full: Use the paper's method with the full composition, which is far slower.
        progress: Called with the fraction done and the current step, during the full composition, a download, and
            while the bank's outdated files are made again.
        **changes: Fields of `Parameters` to override, such as `gamma=0.5` or `method="paper"`.

    Raises:
        AudioError: The file can't be read, or is too long for one answer; use `timeline` then.

    Example:
        >>> result = identify("mixture.wav", bank, only=("Ann", "Bob", "Cat"))
        >>> result.verdict, result.heard
        ('two', ('Ann', 'Bob'))
    """
    parameters = replace(parameters or Parameters(), **changes)
    analysis = analyse(audio, bank)
    if full:
        return analysis.identify_fully(parameters, progress)
    repair(bank, parameters.method, progress)
    return analysis.identify(parameters, progress)
