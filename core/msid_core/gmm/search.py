"""The best (component, gain) of a speaker's model for a frame, alone or beside a fixed term of another speaker.

Every term is screened in 16-bit arithmetic that never overestimates a cost. Only the terms that could still be the
best are computed in floats, so the result is that of a plain search. A cost is −2 × a log likelihood.
The proof is under "The 16-bit screen" in docs/method.md.
"""

from collections.abc import Sequence

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.gmm.models import MIDDLE_DB, STEPS_PER_COST, STEPS_PER_DB, Tiles
from msid_core.gmm.screen import BLOCKS, GAINS_AT_ONCE, count_savings, lowest_thresholds, screen_alone, screen_beside
from msid_core.gmm.terms import NO_START, Start, Terms
from msid_core.parallel import split_across_cores
from msid_core.simd import LANES, MOST, WORDS
from msid_core.simd.compiler import kernel
from msid_core.simd.lanes import lane, load, splat, where_less
from msid_core.sound.channels import CHANNELS

# The two kinds of row that `_shift` writes.
_FRAME = 0
_THRESHOLD = 1
_JOBS_PER_CORE = 32
_NO_CAP = 1e30
"""Stands for λ = ∞, and is finite in float32."""
_FLOAT_ERROR_STEPS = 1
_MOST_FIXED_COST = np.float32((MOST - CHANNELS) / STEPS_PER_COST)
# A key holds a bound and its place among a tile's terms, so that one minimum finds both.
_PLACES = 128
_CHECKED = 2**30
"""The key of a term whose exact cost is known. It exceeds every other."""
_CHANNEL_NUMBERS = np.arange(CHANNELS, dtype=np.float32)


def search(
    features: Floats,
    frames: Ints,
    speakers: Ints,
    fixed: Terms | None,
    tiles: Tiles,
    cap: float,
    gains: Sequence[float],
    start: Start | None = None,
) -> tuple[Floats, Terms]:
    """The log likelihood and the best term of each job: one of (jobs,) `frames` of `features`, and one of `speakers`.

    Jobs run fastest when those of one speaker are together, in order of time. A `start` saves work and changes nothing.
    """
    features, count = np.ascontiguousarray(features, np.float32), len(frames)
    frames, speakers = np.ascontiguousarray(frames, np.int32), np.ascontiguousarray(speakers, np.int32)
    if fixed:
        fixed = Terms._make(map(np.ascontiguousarray, fixed, (np.int32, np.int32, np.float32), strict=False))
    costs = np.empty(count, np.float32)
    found = Terms(speakers, np.full(count, NO_START, np.int32), np.zeros(count, np.float32))
    beaten = start.beaten if start else ()
    ordered = sorted(gains, key=lambda gain: gain in beaten)
    padded = np.array([*ordered, *[ordered[-1]] * (-len(gains) % GAINS_AT_ONCE)], np.float32)
    open_groups = -(-sum(gain not in beaten for gain in gains) // GAINS_AT_ONCE)
    if start:
        found.gain[:] = start.gain
        found.component[:] = np.where(np.isin(found.gain, padded), start.component, NO_START)

    def search_part(part: int, parts: int) -> None:
        jobs = count * part // parts, count * (part + 1) // parts
        _search(features, frames, fixed, tiles, padded, open_groups, np.float32(min(cap, _NO_CAP)), *jobs, costs, found)

    split_across_cores(search_part, count // _JOBS_PER_CORE)
    return -0.5 * costs - np.float32((2 if fixed else 1) * np.log(len(gains))), found


@kernel
def _search(
    features: Floats,
    frames: Ints,
    fixed: Terms | None,
    tiles: Tiles,
    gains: Floats,
    open_groups: int,
    cap: np.float32,
    first_job: int,
    last_job: int,
    costs: Floats,
    found: Terms,
) -> None:
    """A job that has a start in `found` searches only the first `open_groups` groups of gains."""
    # Rows are passed by index: slicing counts a reference atomically, for which the cores would contend.
    exact, rows, low, high = tiles.exact, tiles.exact.reshape(-1, CHANNELS), tiles.low, tiles.high
    # For each gain, on the searched model's level: the frame, and the mean above which a component takes a channel.
    levels = np.full((len(gains), 2, CHANNELS), -np.inf, np.float32)
    coarse_levels = np.empty((len(gains), 2, CHANNELS), np.int32)
    kept, coarse_kept = np.zeros(CHANNELS, np.float32), np.zeros(CHANNELS, np.int32)
    bounds, keys = np.empty(GAINS_AT_ONCE * WORDS, np.int16), np.empty(GAINS_AT_ONCE * WORDS, np.int32)
    lowest = np.empty((len(gains) // GAINS_AT_ONCE, CHANNELS), np.int16)
    savings = np.zeros(BLOCKS + 1, np.int32)
    winner, component = 0, 0
    for job in range(first_job, last_job):
        speaker, frame = found.speaker[job], frames[job]
        first, count = tiles.first_tile[speaker], tiles.first_tile[speaker + 1] - tiles.first_tile[speaker]
        origin, offset, fixed_weight = tiles.origin[speaker], tiles.offset[speaker], np.float32(0)
        _shift(features, frame, gains, offset, np.float32(0), _FRAME, levels, coarse_levels)
        if fixed is not None:
            index = tiles.first_tile[fixed.speaker[job]] * WORDS + fixed.component[job]
            shift, fixed_weight = fixed.gain[job] + tiles.offset[fixed.speaker[job]], tiles.weight_cost[index]
            origin = fixed_weight + _fix(features, frame, exact, index, shift, cap, low, high, kept, coarse_kept)
            _shift(rows, 3 * index, gains, offset, shift, _THRESHOLD, levels, coarse_levels)
            lowest_thresholds(coarse_levels, low, high, lowest)
            count_savings(coarse_kept, low, high, tiles.least_channel_steps, savings)

        best, ceiling, groups = np.float32(np.inf), MOST, len(gains) // GAINS_AT_ONCE
        if found.component[job] != NO_START:
            winner, component, groups = 0, found.component[job], open_groups
            while gains[winner] != found.gain[job]:
                winner += 1
            best = _cost(tiles, first * WORDS + component, levels[winner], kept, cap) + fixed_weight
            ceiling = _ceiling(best - origin)
        # Otherwise, beginning at the last job's winner makes the best so far good from the outset.
        tile, group = component // WORDS % count, winner // GAINS_AT_ONCE % max(groups, 1)
        for _ in range(count):
            for _ in range(groups):
                if fixed is None:
                    is_open = screen_alone(tiles, first + tile, coarse_levels, group, cap, ceiling, bounds)
                else:
                    is_open = screen_beside(
                        tiles, first + tile, coarse_levels, group, lowest, coarse_kept, savings, cap, ceiling, bounds
                    )
                if is_open:
                    for place in range(len(bounds)):
                        keys[place] = np.int32(bounds[place]) * _PLACES + place
                    key = _least(keys)
                    while key // _PLACES <= ceiling:
                        place = key % _PLACES
                        keys[place] = _CHECKED
                        row, member = group * GAINS_AT_ONCE + place // WORDS, tile * WORDS + place % WORDS
                        cost = _cost(tiles, first * WORDS + member, levels[row], kept, cap) + fixed_weight
                        # Ties are broken by rule, so that the result doesn't depend on where the search began.
                        if cost < best or (cost == best and (-gains[row], member) < (-gains[winner], component)):
                            best, winner, component, ceiling = cost, row, member, _ceiling(cost - origin)
                        key = _least(keys)
                group = group + 1 if group + 1 < groups else 0
            tile = tile + 1 if tile + 1 < count else 0
        costs[job], found.component[job], found.gain[job] = best, component, gains[winner]


@kernel
def _ceiling(cost: float) -> int:
    """The highest bound, in steps, that a term as good as this can have."""
    return int(min(MOST, cost * STEPS_PER_COST + _FLOAT_ERROR_STEPS))


@kernel
def _least(values: Ints) -> int:
    """Unlike `min`, this loop is vectorised."""
    least: int = values[0]
    for index in range(len(values)):
        least = min(least, values[index])
    return least


@kernel
def _shift(
    table: Floats,
    source: int,
    gains: Floats,
    offset: np.float32,
    shift: np.float32,
    side: int,
    levels: Floats,
    coarse: Ints,
) -> None:
    """Write a row of dB plus `shift` on the searched model's level at each gain, as floats and doubled words."""
    for row in range(len(gains)):
        lowering = gains[row] + offset - shift
        for channel in range(CHANNELS):
            level = table[source, channel] - lowering
            steps = np.rint((level - np.float32(MIDDLE_DB)) * np.float32(STEPS_PER_DB))
            word = np.int32(min(max(steps, np.float32(-MOST)), np.float32(MOST - 1)))
            levels[row, side, channel], coarse[row, side, channel] = level, (word & 0xFFFF) * 0x10001


@kernel
def _fix(
    features: Floats,
    frame: int,
    exact: Floats,
    term: int,
    shift: np.float32,
    cap: np.float32,
    low: int,
    high: int,
    kept: Floats,
    coarse: Ints,
) -> np.float32:
    """Write each channel's cost under the fixed term, as floats and as doubled words. Returns the words' total."""
    total = np.float32(0)
    for channel in range(CHANNELS):
        z = (features[frame, channel] - exact[term, 0, channel] - shift) * exact[term, 1, channel]
        kept[channel] = min(z * z, cap) + exact[term, 2, channel]
    for channel in range(low, high):
        total += kept[channel]
    # Scaled down if need be, so that taking all of it away can't overflow.
    scale = min(np.float32(1), _MOST_FIXED_COST / total)
    for channel in range(CHANNELS):
        coarse[channel] = np.int32(np.ceil(kept[channel] * scale * np.float32(STEPS_PER_COST))) * 0x10001
    return total * scale


@kernel
def _cost(tiles: Tiles, component: int, levels: Floats, kept: Floats, cap: np.float32) -> np.float32:
    """−2 log π + Σ_d [min(z², λ) + log 2πσ², or `kept` where the fixed term has the larger mean]."""
    term, low, high = tiles.exact[component], tiles.low, tiles.high
    sums, zero, limit = splat(0.0), splat(0.0), splat(cap)
    for at in range(0, CHANNELS, LANES):
        mean, numbers = load(term, at), load(_CHANNEL_NUMBERS, at)
        z = (load(levels, at) - mean) * load(term, CHANNELS + at)
        own = where_less(z * z, limit, z * z, limit) + load(term, 2 * CHANNELS + at)
        costs = where_less(load(levels, CHANNELS + at), mean, own, load(kept, at))
        sums = sums + where_less(numbers, splat(low), zero, where_less(numbers, splat(high), costs, zero))
    total: np.float32 = tiles.weight_cost[component]
    for index in range(LANES):
        total += lane(sums, index)
    return total
