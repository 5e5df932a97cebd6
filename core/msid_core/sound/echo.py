"""Where sound is followed by a copy of itself, as when a remote talker is heard again from a loudspeaker.

A delayed copy ripples the spectrum, which makes a sharp peak in the cepstrum at its delay. Two people make none.
"""

import numpy as np

from msid_core.arrays import Bools, Floats

_WINDOW_SECONDS = 1.5
_HOP_SECONDS = 0.75
_DELAY_SECONDS = (0.05, 0.4)
"""Sooner than this, a copy is part of the room and not a second voice."""
_BAND_HERTZ = (300, 3400)
"""What small loudspeakers and telephones both carry."""
_CEPSTRUM_POINTS = 2**14
_LEAST_PROMINENCE = 9
"""The peak over the cepstrum's root mean square. In simulated rooms, 99% of speech with no echo stays below 8."""


def echo_prominence(samples: Floats, rate: int) -> float:
    """How far the highest peak among those delays stands out, for mono (samples,)."""
    count = round(2 * _WINDOW_SECONDS * rate)
    low, high = (round(hertz * count / rate) for hertz in _BAND_HERTZ)
    magnitudes = np.abs(np.fft.rfft(samples, count)[low:high])
    logs = np.log(magnitudes + 1e-6 * magnitudes.max() + 1e-20)
    cepstrum = np.abs(np.fft.ifft(logs - logs.mean(), _CEPSTRUM_POINTS))
    first, last = (round(seconds * _CEPSTRUM_POINTS * rate / count) for seconds in _DELAY_SECONDS)
    peaks = cepstrum[first:last]
    return float(peaks.max() / (np.sqrt(np.mean(peaks**2)) + 1e-12))


def has_echo(samples: Floats, rate: int, times: Floats) -> Bools:
    """(times,): whether there is one around each of these seconds of mono (samples,)."""
    centres, which = np.unique(np.round(times / _HOP_SECONDS) * _HOP_SECONDS, return_inverse=True)
    length = round(_WINDOW_SECONDS * rate)
    starts = np.clip(np.round(centres * rate).astype(int) - length // 2, 0, max(0, len(samples) - length))
    found = [echo_prominence(samples[start : start + length], rate) > _LEAST_PROMINENCE for start in starts]
    return np.array(found, bool)[which]
