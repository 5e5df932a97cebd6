"""Pictures that only the window draws."""

from collections.abc import Sequence

import numpy as np

from msid_core.answers.judgement import PairScore
from msid_core.answers.results import StageOne
from msid_core.arrays import Floats
from msid_core.explain.palette import DISPLAY_RANGE_DB, NEUTRAL, Palette
from msid_core.explain.pictures import (
    Pixels,
    credible_colours,
    frame_confidence,
    log_odds_height,
    rgba,
)

RAMP = np.linspace(0, 1, 64, dtype=np.float32)[None]
"""A colour bar."""

NOT_CREDIBLE_ALPHA = 45
"""Out of 255."""

_BAR_PIXELS = 101
_WAVE_SHADE = 165


def ownership_colours(shares: Floats, brightness: Floats, colours: Sequence[str], ground: str) -> Pixels:
    """(frames, 128, 3) RGB: the owner's colour, fading into the `ground` as brightness falls."""
    first, second, behind = (np.array(rgba(colour)[:3], np.float32) for colour in (*colours, ground))
    owner = second + shares[:, :, None] * (first - second)
    pixels: Pixels = (behind + brightness[:, :, None] * (owner - behind)).astype(np.uint8)
    return pixels


def brightness(cochleogram: Floats, level: float, range_db: tuple[float, float] = DISPLAY_RANGE_DB) -> Floats:
    """Each cell's place on the colour scale, from 0 to 1."""
    low, high = range_db
    scaled: Floats = np.clip((cochleogram - (level + low)) / (high - low), 0, 1)
    return scaled


def credible_strip(stage: StageOne, palette: Palette) -> Pixels:
    """(frames, 2, 4) RGBA: credible frames. The neutral mark is half as high, so that it differs by more than hue."""
    colours = credible_colours(stage, palette)
    is_neutral = (colours == rgba(NEUTRAL)).all(axis=1, keepdims=True)
    return np.stack([colours, colours * ~is_neutral], axis=1)


def confidence_bars(stage: StageOne, palette: Palette) -> Pixels:
    """(frames, 101, 4) RGBA: a bar as high as each frame's top posterior in log odds, faint unless it is credible."""
    colours = credible_colours(stage, palette)
    colours[colours[:, 3] == 0] = rgba(NEUTRAL, NOT_CREDIBLE_ALPHA)
    filled = log_odds_height(frame_confidence(stage))[:, None] > (np.arange(_BAR_PIXELS) + 0.5) / _BAR_PIXELS
    return (colours.view(np.uint32) * filled).view(np.uint8).reshape(len(colours), _BAR_PIXELS, 4)


def pair_bars(pairs: Sequence[PairScore]) -> Floats:
    """(pairs, 2): the composite and classifier parts, each above its lowest value. The longest sum is 1."""
    parts = np.array([(pair.composite_part, pair.classifier_part) for pair in pairs])
    parts -= parts.min(axis=0)
    lengths: Floats = parts / max(parts.sum(axis=1).max(), 1e-9)
    return lengths


def waveform_shades(outline: Floats) -> Pixels:
    """(columns, 101) shades: the range of (columns, 2) lowest and highest samples, scaled to fill the height."""
    lowest, highest = (outline - outline.mean()).T[:, :, None] if len(outline) else outline.T[:, :, None]
    # Each column reaches the next, so that a steep line has no gaps.
    lowest[:-1], highest[:-1] = np.minimum(lowest[:-1], highest[1:]), np.maximum(highest[:-1], lowest[1:])
    peak = max(-lowest.min(initial=0), highest.max(initial=0), 1e-9)
    edges = np.linspace(-peak, peak, _BAR_PIXELS + 1, dtype=np.float32)
    shades: Pixels = ((highest >= edges[:-1]) & (lowest <= edges[1:])) * np.uint8(_WAVE_SHADE)
    return shades
