"""The arrays behind the plots, shared by the window and the exported figure."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msid_core.answers.credible import NOBODY
from msid_core.answers.judgement import PairScore
from msid_core.answers.results import StageOne
from msid_core.arrays import SILENCE_DB, Floats, Ints
from msid_core.explain.palette import Palette
from msid_core.sound.channels import FRAMES_PER_SECOND, Band, channel_at
from msid_core.sound.frame_store import FrameStore, quick_step
from msid_core.sound.frames import Frames

Pixels = NDArray[np.uint8]

FREQUENCY_TICKS = [(float(channel_at(hertz)) + 0.5, str(hertz)) for hertz in (100, 250, 500, 1000, 2000, 4000, 8000)]
"""Positions on an axis that runs from 0 to 128, with their labels in Hz."""

HIGHEST_GAMMA = 0.999999
"""Posteriors are 32-bit floats, which tell little more from 1."""
_LOWEST_LOG_ODDS = -2.5
_HIGHEST_LOG_ODDS = 15.0
"""A little above `HIGHEST_GAMMA`, so that its line stays inside the plot."""
_QUIETEST_LEVEL_DB = SILENCE_DB + 80
"""Far enough above digital silence to keep it off the colour scale, at any contrast."""

_LIT_ALPHA = 120
"""Out of 255: faint enough to leave the cochleogram readable."""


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


def credible_colours(stage: StageOne, palette: Palette) -> Pixels:
    """(frames, 4) RGBA: each credible frame in its speaker's colour.

    Speakers who aren't on show share the neutral colour. Frames that aren't credible are transparent.
    """
    return _by_credible_speaker(stage, [rgba(palette[name]) for name in stage.names])


def credible_tint(stage: StageOne, palette: Palette, lit: str) -> Pixels:
    """(frames, 4) RGBA to lay over a cochleogram: one speaker's credible frames. Everyone's would hide it."""
    return _by_credible_speaker(stage, [rgba(palette[name], _LIT_ALPHA * (name == lit)) for name in stage.names])


def _by_credible_speaker(stage: StageOne, colours: list[tuple[int, ...]]) -> Pixels:
    speakers = over_all_frames(stage.frames, stage.ranking.credible_for, NOBODY).astype(int)
    pixels: Pixels = np.array([*colours, (0, 0, 0, 0)], np.uint8)[speakers]
    return pixels


def frame_confidence(stage: StageOne) -> Floats:
    """(frames,): the largest posterior, or 0 in an inactive frame."""
    return over_all_frames(stage.frames, stage.posteriors.max(axis=1), 0)


def log_odds_height(posteriors: ArrayLike) -> Floats:
    """Each posterior's height from 0 to 1, on a log-odds scale. Most frames would crowd at the top of a linear one."""
    values = np.asarray(posteriors, float)
    with np.errstate(divide="ignore"):
        log_odds = np.log(values) - np.log1p(-values.clip(max=1))
    heights: Floats = np.clip((log_odds - _LOWEST_LOG_ODDS) / (_HIGHEST_LOG_ODDS - _LOWEST_LOG_ODDS), 0, 1)
    return heights


POSTERIOR_TICKS = [(float(log_odds_height(posterior)), str(posterior)) for posterior in (0.5, 0.99, 0.9999)]


def thinned(
    cochleogram: Floats | FrameStore, outline: Floats, first: int, last: int, columns: int
) -> tuple[Floats, Floats, int, int]:
    """A frame range in about `columns` columns: cochleogram, waveform outline, first frame, frames per column."""
    step = quick_step(max(1, math.ceil((last - first) / columns)))
    first, last = max(0, first - first % step), min(last, len(cochleogram), len(outline))
    if last <= first:
        return cochleogram[:0], outline[:0], first, step
    edges, visible = np.arange(0, last - first, step), outline[first:last]
    extremes = np.minimum.reduceat(visible[:, 0], edges), np.maximum.reduceat(visible[:, 1], edges)
    return cochleogram[first:last:step], np.stack(extremes, axis=1), first, step


def display_level(cochleogram: Floats | FrameStore, band: Band) -> float:
    """A reference for the colour scale, from a sample of the frames, for sound that hasn't been analysed."""
    sample = cochleogram[:: quick_step(1 + len(cochleogram) // 500)][:, band.channels]
    audible = sample[sample > SILENCE_DB]
    return max(float(np.quantile(audible, 0.9)), _QUIETEST_LEVEL_DB) if audible.size else 0.0


def distinguishing_name(stage: StageOne, pair: PairScore) -> str:
    """The member whose colour stands for a pair: the one lower among the candidates, since pairs share the leader."""
    return stage.names[max(pair.members, key=stage.ranking.order.tolist().index)]
