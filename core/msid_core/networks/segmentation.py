"""How many people are talking, by pyannote's segmentation model. It was trained on real conversations."""

import math
from pathlib import Path

import numpy as np

from msid_core.arrays import Floats
from msid_core.networks.encoder import STEPS_PER_SECOND
from msid_core.networks.runtime import session
from msid_core.parallel import split_across_cores
from msid_core.sound.resampling import resampled

WINDOW_SECONDS = 10

_RATE = 16_000
_WINDOW, _MOST_HOP = WINDOW_SECONDS * _RATE, 5 * _RATE
_SHORTEST = _RATE // 2
_FRAME_HOP, _FIRST_FRAME_CENTRE = 270, 495
# Its classes are nobody, each of three voices, and each pair of them.
_CLASS_STARTS = 0, 1, 4
_EDGE_SAMPLES = 2 * _RATE


def count_talkers(model: Path, samples: Floats, rate: int, steps: int) -> Floats:
    """(steps, 3): the probabilities of no, one and two talkers in each 40 ms of mono (samples,)."""
    samples = resampled(samples, rate, _RATE)
    samples = np.pad(samples, (0, max(0, _SHORTEST - len(samples))))
    spare = max(0, len(samples) - _WINDOW)
    starts = np.linspace(0, spare, math.ceil(spare / _MOST_HOP) + 1).astype(int)
    centres = (np.arange(steps) + 0.5) * (_RATE / STEPS_PER_SECOND)
    votes = np.zeros((len(starts), steps, 3), np.float32)

    def count_part(part: int, parts: int) -> None:
        for index in range(part, len(starts), parts):
            window = samples[starts[index] :][:_WINDOW]
            # The model normalises its input, but a very quiet one would be lost in that step's epsilon.
            window = window / (np.abs(window).max() + np.float32(1e-20))
            logs = session(model).run(None, {"input_values": window[None, None]})[0][0]
            counts = np.add.reduceat(np.exp(logs), _CLASS_STARTS, axis=1)
            times, frames = centres - starts[index], _FIRST_FRAME_CENTRE + _FRAME_HOP * np.arange(len(logs))
            # A window knows least near its edges.
            weights = np.clip(np.minimum(times, len(window) - times) / _EDGE_SAMPLES, 1e-9, 1)
            votes[index] = np.stack([np.interp(times, frames, column) * weights for column in counts.T], axis=1)

    split_across_cores(count_part, len(starts))
    total = votes.sum(axis=0)
    return np.asarray(total / total.sum(axis=1, keepdims=True))
