"""The best (component, gain) of a speaker's model for a frame, alone or beside a fixed term of another speaker.

Every term is screened by a bound that never overestimates its cost. Only the terms that could still be the best are
computed in floats, so the result is that of a plain search. A cost is −2 × a log likelihood.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.gmm.models import TILE, Tiles
from msid_core.gmm.screen import Screen, screen_speaker, set_frames, set_kept, set_thresholds
from msid_core.gmm.terms import Terms
from msid_core.parallel import CORES, share_out
from msid_core.simd import LANES, MOST, WORDS
from msid_core.simd.compiler import inlined_kernel, kernel
from msid_core.simd.lanes import load, splat, total, where_less
from msid_core.simd.words import at_most_bits, least_word, lesser, load_words, lowest_bit, splat_word
from msid_core.sound.channels import CHANNELS

_FEWEST_JOBS_IN_A_BATCH = 64
_MOST_JOBS_IN_A_BATCH = 1000
"""A few milliseconds of work, after which a search can be interrupted."""
_CASES_AT_ONCE = 1536
"""Jobs × gains. More would share the making of a table among more of them, but leave the cache."""
_NO_CAP = 1e30
"""Stands for λ = ∞, and is finite in float32."""
_FLOAT_ERROR_UNITS = 1
_CHANNEL_NUMBERS = np.arange(CHANNELS, dtype=np.float32)


class _Jobs(NamedTuple):
    """The arguments of `search`, and each job's best cost and term so far."""

    features: Floats
    frames: Ints
    gains: Floats
    cap: np.float32
    costs: Floats
    found: Terms


class _Beside(NamedTuple):
    """The fixed terms of the jobs in hand. A speaker alone is beside one that is too quiet to keep any channel."""

    costs: Floats
    """(jobs, 128)."""
    component: Ints
    """Among the whole bank's."""
    shift: Floats
    """dB, added to its means."""
    weight_cost: Floats
    rounding: Floats
    """Units, from `set_kept`."""


def search(
    features: Floats,
    frames: Ints,
    speakers: Ints,
    fixed: Terms | None,
    tiles: Tiles,
    cap: float,
    gains: Sequence[float],
) -> tuple[Floats, Terms]:
    """The log likelihood and the best term of each job: one of (jobs,) `frames` of `features`, and one of `speakers`.

    The jobs of one speaker share a table, so they should be together.
    """
    count = len(frames)
    if fixed:
        fixed = Terms._make(map(np.ascontiguousarray, fixed, (np.int32, np.int32, np.float32), strict=False))
    jobs = _Jobs(
        features=np.ascontiguousarray(features, np.float32),
        frames=np.ascontiguousarray(frames, np.int32),
        gains=np.array(gains, np.float32),
        cap=np.float32(min(cap, _NO_CAP)),
        costs=np.full(count, np.inf, np.float32),
        found=Terms(np.ascontiguousarray(speakers, np.int32), np.zeros(count, np.int32), np.zeros(count, np.float32)),
    )
    most_tiles = int(np.diff(tiles.first_tile).max())

    def search_batches(batches: Iterator[tuple[int, int]]) -> None:
        screen = Screen.empty(most_tiles, min(count, _CASES_AT_ONCE // len(gains)), len(gains), cap)
        for start, stop in batches:
            _search(jobs, fixed, tiles, screen, start, stop)

    rounds = math.ceil(count / (CORES * _MOST_JOBS_IN_A_BATCH))
    batches = min(rounds * CORES, math.ceil(count / _FEWEST_JOBS_IN_A_BATCH))
    share_out(search_batches, list(pairwise(np.linspace(0, count, batches + 1, dtype=int).tolist())))
    return -0.5 * jobs.costs - np.float32((2 if fixed else 1) * np.log(len(gains))), jobs.found


@kernel
def _search(jobs: _Jobs, fixed: Terms | None, tiles: Tiles, screen: Screen, start: int, end: int) -> None:
    most, speakers = len(screen.kept), jobs.found.speaker
    beside = _Beside(
        costs=np.zeros((most, CHANNELS), np.float32),
        component=np.zeros(most, np.int64),
        shift=np.full(most, -np.inf, np.float32),
        weight_cost=np.zeros(most, np.float32),
        rounding=np.zeros(most, np.float32),
    )
    while start < end:
        speaker, stop = speakers[start], start + 1
        while stop < min(end, start + most) and speakers[stop] == speaker:
            stop += 1
        lowerings = jobs.gains + tiles.offset[speaker]
        set_frames(screen, jobs.features, jobs.frames[start:stop], lowerings)
        if fixed is not None:
            _fix(jobs, fixed, tiles, start, stop, beside)
            set_kept(screen, tiles, beside.costs[: stop - start], beside.rounding)
            set_thresholds(screen, tiles, beside.component[: stop - start], beside.shift, lowerings)
        screen_speaker(screen, tiles, speaker, stop - start, len(lowerings), fixed is not None)
        _find_best(jobs, beside, tiles, screen, start, stop)
        start = stop


@kernel
def _fix(jobs: _Jobs, fixed: Terms, tiles: Tiles, start: int, stop: int, beside: _Beside) -> None:
    features, exact, costs, cap = jobs.features, tiles.exact, beside.costs, jobs.cap
    for job in range(start, stop):
        place, frame, speaker = job - start, jobs.frames[job], fixed.speaker[job]
        term = tiles.first_tile[speaker] * TILE + fixed.component[job]
        shift = fixed.gain[job] + tiles.offset[speaker]
        beside.component[place], beside.shift[place] = term, shift
        beside.weight_cost[place] = tiles.weight_cost[term]
        for channel in range(CHANNELS):
            z = (features[frame, channel] - exact[term, 0, channel] - shift) * exact[term, 1, channel]
            costs[place, channel] = min(z * z, cap) + exact[term, 2, channel]


@kernel
def _find_best(jobs: _Jobs, beside: _Beside, tiles: Tiles, screen: Screen, start: int, stop: int) -> None:
    """The lowest bound's term is computed first, since its cost rules out nearly all the others."""
    speaker = jobs.found.speaker[start]
    tile_count = tiles.first_tile[speaker + 1] - tiles.first_tile[speaker]
    terms, tile_size = len(jobs.gains) * TILE, screen.bounds.shape[1] * TILE
    for place in range(stop - start):
        lowest = splat_word(MOST)
        for tile in range(tile_count):
            for at in range(0, terms, WORDS):
                lowest = lesser(lowest, load_words(screen.bounds, tile * tile_size + place * terms + at))
        ceiling = least_word(lowest)
        for _ in range(2):
            limit = splat_word(ceiling)
            for tile in range(tile_count):
                for at in range(0, terms, WORDS):
                    bits = at_most_bits(load_words(screen.bounds, tile * tile_size + place * terms + at), limit)
                    while bits:
                        row, member = divmod(at + lowest_bit(bits), TILE)
                        bits &= bits - 1
                        case = place * len(jobs.gains) + row
                        if screen.bounds[tile, case, member] <= ceiling:
                            screen.bounds[tile, case, member] = MOST
                            _try_term(jobs, start + place, tiles, tile * TILE + member, jobs.gains[row], beside, place)
                            ceiling = _ceiling(jobs.costs[start + place], tiles, screen, beside, place)


@inlined_kernel
def _ceiling(cost: np.float32, tiles: Tiles, screen: Screen, beside: _Beside, place: int) -> int:
    """The highest bound that a term as good as this can have."""
    origin = tiles.least_channel_cost * (tiles.high - tiles.low) + beside.weight_cost[place]
    return int(min(MOST - 1, (cost - origin) * screen.units_per_cost + beside.rounding[place] + _FLOAT_ERROR_UNITS))


@inlined_kernel
def _try_term(
    jobs: _Jobs, job: int, tiles: Tiles, component: int, gain: np.float32, beside: _Beside, place: int
) -> None:
    """Keep the term if it is the job's best so far. Ties go by rule, so that the order of trying doesn't matter."""
    found, best = jobs.found, jobs.costs[job]
    speaker = found.speaker[job]
    in_bank = tiles.first_tile[speaker] * TILE + component
    cost = _cost(jobs, job, tiles, in_bank, gain + tiles.offset[speaker], beside, place)
    if cost < best or (cost == best and (-gain, component) < (-found.gain[job], found.component[job])):
        jobs.costs[job], found.component[job], found.gain[job] = cost, component, gain


@inlined_kernel
def _cost(
    jobs: _Jobs, job: int, tiles: Tiles, component: int, lowering: np.float32, beside: _Beside, place: int
) -> np.float32:
    """−2 log π + Σ_d [min(z², λ) + log 2πσ², or the fixed term's cost where that has the larger mean]."""
    exact, frame = tiles.exact, jobs.frames[job] * CHANNELS
    term, fixed_term = component * 3 * CHANNELS, beside.component[place] * 3 * CHANNELS
    low, high, cap = splat(tiles.low), splat(tiles.high), splat(jobs.cap)
    sums = zero = splat(0.0)
    for at in range(0, CHANNELS, LANES):
        mean, numbers = load(exact, term + at), load(_CHANNEL_NUMBERS, at)
        z = (load(jobs.features, frame + at) - splat(lowering) - mean) * load(exact, term + CHANNELS + at)
        own = where_less(z * z, cap, z * z, cap) + load(exact, term + 2 * CHANNELS + at)
        threshold = load(exact, fixed_term + at) - splat(lowering - beside.shift[place])
        costs = where_less(threshold, mean, own, load(beside.costs, place * CHANNELS + at))
        sums = sums + where_less(numbers, low, zero, where_less(numbers, high, costs, zero))
    cost: np.float32 = total(sums) + tiles.weight_cost[component] + beside.weight_cost[place]
    return cost
