"""Which channels of a recording really hold signal, whatever its sample rate says."""

import numpy as np

from msid_core.arrays import Floats, to_db
from msid_core.sound.channels import CENTRES_HZ, ERB_HZ, Band, channel_at

_WINDOW_SECONDS = 0.064
_MAX_WINDOWS = 200
_DEAD_BELOW_PEAK_DB = 55
_CLIFF_DB = 28
_KNEE_DB = 6
# Channel distances; about four channels make one ERB.
_SLOPE = 14  # The width of a low-pass filter's roll-off.
_PLATEAU = 24  # The width below the roll-off that gives the pass band's level.
_MARGIN = 3  # Dropped below the knee, where the filter already has some effect.

_LOWEST_CUT = int(channel_at(2000))
# A telephone's high-pass filter leaves the channels below each of these at least so far under the peak.
_LOW_VOICE = int(channel_at(180))
_LOW_VOICE_CUT_DB = -15
_HIGH_VOICE = int(channel_at(220))
_HIGH_VOICE_CUT_DB = -8

TELEPHONE = Band(round(float(channel_at(300))), Band.of_rate(8000).high)
# The top of a usual rate's band, and the highest edge that is taken for it.
_USUAL_TOPS = (TELEPHONE.high, int(channel_at(4700))), (Band.of_rate(16_000).high, int(channel_at(8000)))

CORE_BAND = Band(TELEPHONE.low, _LOWEST_CUT - _SLOPE - _MARGIN + 1)
"""Every band holds these channels, so any recording can be compared with any bank."""


def signal_band(samples: Floats, rate: int) -> Band:
    """The channels of mono (samples,) that no low-pass or telephone filter has emptied."""
    whole = Band.of_rate(rate)
    spectrum = _long_term_spectrum(samples, rate)[: whole.high]
    spectrum -= spectrum.max()
    high = _upper_edge(spectrum)
    # An empty bass also describes a high voice, so it counts as filtered only when the top is cut like a telephone's.
    bass_is_cut = spectrum[:_LOW_VOICE].max() < _LOW_VOICE_CUT_DB and spectrum[:_HIGH_VOICE].max() < _HIGH_VOICE_CUT_DB
    return Band(TELEPHONE.low if high <= TELEPHONE.high and bass_is_cut else 0, high)


def _long_term_spectrum(samples: Floats, rate: int) -> Floats:
    """(128,) dB per ERB. An FFT, because the gammatones' skirts hide everything 50 dB below the peak."""
    size = round(_WINDOW_SECONDS * rate)
    windows = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size)
    windows = windows[:: 1 + len(windows) // _MAX_WINDOWS]
    windows = windows - windows.mean(axis=1, keepdims=True)
    density = (np.abs(np.fft.rfft(windows * np.hanning(size).astype(np.float32))) ** 2).sum(axis=0, dtype=float)
    hertz = np.fft.rfftfreq(size, 1 / rate)
    below = [np.interp(CENTRES_HZ + side * ERB_HZ / 4, hertz, np.cumsum(density)) for side in (-1, 1)]
    return to_db(below[1] - below[0])


def _upper_edge(spectrum: Floats) -> int:
    loudest_above = np.maximum.accumulate(spectrum[::-1])[::-1]
    channels = np.arange(_LOWEST_CUT, len(spectrum))
    total = np.cumsum(spectrum)
    plateau = (total[channels - _SLOPE] - total[channels - _SLOPE - _PLATEAU]) / _PLATEAU
    dead = np.flatnonzero(loudest_above[channels] < np.maximum(plateau - _CLIFF_DB, -_DEAD_BELOW_PEAK_DB))
    if len(dead) == 0:
        return len(spectrum)
    slope = np.arange(channels[dead[0]] - _SLOPE, channels[dead[0]])
    shoulder = min(plateau[dead[0]], spectrum[slope[: _SLOPE // 2]].mean())
    knee = slope[spectrum[slope] > shoulder - _KNEE_DB].max()
    edge = int(knee) - _MARGIN + 1
    # Sound that was once sampled at 8 or 16 kHz gets the band that it had then, however it is stored now.
    return next((top for top, highest in _USUAL_TOPS if top < channels[dead[0]] and edge <= highest), edge)
