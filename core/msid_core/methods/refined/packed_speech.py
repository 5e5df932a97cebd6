"""The enrolment speech, packed small for training, and its altered copies: impostors, and other pitches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from msid_core.arrays import Floats, Ints, to_power
from msid_core.sound.channels import CENTRES_HZ, CHANNELS, ERB_HZ, Band, channel_at
from msid_core.sound.frames import FLOOR_DB, Frames

_DB_PER_CODE = 0.4
DB_OF_CODE = (FLOOR_DB + _DB_PER_CODE * np.arange(256)).astype(np.float32)
POWER_OF_CODE = to_power(DB_OF_CODE)

_MAX_FRAMES = 1_200_000
_KEPT_PAUSE_FRAMES = 15
"""Kept on each side of speech."""
_KEPT_RUN_FRAMES = 200
"""Speech that doesn't all fit is kept or dropped in runs of this length."""
_ALTERED_FRAMES = 100
"""How long each alteration lasts."""
_MAX_IMPOSTORS = 1500
_FEW_FRAMES = 10_000
"""A shorter voice is shifted more than once, to make this many frames."""
# Natural logarithms of frequency ratios: a range for an impostor's formants, and spreads for the rest.
_IMPOSTOR_FORMANTS = (0.08, 0.25)
_IMPOSTOR_PITCH = 0.15
_SAME_PERSON_FORMANTS = 0.01
_SAME_PERSON_PITCH = 0.07
_LOBES = 3
_ENVELOPE_SPREAD_HZ = np.hypot(130, 0.7 * ERB_HZ)


@dataclass(frozen=True, eq=False)
class PackedSpeech:
    codes: Ints
    """(frames, 128) uint8: indices into `DB_OF_CODE`, relative to the level."""
    bands: Ints
    """(frames, 2) uint8: the low and high channel of each frame's recording."""
    spectrum: Floats
    """(128,): the mean power of the active frames."""


def most_frames(speakers: int) -> int:
    """An upper bound on the frames of all the voices, their pitch-shifted copies and the impostors."""
    return 2 * (_MAX_FRAMES + 2 * _KEPT_RUN_FRAMES * speakers) + _MAX_IMPOSTORS * _ALTERED_FRAMES


def pack_speech(recordings: Sequence[Frames], speakers: int) -> PackedSpeech:
    """One speaker's recordings end to end, without long pauses, cut to their share of the memory."""
    codes, bands = [], []
    power = np.zeros(CHANNELS)
    active = 0
    for frames in recordings:
        near = np.convolve(frames.active, np.ones(2 * _KEPT_PAUSE_FRAMES + 1))[_KEPT_PAUSE_FRAMES:-_KEPT_PAUSE_FRAMES]
        codes.append(_encode(frames.cochleogram[near > 0] - np.float32(frames.level)))
        bands.append(np.tile(np.array([frames.band.low, frames.band.high], np.uint8), (len(codes[-1]), 1)))
        power += POWER_OF_CODE[codes[-1]].sum(axis=0)
        active += len(frames.rows)
    all_codes, all_bands = np.concatenate(codes), np.concatenate(bands)
    # Whole seconds from all over the recordings stand for them better than their start does.
    kept_share = _MAX_FRAMES / speakers / len(all_codes)
    kept = np.arange(len(all_codes)) // _KEPT_RUN_FRAMES * kept_share % 1 < kept_share
    return PackedSpeech(all_codes[kept], all_bands[kept], (power / active).astype(np.float32))


def make_impostors(voices: Sequence[PackedSpeech], band: Band, random: np.random.Generator) -> PackedSpeech:
    """One voice that changes every second: an enrolled one, with its formants moved too far to be the same person."""
    count = min(_MAX_IMPOSTORS, 10 + 8 * sum(len(voice.codes) for voice in voices) // _ALTERED_FRAMES)
    formants = random.choice([-1, 1], count) * random.uniform(*_IMPOSTOR_FORMANTS, count)
    return _altered(voices, formants, formants + random.normal(0, _IMPOSTOR_PITCH, count), band)


def shift_pitch(voice: PackedSpeech, speakers: int, band: Band, random: np.random.Generator) -> PackedSpeech:
    """The same person, at another pitch every second."""
    count = max(len(voice.codes), min(_FEW_FRAMES, _MAX_FRAMES // speakers)) // _ALTERED_FRAMES
    return _altered(
        [voice], random.normal(0, _SAME_PERSON_FORMANTS, count), random.normal(0, _SAME_PERSON_PITCH, count), band
    )


def _altered(voices: Sequence[PackedSpeech], formants: Floats, pitches: Floats, band: Band) -> PackedSpeech:
    """A second of speech for each pair of log shifts, from all over the voices."""
    codes, bands = [], []
    for index, (formant, pitch) in enumerate(zip(formants, pitches, strict=True)):
        voice = voices[index % len(voices)]
        length = len(voice.codes)
        rows = (index * max(0, length - _ALTERED_FRAMES) // (len(formants) - 1) + np.arange(_ALTERED_FRAMES)) % length
        frames = DB_OF_CODE[voice.codes[rows]]
        envelope = frames @ _envelope_matrix(band)
        codes.append(_encode(_warped(envelope, formant, band) + _warped(frames - envelope, pitch, band)))
        bands.append(voice.bands[rows])
    return PackedSpeech(
        np.concatenate(codes), np.concatenate(bands), np.mean([voice.spectrum for voice in voices], axis=0)
    )


@cache
def _envelope_matrix(band: Band) -> Floats:
    """(128, 128): a moving average wide enough, in hertz, to smooth the harmonics away."""
    distance = (CENTRES_HZ[:, None] - CENTRES_HZ) / _ENVELOPE_SPREAD_HZ
    weights = np.zeros((CHANNELS, CHANNELS))
    weights[band.channels] = (np.exp(-0.5 * np.minimum(distance**2, 60)) * ERB_HZ[:, None])[band.channels]
    return (weights / weights.sum(axis=0)).astype(np.float32)


def _warped(frames: Floats, shift: float, band: Band) -> Floats:
    """(frames, 128) with every frequency multiplied by e to the `shift`.

    Lanczos interpolation, since the classifier would learn to spot the blur of the linear kind.
    """
    source = np.clip(channel_at(CENTRES_HZ * np.exp(-shift)), band.low, band.high - 1)
    distance = np.arange(-_LOBES + 1, _LOBES + 1)[:, None] - source % 1
    weights = np.sinc(distance) * np.sinc(distance / _LOBES)
    channels = np.clip(np.rint(source + distance).astype(int), band.low, band.high - 1)
    matrix = np.zeros((CHANNELS, CHANNELS), np.float32)
    np.add.at(matrix, (channels, np.arange(CHANNELS)), (weights / weights.sum(axis=0)).astype(np.float32))
    return frames @ matrix


def _encode(relative: Floats) -> Ints:
    return np.clip((relative - FLOOR_DB) / _DB_PER_CODE + 0.5, 0, 255).astype(np.uint8)
