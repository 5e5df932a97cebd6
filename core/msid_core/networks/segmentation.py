"""How many people talk, and who is who within a few seconds, by pyannote's model. It learned from real talk."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats
from msid_core.networks.encoder import STEPS_PER_SECOND
from msid_core.networks.runtime import session
from msid_core.parallel import split_across_cores
from msid_core.sound.resampling import resampled

WINDOW_SECONDS = 10
RATE = 16_000

_WINDOW = WINDOW_SECONDS * RATE
_MOST_HOP = 5 * RATE
_SHORTEST = RATE // 2
_FRAME_HOP = 270
"""Samples between the model's outputs."""
_FIRST_FRAME_CENTRE = 495
_CLASS_STARTS = (0, 1, 4)
"""Its classes are nobody, each of three voices, and each pair of them."""
_SOLO_CLASSES = slice(1, 4)
_EDGE_SAMPLES = 2 * RATE


class LocalVoices(NamedTuple):
    """Who is who in one window. Its three voices are numbered anew in each."""

    first_step: int
    chances: Floats
    """(steps of the window, 3): that each voice talks alone."""


class Segmentation(NamedTuple):
    counts: Floats
    """(steps, 3): the probabilities of no, one and two talkers."""
    windows: list[LocalVoices]


def segment(model: Path, samples: Floats, rate: int, steps: int) -> Segmentation:
    """For each 40 ms of mono (samples,)."""
    samples = resampled(samples, rate, RATE)
    samples = np.pad(samples, (0, max(0, _SHORTEST - len(samples))))
    spare = max(0, len(samples) - _WINDOW)
    starts = np.linspace(0, spare, math.ceil(spare / _MOST_HOP) + 1).astype(int)
    centres = (np.arange(steps) + 0.5) * (RATE / STEPS_PER_SECOND)
    votes = np.zeros((len(starts), steps, 3), np.float32)
    windows: dict[int, LocalVoices] = {}

    def segment_part(part: int, parts: int) -> None:
        for index in range(part, len(starts), parts):
            window = samples[starts[index] :][:_WINDOW]
            # The model normalises its input, but a very quiet one would be lost in that step's epsilon.
            window = window / (np.abs(window).max() + np.float32(1e-20))
            classes = np.exp(session(model).run(None, {"input_values": window[None, None]})[0][0])
            times = centres - starts[index]
            # A window knows least near its edges.
            weights = np.clip(np.minimum(times, len(window) - times) / _EDGE_SAMPLES, 1e-9, 1)
            votes[index] = _at(times, np.add.reduceat(classes, _CLASS_STARTS, axis=1)) * weights[:, None]
            first, stop = np.searchsorted(times, (0, len(window))).tolist()
            windows[index] = LocalVoices(first, _at(times[first:stop], classes[:, _SOLO_CLASSES]))

    split_across_cores(segment_part, len(starts))
    total = votes.sum(axis=0)
    return Segmentation(total / total.sum(axis=1, keepdims=True), [windows[index] for index in sorted(windows)])


def _at(times: Floats, outputs: Floats) -> Floats:
    """(times, columns): the model's (frames, columns) outputs at some samples of its window."""
    frames = _FIRST_FRAME_CENTRE + _FRAME_HOP * np.arange(len(outputs))
    return np.stack([np.interp(times, frames, column) for column in outputs.T], axis=1, dtype=np.float32)
