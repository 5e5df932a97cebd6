"""Stage two: the likelihood of a frame under two speakers at once.

A term is log(π_j π_k / |G|²) − ½ Σ_d [min(z², λ) + log 2πσ²], each channel from the source with the larger mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.gmm.likelihood import FrameScores
from msid_core.gmm.models import Models, Tiles
from msid_core.gmm.terms import Terms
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
    found = compose_beside(features, frames, other[order], fixed, models.on(band), cap, gains)
    swap = second_wins[:, None]
    return Composition(found.log_likelihood[back], *(np.where(swap, two[back, ::-1], two[back]) for two in found[1:]))


def compose_full(
    feature: Floats, pair: tuple[int, int], models: Models, band: Band, cap: float, gains: Sequence[float]
) -> Composition:
    """Score one (128,) frame under all K × K components and G × G gains of a pair."""
    component, gain = np.indices((len(models.gmms[pair[0]].weights), len(gains))).reshape(2, -1)
    frames, first, second = (np.full_like(gain, index) for index in (0, *pair))
    fixed = Terms(first, component, np.array(gains, np.float32)[gain])
    found = compose_beside(feature[None], frames, second, fixed, models.on(band), cap, gains)
    best = [found.log_likelihood.argmax()]
    return Composition._make(column[best] for column in found)


def compose_beside(
    features: Floats, frames: Ints, speakers: Ints, fixed: Terms, tiles: Tiles, cap: float, gains: Sequence[float]
) -> Composition:
    """Each of (n,) `fixed` terms with its best partner among the terms of (n,) `speakers`, in (n,) `frames`."""
    from msid_core.gmm.search import search  # It imports numba.

    log_likelihood, found = search(features, frames, speakers, fixed, tiles, cap, gains)
    return Composition(
        log_likelihood, np.stack([fixed.component, found.component], 1), np.stack([fixed.gain, found.gain], 1)
    )
