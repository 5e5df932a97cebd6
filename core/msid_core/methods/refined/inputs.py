"""What the classifier sees of a frame."""

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.methods.refined.products import product
from msid_core.sound.channels import CHANNELS

_FLAGGED_CHANNELS = np.array([8, 18, 84, 90, 96, 104, 112])
INPUTS = CHANNELS + 1 + len(_FLAGGED_CHANNELS)

_RIPPLE_PER_DB, _ENVELOPE_PER_DB, _LOUDNESS_PER_DB = 0.4, 0.08, 0.1
_USUAL_LOUDNESS_DB = -12


def smoother(spread: float) -> Floats:
    """(128, 128): multiplying frames by it takes a Gaussian moving average, `spread` channels wide."""
    channels = np.arange(CHANNELS, dtype=np.float32)
    weights: Floats = np.exp(-0.5 * np.minimum(((channels[:, None] - channels) / spread) ** 2, 60))
    return weights / weights.sum(axis=0)  # type: ignore[no-any-return]


# The harmonics' ripple is far smaller than the envelope, and says as much about the talker.
_EMPHASIS = _RIPPLE_PER_DB * np.eye(CHANNELS, dtype=np.float32) + (_ENVELOPE_PER_DB - _RIPPLE_PER_DB) * smoother(2.5)


def band_masks(bands: Ints) -> Floats:
    """(n, 128) ones and zeros, from (n, 2) low and high channels."""
    channels = np.arange(CHANNELS)
    return ((channels >= bands[:, :1]) & (channels < bands[:, 1:])).astype(np.float32)


def network_inputs(relative: Floats, masks: Floats) -> Floats:
    """(clips × frames, INPUTS) from (clips, frames, 128) dB relative to the level and (clips, 128) band masks.

    Each row holds the frame's shape within the band, its loudness, and flags for the channels that are missing.
    """
    inside = masks[:, None]
    loudness = relative @ (masks / masks.sum(axis=1, keepdims=True))[:, :, None]
    centred = relative - loudness
    centred *= inside
    inputs = np.empty((*relative.shape[:2], INPUTS), np.float32)
    shape = product(centred.reshape(-1, CHANNELS), _EMPHASIS).reshape(relative.shape)
    np.multiply(shape, inside, out=inputs[..., :CHANNELS])
    inputs[..., CHANNELS : CHANNELS + 1] = (loudness - _USUAL_LOUDNESS_DB) * _LOUDNESS_PER_DB
    inputs[..., CHANNELS + 1 :] = 1 - inside[..., _FLAGGED_CHANNELS]
    return inputs.reshape(-1, INPUTS)
