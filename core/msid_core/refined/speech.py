"""The enrolment speech, packed small for training, and made-up strangers to go with it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from msid_core.arrays import Floats, Ints, to_power
from msid_core.refined.inputs import smoother
from msid_core.refined.products import product
from msid_core.sound.channels import CENTRES_HZ, CHANNELS, Band, channel_at
from msid_core.sound.frames import FLOOR_DB, Frames

_DB_PER_CODE = 0.4
DB_OF_CODE = (FLOOR_DB + _DB_PER_CODE * np.arange(256)).astype(np.float32)
POWER_OF_CODE = to_power(DB_OF_CODE)

_MAX_FRAMES = 2_000_000
_KEPT_PAUSE_FRAMES = 15
_STRANGER_FRAMES = 100
_MAX_STRANGERS = 1500
_FORMANT_SHIFT = (0.1, 0.25)
_PITCH_SPREAD = 0.1
_ENVELOPE = smoother(4)


@dataclass(frozen=True, eq=False)
class Voice:
    codes: Ints
    """(frames, 128) uint8: indices into `DB_OF_CODE`, relative to the level."""
    bands: Ints
    """(frames, 2) uint8: the low and high channel of each frame's recording."""
    spectrum: Floats
    """(128,): the mean power of the active frames."""


def pack_voice(recordings: Sequence[Frames], speakers: int) -> Voice:
    """One speaker's recordings end to end, without long pauses, cut to their share of the memory."""
    codes, bands, power, active = [], [], np.zeros(CHANNELS), 0
    for frames in recordings:
        near = np.convolve(frames.active, np.ones(2 * _KEPT_PAUSE_FRAMES + 1))[_KEPT_PAUSE_FRAMES:-_KEPT_PAUSE_FRAMES]
        codes.append(_encode(frames.cochleogram[near > 0] - np.float32(frames.level)))
        bands.append(np.tile(np.array([frames.band.low, frames.band.high], np.uint8), (len(codes[-1]), 1)))
        power += POWER_OF_CODE[codes[-1]].sum(axis=0)
        active += len(frames.rows)
    all_codes, all_bands = np.concatenate(codes), np.concatenate(bands)
    # Whole seconds from all over the recordings stand for them better than their start does.
    kept_share = _MAX_FRAMES / speakers / len(all_codes)
    kept = np.arange(len(all_codes)) // 200 * kept_share % 1 < kept_share
    return Voice(all_codes[kept], all_bands[kept], (power / active).astype(np.float32))


def invent_strangers(
    voices: Sequence[Voice], band: Band, random: np.random.Generator, tick: Callable[[], None]
) -> Voice:
    """One voice that changes every second: an enrolled one, with its formants and its pitch moved apart.

    It runs through the voices from start to end, so its own end is made of the speech that is held out.
    """
    count = min(_MAX_STRANGERS, 10 + 8 * sum(len(voice.codes) for voice in voices) // _STRANGER_FRAMES)
    codes, bands = [], []
    for index in range(count):
        tick()
        voice = voices[index % len(voices)]
        rows = (index * len(voice.codes) // count + np.arange(_STRANGER_FRAMES)) % len(voice.codes)
        formants = random.choice([-1, 1]) * random.uniform(*_FORMANT_SHIFT)
        pitch = formants + random.normal(0, _PITCH_SPREAD)
        frames = DB_OF_CODE[voice.codes[rows]]
        envelope = product(frames, _ENVELOPE)
        codes.append(_encode(_warped(envelope, formants, band) + _warped(frames - envelope, pitch, band)))
        bands.append(voice.bands[rows])
    return Voice(np.concatenate(codes), np.concatenate(bands), np.mean([voice.spectrum for voice in voices], axis=0))


def _warped(frames: Floats, shift: float, band: Band) -> Floats:
    """(frames, 128) with every frequency multiplied by e to the `shift`."""
    source = np.clip(channel_at(CENTRES_HZ * np.exp(-shift)), band.low, band.high - 1.001)
    below = source.astype(int)
    above_share = (source - below).astype(np.float32)
    return frames[:, below] * (1 - above_share) + frames[:, below + 1] * above_share  # type: ignore[no-any-return]


def _encode(relative: Floats) -> Ints:
    return np.clip((relative - FLOOR_DB) / _DB_PER_CODE + 0.5, 0, 255).astype(np.uint8)
