"""Which frames hold speech, and how loud it is."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msid_core.arrays import Bools, Floats, to_db, to_power
from msid_core.sound.channels import Band

MIN_ACTIVE_FRAMES = 20

_RANGE_DB = 45
_INAUDIBLE_DB = -150
_STEADY_FRAMES = 40
_STEADY_SPREAD_DB = 1.0
_ABOVE_BACKGROUND_DB = 3
_BACKGROUND_BELOW_SPEECH_DB = 12


def mean_level(cochleogram: Floats, band: Band) -> float:
    """Mean power in dB over the band's channels of (frames, 128) dB."""
    return float(to_db(to_power(cochleogram[:, band.channels]).mean(dtype=float)))


def active_frames(cochleogram: Floats, band: Band) -> Bools:
    """(frames,): true where (frames, 128) dB is near the loud frames and is not steady background.

    Hum, hiss and tones hold their level for longer than speech does, so they are inactive however loud they are.
    """
    channels = cochleogram[:, band.channels]
    energy = to_db(to_power(channels).mean(axis=1))
    steady = _steady_frames(channels.mean(axis=1))
    active: Bools = (energy > _INAUDIBLE_DB) & ~steady
    if active.sum() < MIN_ACTIVE_FRAMES:
        return np.zeros_like(active)

    # Ranking only what lies near the loudest 0.2 s keeps clicks and any amount of silence out of the reference.
    ranked = np.sort(energy[active])
    ranked = ranked[ranked > ranked[-MIN_ACTIVE_FRAMES] - _RANGE_DB]
    loud = ranked[int(0.95 * (len(ranked) - 1))]
    threshold = loud - _RANGE_DB
    if (background := energy[steady & (energy > threshold)]).size:
        above_background = np.quantile(background, 0.9) + _ABOVE_BACKGROUND_DB
        if above_background < loud - _BACKGROUND_BELOW_SPEECH_DB:
            threshold = above_background
    active &= energy > threshold
    return active if active.sum() >= MIN_ACTIVE_FRAMES else np.zeros_like(active)


def _steady_frames(loudness: Floats) -> Bools:
    if len(loudness) < _STEADY_FRAMES:
        return np.zeros(len(loudness), bool)
    starts = sliding_window_view(loudness, _STEADY_FRAMES).std(axis=1) < _STEADY_SPREAD_DB
    return np.convolve(starts, np.ones(_STEADY_FRAMES)) > 0
