"""What the classifier is taught: how each frame of a mixture is shared between its two voices."""

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.refined.mixing import Mixtures
from msid_core.refined.network import HEADS
from msid_core.refined.shares import shares_of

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


def logit_errors(logits: Floats, mixtures: Mixtures, talkers: Ints) -> Floats:
    """The gradient of the mean cross-entropy for (clips × frames, HEADS, voices) logits."""
    wanted = first_shares(mixtures)
    errors = shares_of(logits).reshape(*wanted.shape, -1)
    clips = np.arange(len(talkers))
    errors[clips, :, :, talkers[:, 0]] -= wanted
    errors[clips, :, :, talkers[:, 1]] -= 1 - wanted
    errors *= audible(mixtures)[..., None, None] * np.float32(1 / wanted.size)
    return errors.reshape(logits.shape)
