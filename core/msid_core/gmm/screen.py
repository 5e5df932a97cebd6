"""Lower bounds on the costs of all of a speaker's terms, for many frames at once, by table lookup.

A channel's cost depends only on the frame's level there. So it is tabulated, a byte for each component at each of
64 levels, and a bound is a sum of rows. The proof that no bound is too high is under "The screen" in docs/method.md.

A *case* is one job at one gain. Costs are in *units*, and count from `Tiles.least_channel_cost`. In a vector of bytes,
each word holds a component of the tile's first half and, above it, one of the second half.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.gmm.models import LOWEST_DB, STEPS_PER_COST, STEPS_PER_DB, STEPS_PER_INVERSE_DB, TILE, Tiles
from msid_core.simd import MOST, WORDS, aligned_empty
from msid_core.simd.compiler import inlined_kernel, kernel
from msid_core.simd.words import (
    byte_difference,
    byte_less,
    excess,
    high_product,
    lesser,
    load_one_byte,
    load_words,
    saturated_sum,
    splat_word,
    store_words,
    where_byte_less,
)
from msid_core.sound.channels import CHANNELS

_TOP_BITS = 10
"""A word shifted down by this is the row for a level, or a channel's cost in units."""
_FINE = 1 << _TOP_BITS
_LEVELS = (MOST + 1) // _FINE
_MOST_UNITS = MOST // _FINE
_SUMMED_IN_BYTES = 4
"""So many channels' costs can't overflow a byte."""
_PADDED_LEVELS = _LEVELS + 9
"""A power of two would put every channel's usual levels in the same sets of the cache."""
_BLOCK = 32
"""The channels whose table is in the cache at once."""
_HIGHEST_CAP = 24
_USUAL_SPREAD_COST = 4
"""A channel's units reach to the cap, or `_HIGHEST_CAP`, plus this much for log 2πσ²."""
_ROUNDING_STEPS = 2
_HIGHEST_MEAN = 254
"""As an unsigned byte, with room to add 1."""


class Screen(NamedTuple):
    """One core's arrays, for some jobs of one speaker."""

    units_per_cost: np.float32
    most_z: int
    """√λ, on the scale whose square is in 1024ths of a unit."""
    levels: Ints
    """(cases, 128): the table's row for the frame."""
    span: Ints
    """(2, 128): the lowest and the highest of those."""
    thresholds: Ints
    """(cases, 128): the fixed term's mean, above which a component takes the channel."""
    kept: Ints
    """(jobs, 128): the fixed term's costs."""
    scaled: Ints
    """(3, TILE): one channel of `Tiles.coarse`, on the scale of `most_z`."""
    table: Ints
    """(block, levels) vectors of bytes."""
    means: Ints
    """(block,) vectors of bytes, on the scale of `thresholds`."""
    bounds: Ints
    """(tiles, cases, TILE)."""

    @classmethod
    def empty(cls, tiles: int, jobs: int, gains: int, cap: float) -> Screen:
        units_per_cost = _MOST_UNITS / (min(cap, _HIGHEST_CAP) + _USUAL_SPREAD_COST)
        return cls(
            units_per_cost=np.float32(units_per_cost),
            most_z=int(math.sqrt(min(MOST, cap * units_per_cost * _FINE))),
            levels=aligned_empty((jobs * gains, CHANNELS), np.uint8),
            span=aligned_empty((2, CHANNELS), np.uint8),
            thresholds=aligned_empty((jobs * gains, CHANNELS), np.int8),
            kept=aligned_empty((jobs, CHANNELS), np.int8),
            scaled=aligned_empty((3, TILE), np.uint16),
            table=aligned_empty((_BLOCK, _PADDED_LEVELS, WORDS), np.uint16),
            means=aligned_empty((_BLOCK, WORDS), np.uint16),
            bounds=aligned_empty((tiles, jobs * gains, TILE), np.uint16),
        )


@kernel
def set_frames(screen: Screen, features: Floats, frames: Ints, lowerings: Floats) -> None:
    """Write `levels` and `span`. At each gain, a frame less one of (gains,) `lowerings` is on the model's level."""
    levels, span = screen.levels, screen.span
    span[0], span[1] = _LEVELS, 0
    case = 0
    for frame in frames:
        for lowering in lowerings:
            for channel in range(CHANNELS):
                levels[case, channel] = _word(features[frame, channel] - lowering) >> _TOP_BITS
            for at in range(0, CHANNELS, 2 * WORDS):
                row = load_words(levels, case * CHANNELS + at)
                lowest, highest = load_words(span, at), load_words(span, CHANNELS + at)
                store_words(span, at, where_byte_less(row, lowest, row, lowest))
                store_words(span, CHANNELS + at, where_byte_less(highest, row, row, highest))
            case += 1


@kernel
def set_thresholds(screen: Screen, tiles: Tiles, components: Ints, shifts: Floats, lowerings: Floats) -> None:
    """From each job's fixed component, and the dB added to its means."""
    thresholds, exact = screen.thresholds, tiles.exact
    case = 0
    for job, component in enumerate(components):
        for lowering in lowerings:
            lowered = lowering - shifts[job]
            for channel in range(CHANNELS):
                mean = _word(exact[component, 0, channel] - lowered) >> 8
                thresholds[case, channel] = min(mean, _HIGHEST_MEAN) - 128
            case += 1


@kernel
def set_kept(screen: Screen, tiles: Tiles, costs: Floats, roundings: Floats) -> None:
    """Round the fixed terms' (jobs, 128) costs up. `roundings` gets what that may add to each job's bounds."""
    kept, scale, least = screen.kept, screen.units_per_cost, tiles.least_channel_cost
    for job in range(len(costs)):
        rounding: Any = 0  # Only a sum of integers is vectorised.
        for channel in range(CHANNELS):
            is_scored = np.float32(tiles.low <= channel < tiles.high)
            units = min((costs[job, channel] - least) * scale, np.float32(_MOST_UNITS)) * is_scored
            kept[job, channel] = np.int32(np.ceil(units))
            rounding += np.int32(np.ceil((np.ceil(units) - units) * np.float32(_FINE)))
        roundings[job] = rounding / _FINE


@kernel
def screen_speaker(screen: Screen, tiles: Tiles, speaker: int, jobs: int, gains: int, is_beside: bool) -> None:
    """Write `bounds`."""
    bounds = screen.bounds
    low = tiles.low // _SUMMED_IN_BYTES * _SUMMED_IN_BYTES
    for place, tile in enumerate(range(tiles.first_tile[speaker], tiles.first_tile[speaker + 1])):
        first = place * bounds.shape[1] * TILE
        for member in range(TILE):
            bounds[place, 0, member] = min(tiles.weight_cost[tile * TILE + member] * screen.units_per_cost, MOST)
        for at in range(TILE, jobs * gains * TILE, WORDS):
            store_words(bounds, first + at, load_words(bounds, first + at % TILE))
        for start in range(low, tiles.high, _BLOCK):
            groups = -(-min(_BLOCK, tiles.high - start) // _SUMMED_IN_BYTES)
            for row in range(groups * _SUMMED_IN_BYTES):
                _tabulate(screen, tiles, tile, start + row, row)
            for job in range(jobs):
                for case in range(job * gains, (job + 1) * gains):
                    _add_block(screen, job, case, start, groups, is_beside, first + case * TILE)


@inlined_kernel
def _add_block(screen: Screen, job: int, case: int, start: int, groups: int, is_beside: bool, at: int) -> None:
    """Add the costs of the table's channels to the bounds at a flat offset."""
    both = upper = splat_word(0)
    for group in range(groups):
        total = splat_word(0)
        for step in range(_SUMMED_IN_BYTES):
            row = group * _SUMMED_IN_BYTES + step
            level = screen.levels[np.uint64(case), np.uint64(start + row)]
            cost = load_words(screen.table, (row * _PADDED_LEVELS + level) * WORDS)
            if is_beside:
                kept = load_one_byte(screen.kept, job * CHANNELS + start + row)
                threshold = load_one_byte(screen.thresholds, case * CHANNELS + start + row)
                # Where the two means round alike, the cheaper source gets the channel.
                mean = byte_difference(load_words(screen.means, row * WORDS), byte_less(cost, kept))
                cost = where_byte_less(threshold, mean, cost, kept)
            total = total + cost
        both = both + total
        upper = upper + (total >> splat_word(8))
    lower = both - (upper << splat_word(8))
    store_words(screen.bounds, at, saturated_sum(load_words(screen.bounds, at), lower))
    store_words(screen.bounds, at + WORDS, saturated_sum(load_words(screen.bounds, at + WORDS), upper))


@inlined_kernel
def _tabulate(screen: Screen, tiles: Tiles, tile: int, channel: int, row: int) -> None:
    """Write one channel's `table` and `means`. Outside the band every cost is 0."""
    coarse, scaled, at = tiles.coarse, screen.scaled, (tile * CHANNELS + channel) * 3 * TILE
    fine = screen.units_per_cost * _FINE * (tiles.low <= channel < tiles.high)
    z_scale = splat_word(np.uint16(np.sqrt(fine) * (MOST + 1) ** 2 / STEPS_PER_INVERSE_DB / STEPS_PER_DB))
    cost_scale = splat_word(np.uint16(fine * (MOST + 1) / STEPS_PER_COST))
    for half in range(0, TILE, WORDS):
        store_words(scaled, half, load_words(coarse, at + half))
        store_words(scaled, TILE + half, high_product(load_words(coarse, at + TILE + half), z_scale))
        store_words(scaled, 2 * TILE + half, high_product(load_words(coarse, at + 2 * TILE + half), cost_scale))
    byte, highest = splat_word(8), splat_word(_HIGHEST_MEAN)
    lower, upper = lesser(load_words(scaled, 0) >> byte, highest), lesser(load_words(scaled, WORDS) >> byte, highest)
    store_words(screen.means, row * WORDS, byte_difference(lower + (upper << byte), splat_word(0x8080)))
    for level in range(screen.span[0, channel], screen.span[1, channel] + 1):
        bottom = splat_word(max(0, level * _FINE - _ROUNDING_STEPS))
        top = splat_word(min(MOST, (level + 1) * _FINE + _ROUNDING_STEPS))
        lower, upper = _least_cost(screen, 0, bottom, top), _least_cost(screen, WORDS, bottom, top)
        store_words(screen.table, (row * _PADDED_LEVELS + level) * WORDS, lower + (upper << byte))


@inlined_kernel
def _least_cost(screen: Screen, half: int, bottom: Any, top: Any) -> Any:
    """Of any level from `bottom` to `top`, for half of the tile."""
    mean = load_words(screen.scaled, half)
    distance = excess(mean, top) + excess(bottom, mean)
    z = lesser(high_product(distance, load_words(screen.scaled, TILE + half)), splat_word(screen.most_z))
    return saturated_sum(z * z, load_words(screen.scaled, 2 * TILE + half)) >> splat_word(_TOP_BITS)


@inlined_kernel
def _word(level: np.float32) -> Any:
    return np.int32(min(max((level - LOWEST_DB) * STEPS_PER_DB, np.float32(0)), np.float32(MOST)))
