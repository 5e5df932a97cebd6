"""Training mixtures, made from cochleograms: two voices, each through its own microphone and room, and some noise."""

from functools import cache
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, to_power
from msid_core.compiled import kernel
from msid_core.refined.inputs import band_masks, smoother
from msid_core.refined.network import SPACING
from msid_core.refined.products import product
from msid_core.refined.speech import POWER_OF_CODE, Voice
from msid_core.sound.channels import CHANNELS, ERB_HZ, FRAMES_PER_SECOND, Band, channel_at
from msid_core.sound.cochleogram import cochleogram
from msid_core.sound.frames import FLOOR_DB

_RUN_UP = 5
"""Frames before a clip that only feed its reverberation."""
_TEMPO_SPREAD, _OTHER_DAY_CHANCE = 0.15, 0.4
_COLOUR_DB, _RIPPLE_DB = 1.0, 1.4
_COLOUR_SLOPE = 0.7
_LEVEL_SPREAD_DB = 2.0
_ROOM_CHANCE, _RT60_SECONDS, _TAIL_DB = 0.3, (0.15, 0.7), (-18, -3)
_NOISE_CHANCE, _SNR_DB, _NOISE_TILT_DB = 0.35, (15, 55), 15
_NARROW_CHANCE, _WIDER_CHANCE, _TELEPHONE_CHANCE = 0.18, 0.25, 0.75
_EDGE_LOSS_DB, _EDGE_CHANNELS = (8, 16), 2.5
_NARROWEST_TOP, _TELEPHONE_TOP, _TELEPHONE_BOTTOM = (round(float(channel_at(hertz))) for hertz in (3200, 4000, 300))
_TEXTURE_RATE, _TEXTURE_SECONDS = 25_000, 12
_SILENT_ROW = 0

ALONE_DB = 100.0
"""The ratio that leaves the first voice on its own."""


class Part(NamedTuple):
    """The stretch of every voice to draw on, as shares of its length."""

    start: float
    stop: float


ALL, MOST, HELD_OUT = Part(0, 1), Part(0, 0.87), Part(0.87, 1)


class Mixtures(NamedTuple):
    relative: Floats
    """(clips, frames, 128) dB relative to the level, at every `SPACING`th frame."""
    masks: Floats
    """(clips, 128): ones within each clip's band."""
    share: Floats
    """(clips, frames, 128): the first source's share of the power."""
    power: Floats
    """(clips, frames, 128): of both sources, without the noise."""


class Scene(NamedTuple):
    """Everything that was drawn for some clips."""

    rows: Ints
    """(clips, 2, run-up + frames): the frames of speech that each source plays."""
    colour: Floats
    """(clips, 2, 128): each source's power gain."""
    decay: Floats
    """(clips, 2): what is left of the reverberation after a frame."""
    tail: Floats
    """(clips, 2): the reverberation's power, relative to the direct sound's."""
    noise: Floats
    """(clips, 128) power."""
    texture_rows: Ints
    """(clips, 4): where the two rooms, the sum and the noise start in the textures."""


class Mixer:
    """Holds all the speech. Add each speaker and then their other days, and the strangers last."""

    def __init__(self, band: Band, capacity: int) -> None:
        self.band = band
        # Pages that are never written cost no memory, and joining the voices later would take twice as much.
        self._codes, self._bands = (np.empty((capacity + 1, width), np.uint8) for width in (CHANNELS, 2))
        self._spectra = np.zeros((0, CHANNELS), np.float32)
        self._codes[_SILENT_ROW], self._edges = 0, np.array([_SILENT_ROW + 1], np.intp)

    def add(self, voice: Voice) -> Voice:
        """Copy the voice in, and return the copy."""
        rows = slice(self._edges[-1], self._edges[-1] + len(voice.codes))
        self._codes[rows], self._bands[rows] = voice.codes, voice.bands
        self._spectra, self._edges = np.vstack([self._spectra, voice.spectrum]), np.append(self._edges, rows.stop)
        return Voice(self._codes[rows], self._bands[rows], voice.spectrum)

    def mix(
        self,
        talkers: Ints,
        ratio_db: Floats,
        frames: int,
        part: Part,
        random: np.random.Generator,
        handovers: Ints | None = None,
    ) -> Mixtures:
        """Clips of (clips, 2) voices, numbered as the classifier's are, the first (clips,) dB above the second.

        Where (clips,) `handovers` isn't 0, the first voice stops at that frame and the second starts.
        """
        clips = len(talkers)
        other_day = (random.random(talkers.shape) < _OTHER_DAY_CHANCE) & (talkers < len(self._spectra) // 2)
        voices = 2 * talkers + other_day
        steps = SPACING * np.exp(random.uniform(-_TEMPO_SPREAD, _TEMPO_SPREAD, (clips, 2, 1)))
        first, last = ((np.diff(self._edges)[voices, None] * share).astype(np.intp) for share in part)
        lengths = last - first
        played = random.random((clips, 2, 1)) * lengths + steps * np.arange(_RUN_UP + frames)
        rows = self._edges[voices, None] + first + played.astype(np.intp) % lengths
        bands = self._draw_bands(rows[:, :, _RUN_UP], random)
        masks = band_masks(bands)
        if handovers is not None:
            early = np.arange(-_RUN_UP, frames) < handovers[:, None]
            rows[np.stack([~early, early], axis=1) & (handovers > 0)[:, None, None]] = _SILENT_ROW

        colour = to_power(_draw_colours(2 * clips, random).reshape(clips, 2, -1) - self._draw_edges(bands, random))
        levels = (colour * self._spectra[voices] * masks[:, None]).sum(axis=2) / masks.sum(axis=1, keepdims=True)
        shares = 1 / (1 + to_power(np.stack([-ratio_db, ratio_db], axis=1)))
        colour *= (shares / levels * to_power(random.normal(0, _LEVEL_SPREAD_DB, (clips, 1))))[..., None]
        decay = to_power(-60 * SPACING / FRAMES_PER_SECOND / random.uniform(*_RT60_SECONDS, (clips, 2)))
        tail = to_power(random.uniform(*_TAIL_DB, (clips, 2))) * (random.random((clips, 2)) < _ROOM_CHANCE)
        texture_rows = random.integers(len(textures()[0]), size=(clips, 4))
        scene = Scene(
            rows, colour, decay.astype(np.float32), tail.astype(np.float32), _draw_noise(clips, random), texture_rows
        )

        heard, share, power = np.empty((3, clips, frames, CHANNELS), np.float32)
        render(self._codes, POWER_OF_CODE, scene, *textures(), heard, share, power)
        np.log10(heard, out=heard)
        heard *= 10
        return Mixtures(heard, masks, share, power)

    def _draw_bands(self, rows: Ints, random: np.random.Generator) -> Ints:
        """(clips, 2): what the bank and both (clips, 2) sources cover, now and then narrowed."""
        clips, own = len(rows), self._bands[rows]
        narrowed = random.random(clips) < _NARROW_CHANCE
        ceiling = np.where(random.random(clips) < _WIDER_CHANCE, self.band.high, _TELEPHONE_TOP)
        top = _NARROWEST_TOP + random.random(clips) * (ceiling - _NARROWEST_TOP)
        high = np.minimum(np.where(narrowed, top, CHANNELS), own[..., 1].min(axis=1))
        telephone = narrowed & (top <= _TELEPHONE_TOP) & (random.random(clips) < _TELEPHONE_CHANCE)
        low = np.maximum(telephone * _TELEPHONE_BOTTOM, own[..., 0].max(axis=1))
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
def textures() -> tuple[Floats, Floats]:
    """Two (frames, 128) tables measured on white noises: how power flickers, and how two signals interfere.

    Powers a and b add to a + b + ρ √(ab), where ρ is the interference.
    """
    first, second = np.random.default_rng(0).standard_normal((2, _TEXTURE_RATE * _TEXTURE_SECONDS), np.float32)
    a, b, both = (to_power(cochleogram(x, _TEXTURE_RATE)[::SPACING]) for x in (first, second, first + second))
    return a / a.mean(axis=0), (both - a - b) / np.sqrt(a * b)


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
    broad, ripple = (
        product(random.standard_normal((count, len(shapes)), np.float32), shapes) for shapes in _colour_shapes()
    )
    return (_COLOUR_DB * broad + _RIPPLE_DB * ripple) * (2 * random.random((count, 1), np.float32))


def _draw_noise(clips: int, random: np.random.Generator) -> Floats:
    """(clips, 128) power, relative to the level."""
    tilt = random.uniform(-_NOISE_TILT_DB, _NOISE_TILT_DB, (clips, 1)) * np.linspace(-1, 1, CHANNELS)
    shape = to_power(tilt.astype(np.float32) + _draw_colours(clips, random))
    level = to_power(-random.uniform(*_SNR_DB, (clips, 1))) * (random.random((clips, 1)) < _NOISE_CHANCE)
    return shape * (level / shape.mean(axis=1, keepdims=True)).astype(np.float32)  # type: ignore[no-any-return]


_FLOOR = np.float32(to_power(FLOOR_DB))


@kernel
def render(
    codes: Ints,
    power_of_code: Floats,
    scene: Scene,
    flicker: Floats,
    interference: Floats,
    heard: Floats,
    share: Floats,
    power: Floats,
) -> None:
    """Fill the three (clips, frames, 128) outputs: the power heard, and `Mixtures.share` and `Mixtures.power`."""
    clips, frames, _ = heard.shape
    one, tiny, period = np.float32(1), np.float32(1e-20), len(flicker)
    direct, echo = np.empty(CHANNELS, np.float32), np.empty(CHANNELS, np.float32)
    for clip in range(clips):
        for source in range(2):
            sounds = share if source == 0 else power
            decay, tail, colour = scene.decay[clip, source], scene.tail[clip, source], scene.colour[clip, source]
            fed, scale = (one - decay) * tail, one / (one + tail)
            echo[:] = 0
            for frame in range(-_RUN_UP if tail > 0 else 0, frames):
                row = scene.rows[clip, source, _RUN_UP + frame]
                for channel in range(CHANNELS):
                    direct[channel] = power_of_code[codes[row, channel]]
                if frame >= 0:
                    at = (scene.texture_rows[clip, source] + frame) % period
                    for channel in range(CHANNELS):
                        a, b = direct[channel], echo[channel] * flicker[at, channel]
                        both = max(a + b + interference[at, channel] * np.sqrt(a * b), tiny)
                        sounds[clip, frame, channel] = both * scale * colour[channel]
                for channel in range(CHANNELS):
                    echo[channel] = decay * echo[channel] + fed * direct[channel]
        for frame in range(frames):
            at, noise_at = (
                (scene.texture_rows[clip, 2] + frame) % period,
                (scene.texture_rows[clip, 3] + frame) % period,
            )
            first, second, out = share[clip, frame], power[clip, frame], heard[clip, frame]
            for channel in range(CHANNELS):
                a, b = first[channel], second[channel]
                noise = scene.noise[clip, channel] * flicker[noise_at, channel]
                out[channel] = max(a + b + interference[at, channel] * np.sqrt(a * b) + noise, _FLOOR)
                first[channel], second[channel] = a / (a + b + tiny), a + b
