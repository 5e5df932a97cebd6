"""The arrays behind the plots, shared by the window and the exported figure."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from msid_core.arrays import Floats, Ints
from msid_core.explain.palette import DISPLAY_RANGE_DB, NEUTRAL, Palette
from msid_core.scoring.credible import NOBODY
from msid_core.scoring.method import PairScore
from msid_core.scoring.results import StageOne
from msid_core.sound.channels import FRAMES_PER_SECOND, Band, channel_at
from msid_core.sound.frames import Frames

Pixels = NDArray[np.uint8]

FREQUENCY_TICKS = [(float(channel_at(hertz)) + 0.5, str(hertz)) for hertz in (100, 250, 500, 1000, 2000, 4000, 8000)]
"""Positions on an axis that runs from 0 to 128, with their labels in Hz."""

RAMP = np.linspace(0, 1, 64, dtype=np.float32)[None]
"""A colour bar."""

_TINT_ALPHA, _LIT_ALPHA = 56, 120
_BAR_PIXELS = 101
_WAVE_SHADE = 165


def rgba(colour: str, alpha: int = 255) -> tuple[int, ...]:
    return (*bytes.fromhex(colour[1:]), alpha)


def time_span(start: int, count: int) -> tuple[float, float]:
    """The seconds over which `count` frames are drawn, each 10 ms wide around its centre."""
    return (start + 0.5) / FRAMES_PER_SECOND, (start + count + 0.5) / FRAMES_PER_SECOND


def over_all_frames(frames: Frames, values: Floats | Ints, fill: float) -> Floats:
    """(frames, ...) from values for the active frames, with `fill` in the others."""
    spread = np.full((len(frames.active), *values.shape[1:]), fill, np.float32)
    spread[frames.rows] = values
    return spread


def credible_colours(stage: StageOne, palette: Palette, lit: str | None = None, *, tint: bool = False) -> Pixels:
    """(frames, 4) RGBA: each credible frame in its speaker's colour, or only those of the speaker who is `lit`."""
    alpha = 255 if not tint else _LIT_ALPHA if lit else _TINT_ALPHA
    colours = [rgba(palette[name], alpha if lit in (None, name) else 0) for name in stage.names]
    speakers = over_all_frames(stage.frames, stage.ranking.credible_for, NOBODY).astype(int)
    pixels: Pixels = np.array([*colours, (0, 0, 0, 0)], np.uint8)[speakers]
    return pixels


def frame_confidence(stage: StageOne) -> Floats:
    """(frames,): the largest posterior, or 0 in an inactive frame."""
    return over_all_frames(stage.frames, stage.posteriors.max(axis=1), 0)


def ownership_colours(shares: Floats, brightness: Floats, colours: Sequence[str], ground: str) -> Pixels:
    """(frames, 128, 3) RGB: the owner's colour, fading into the `ground` as brightness falls."""
    first, second, behind = (np.array(rgba(colour)[:3], np.float32) for colour in (*colours, ground))
    owner = second + shares[:, :, None] * (first - second)
    pixels: Pixels = (behind + brightness[:, :, None] * (owner - behind)).astype(np.uint8)
    return pixels


def thinned(
    cochleogram: Floats, outline: Floats, first: int, last: int, columns: int
) -> tuple[Floats, Floats, int, int]:
    """A frame range in about `columns` columns: cochleogram, waveform outline, first frame, frames per column."""
    step = max(1, math.ceil((last - first) / columns))
    first, last = max(0, first - first % step), min(last, len(cochleogram), len(outline))
    if last <= first:
        return cochleogram[:0], outline[:0], first, step
    edges, visible = np.arange(0, last - first, step), outline[first:last]
    extremes = np.minimum.reduceat(visible[:, 0], edges), np.maximum.reduceat(visible[:, 1], edges)
    return cochleogram[first:last:step], np.stack(extremes, axis=1), first, step


def display_level(cochleogram: Floats, band: Band) -> float:
    """A reference for the colour scale, from a sample of the frames, for sound that hasn't been analysed."""
    sample = cochleogram[:: 1 + len(cochleogram) // 500, band.channels]
    return float(np.quantile(sample, 0.9)) if sample.size else 0.0


def brightness(cochleogram: Floats, level: float) -> Floats:
    """Each cell's place on the colour scale, from 0 to 1."""
    low, high = DISPLAY_RANGE_DB
    scaled: Floats = np.clip((cochleogram - (level + low)) / (high - low), 0, 1)
    return scaled


def confidence_bars(stage: StageOne, palette: Palette, lit: str | None) -> Pixels:
    """(frames, 101, 4) RGBA: a bar as high as each frame's top posterior, in colour where the frame is credible."""
    colours = credible_colours(stage, palette, lit)
    colours[colours[:, 3] == 0] = rgba(NEUTRAL, _TINT_ALPHA)
    filled = frame_confidence(stage)[:, None] > (np.arange(_BAR_PIXELS) + 0.5) / _BAR_PIXELS
    return (colours.view(np.uint32) * filled).view(np.uint8).reshape(len(colours), _BAR_PIXELS, 4)


def posterior_map(stage: StageOne, palette: Palette, speakers: Sequence[int]) -> Pixels:
    """(frames, speakers, 4) RGBA: each speaker's colour, as opaque as their posterior."""
    pixels = np.empty((len(stage.frames.active), len(speakers), 4), np.uint8)
    pixels[:] = [rgba(palette[stage.names[speaker]]) for speaker in speakers]
    pixels[:, :, 3] = 255 * over_all_frames(stage.frames, stage.posteriors[:, speakers], 0).clip(0, 1)
    return pixels


def pair_bars(pairs: Sequence[PairScore]) -> Floats:
    """(pairs, 2): the composite and classifier parts, each above its lowest value. The longest sum is 1."""
    parts = np.array([(pair.composite_part, pair.classifier_part) for pair in pairs])
    parts -= parts.min(axis=0)
    lengths: Floats = parts / max(parts.sum(axis=1).max(), 1e-9)
    return lengths


def distinguishing_name(stage: StageOne, pair: PairScore) -> str:
    """The member whose colour stands for a pair: the one lower among the candidates, since pairs share the leader."""
    return stage.names[max(pair.members, key=stage.ranking.order.tolist().index)]


def waveform(outline: Floats) -> Pixels:
    """(columns, 101) shades: the range of (columns, 2) lowest and highest samples, scaled to fill the height."""
    lowest, highest = (outline - outline.mean()).T[:, :, None] if len(outline) else outline.T[:, :, None]
    # Each column reaches the next, so that a steep line has no gaps.
    lowest[:-1], highest[:-1] = np.minimum(lowest[:-1], highest[1:]), np.maximum(highest[:-1], lowest[1:])
    peak = max(-lowest.min(initial=0), highest.max(initial=0), 1e-9)
    edges = np.linspace(-peak, peak, _BAR_PIXELS + 1, dtype=np.float32)
    shades: Pixels = ((highest >= edges[:-1]) & (lowest <= edges[1:])) * np.uint8(_WAVE_SHADE)
    return shades
