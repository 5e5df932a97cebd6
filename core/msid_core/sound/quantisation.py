"""The hiss that coarse samples add, as in 8-bit files and very quiet 16-bit ones."""

import numpy as np

from msid_core.arrays import SILENCE_DB, Floats, to_db, to_power
from msid_core.sound.channels import ERB_HZ

_OVERSUBTRACTION = 1.1
"""Times the noise's mean power, since the noise in a single frame often exceeds its mean."""
_DEEPEST_CUT_DB = -18
"""The spectral floor: no value is lowered by more than this."""
_HARMLESS_DB = -50
"""Noise this far below the recording's level is left in."""


def rounding_noise(samples: Floats, rate: int) -> float:
    """dB per hertz of the white noise from rounding (samples,) to the smallest step between them."""
    steps = np.abs(np.diff(samples))
    steps = steps[steps > 0]
    return float(to_db(float(steps.min()) ** 2 / 12 / (rate / 2))) if len(steps) else SILENCE_DB


def without_noise(relative: Floats, noise_db: float) -> Floats:
    """(frames, 128) dB less the power of white noise, given in dB per hertz. Both are relative to the level."""
    in_channels = (noise_db + to_db(ERB_HZ)).astype(np.float32)
    if in_channels.max() < _HARMLESS_DB:
        return relative
    kept = 1 - _OVERSUBTRACTION * to_power(in_channels - relative)
    cut: Floats = to_db(kept).clip(min=_DEEPEST_CUT_DB)
    return relative + cut
