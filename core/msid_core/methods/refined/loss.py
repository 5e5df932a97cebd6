"""What the classifier is taught: how each frame is shared between two voices, and whether there are two."""

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.methods.refined.mixing import Mixtures
from msid_core.methods.refined.network import HEADS
from msid_core.methods.refined.shares import Heard

ALONE_CHANCE = 0.12
"""Of a training clip having one voice. The overlap loss weighs those clips and the others equally."""

_OVERLAP_WEIGHT = 0.2
_QUIET_POWER = 10 ** (-39 / 10)


def audible(mixtures: Mixtures) -> Bools:
    """(clips, frames): false where both voices pause."""
    power = (mixtures.power @ (mixtures.masks / mixtures.masks.sum(axis=1, keepdims=True))[:, :, None])[..., 0]
    return power > _QUIET_POWER  # type: ignore[no-any-return]


def first_shares(mixtures: Mixtures) -> Floats:
    """(clips, frames, HEADS): the first voice's mean share of each quarter of the band."""
    masks = mixtures.masks[:, :, None]
    quarter = (np.cumsum(masks, axis=1) - 1) * HEADS // masks.sum(axis=1, keepdims=True)
    quarters = masks * (quarter == np.arange(HEADS))
    # Louder channels count for a little more.
    weights = np.sqrt(np.sqrt(mixtures.power))
    return (mixtures.share * weights) @ quarters / (weights @ quarters + 1e-12)  # type: ignore[no-any-return]


def logit_errors(logits: Floats, mixtures: Mixtures, talkers: Ints, alone: Bools) -> Floats:
    """The gradient of the mean cross-entropy for the network's logits, given (clips, 2) voices and (clips,) flags."""
    wanted, clips = first_shares(mixtures), np.arange(len(talkers))
    shares, overlap = Heard.from_logits(logits)
    by_clip = shares.reshape(*wanted.shape, -1)
    by_clip[clips, :, :, talkers[:, 0]] -= wanted
    by_clip[clips, :, :, talkers[:, 1]] -= 1 - wanted
    alone = np.repeat(alone, wanted.shape[1])
    overlap -= ~alone
    overlap *= HEADS * _OVERLAP_WEIGHT / 2 / np.where(alone, ALONE_CHANCE, 1 - ALONE_CHANCE)
    errors = Heard(shares, overlap).to_rows()
    errors *= audible(mixtures).reshape(-1, 1) * np.float32(1 / wanted.size)
    return errors
