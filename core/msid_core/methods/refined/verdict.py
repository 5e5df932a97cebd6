"""The fitted part of the refined method's answer. `python -m training.fit_verdict` writes its numbers."""

import json
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats
from msid_core.networks.runtime import MODELS

FILE = MODELS / "verdict.json"
VARIANTS = "profiles only", "with classifier"


class Outcome(IntEnum):
    """Who is really there, in terms of the best pair. Its first member is the one with more support."""

    TWO = 0
    FIRST_ALONE = 1
    FIRST_AND_STRANGER = 2
    SECOND_AND_STRANGER = 3
    STRANGERS = 4
    OTHER = 5
    """Some member outside the pair. It is never the answer, and lowers the confidence."""


class VerdictModel(NamedTuple):
    ratio_weights: Floats
    """(4,): a step's log likelihood ratio from the profile's, the classifier's log share, log(speakers) and 1."""
    pair_weights: Floats
    """(4,): a pair's score from its support by the profiles, the classifier and the GMMs, and its composite."""
    lowest: Floats
    highest: Floats
    """(features,): the range that the trials covered. A feature outside it is brought back."""
    hidden: Floats
    """(features + 1, units)."""
    output: Floats
    """(features + 1 + units, outcomes)."""

    def logits(self, features: Floats) -> Floats:
        """(outcomes,) from (features,)."""
        scaled = 2 * (features.clip(self.lowest, self.highest) - self.lowest) / (self.highest - self.lowest) - 1
        inputs = np.append(scaled, 1)
        return np.asarray(np.append(inputs, np.tanh(inputs @ self.hidden)) @ self.output)


@cache
def verdict_model(has_classifier: bool) -> VerdictModel:
    saved = json.loads(FILE.read_bytes())[VARIANTS[has_classifier]]
    return VerdictModel(**{name: np.array(values, np.float32) for name, values in saved.items()})
