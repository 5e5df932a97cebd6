"""All of a bank's GMMs, laid out for the kernels."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, to_db, to_power
from msid_core.bank.gmm import Gmm
from msid_core.simd import LANES
from msid_core.sound.channels import CHANNELS, Band

PAIR = 2 * LANES
"""The floats that one channel takes in `scaled` or `shape`."""
TILE = CHANNELS * PAIR

GAINS_AT_ONCE = 3
"""The kernels score this many gains in one pass over a tile."""

_NO_CAP = 1e30
_CACHE_LINE_FLOATS = 16


class Tiles(NamedTuple):
    """The models on one band. A tile is 16 components, one to a lane. Costs are −2 × log likelihood."""

    scaled: Floats
    """(tiles, 128, 2, 16), flat: 1/σ and μ/σ."""
    shape: Floats
    """(tiles, 128, 2, 16), flat: μ and log 2πσ²."""
    rows: Floats
    """(components, 3, 128): μ, 1/σ and log 2πσ² again, for reading one component without touching its whole tile."""
    weight_cost: Floats
    """(components,): −2 log π."""
    base_cost: Floats
    """(components,): `weight_cost` plus Σ log 2πσ² over the band."""
    first_tile: Ints
    """(speakers + 1,): where each speaker's tiles start."""
    offset: Floats
    """(speakers,) dB, added to a speaker's means to put their level on this band at 0 dB."""
    low: int
    high: int


class Models:
    def __init__(self, gmms: Sequence[Gmm]) -> None:
        self.gmms = tuple(gmms)
        self.band = reduce(Band.__and__, (gmm.band for gmm in gmms), Band())
        self._first_tile = np.cumsum([0, *(len(gmm.weights) // LANES for gmm in gmms)])
        self._scaled, self._shape = _aligned_tiles(self._first_tile[-1]), _aligned_tiles(self._first_tile[-1])
        self._rows = np.empty((self._first_tile[-1] * LANES, 3, CHANNELS), np.float32)
        for gmm, first, last in zip(gmms, self._first_tile, self._first_tile[1:], strict=False):
            rows = self._rows[first * LANES : last * LANES]
            rows[:, 0], rows[:, 1], rows[:, 2] = gmm.means, gmm.variances**-0.5, np.log(2 * np.pi * gmm.variances)
            means, inverse, spread = rows.reshape(-1, LANES, 3, CHANNELS).transpose(2, 0, 3, 1)
            self._scaled[first:last, :, 0], self._scaled[first:last, :, 1] = inverse, means * inverse
            self._shape[first:last, :, 0], self._shape[first:last, :, 1] = means, spread
        self._weight_cost = -2 * np.log(np.concatenate([gmm.weights for gmm in gmms]), dtype=np.float32)
        self._powers = to_power(np.array([gmm.spectrum for gmm in gmms]))
        self.on = lru_cache(32)(self._on)

    def __len__(self) -> int:
        return len(self.gmms)

    def _on(self, band: Band) -> Tiles:
        base_cost = self._weight_cost + self._shape[:, band.channels, 1].sum(axis=1).ravel()
        offset = -to_db(self._powers[:, band.channels].mean(axis=1)).astype(np.float32)
        flat = self._scaled.ravel(), self._shape.ravel()
        return Tiles(*flat, self._rows, self._weight_cost, base_cost, self._first_tile, offset, band.low, band.high)


def padded_gains(gains: Sequence[float]) -> Floats:
    """The gain set as float32, with its last gain repeated up to a multiple of `GAINS_AT_ONCE`."""
    return np.array([*gains, *[gains[-1]] * (-len(gains) % GAINS_AT_ONCE)], np.float32)


def finite_cap(cap: float) -> np.float32:
    return np.float32(min(cap, _NO_CAP))


def _aligned_tiles(count: int) -> Floats:
    """A vector that straddles two cache lines takes twice as long to load."""
    spare = np.empty(count * TILE + _CACHE_LINE_FLOATS, np.float32)
    skip = -(spare.ctypes.data // spare.itemsize) % _CACHE_LINE_FLOATS
    return spare[skip : skip + count * TILE].reshape(count, CHANNELS, 2, LANES)
