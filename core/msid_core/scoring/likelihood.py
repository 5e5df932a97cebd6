"""Frame likelihoods under the cap λ and the gain set (the paper's equations 2 to 5)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.parallel import share
from msid_core.scoring.models import GAINS_AT_ONCE, PAIR, TILE, Models, Tiles, finite_cap, padded_gains
from msid_core.simd import LANES, any_less, kernel, lane, load, load_one, minimum, splat
from msid_core.sound.channels import CHANNELS, Band

_CHANNELS_PER_CHECK = 16


class FrameScores(NamedTuple):
    """The best term of each speaker's model in each frame. Every array is (frames, speakers)."""

    log_likelihood: Floats
    component: Ints
    gain: Floats
    """dB."""


def score_frames(features: Floats, models: Models, band: Band, cap: float, gains: Sequence[float]) -> FrameScores:
    """log p(x | m) = max over k, g of log(π_mk / |G|) − ½ Σ_d [min(z², λ) + log 2πσ²_mkd].

    Here z = (x_d − μ_mkd − g) / σ_mkd. `features` is (frames, 128) dB relative to the level; d runs over the band.
    """
    features = np.ascontiguousarray(features, np.float32)
    shape = len(features), len(models)
    cost, component, gain = np.empty(shape, np.float32), np.empty(shape, np.int32), np.empty(shape, np.float32)
    tiles, padded = models.on(band), padded_gains(gains)

    def score_part(part: int, parts: int) -> None:
        rows = slice(len(features) * part // parts, len(features) * (part + 1) // parts)
        _best_terms(features[rows], tiles, padded, finite_cap(cap), cost[rows], component[rows], gain[rows])

    share(score_part, len(features) // 16)
    return FrameScores(-0.5 * cost - np.float32(np.log(len(gains))), component, gain)


@kernel
def _best_terms(
    features: Floats, tiles: Tiles, gains: Floats, cap: np.float32, costs: Floats, components: Ints, chosen: Floats
) -> None:
    """Every channel adds to a cost, so a tile is dropped once all its lanes exceed the best so far. That is exact.

    The search starts at the previous frame's winner, which makes the best so far good from the outset.
    """
    scaled, low, high = tiles.scaled, tiles.low, tiles.high
    groups = len(gains) // GAINS_AT_ONCE
    limit = splat(cap)
    shifted = np.empty((len(gains), CHANNELS), np.float32)
    for speaker in range(len(tiles.offset)):
        first = tiles.first_tile[speaker]
        count = tiles.first_tile[speaker + 1] - first
        component, gain = 0, 0
        for frame in range(len(features)):
            for row in range(len(gains)):
                shift = gains[row] + tiles.offset[speaker]
                for channel in range(CHANNELS):
                    shifted[row, channel] = features[frame, channel] - shift
            best = np.float32(np.inf)
            tile, first_group = component // LANES, gain // GAINS_AT_ONCE
            for _ in range(count):
                group = first_group
                for _ in range(groups):
                    x, at = group * GAINS_AT_ONCE * CHANNELS, (first + tile) * TILE
                    a = b = c = load(tiles.base_cost, (first + tile) * LANES)
                    start, alive = low, True
                    while alive and start < high:
                        stop = min(high, start + _CHANNELS_PER_CHECK)
                        for channel in range(start, stop):
                            inverse, mean = load(scaled, at + channel * PAIR), load(scaled, at + channel * PAIR + LANES)
                            za = load_one(shifted, x + channel) * inverse - mean
                            zb = load_one(shifted, x + CHANNELS + channel) * inverse - mean
                            zc = load_one(shifted, x + 2 * CHANNELS + channel) * inverse - mean
                            a = a + minimum(za * za, limit)
                            b = b + minimum(zb * zb, limit)
                            c = c + minimum(zc * zc, limit)
                        start, alive = stop, any_less(minimum(minimum(a, b), c), splat(best))
                    if alive:
                        for row, total in enumerate((a, b, c)):
                            for index in range(LANES):
                                if lane(total, index) < best:
                                    best = lane(total, index)
                                    component, gain = tile * LANES + index, group * GAINS_AT_ONCE + row
                    group = group + 1 if group + 1 < groups else 0
                tile = tile + 1 if tile + 1 < count else 0
            costs[frame, speaker], components[frame, speaker], chosen[frame, speaker] = best, component, gains[gain]
