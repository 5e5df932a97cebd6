"""Lower bounds on the costs of a tile's 32 components at three gains, in 16-bit arithmetic.

`levels` is (gains, 2, 128) doubled words: the frame, and the mean above which a component takes a channel from the
fixed term. The proof that no bound is too high is under "The 16-bit screen" in docs/method.md.
"""

from typing import Any

import numpy as np

from msid_core.arrays import Ints
from msid_core.gmm.models import STEPS_PER_COST, Tiles
from msid_core.simd import MOST, WORDS
from msid_core.simd.compiler import kernel
from msid_core.simd.int16 import (
    at_most_bits,
    high_product,
    less,
    lesser,
    load_doubled,
    load_words,
    lowest_bit,
    saturated_sum,
    splat_word,
    store_words,
)
from msid_core.sound.channels import CHANNELS

GAINS_AT_ONCE = 3

BLOCKS = CHANNELS // WORDS
"""Beside a fixed term, channels are taken a vector at a time."""

_CHANNELS_TO_FIRST_CHECK = 48
"""A tile's partial sums are first compared with the ceiling after this many channels."""
_CHANNELS_PER_CHECK = 16
"""And again after every so many more."""
_ROW = 2 * CHANNELS


@kernel
def screen_alone(
    tiles: Tiles, tile: int, levels: Ints, group: int, cap: np.float32, ceiling: int, bounds: Ints
) -> bool:
    """Write the bounds for one speaker. False, as early as possible, when all are above the ceiling."""
    coarse, limit = tiles.coarse, splat_word(min(MOST, cap * STEPS_PER_COST))
    a = b = c = load_words(tiles.coarse_base, tile * WORDS)
    start, stop = tiles.low, min(tiles.high, tiles.low + _CHANNELS_TO_FIRST_CHECK)
    while start < tiles.high:
        for channel in range(start, stop):
            cell, at = (tile * CHANNELS + channel) * 3 * WORDS, group * GAINS_AT_ONCE * _ROW + channel
            mean, precision = load_words(coarse, cell), load_words(coarse, cell + WORDS)
            a = saturated_sum(a, _square(load_doubled(levels, at) - mean, precision, limit))
            b = saturated_sum(b, _square(load_doubled(levels, at + _ROW) - mean, precision, limit))
            c = saturated_sum(c, _square(load_doubled(levels, at + 2 * _ROW) - mean, precision, limit))
        if not at_most_bits(lesser(lesser(a, b), c), splat_word(ceiling)):
            return False
        start, stop = stop, min(tiles.high, stop + _CHANNELS_PER_CHECK)
    _store(bounds, a, b, c)
    return True


@kernel
def screen_beside(
    tiles: Tiles,
    tile: int,
    levels: Ints,
    group: int,
    lowest: Ints,
    kept: Ints,
    savings: Ints,
    cap: np.float32,
    ceiling: int,
    bounds: Ints,
) -> bool:
    """The same beside a fixed term whose (128,) costs are `kept`. The bounds count from that term's total."""
    coarse, limit, first = tiles.coarse, splat_word(min(MOST, cap * STEPS_PER_COST)), group * GAINS_AT_ONCE * _ROW
    a = b = c = load_words(tiles.coarse_weight, tile * WORDS)
    for start in range(0, tiles.high, WORDS):
        # Only the channels that some component of the tile can take.
        highest = load_words(tiles.highest_means, tile * CHANNELS + start)
        bits = at_most_bits(load_words(lowest, group * CHANNELS + start), highest)
        while bits:
            channel = start + lowest_bit(bits)
            bits &= bits - 1
            cell, at = (tile * CHANNELS + channel) * 3 * WORDS, first + channel
            mean, precision = load_words(coarse, cell), load_words(coarse, cell + WORDS)
            change = load_words(coarse, cell + 2 * WORDS) - load_doubled(kept, channel)
            a = saturated_sum(a, _change_if_taken(levels, at, mean, precision, change, limit))
            b = saturated_sum(b, _change_if_taken(levels, at + _ROW, mean, precision, change, limit))
            c = saturated_sum(c, _change_if_taken(levels, at + 2 * _ROW, mean, precision, change, limit))
        if not at_most_bits(lesser(lesser(a, b), c), splat_word(min(MOST, ceiling + savings[start // WORDS + 1]))):
            return False
    _store(bounds, a, b, c)
    return True


@kernel
def lowest_thresholds(levels: Ints, low: int, high: int, lowest: Ints) -> None:
    """Write (groups, 128) words: the least mean that can take each channel at any of a group's gains."""
    for group in range(len(lowest)):
        row = group * GAINS_AT_ONCE
        for channel in range(CHANNELS):
            # Doubled words are in the same order as their upper halves.
            least = min(levels[row, 1, channel], levels[row + 1, 1, channel], levels[row + 2, 1, channel]) >> 16
            lowest[group, channel] = least if low <= channel < high else MOST


@kernel
def count_savings(kept: Ints, low: int, high: int, least_steps: int, savings: Ints) -> None:
    """Write, for each block, the most that taking its channels and all later ones could lower a cost by."""
    for block in range(BLOCKS - 1, -1, -1):
        total = 0
        for channel in range(block * WORDS, (block + 1) * WORDS):
            total += max(0, (kept[channel] & 0xFFFF) - least_steps) * (low <= channel < high)
        savings[block] = savings[block + 1] + total


@kernel
def _square(distance: Any, precision: Any, limit: Any) -> Any:
    """min(z², λ). A distance that has wrapped around is only shorter."""
    return lesser(high_product(high_product(distance, distance), precision), limit)


@kernel
def _change_if_taken(levels: Ints, at: int, mean: Any, precision: Any, change: Any, limit: Any) -> Any:
    """Where two means round alike, the cheaper source gets the channel."""
    total = _square(load_doubled(levels, at) - mean, precision, limit) + change
    return total & less(load_doubled(levels, at + CHANNELS), mean - less(total, splat_word(0)))


@kernel
def _store(bounds: Ints, a: Any, b: Any, c: Any) -> None:
    store_words(bounds, 0, a)
    store_words(bounds, WORDS, b)
    store_words(bounds, 2 * WORDS, c)
