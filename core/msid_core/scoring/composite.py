"""Stage two: the likelihood of a frame under two speakers at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.parallel import share
from msid_core.scoring.likelihood import FrameScores
from msid_core.scoring.models import GAINS_AT_ONCE, PAIR, TILE, Models, Tiles, finite_cap, padded_gains
from msid_core.simd import LANES, any_less, kernel, lane, load, load_one, minimum, splat, where_less
from msid_core.sound.channels import CHANNELS, Band

# These jobs' rows and one tile fit the first-level cache together.
_JOBS_AT_ONCE = 8


class Composition(NamedTuple):
    """The best composite term for a pair of speakers in each of some frames."""

    log_likelihood: Floats
    """(frames,)."""
    components: Ints
    """(frames, 2), in the pair's order."""
    gains: Floats
    """(frames, 2) dB."""


class _Jobs(NamedTuple):
    """Each job fixes one (speaker, component, gain) in one frame, and searches another speaker's model."""

    frame: Ints
    speaker: Ints
    component: Ints
    gain: Floats
    other: Ints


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
    fixed, other = np.where(second_wins, pairs.T[::-1], pairs.T)
    jobs = _Jobs(frames, fixed, scores.component[frames, fixed], scores.gain[frames, fixed], other)
    found = _compose(features, jobs, models, band, cap, gains)
    swap = second_wins[:, None]
    return Composition(found.log_likelihood, *(np.where(swap, both[:, ::-1], both) for both in found[1:]))


def compose_each(
    features: Floats, pair: tuple[int, int], models: Models, band: Band, cap: float, gains: Sequence[float]
) -> Composition:
    """Every term of the first speaker with its best partner, in each of (frames, 128): frames × K × G rows."""
    shape = len(features), len(models.gmms[pair[0]].weights), len(gains)
    frame, component, gain = np.indices(shape).reshape(3, -1)
    first, second = (np.full_like(frame, speaker) for speaker in pair)
    return _compose(features, _Jobs(frame, first, component, np.array(gains)[gain], second), models, band, cap, gains)


def compose_full(
    feature: Floats, pair: tuple[int, int], models: Models, band: Band, cap: float, gains: Sequence[float]
) -> Composition:
    """Score one (128,) frame under all K × K components and G × G gains of a pair."""
    found = compose_each(feature[None], pair, models, band, cap, gains)
    best = [found.log_likelihood.argmax()]
    return Composition(found.log_likelihood[best], found.components[best], found.gains[best])


def _compose(
    features: Floats, jobs: _Jobs, models: Models, band: Band, cap: float, gains: Sequence[float]
) -> Composition:
    """max over k, g of log(π_fixed π_k / |G|²) − ½ Σ_d [min(z², λ) + log 2πσ²], each channel from the larger mean."""
    features = np.ascontiguousarray(features, np.float32)
    jobs = _Jobs._make(np.array(column, np.float32 if column is jobs.gain else np.intp) for column in jobs)
    count = len(jobs.frame)
    cost, component, gain = np.empty(count, np.float32), np.empty(count, np.intp), np.empty(count, np.float32)
    tiles, padded = models.on(band), padded_gains(gains)
    by_model = np.argsort(jobs.other, kind="stable")

    def compose_part(part: int, parts: int) -> None:
        order = by_model[count * part // parts : count * (part + 1) // parts]
        _best_partners(features, jobs, order, tiles, padded, finite_cap(cap), cost, component, gain)

    share(compose_part, count // 32)
    log_likelihood = -0.5 * cost - np.float32(2 * np.log(len(gains)))
    return Composition(log_likelihood, np.stack([jobs.component, component], 1), np.stack([jobs.gain, gain], 1))


@kernel
def _best_partners(
    features: Floats,
    jobs: _Jobs,
    order: Ints,
    tiles: Tiles,
    gains: Floats,
    cap: np.float32,
    costs: Floats,
    components: Ints,
    chosen: Floats,
) -> None:
    scaled, shape, low, high = tiles.scaled, tiles.shape, tiles.low, tiles.high
    limit = splat(cap)
    # For each job and channel: the frame and the fixed mean, both on the other speaker's level, and the fixed cost.
    fixed = np.empty((_JOBS_AT_ONCE, 3, CHANNELS), np.float32)
    fixed_total = np.empty(_JOBS_AT_ONCE, np.float32)
    start = 0
    while start < len(order):
        other, size = jobs.other[order[start]], 0
        while size < _JOBS_AT_ONCE and start + size < len(order) and jobs.other[order[start + size]] == other:
            job = order[start + size]
            index = tiles.first_tile[jobs.speaker[job]] * LANES + jobs.component[job]
            shift, total = jobs.gain[job] + tiles.offset[jobs.speaker[job]], tiles.weight_cost[index]
            x, term, level = features[jobs.frame[job]], tiles.rows[index], tiles.offset[other]
            for channel in range(CHANNELS):
                z = (x[channel] - term[0, channel] - shift) * term[1, channel]
                fixed[size, 0, channel] = x[channel] - level
                fixed[size, 1, channel] = term[0, channel] + shift - level
                fixed[size, 2, channel] = min(z * z, cap) + term[2, channel]
            for channel in range(low, high):
                total += fixed[size, 2, channel]
            fixed_total[size], costs[job] = total, np.inf
            size += 1

        for tile in range(tiles.first_tile[other], tiles.first_tile[other + 1]):
            for member in range(size):
                job = order[start + member]
                for group in range(0, len(gains), GAINS_AT_ONCE):
                    ga, gb, gc = load_one(gains, group), load_one(gains, group + 1), load_one(gains, group + 2)
                    a = b = c = load(tiles.weight_cost, tile * LANES) + load_one(fixed_total, member)
                    for channel in range(low, high):
                        at, row = tile * TILE + channel * PAIR, member * 3 * CHANNELS + channel
                        inverse = load(scaled, at)
                        centred = load_one(fixed, row) * inverse - load(scaled, at + LANES)
                        gap = load_one(fixed, row + CHANNELS) - load(shape, at)
                        change = load(shape, at + LANES) - load_one(fixed, row + 2 * CHANNELS)
                        capped = change + limit
                        za, zb, zc = centred - ga * inverse, centred - gb * inverse, centred - gc * inverse
                        a = where_less(gap, ga, a + minimum(za * za + change, capped), a)
                        b = where_less(gap, gb, b + minimum(zb * zb + change, capped), b)
                        c = where_less(gap, gc, c + minimum(zc * zc + change, capped), c)
                    if any_less(minimum(minimum(a, b), c), load_one(costs, job)):
                        for step, totals in enumerate((a, b, c)):
                            for index in range(LANES):
                                if lane(totals, index) < costs[job]:
                                    costs[job], chosen[job] = lane(totals, index), gains[group + step]
                                    components[job] = (tile - tiles.first_tile[other]) * LANES + index
        start += size
