"""A long recording, identified a few seconds at a time."""

import math
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from msid_core.bank.bank import Bank
from msid_core.methods.analysis import analyse
from msid_core.parallel import Progress, batch, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.turns import Turn, merged, turns_in

_WINDOW_SECONDS = 3.0


def timeline(
    audio: str | Path | Recording, bank: Bank, parameters: Parameters | None = None, progress: Progress = no_progress
) -> list[Turn]:
    """Who spoke when. Turns overlap where two people talk at once."""
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    return merged(chain.from_iterable(turns_by_window(recording, bank, parameters or Parameters(), progress)))


def turns_by_window(
    recording: Recording, bank: Bank, parameters: Parameters, progress: Progress
) -> Iterator[list[Turn]]:
    edges = np.linspace(0, recording.seconds, math.ceil(recording.seconds / _WINDOW_SECONDS) + 1)
    windows = list(pairwise(edges.tolist()))
    for done, turns in enumerate(
        batch(lambda span: turns_in(analyse(recording, bank, *span).identify(parameters)), windows)
    ):
        progress((done + 1) / len(windows), "Finding who spoke when")
        yield turns
