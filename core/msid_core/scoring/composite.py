"""Stage two: the likelihood of a frame under two speakers at once.

A term is log(π_j π_k / |G|²) − ½ Σ_d [min(z², λ) + log 2πσ²], each channel from the source with the larger mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.scoring.likelihood import FrameScores
from msid_core.scoring.models import Models
from msid_core.scoring.search import Terms, search
from msid_core.sound.channels import Band


class Composition(NamedTuple):
    """The best composite term for a pair of speakers in each of some frames."""

    log_likelihood: Floats
    """(frames,)."""
    components: Ints
    """(frames, 2), in the pair's order."""
    gains: Floats
    """(frames, 2) dB."""


def compose_fast(
    features: Floats,
    scores: FrameScores,
    frames: Ints,
    pairs: Ints,
    models: Models,
    band: Band,
    cap: float,
    gains: Sequence[float],
) -> Composition:
    """Score (n,) `frames` under (n, 2) `pairs`, fixing the term that stage one found best of the pair's two models."""
    second_wins = scores.log_likelihood[frames, pairs[:, 1]] > scores.log_likelihood[frames, pairs[:, 0]]
    winner, other = np.where(second_wins, pairs.T[::-1], pairs.T)
    order = np.argsort(other, kind="stable")
    frames, winner, back = frames[order], winner[order], np.argsort(order)
    fixed = Terms(winner, scores.component[frames, winner], scores.gain[frames, winner])
    found = _composition(fixed, *search(features, frames, other[order], fixed, models.on(band), cap, gains))
    swap = second_wins[:, None]
    return Composition(found.log_likelihood[back], *(np.where(swap, two[back, ::-1], two[back]) for two in found[1:]))


def compose_each(
    features: Floats, pair: tuple[int, int], models: Models, band: Band, cap: float, gains: Sequence[float]
) -> Composition:
    """Every term of the first speaker with its best partner, in each of (frames, 128): frames × K × G rows."""
    shape = len(features), len(models.gmms[pair[0]].weights), len(gains)
    frame, component, gain = np.indices(shape).reshape(3, -1)
    first, second = (np.full_like(frame, speaker) for speaker in pair)
    fixed = Terms(first, component, np.array(gains, np.float32)[gain])
    return _composition(fixed, *search(features, frame, second, fixed, models.on(band), cap, gains))


def compose_full(
    feature: Floats, pair: tuple[int, int], models: Models, band: Band, cap: float, gains: Sequence[float]
) -> Composition:
    """Score one (128,) frame under all K × K components and G × G gains of a pair."""
    found = compose_each(feature[None], pair, models, band, cap, gains)
    best = [found.log_likelihood.argmax()]
    return Composition(found.log_likelihood[best], found.components[best], found.gains[best])


def _composition(fixed: Terms, log_likelihood: Floats, found: Terms) -> Composition:
    components, gains = np.stack([fixed.component, found.component], 1), np.stack([fixed.gain, found.gain], 1)
    return Composition(log_likelihood, components, gains)
