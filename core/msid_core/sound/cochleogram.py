"""The gammatone cochleogram, for streams and whole recordings alike."""

import numpy as np

from msid_core.arrays import SILENCE_DB, Floats, to_db
from msid_core.parallel import split_across_cores
from msid_core.simd import LANES
from msid_core.sound.channels import CENTRES_HZ, CHANNELS, ERB_HZ, FRAMES_PER_SECOND

_DC_CUTOFF_HZ = 10.0
_GAMMATONE_BANDWIDTH = 1.019
_STATE_ROWS = 9


class Filterbank:
    """Turns a stream of samples into cochleogram frames. How the stream is cut doesn't change them.

    The filters are designed for the stream's own rate, so nothing is resampled.
    """

    def __init__(self, rate: int) -> None:
        self.rate = rate
        radius = np.exp(-2 * np.pi * _GAMMATONE_BANDWIDTH * ERB_HZ / rate)
        pole = radius * np.exp(2j * np.pi * CENTRES_HZ / rate)
        # A complex filter passes half of a real signal's power; √2 restores it.
        self._filters = np.array([pole.real, pole.imag, np.sqrt(2) * (1 - radius) ** 4], np.float32)
        self._audible = int(np.searchsorted(CENTRES_HZ, rate / 2))
        self._state = np.zeros((_STATE_ROWS, CHANNELS), np.float32)
        self._last_hop = np.zeros((0, CHANNELS), np.float32)
        self._mean = 0.0
        self._samples = 0
        self._hops = 0

    def push(self, samples: Floats) -> Floats:
        """(frames, 128) float32: mean power in dB of each 20 ms frame that these (samples,) complete."""
        from msid_core.sound.gammatone import hop_energies, remove_dc  # It imports numba.

        samples = np.ascontiguousarray(samples, np.float32)
        if self._samples == 0 and len(samples):
            self._mean = float(samples[0])
        centred = np.empty_like(samples)
        self._mean = remove_dc(samples, 2 * np.pi * _DC_CUTOFF_HZ / self.rate, self._mean, centred)

        total = self._samples + len(samples)
        hops = total * FRAMES_PER_SECOND // self.rate
        edges = -(-np.arange(self._hops + 1, hops + 1) * self.rate // FRAMES_PER_SECOND) - self._samples
        self._samples, self._hops = total, hops

        energies = np.zeros((len(edges), CHANNELS), np.float32)
        groups = -(-self._audible // LANES)
        split_across_cores(
            lambda part, parts: hop_energies(centred, edges, self._filters, self._state, energies, part, parts, groups),
            min(groups, len(samples) // 8000),
        )
        energies = np.concatenate([self._last_hop, energies])
        self._last_hop = energies[-1:].copy()
        frames = to_db((energies[:-1] + energies[1:]) * (FRAMES_PER_SECOND / (2 * self.rate)))
        frames[:, self._audible :] = SILENCE_DB
        return frames


def outline(samples: Floats, frames: int) -> Floats:
    """(frames, 2): the lowest and highest of (samples,) in each of that many equal parts."""
    starts = np.arange(frames) * len(samples) // max(frames, 1)
    return np.stack([extreme.reduceat(samples, starts) for extreme in (np.minimum, np.maximum)], axis=1)


def cochleogram(samples: Floats, rate: int) -> Floats:
    """(frames, 128) float32 in dB: 20 ms frames every 10 ms of mono (samples,), 80 Hz to 10 kHz."""
    return Filterbank(rate).push(samples)
