"""The values that the sliders stop at."""

import math
from collections.abc import Sequence

from msid_core import limits
from msid_core.explain.pictures import HIGHEST_GAMMA
from msid_core.parameters import MAX_BIAS

LAMBDAS = (
    *(step / 4 for step in range(2, 40)),
    *(step / 2 for step in range(20, 30)),
    *range(15, 30),
    *(35, 40, 50, 70, 100, math.inf),
)
BIASES = tuple(step / 2 for step in range(-2 * int(MAX_BIAS), 2 * int(MAX_BIAS) + 1))

_DECADE = (1, 0.8, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.12)
"""Round numbers that are nearly even on a log scale."""
GAMMAS = (
    *(0, 0.1, 0.12, 0.15),
    *(step / 20 for step in range(4, 18)),
    0.88,
    *sorted({round(1 - step / 10**nines, 6) for nines in range(1, 6) for step in _DECADE} | {HIGHEST_GAMMA}),
)
"""Nearly even in log odds."""

_LOWEST_GAIN_DB = -24
_HIGHEST_GAIN_DB = 18
_USUAL_STEP_DB = 3


def gain_stops(gains: Sequence[float]) -> list[float]:
    """The gains, rising, continued outwards at their outer steps. Any run of these is a gain set."""
    stops = sorted(gains)
    step_down = stops[1] - stops[0] if len(stops) > 1 else _USUAL_STEP_DB
    step_up = stops[-1] - stops[-2] if len(stops) > 1 else _USUAL_STEP_DB
    for _ in range(limits.MAX_GAINS):
        if len(stops) < limits.MAX_GAINS and (lower := round(stops[0] - step_down, 6)) >= _LOWEST_GAIN_DB:
            stops.insert(0, lower)
        if len(stops) < limits.MAX_GAINS and (higher := round(stops[-1] + step_up, 6)) <= _HIGHEST_GAIN_DB:
            stops.append(higher)
    return stops


def nearest(values: Sequence[float], value: float) -> int:
    return min(range(len(values)), key=lambda at: (values[at] != value, abs(values[at] - value)))


def with_nearer_end_at(low: int, high: int, position: int) -> tuple[int, int]:
    """The range that a click gives."""
    return (position, high) if position - low <= high - position else (low, position)
