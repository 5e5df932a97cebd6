"""From a stretch's shares to the chances of each kind of answer."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from msid_core.answers.judgement import Verdict
from msid_core.arrays import Floats, softmax
from msid_core.methods.refined.shares import DOUBT, Heard, Support

CUES = 32

_MOST_CONFIDENT = 0.999
_PARTIAL_WARINESS, _LONE_WARINESS = 0.5, 0.7
_TRUST_IN_MEMBERS, _TRUST_IN_STRANGERS = 1.15, 0.5
"""Powers on the odds. The calibration met a network that was not yet finished, and only made-up strangers."""
_ODDS_FOR_MEMBERS = 2.0
"""The trials' rooms, noise and narrow bands are harder than most real sound."""
_TURN_FRAMES = 50
_USUAL_FRAMES, _LONGEST_FRAMES = 150, 600
"""The calibration has no longer clips, and more of the same voices adds little."""


class Outcome(IntEnum):
    """Who is really there, and whether the reading names them."""

    TOGETHER = 0
    IN_TURN = 1
    TWO_MISNAMED = 2
    ALONE = 3
    TWICE = 4
    """One voice over itself, as in the SSC's same-talker files."""
    ONE_MISNAMED = 5
    PARTIAL = 6
    PARTIAL_MISNAMED = 7
    UNKNOWN = 8


_RIGHT_WHEN = {
    "two": [Outcome.TOGETHER, Outcome.IN_TURN],
    "one": [Outcome.ALONE, Outcome.TWICE],
    "partial": [Outcome.PARTIAL],
    "unknown": [Outcome.UNKNOWN],
}


class Calibration(NamedTuple):
    weights: Floats
    """(CUES, outcomes)."""
    wariness: float
    """Log odds added for a stranger."""
    lean_to_alone: float
    """Log odds added for a lone talker against two."""


class Reading(NamedTuple):
    pair: tuple[int, int]
    """The one with more support first; the same speaker twice in a bank of one."""
    cues: Floats
    """(CUES,)."""
    coverage: float
    """The share of the bank's band that the stretch covers."""


def read(heard: Heard, support: Support, pair: tuple[int, int], frames: int, coverage: float) -> Reading:
    """The cues to whether `pair` is who speaks in a stretch of so many active frames."""
    shares, overlap = heard.shares, np.clip(heard.overlap.mean(), DOUBT, 1 - DOUBT)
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
            1 - coverage,
            np.log(overlap / (1 - overlap)),
            _sustained(second.reshape(len(shares), -1).mean(axis=1), frames),
        ]
    )
    return Reading(pair, np.concatenate([cues, cues * np.log(min(frames, _LONGEST_FRAMES) / _USUAL_FRAMES)]), coverage)


def _sustained(share: Floats, frames: int) -> float:
    """High when a (rows,) share, spread over so many frames, fills a whole turn and isn't scattered."""
    rows = max(1, min(len(share), _TURN_FRAMES * len(share) // frames))
    return float(np.sqrt(np.mean(np.convolve(share, np.ones(rows) / rows, "valid") ** 4)))


class Chances:
    """Of each outcome, given a reading."""

    def __init__(self, reading: Reading, calibration: Calibration) -> None:
        # A narrow band leaves the members less clear too, so wariness would turn them all away.
        self._wariness = calibration.wariness * max(0, 2 * reading.coverage - 1) ** 2
        self._lean_to_alone = calibration.lean_to_alone
        logs = reading.cues @ calibration.weights
        # With no second voice to blur it, a member is clear, so a lone voice that is in doubt is likelier a stranger's.
        alone = softmax(logs[: Outcome.PARTIAL])[Outcome.ALONE]
        logs[Outcome.UNKNOWN] += self._wariness * (1 + _LONE_WARINESS * alone)
        self._of = softmax(logs) + 1e-30

    @property
    def one_over_two(self) -> float:
        """Log odds that the reading's first speaker is the only one."""
        one = self._of[Outcome.ALONE] * math.exp(self._lean_to_alone) + self._of[Outcome.TWICE]
        return float(np.log(one / self._of[: Outcome.ALONE].sum()))

    def verdict(self, best: tuple[int, int]) -> Verdict:
        known, partial, unknown = np.add.reduceat(self._of, [0, Outcome.PARTIAL, Outcome.UNKNOWN])
        if unknown > max(known, partial):
            return "unknown"
        if partial * self._partial_boost > known:
            return "partial"
        return "one" if best[0] == best[1] else "two"

    def confidence(self, verdict: Verdict) -> float:
        chance = min(float(self._of[_RIGHT_WHEN[verdict]].sum()), _MOST_CONFIDENT)
        odds = chance / (1 - chance) * (self._partial_boost if verdict == "partial" else 1)
        if verdict in ("one", "two"):
            odds = _ODDS_FOR_MEMBERS * odds**_TRUST_IN_MEMBERS
        elif odds > 1:
            odds **= _TRUST_IN_STRANGERS
        return min(odds / (1 + odds), _MOST_CONFIDENT)

    @property
    def _partial_boost(self) -> float:
        return math.exp(_PARTIAL_WARINESS * self._wariness)
