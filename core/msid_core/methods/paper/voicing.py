"""Whether a stretch sounds like anybody's voice. The GMMs can't tell, since noise resembles a fricative."""

from typing import NamedTuple

import numpy as np

from msid_core.answers.judgement import Judgement
from msid_core.arrays import Floats, to_power
from msid_core.sound.channels import Band, channel_at

_RESOLVED_HARMONICS = int(channel_at(1400))
_MIN_CHANNELS = 16
_SOON_FRAMES = 2
_LATER_FRAMES = 7
_NEAR_PEAK_DB = 35

NOT_A_VOICE = Judgement("unknown", 0.95)


class Limits(NamedTuple):
    """Of a voice's `Voicing`. `python -m training.fit_paper` chooses these on held-out talkers and noises."""

    least_kept_soon: float = 0.18
    most_kept_later: float = 0.72
    least_breadth: float = 27


class Voicing(NamedTuple):
    kept_soon: float
    """How alike the harmonics are 20 ms apart. Noise has none to keep."""
    kept_later: float
    """The same, 70 ms apart. A note holds its pitch, and a voice doesn't."""
    breadth: float
    """The channels near each frame's peak. A beep or a sweep fills few."""

    def is_voice(self, limits: Limits) -> bool:
        has_moving_pitch = self.kept_soon > limits.least_kept_soon and self.kept_later < limits.most_kept_later
        return has_moving_pitch and self.breadth > limits.least_breadth


def voicing(features: Floats, band: Band) -> Voicing:
    """Medians over (frames, 128) dB. Quiet frames may be mostly noise, so the tests for noise skip them."""
    inside = features[:, band.channels]
    energy = to_power(inside).sum(axis=1)
    loud = energy >= np.median(energy)
    ripple = np.diff(inside[:, : max(_MIN_CHANNELS, _RESOLVED_HARMONICS - band.low)], 2, axis=1)
    ripple -= ripple.mean(axis=1, keepdims=True)
    ripple /= np.linalg.norm(ripple, axis=1, keepdims=True) + 1e-6

    soon, later = ((ripple * np.roll(ripple, lag, axis=0)).sum(axis=1) for lag in (_SOON_FRAMES, _LATER_FRAMES))
    near_peak = inside[loud] > inside[loud].max(axis=1, keepdims=True) - _NEAR_PEAK_DB
    return Voicing(*(float(np.median(values)) for values in (soon[loud], later, near_peak.sum(axis=1))))
