"""Adding cochleograms as if their sounds had been added: reverberation, interference and noise."""

from functools import cache
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, to_power
from msid_core.methods.refined.classifier import SPACING
from msid_core.simd.compiler import kernel
from msid_core.sound.channels import CHANNELS
from msid_core.sound.cochleogram import cochleogram
from msid_core.sound.frames import FLOOR_DB

RUN_UP = 5
"""Frames before a clip that only feed its reverberation."""

_TEXTURE_RATE = 25_000
_TEXTURE_SECONDS = 12
_FLOOR = np.float32(to_power(FLOOR_DB))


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


@cache
def textures() -> tuple[Floats, Floats]:
    """Two (frames, 128) tables measured on white noises: how power flickers, and how two signals interfere.

    Powers a and b add to a + b + ρ √(ab), where ρ is the interference.
    """
    first, second = np.random.default_rng(0).standard_normal((2, _TEXTURE_RATE * _TEXTURE_SECONDS), np.float32)
    a, b, both = (to_power(cochleogram(x, _TEXTURE_RATE)[::SPACING]) for x in (first, second, first + second))
    return a / a.mean(axis=0), (both - a - b) / np.sqrt(a * b)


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
    one = np.float32(1)
    tiny = np.float32(1e-20)
    period = len(flicker)
    direct, echo = np.empty(CHANNELS, np.float32), np.empty(CHANNELS, np.float32)
    for clip in range(clips):
        for source in range(2):
            sounds = share if source == 0 else power
            decay, tail, colour = scene.decay[clip, source], scene.tail[clip, source], scene.colour[clip, source]
            fed, scale = (one - decay) * tail, one / (one + tail)
            echo[:] = 0
            for frame in range(-RUN_UP if tail > 0 else 0, frames):
                row = scene.rows[clip, source, RUN_UP + frame]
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
