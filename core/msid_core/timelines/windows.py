"""A long recording, identified a few seconds at a time."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from msid_core.answers.results import UNTRAINED_NOTE, Identification
from msid_core.bank.bank import Bank
from msid_core.methods.analysis import analyse
from msid_core.methods.table import answering_method
from msid_core.parallel import Progress, map_in_background, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline, Turn
from msid_core.timelines.turns import merged, turns_in

_WINDOW_SECONDS = 3.0
_WINDOWS_PER_UPDATE = 10


def timeline(
    audio: str | Path | Recording, bank: Bank, parameters: Parameters | None = None, progress: Progress = no_progress
) -> Timeline:
    """Find who spoke when in a recording of any length.

    Args:
        audio: A file, or a `Recording`.
        bank: The enrolled speakers.
        parameters: The settings; by default `Parameters()`.
        progress: Called with the fraction done and the current step.

    Returns:
        The turns, which overlap where two people talk at once unless `parameters.overlap` is false.

    Example:
        >>> for turn in timeline("meeting.wav", bank):
        ...     print(turn.label, turn.start, turn.stop)
    """
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    return deque(growing_timeline(recording, bank, parameters or Parameters(), progress), maxlen=1)[0]


def growing_timeline(
    recording: Recording, bank: Bank, parameters: Parameters, progress: Progress = no_progress
) -> Iterator[Timeline]:
    """The timeline so far, every half minute of sound. Only the last is complete."""
    method, turns = answering_method(bank, parameters.method, progress), []
    for done, more in enumerate(turns_by_window(recording, bank, parameters, progress), start=1):
        turns += more
        if done % _WINDOWS_PER_UPDATE == 0:
            turns = merged(turns)
            yield replace(_made_by(method, parameters, turns, recording.seconds), complete=False)
    yield _made_by(method, parameters, merged(turns), recording.seconds)


def timeline_of(result: Identification, seconds: float) -> Timeline:
    """The turns within one answer, for a recording that lasts so many seconds."""
    return _made_by(result.method, result.parameters, turns_in(result), seconds)


def _made_by(method: str, parameters: Parameters, turns: list[Turn], seconds: float) -> Timeline:
    note = None if method == parameters.method else UNTRAINED_NOTE
    found = Timeline(turns, seconds, parameters=parameters, method=method, note=note)
    return found if parameters.overlap else found.without_overlap()


def turns_by_window(
    recording: Recording, bank: Bank, parameters: Parameters, progress: Progress
) -> Iterator[list[Turn]]:
    edges = np.linspace(0, recording.seconds, math.ceil(recording.seconds / _WINDOW_SECONDS) + 1)
    windows = list(pairwise(edges.tolist()))
    for done, turns in enumerate(
        map_in_background(lambda span: turns_in(analyse(recording, bank, *span).identify(parameters)), windows)
    ):
        progress((done + 1) / len(windows), "Finding who spoke when")
        yield turns
