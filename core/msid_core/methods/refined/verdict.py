"""The fitted part of the refined method's answer to a clip. `python -m training.fit_verdict` writes its numbers."""

import json
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, softmax
from msid_core.networks.fitted import fitted_file
from msid_core.parameters import Parameters
from msid_core.timelines.summary import Verdict

WEIGHTS = "weights"
COMPOSITE = "composite"

_BRIEF_SECONDS = 20
_LONG_SECONDS = 150
_ABSENT_COST = 0.15
"""What naming someone who isn't there costs, beyond not being right. In the trials, more loses too many right pairs."""


class Hypothesis(IntEnum):
    """Who is really there, in terms of the best pair. Its first member is the one with more support."""

    TWO = 0
    FIRST_ALONE = 1
    FIRST_AND_STRANGER = 2
    SECOND_AND_STRANGER = 3
    STRANGERS = 4
    FIRST_AND_OTHER_MEMBER = 5
    OTHER = 6
    """This and the one before are never the answer, and lower the confidence."""


class _Cast(NamedTuple):
    verdict: Verdict | None
    has_first: bool
    has_second: bool
    has_stranger: bool
    is_two_talkers: bool


CASTS = {
    Hypothesis.TWO: _Cast("two", True, True, False, True),
    Hypothesis.FIRST_ALONE: _Cast("one", True, False, False, False),
    Hypothesis.FIRST_AND_STRANGER: _Cast("partial", True, False, True, True),
    Hypothesis.SECOND_AND_STRANGER: _Cast("partial", False, True, True, True),
    Hypothesis.STRANGERS: _Cast("unknown", False, False, True, False),
    Hypothesis.FIRST_AND_OTHER_MEMBER: _Cast(None, True, False, False, True),
    Hypothesis.OTHER: _Cast(None, False, False, False, False),
}
_HAS_STRANGER = np.array([cast.has_stranger for cast in CASTS.values()])
IS_TWO_TALKERS = np.array([cast.is_two_talkers for cast in CASTS.values()])
_NAMES_SOMEONE_ABSENT = np.array(
    [
        [said.has_first > true.has_first or said.has_second > true.has_second for true in CASTS.values()]
        for said in CASTS.values()
    ]
)
"""(said, true)."""


class Weights(NamedTuple):
    """How the systems' evidence is combined."""

    ratio_of_profile: float
    """A step's log likelihood ratio is a weighted sum of the profile's ratio,"""
    ratio_of_classifier: float
    """the classifier's log share,"""
    ratio_of_log_speakers: float
    """the log of the bank's size,"""
    ratio_offset: float
    """and this."""
    pair_when_brief: dict[str, float]
    """A pair's score is a weighted sum of `Support.of`, and of its `COMPOSITE` log likelihood for each channel."""
    pair_when_long: dict[str, float]
    """The same for long enrolments, whose classifier deserves more trust."""

    def of_pairs(self, enrolment_seconds: float) -> dict[str, float]:
        share = long_share(enrolment_seconds)
        brief, long = self.pair_when_brief, self.pair_when_long
        return {name: (1 - share) * brief[name] + share * long[name] for name in brief}


def long_share(enrolment_seconds: float) -> float:
    """How far that lies from a brief enrolment towards a long one, from 0 to 1."""
    return float(np.interp(np.log1p(enrolment_seconds), np.log([_BRIEF_SECONDS, _LONG_SECONDS]), (0, 1)))


def evidence_name(has_classifier: bool) -> str:
    return "classifier" if has_classifier else "profiles"


@cache
def fitted_weights(has_classifier: bool) -> Weights:
    return Weights(**json.loads(fitted_file(WEIGHTS).read_bytes())[evidence_name(has_classifier)])


def verdict_network(has_classifier: bool) -> str:
    return f"verdict-by-{evidence_name(has_classifier)}"


def with_priors(logits: Floats, parameters: Parameters, is_pair: bool) -> Floats:
    """(hypotheses,): the network's logits under the user's biases, without those that can't be."""
    logits = np.add(logits, parameters.second_talker_bias * IS_TWO_TALKERS + parameters.unknown_bias * _HAS_STRANGER)
    if not parameters.strangers:
        logits[_HAS_STRANGER] = -np.inf
    if not is_pair:
        logits[[Hypothesis.TWO, Hypothesis.SECOND_AND_STRANGER]] = -np.inf
        logits[[Hypothesis.FIRST_AND_OTHER_MEMBER, Hypothesis.OTHER]] = -np.inf
    return np.asarray(logits)


def decide(logits: Floats) -> tuple[Hypothesis, float]:
    """The answer that gains most, and its chance. A wrong name costs more than a missing one."""
    chances = softmax(logits)
    gains = chances - _ABSENT_COST * (_NAMES_SOMEONE_ABSENT @ chances)
    allowed = [each for each, cast in CASTS.items() if cast.verdict and np.isfinite(logits[each])]
    best = max(allowed, key=gains.__getitem__)
    return best, float(chances[best])
