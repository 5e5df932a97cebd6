"""One speaker's model: a diagonal Gaussian mixture over cochleogram frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msid_core.arrays import Floats, Ints, softmax, to_db, to_power
from msid_core.parameters import GmmSettings
from msid_core.simd import LANES
from msid_core.sound.channels import CHANNELS, Band
from msid_core.sound.frames import FLOOR_DB, Frames

GMM_VERSION = 1
"""Raise it whenever stored GMMs would be misread. They are then trained again from the clips."""
VARIANCE_FLOOR_DB2 = GmmSettings.variance_floor

_FRAMES_PER_COMPONENT = 4
# Scoring caps the outliers that widen a fitted variance, so narrower components suit it better.
_FINAL_VARIANCE_SCALE = 0.75
_MAX_FRAMES = 60_000
_KMEANS_PASSES = 5
"""They place the components."""
_EM_PASSES = 3
"""They then fit the variances and weights."""
_BLOCK_FRAMES = 2048
_PRIOR_FRAMES = 1e-3
_MIN_COVERAGE = 1 / 3
_NEGLIGIBLE_LOG = np.float32(-30)
_DEFAULT_SETTINGS = GmmSettings()


@dataclass(frozen=True, eq=False)
class Gmm:
    weights: Floats
    """(components,)."""
    means: Floats
    """(components, 128) dB relative to the level."""
    variances: Floats
    """(components, 128) dB²."""
    spectrum: Floats
    """(128,) dB: the mean power of the training frames, from which the level on any band follows."""
    band: Band
    """The channels that were trained."""
    settings: GmmSettings = _DEFAULT_SETTINGS
    """Those that it was trained with."""


def train_gmm(recordings: Sequence[Frames], settings: GmmSettings = _DEFAULT_SETTINGS, *, seed: int = 0) -> Gmm:
    """k-means, then EM. Channels outside a recording's band count as missing, so sample rates may be mixed."""
    random = np.random.default_rng(seed)
    features, band_of_frame, masks = _training_frames(recordings, random)
    count = len(features)
    components = _affordable_components(settings.components, count)

    present = masks[band_of_frame]
    coverage = present.sum(axis=0)
    covered = np.flatnonzero(coverage >= _MIN_COVERAGE * count)
    spectrum = to_db((to_power(features) * present).sum(axis=0) / np.maximum(coverage, 1))
    centre = (features * present).sum(axis=0) / np.maximum(coverage, 1)
    centred = (features - centre) * present
    # With columns [band indicator, x, x²], one product gives every log likelihood and another every statistic.
    design = np.hstack([np.eye(len(masks), dtype=np.float32)[band_of_frame], centred, centred**2])

    weights = np.full(components, 1 / components, np.float32)
    means: Floats = centred[random.choice(count, components, replace=count < components)]
    for _ in range(_KMEANS_PASSES):
        totals = _nearest_statistics(design, _coefficients(weights, means, np.ones_like(means), masks))
        weights, means, variances = _maximise(totals, masks, settings.variance_floor)
    for _ in range(_EM_PASSES):
        totals = _statistics(design, _coefficients(weights, means, variances, masks))
        weights, means, variances = _maximise(totals, masks, settings.variance_floor)

    return Gmm(
        weights,
        np.maximum(means + centre, FLOOR_DB),
        np.maximum(_FINAL_VARIANCE_SCALE * variances, settings.variance_floor),
        np.maximum(spectrum, FLOOR_DB),
        Band(int(covered[0]), int(covered[-1]) + 1),
        settings,
    )


def _affordable_components(wanted: int, frames: int) -> int:
    """With too few frames for those wanted, the largest power of two that they allow, but at least 16."""
    allowed = max(frames // _FRAMES_PER_COMPONENT, LANES)
    return wanted if wanted <= allowed else 1 << (allowed.bit_length() - 1)


def _training_frames(recordings: Sequence[Frames], random: np.random.Generator) -> tuple[Floats, Ints, Floats]:
    """(frames, 128) features, (frames,) index of each one's band, and (bands, 128) masks of ones and zeros."""
    bands = list(dict.fromkeys(frames.band for frames in recordings))
    masks = np.zeros((len(bands), CHANNELS), np.float32)
    for mask, band in zip(masks, bands, strict=True):
        mask[band.channels] = 1
    features = np.concatenate([frames.features for frames in recordings])
    band_of_frame = np.concatenate([np.full(len(frames.rows), bands.index(frames.band)) for frames in recordings])
    kept = np.sort(random.permutation(len(features))[:_MAX_FRAMES])
    return features[kept], band_of_frame[kept], masks


def _coefficients(weights: Floats, means: Floats, variances: Floats, masks: Floats) -> Floats:
    """(design columns, components), such that design @ coefficients is log π N."""
    constants = np.log(weights) - 0.5 * masks @ (means**2 / variances + np.log(variances)).T
    return np.vstack([constants, (means / variances).T, -0.5 / variances.T], dtype=np.float32)


def _nearest_statistics(design: Floats, coefficients: Floats) -> Floats:
    """`_statistics` with each frame given wholly to its nearest component. Under equal variances, x² plays no part."""
    blocks = np.split(design[:, :-CHANNELS], range(_BLOCK_FRAMES, len(design), _BLOCK_FRAMES))
    nearest = np.concatenate([(block @ coefficients[:-CHANNELS]).argmax(axis=1) for block in blocks])
    return np.array([design[nearest == component].sum(axis=0) for component in range(coefficients.shape[1])])


def _statistics(design: Floats, coefficients: Floats) -> Floats:
    """(components, design columns): the design summed under each component's responsibilities."""
    totals = np.zeros(coefficients.shape[::-1], np.float32)
    for start in range(0, len(design), _BLOCK_FRAMES):
        block = design[start : start + _BLOCK_FRAMES]
        logs = block @ coefficients
        logs -= logs.max(axis=1, keepdims=True)
        # Denormal responsibilities would slow the product a hundredfold.
        responsibilities = softmax(np.maximum(logs, _NEGLIGIBLE_LOG))
        totals += responsibilities.T @ block
    return totals


def _maximise(totals: Floats, masks: Floats, variance_floor: float) -> tuple[Floats, Floats, Floats]:
    per_band, sums, squares = np.split(totals, [len(masks), len(masks) + CHANNELS], axis=1)
    counts = per_band @ masks + np.float32(_PRIOR_FRAMES)
    means = sums / counts
    weights = per_band.sum(axis=1) + np.float32(_PRIOR_FRAMES)
    return weights / weights.sum(), means, np.maximum(squares / counts - means**2, np.float32(variance_floor))
