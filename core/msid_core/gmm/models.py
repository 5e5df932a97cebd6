"""All of a bank's GMMs, laid out for the search."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, to_db, to_power
from msid_core.gmm.model import Gmm
from msid_core.gmm.widening import scored_band, widened
from msid_core.simd import MOST, WORDS, aligned_empty
from msid_core.sound.channels import CHANNELS, Band

TILE = 2 * WORDS
"""The components that are screened together, one to each byte of a vector."""
STEPS_PER_DB = np.float32(512)
"""Levels as words span 128 dB. One that is clipped to them only comes closer to the others."""
LOWEST_DB = np.float32(-88)
"""The level that a word of 0 stands for, relative to the speech level."""
STEPS_PER_INVERSE_DB = 2**16
"""Of 1/σ."""
STEPS_PER_COST = 2**14
"""Of log 2πσ²."""

_REMEMBERED_BANDS = 32


class Tiles(NamedTuple):
    """The models on one band. Costs are −2 × log likelihood."""

    exact: Floats
    """(components, 3, 128): μ, 1/σ and log 2πσ²."""
    weight_cost: Floats
    """(components,): −2 log π."""
    coarse: Ints
    """(tiles, 128, 3, TILE) words, rounded down: μ, 1/σ, and log 2πσ² less `least_channel_cost`."""
    least_channel_cost: np.float32
    """The least log 2πσ² in the bank."""
    first_tile: Ints
    """(speakers + 1,): where each speaker's tiles start."""
    offset: Floats
    """(speakers,) dB, added to a speaker's means to put their level on this band at 0 dB."""
    low: int
    high: int


class Models:
    def __init__(self, gmms: Sequence[Gmm]) -> None:
        self.band = scored_band(gmms)
        self.gmms = gmms = widened(gmms, self.band)
        self._first_tile = np.cumsum([0, *(-(-len(gmm.weights) // TILE) for gmm in gmms)])
        tiles = self._first_tile[-1]
        self._exact = aligned_empty((tiles * TILE, 3, CHANNELS), np.float32)
        self._coarse = aligned_empty((tiles, CHANNELS, 3, TILE), np.uint16)
        least_variance = min((gmm.variances.min() for gmm in gmms), default=1)
        self._least_channel_cost = np.float32(np.log(2 * np.pi * least_variance))
        # The lanes that fill a last tile have no weight, so they never win.
        self._exact[:] = 0
        self._weight_cost = np.full(tiles * TILE, np.inf, np.float32)
        for gmm, first, last in zip(gmms, self._first_tile, self._first_tile[1:], strict=False):
            own = slice(first * TILE, first * TILE + len(gmm.weights))
            exact = self._exact[own]
            exact[:, 0], exact[:, 1], exact[:, 2] = gmm.means, gmm.variances**-0.5, np.log(2 * np.pi * gmm.variances)
            self._weight_cost[own] = -2 * np.log(gmm.weights)
            self._coarse[first:last] = _coarse_tiles(self._exact[first * TILE : last * TILE], self._least_channel_cost)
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
        return Tiles(
            exact=self._exact,
            weight_cost=self._weight_cost,
            coarse=self._coarse,
            least_channel_cost=self._least_channel_cost,
            first_tile=self._first_tile,
            offset=-to_db(self._powers[:, band.channels].mean(axis=1)).astype(np.float32),
            low=band.low,
            high=band.high,
        )


def _coarse_tiles(exact: Floats, least_channel_cost: np.float32) -> Ints:
    """(tiles, 128, 3, TILE) from (components, 3, 128)."""
    means, inverse, spread = exact.reshape(-1, TILE, 3, CHANNELS).transpose(2, 0, 3, 1)
    levels = (means - LOWEST_DB) * STEPS_PER_DB
    constants = (spread - least_channel_cost) * STEPS_PER_COST
    return np.stack([levels, inverse * STEPS_PER_INVERSE_DB, constants], axis=2).clip(0, MOST).astype(np.uint16)
