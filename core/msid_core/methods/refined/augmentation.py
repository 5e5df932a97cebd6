"""Training batch, made from cochleograms: two voices, each through its own microphone and room, and some noise."""

from functools import cache
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, to_power
from msid_core.methods.refined.classifier import SPACING, band_masks, smoother
from msid_core.methods.refined.packed_speech import POWER_OF_CODE, PackedSpeech
from msid_core.methods.refined.rendering import RUN_UP, Scene, render, textures
from msid_core.sound.bandwidth import TELEPHONE
from msid_core.sound.channels import CHANNELS, ERB_HZ, FRAMES_PER_SECOND, Band, channel_at
from msid_core.sound.frames import FLOOR_DB

_TEMPO_SPREAD = 0.15
"""The natural logarithm of the largest change of speed."""
_PITCH_SHIFT_CHANCE = 0.4
_COLOUR_DB = 1.0
"""The usual spread of a microphone's response."""
_RIPPLE_DB = 1.4
"""The same for a position in a room."""
_COLOUR_SLOPE = 0.7
_LEVEL_SPREAD_DB = 2.0
_ROOM_CHANCE = 0.3
_RT60_SECONDS = (0.15, 0.7)
_TAIL_DB = (-18, -3)
"""Reverberation, relative to the direct sound."""
_NOISE_CHANCE = 0.35
_SNR_DB = (15, 55)
_NOISE_TILT_DB = 15
_HUM_CHANCE = 0.1
_HUM_DB = (-20, 8)
"""Hum or rumble in the lowest channel, relative to the level."""
_HUM_CHANNELS = (0, 6)
"""How far up it holds that level."""
_HUM_DB_PER_CHANNEL = (1, 4)
"""How fast it falls above that."""
_LOW_RATE_CHANCE = 0.02
_LOW_PASS_CHANCE = 0.04
_EDGE_LOSS_DB = (8, 16)
"""The most that a filter takes from the lowest and from the highest channel of its band."""
_EDGE_CHANNELS = 2.5
_NARROWEST_TOP = round(float(channel_at(3200)))


class Batch(NamedTuple):
    relative: Floats
    """(clips, frames, 128) dB relative to the level, at every `SPACING`th frame."""
    masks: Floats
    """(clips, 128): ones within each clip's band."""
    share: Floats
    """(clips, frames, 128): the first source's share of the power."""
    power: Floats
    """(clips, frames, 128): of both sources, without the noise."""


class Augmenter:
    """Holds all the speech, added in this order: each speaker, then their pitch-shifted copy, and impostors last."""

    def __init__(self, band: Band, capacity: int) -> None:
        self.band = band
        # Pages that are never written cost no memory, and joining the voices later would take twice as much.
        self._codes, self._bands = (np.empty((capacity, width), np.uint8) for width in (CHANNELS, 2))
        self._spectra = np.zeros((0, CHANNELS), np.float32)
        self._edges = np.zeros(1, np.intp)

    def add(self, voice: PackedSpeech) -> PackedSpeech:
        """Copy the voice in, and return the copy."""
        rows = slice(self._edges[-1], self._edges[-1] + len(voice.codes))
        self._codes[rows], self._bands[rows] = voice.codes, voice.bands
        self._spectra, self._edges = np.vstack([self._spectra, voice.spectrum]), np.append(self._edges, rows.stop)
        return PackedSpeech(self._codes[rows], self._bands[rows], voice.spectrum)

    def mix(
        self, talkers: Ints, ratio_db: Floats, frames: int, telephone_chance: float, random: np.random.Generator
    ) -> Batch:
        """Clips of (clips, 2) voices, numbered as the classifier's are, the first (clips,) dB above the second."""
        clips = len(talkers)
        is_shifted = (random.random(talkers.shape) < _PITCH_SHIFT_CHANCE) & (talkers < len(self._spectra) // 2)
        voices = 2 * talkers + is_shifted
        steps = SPACING * np.exp(random.uniform(-_TEMPO_SPREAD, _TEMPO_SPREAD, (clips, 2, 1)))
        lengths = np.diff(self._edges)[voices, None]
        played = random.random((clips, 2, 1)) * lengths + steps * np.arange(RUN_UP + frames)
        rows = self._edges[voices, None] + played.astype(np.intp) % lengths
        bands = self._draw_bands(rows[:, :, RUN_UP], telephone_chance, random)
        masks = band_masks(bands)

        colour = to_power(_draw_colours(2 * clips, random).reshape(clips, 2, -1) - self._draw_edges(bands, random))
        levels = (colour * self._spectra[voices] * masks[:, None]).sum(axis=2) / masks.sum(axis=1, keepdims=True)
        shares = 1 / (1 + to_power(np.stack([-ratio_db, ratio_db], axis=1)))
        colour *= (shares / levels * to_power(random.normal(0, _LEVEL_SPREAD_DB, (clips, 1))))[..., None]
        decay = to_power(-60 * SPACING / FRAMES_PER_SECOND / random.uniform(*_RT60_SECONDS, (clips, 2)))
        tail = to_power(random.uniform(*_TAIL_DB, (clips, 2))) * (random.random((clips, 2)) < _ROOM_CHANCE)
        texture_rows = random.integers(len(textures()[0]), size=(clips, 4))
        noise = _draw_noise(clips, random) + _draw_hum(clips, random)
        scene = Scene(rows, colour, decay.astype(np.float32), tail.astype(np.float32), noise, texture_rows)

        heard, share, power = np.empty((3, clips, frames, CHANNELS), np.float32)
        render(self._codes, POWER_OF_CODE, scene, *textures(), heard, share, power)
        np.log10(heard, out=heard)
        heard *= 10
        return Batch(heard, masks, share, power)

    def _draw_bands(self, rows: Ints, telephone_chance: float, random: np.random.Generator) -> Ints:
        """(clips, 2): what the bank and both (clips, 2) sources cover, now and then narrowed."""
        clips, own = len(rows), self._bands[rows]
        draw, any_top = random.random(clips), random.integers(_NARROWEST_TOP, CHANNELS, clips)
        top = np.select(
            [draw < telephone_chance + _LOW_RATE_CHANCE, draw > 1 - _LOW_PASS_CHANCE],
            [TELEPHONE.high, any_top],
            CHANNELS,
        )
        high = np.minimum(top, own[..., 1].min(axis=1))
        low = np.maximum((draw < telephone_chance) * TELEPHONE.low, own[..., 0].max(axis=1))
        bands: Ints = np.clip(np.stack([low, high], axis=1), self.band.low, self.band.high).astype(int)
        return bands

    def _draw_edges(self, bands: Ints, random: np.random.Generator) -> Floats:
        """(clips, 1, 128) dB: what a filter that narrows the (clips, 2) band also takes from just inside it."""
        inward = np.abs(np.arange(CHANNELS) - (bands - (0, 1))[..., None])
        depth = random.random(bands.shape) * _EDGE_LOSS_DB * (bands != (self.band.low, self.band.high))
        loss: Floats = (depth[..., None] * np.exp(-inward / _EDGE_CHANNELS)).sum(
            axis=1, keepdims=True, dtype=np.float32
        )
        return loss


@cache
def _colour_shapes() -> tuple[Floats, Floats]:
    """Rows that, with normal weights, sum to 1 dB of a microphone's broad colour, and of a room position's ripple."""
    orders = np.arange(1, 14)[:, None]
    broad = np.cos(np.pi * orders * (np.arange(CHANNELS) + 0.5) / CHANNELS) / orders**_COLOUR_SLOPE
    broad /= np.sqrt((broad**2).sum(axis=0).mean())
    ripple = smoother(1.5)[::2]
    # A wide channel averages over more of a room's peaks and dips.
    ripple = ripple / np.linalg.norm(ripple, axis=0) * (ERB_HZ / ERB_HZ[0]) ** -0.35
    return broad.astype(np.float32), ripple.astype(np.float32)


def _draw_colours(count: int, random: np.random.Generator) -> Floats:
    """(count, 128) dB."""
    broad, ripple = (random.standard_normal((count, len(shapes)), np.float32) @ shapes for shapes in _colour_shapes())
    return (_COLOUR_DB * broad + _RIPPLE_DB * ripple) * (2 * random.random((count, 1), np.float32))


def _draw_noise(clips: int, random: np.random.Generator) -> Floats:
    """(clips, 128) power, relative to the level."""
    tilt = random.uniform(-_NOISE_TILT_DB, _NOISE_TILT_DB, (clips, 1)) * np.linspace(-1, 1, CHANNELS)
    shape = to_power(tilt.astype(np.float32) + _draw_colours(clips, random))
    level = to_power(-random.uniform(*_SNR_DB, (clips, 1))) * (random.random((clips, 1)) < _NOISE_CHANCE)
    return shape * (level / shape.mean(axis=1, keepdims=True)).astype(np.float32)


def _draw_hum(clips: int, random: np.random.Generator) -> Floats:
    """(clips, 128) power, relative to the level."""
    shape = clips, 1
    above = np.maximum(np.arange(CHANNELS) - random.uniform(*_HUM_CHANNELS, shape), 0)
    decibels = random.uniform(*_HUM_DB, shape) - above * random.uniform(*_HUM_DB_PER_CHANNEL, shape)
    power = to_power(decibels.clip(min=FLOOR_DB).astype(np.float32))
    return np.asarray(power * (random.random(shape) < _HUM_CHANCE))
