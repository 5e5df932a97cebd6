"""All of a bank's GMMs, laid out for the search."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, to_db, to_power
from msid_core.gmm.model import Gmm
from msid_core.gmm.widening import scored_band, widened
from msid_core.simd import LEAST, MOST, WORDS, aligned_empty
from msid_core.sound.channels import CHANNELS, Band

STEPS_PER_DB = 724
"""Levels as words span 90 dB. One that is clipped to them only comes closer to the others."""
MIDDLE_DB = -18
"""The level that a word of 0 stands for, relative to the speech level."""
STEPS_PER_COST = 16

# Rounding two levels adds at most |z| / 724 < (1 + z²) / 1024 to a z², since the words hold no σ below 2 dB.
_ROUNDING = 1 / 1024
_REMEMBERED_BANDS = 32


class Tiles(NamedTuple):
    """The models on one band. A tile is 32 components, one to a lane. Costs are −2 × log likelihood."""

    exact: Floats
    """(components, 3, 128): μ, 1/σ and log 2πσ²."""
    weight_cost: Floats
    """(components,): −2 log π."""
    coarse: Ints
    """(tiles, 128, 3, 32) words: μ, 1/σ² and log 2πσ², rounded so that no cost made of them is too high."""
    highest_means: Ints
    """(tiles, 128) words: the largest μ in each tile."""
    coarse_weight: Ints
    """(components,) words: `weight_cost`."""
    coarse_base: Ints
    """(components,) words: `weight_cost` plus Σ log 2πσ² over the band, counted from the speaker's `origin`."""
    origin: Floats
    """(speakers,)."""
    first_tile: Ints
    """(speakers + 1,): where each speaker's tiles start."""
    offset: Floats
    """(speakers,) dB, added to a speaker's means to put their level on this band at 0 dB."""
    low: int
    high: int
    least_channel_steps: int
    """No channel of a component costs less."""


class Models:
    def __init__(self, gmms: Sequence[Gmm]) -> None:
        self.band = scored_band(gmms)
        self.gmms = gmms = widened(gmms, self.band)
        self._first_tile = np.cumsum([0, *(-(-len(gmm.weights) // WORDS) for gmm in gmms)])
        tiles = self._first_tile[-1]
        self._exact = aligned_empty((tiles * WORDS, 3, CHANNELS), np.float32)
        self._coarse = aligned_empty((tiles, CHANNELS, 3, WORDS), np.int16)
        # The lanes that fill a last tile have no weight, so they never win.
        self._exact[:] = 0
        self._weight_cost = np.full(tiles * WORDS, np.inf, np.float32)
        for gmm, first, last in zip(gmms, self._first_tile, self._first_tile[1:], strict=False):
            own = slice(first * WORDS, first * WORDS + len(gmm.weights))
            exact = self._exact[own]
            exact[:, 0], exact[:, 1], exact[:, 2] = gmm.means, gmm.variances**-0.5, np.log(2 * np.pi * gmm.variances)
            self._weight_cost[own] = -2 * np.log(gmm.weights)
            self._coarse[first:last] = _coarse_tiles(self._exact[first * WORDS : last * WORDS])
        least_variance = min((gmm.variances.min() for gmm in gmms), default=1)
        self._least_channel_steps = int((np.log(2 * np.pi * least_variance) - _ROUNDING) * STEPS_PER_COST)
        self._highest_means = self._coarse[:, :, 0].max(axis=2)
        self._powers = to_power(np.array([gmm.spectrum for gmm in gmms]))
        self._tiles: dict[Band, Tiles] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Models, (self.gmms,)

    def __len__(self) -> int:
        return len(self.gmms)

    def on(self, band: Band) -> Tiles:
        """The models for scoring on these channels."""
        if (tiles := self._tiles.get(band)) is None:
            if len(self._tiles) >= _REMEMBERED_BANDS:
                self._tiles.clear()
            tiles = self._tiles[band] = self._on(band)
        return tiles

    def _on(self, band: Band) -> Tiles:
        base = self._weight_cost + self._exact[:, 2, band.channels].sum(axis=1) - _ROUNDING * len(band)
        origin = np.minimum.reduceat(base, self._first_tile[:-1] * WORDS) - LEAST / STEPS_PER_COST
        coarse_base = _cost_words(base - np.repeat(origin, np.diff(self._first_tile) * WORDS))
        offset = -to_db(self._powers[:, band.channels].mean(axis=1)).astype(np.float32)
        coarse = self._coarse, self._highest_means, _cost_words(self._weight_cost), coarse_base
        channels = band.low, band.high, self._least_channel_steps
        return Tiles(self._exact, self._weight_cost, *coarse, origin, self._first_tile, offset, *channels)


def _coarse_tiles(exact: Floats) -> Ints:
    """(tiles, 128, 3, 32) from (components, 3, 128)."""
    means, inverse, spread = exact.reshape(-1, WORDS, 3, CHANNELS).transpose(2, 0, 3, 1)
    levels = np.rint((means - MIDDLE_DB) * STEPS_PER_DB).clip(-MOST, MOST - 1).astype(np.int16)
    # Two high products, of a distance with itself and then with this, give z² in steps.
    precision = inverse**2 * ((1 - _ROUNDING) * STEPS_PER_COST * 2**32 / STEPS_PER_DB**2)
    return np.stack([levels, precision.clip(0, MOST).astype(np.int16), _cost_words(spread - _ROUNDING)], axis=2)


def _cost_words(costs: Floats) -> Ints:
    return np.floor(costs * STEPS_PER_COST).clip(LEAST, MOST).astype(np.int16)
