"""How quickly speech dies away, which tells a close microphone from a room."""

import math

import numpy as np

from msid_core.arrays import to_db, to_power
from msid_core.sound.channels import channel_at
from msid_core.sound.frames import Frames

_DECAY_CHANNELS = slice(int(channel_at(500)), int(channel_at(500)) + 48)
"""Upwards from 500 Hz, where speech is strong and falls quickly."""
_CHANNELS_PER_BAND = 8
"""Averaged, so that a moving harmonic doesn't look like a fall."""
_DECAY_FRAMES = 4
"""A fall is measured over 40 ms."""
_STEEPEST_SHARE = 0.05
"""Of all the falls."""
_LEAST_FRAMES = 80
"""Less speech has too few falls to judge."""
_USUAL_DECAY_DB = 11
"""In an ordinary room. Close to a microphone it is nearly twice that."""


def decay_db(frames: Frames) -> float | None:
    """How far the level falls in 40 ms where it falls fastest. Reverberation and noise lower it. None if too short."""
    rows = frames.rows[frames.rows < len(frames.active) - _DECAY_FRAMES]
    if len(rows) < _LEAST_FRAMES:
        return None
    power = to_power(frames.relative[:, _DECAY_CHANNELS])
    bands = to_db(power.reshape(len(power), -1, _CHANNELS_PER_BAND).mean(axis=2))
    fall = float(np.quantile(bands[rows] - bands[rows + _DECAY_FRAMES], 1 - _STEEPEST_SHARE))
    return fall if fall > 0 else None


def dryness(frames: Frames) -> float:
    """The log of `decay_db` over its usual value, or 0 if it can't be told."""
    return math.log((decay_db(frames) or _USUAL_DECAY_DB) / _USUAL_DECAY_DB)
