"""The waveform and the cochleogram of a stretch, as images of about one column for each pixel."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor, QImage

from msid_core.arrays import Floats
from msid_core.explain import pictures
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.cochleogram import outline as outline_of
from msid_core.sound.frame_store import FrameStore
from msid_core.sound.recording import Recording
from msid_core.sound.stream import Recent
from msid_core.timelines.spans import Span
from msid_gui.conversation.painting import Scale

_SHADES = 256
_GAUGED_FRAMES = 5000
"""A sample of this many is enough to set the waveform's height."""
_TALLEST_QUANTILE = 0.998
"""A few clicks may be cut off, so that they don't flatten the speech."""


class Columns(NamedTuple):
    cochleogram: Floats
    """(columns, channels) dB, for the channels that the sample rate has."""
    outline: Floats
    """(columns, 2) lowest and highest samples. There may be more columns of these."""
    span: Span
    """The seconds that they cover, which reach just beyond the view."""


def frames_of(sound: Recording | Recent) -> Floats | FrameStore:
    return sound.frame_store if isinstance(sound, Recording) else sound.cochleogram


def columns_in(sound: Recording | Recent, scale: Scale) -> Columns:
    count = max(round(scale.width), 1)
    first, last = math.floor(scale.start * FRAMES_PER_SECOND) - 1, math.ceil(scale.stop * FRAMES_PER_SECOND)
    cochleogram, outline, dropped = frames_of(sound), sound.outline, 0
    if isinstance(sound, Recent):
        # Columns keep to the same frames as the stream scrolls, or the picture would shimmer.
        dropped = sound.frames_so_far - len(cochleogram)
        spare = -dropped % max(1, math.ceil((last - first) / count))
        cochleogram, outline, dropped = cochleogram[spare:], outline[spare:], dropped + spare
    image, outline, first, step = pictures.thinned(cochleogram, outline, first - dropped, last - dropped, count)
    span = pictures.time_span(first + dropped, len(image) * step)
    if isinstance(sound, Recording) and step == 1 and len(image):
        outline = outline_of(sound.samples(*span), max(1, round((span[1] - span[0]) * scale.pixels_per_second)))
    return Columns(image[:, Band.of_rate(sound.rate).channels], outline, span)


def tallest_sample(outline: Floats) -> float:
    """From (frames, 2) lowest and highest samples: what fills the waveform's height."""
    sample = np.abs(outline[:: 1 + len(outline) // _GAUGED_FRAMES])
    return float(np.quantile(sample, _TALLEST_QUANTILE)) if sample.size else 0.0


def waveform_stencil(outline: Floats, tallest: float, height: int, ground: str) -> QImage:
    """It has the `ground` colour around the wave, and lets whatever lies behind show through the wave itself."""
    half = (height - 1) / 2
    bottoms, tops = np.rint(half - half * (outline / max(tallest, 1e-9)).clip(-1, 1)).astype(np.int16).T
    # Each column reaches the next, so that a steep line has no gaps.
    tops[:-1], bottoms[:-1] = np.minimum(tops[:-1], bottoms[1:]), np.maximum(bottoms[:-1], tops[1:])
    rows = np.arange(height, dtype=np.int16)[:, None]
    return _indexed(((rows >= tops) & (rows <= bottoms)).view(np.uint8), [QColor(ground).rgba(), 0])


def shaded(brightness: Floats, ground: str, ink: str) -> QImage:
    """From (columns, channels) values between 0 and 1, with the lowest channel at the bottom."""
    levels = (brightness.T[::-1] * (_SHADES - 1)).astype(np.uint8)
    red, green, blue = np.linspace(pictures.rgba(ground)[:3], pictures.rgba(ink)[:3], _SHADES).astype(np.uint32).T
    return _indexed(levels, (0xFF000000 | red << 16 | green << 8 | blue).tolist())


def ribbon_image(colours: pictures.Pixels) -> QImage:
    """From (frames, 4) RGBA."""
    return QImage(colours.tobytes(), len(colours), 1, QImage.Format.Format_RGBA8888).copy()


def _indexed(indices: pictures.Pixels, colours: list[int]) -> QImage:
    height, width = indices.shape
    content = indices.tobytes()
    image = QImage(content, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    is_opaque = all(colour >> 24 == 0xFF for colour in colours)
    return image.convertToFormat(QImage.Format.Format_RGB32 if is_opaque else QImage.Format.Format_ARGB32_Premultiplied)
