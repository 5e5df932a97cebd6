"""What the timeline algorithm is given: scores for each step of 40 ms, and what is known of the members."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats
from msid_core.networks.encoder import Encoding
from msid_core.networks.segmentation import LocalVoices
from msid_core.sound.channels import Band

MIXTURE_OVERLAP_SHARE = 0.45
"""Two people who talk throughout overlap for more of the speech than this. Lively talk and echoes stay below it."""

_MODEL_WEIGHT = 0.5
"""The segmentation model's share of the log probabilities of each count. It isn't fitted, since simulated talks would
undervalue what the model learned from real ones."""
_LEAST_PROBABILITY = 1e-3


class Members(NamedTuple):
    """Those of a bank who may be speaking."""

    names: Sequence[str]
    seconds: Floats
    """(members,) of enrolled speech."""
    band_mismatch: Floats
    """(members,): the share of the 128 channels that only their enrolment, or only the recording, covers."""
    spectral_mismatch: Floats
    """(members,) dB: the spread of the difference between their long-term spectrum and the recording's."""
    profiles: Floats | None = None
    """(members, EMBEDDING), if the method has them."""


class StepScores(NamedTuple):
    encoding: Encoding
    talkers: Floats
    """(steps, 3): the log probabilities of no, one and two talkers."""
    ratios: Floats
    """(steps, heads, members): each member's log likelihood ratio to a stranger."""
    shares: Floats | None
    """(steps, members): each member's share of the sound, if the method has a classifier."""
    windows: Sequence[LocalVoices]
    members: Members
    band: Band
    dryness: float
    """See `sound.decay.dryness`. In a room, everyone resembles their enrolment less."""
    start: float
    """Seconds."""


def is_mostly_overlap(encoding: Encoding) -> bool:
    """By the encoder's count alone, since the segmentation model misses much of an unbroken overlap."""
    return bool(np.exp(encoding.talkers[:, 2]).sum() > MIXTURE_OVERLAP_SHARE * encoding.speech.sum())


def combine_counts(own: Floats, model: Floats | None) -> Floats:
    """`StepScores.talkers`, from the encoder's log probabilities and the segmentation model's probabilities."""
    if model is None:
        return own
    logs = (1 - _MODEL_WEIGHT) * own + _MODEL_WEIGHT * np.log(model + _LEAST_PROBABILITY)
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
