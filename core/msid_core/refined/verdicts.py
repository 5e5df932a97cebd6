"""From a stretch's shares to the chances of each kind of answer."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, softmax
from msid_core.refined.shares import DOUBT, Support
from msid_core.scoring.method import Verdict

CUES = 26

_MOST_CONFIDENT = 0.999
_USUAL_FRAMES, _LONGEST_FRAMES = 150, 600
"""The calibration has no longer clips, and more of the same voices adds little."""


class Outcome(IntEnum):
    """Who is really there, and whether the reading names them."""

    TWO = 0
    TWO_MISNAMED = 1
    ONE = 2
    ONE_MISNAMED = 3
    PARTIAL = 4
    PARTIAL_MISNAMED = 5
    UNKNOWN = 6


class Reading(NamedTuple):
    pair: tuple[int, int]
    """The one with more support first; the same speaker twice in a bank of one."""
    cues: Floats
    """(CUES,)."""


def read(shares: Floats, support: Support, pair: tuple[int, int], frames: int) -> Reading:
    """The cues to whether `pair` is who speaks in a stretch of so many active frames."""
    stranger = shares[..., -1].ravel()
    held = shares[..., list(pair)].reshape(-1, 2).T
    with_stranger = np.log(held + stranger + DOUBT).mean(axis=1)
    if with_stranger[1] > with_stranger[0]:
        pair, held = (pair[1], pair[0]), held[::-1]
    first, second = held[0], held[1] * (pair[0] != pair[1])
    alone, together = support.of((pair[0], pair[0])), support.of(pair)
    lead = support.lead(pair)
    cues = np.array(
        [
            1,
            together,
            np.sqrt(max(0, together - alone)),
            np.sign(lead) * np.sqrt(min(abs(lead), 1)),
            np.log(first + DOUBT).mean(),
            np.log(first + second + DOUBT).mean(),
            np.log(stranger + DOUBT).mean(),
            with_stranger.max(),
            *np.sqrt([(share**power).mean() for share, power in ((first, 4), (second, 4), (stranger, 4))]),
            np.sqrt(second.mean()),
            np.sqrt(stranger.mean()),
        ]
    )
    return Reading(pair, np.concatenate([cues, cues * np.log(min(frames, _LONGEST_FRAMES) / _USUAL_FRAMES)]))


class Chances:
    """Of each outcome, given a reading and the calibration's (CUES, outcomes) weights."""

    def __init__(self, reading: Reading, weights: Floats) -> None:
        self._of = softmax(reading.cues @ weights) + 1e-30

    @property
    def one_over_two(self) -> float:
        """Log odds that the reading's first speaker is the only one."""
        return float(np.log(self._of[Outcome.ONE] / (self._of[Outcome.TWO] + self._of[Outcome.TWO_MISNAMED])))

    def verdict(self, best: tuple[int, int]) -> Verdict:
        known, partial, unknown = np.add.reduceat(self._of, [0, Outcome.PARTIAL, Outcome.UNKNOWN])
        if known >= max(partial, unknown):
            return "one" if best[0] == best[1] else "two"
        return "partial" if partial > unknown else "unknown"

    def confidence(self, verdict: Verdict) -> float:
        chance = min(float(self._of[Outcome[verdict.upper()]]), _MOST_CONFIDENT)
        if verdict in ("one", "two"):
            return chance
        # The calibration met only made-up strangers, so odds that rest on them count for half.
        return min(chance, 1 / (1 + math.sqrt(1 / chance - 1)))
