"""The cochleogram's grid: 128 channels evenly spaced in ERB rate, and a frame every 10 ms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from msid_core.arrays import Floats

CHANNELS = 128
FRAMES_PER_SECOND = 100
LOWEST_HZ = 80.0
HIGHEST_HZ = 10_000.0

# Glasberg and Moore (1990): ERB = 24.7 Hz + f / 9.26449.
_EAR_Q = 9.26449
_MIN_BANDWIDTH_HZ = 24.7
_CORNER_HZ = _EAR_Q * _MIN_BANDWIDTH_HZ

CENTRES_HZ: Floats = np.geomspace(LOWEST_HZ + _CORNER_HZ, HIGHEST_HZ + _CORNER_HZ, CHANNELS) - _CORNER_HZ
ERB_HZ: Floats = _MIN_BANDWIDTH_HZ + CENTRES_HZ / _EAR_Q


def channel_at(hertz: ArrayLike) -> Floats:
    """The position of a frequency on the channel axis, in fractional channels."""
    return np.asarray(np.interp(np.asarray(hertz, float), CENTRES_HZ, np.arange(CHANNELS)))


@dataclass(frozen=True)
class Band:
    """Channels `low` up to, but not including, `high`."""

    low: int = 0
    high: int = CHANNELS

    @classmethod
    def of_rate(cls, rate: int) -> Band:
        """The channels that lie a whole bandwidth below Nyquist, clear of any anti-aliasing filter."""
        return cls(0, int(np.searchsorted(CENTRES_HZ + ERB_HZ, rate / 2)))

    @property
    def channels(self) -> slice:
        return slice(self.low, self.high)

    @property
    def hertz(self) -> tuple[float, float]:
        return float(CENTRES_HZ[self.low]), float(CENTRES_HZ[self.high - 1])

    def __len__(self) -> int:
        return max(0, self.high - self.low)

    def __and__(self, other: Band) -> Band:
        return Band(max(self.low, other.low), min(self.high, other.high))

    def __str__(self) -> str:
        low, high = self.hertz
        return f"{low:.0f} Hz to {high / 1000:.1f} kHz"
