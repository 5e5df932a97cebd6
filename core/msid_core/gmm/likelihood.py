"""Frame likelihoods under the cap λ and the gain set (the paper's equations 2 to 5)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.gmm.models import Models
from msid_core.sound.channels import Band


class FrameScores(NamedTuple):
    """The best term of each speaker's model in each frame. Every array is (frames, speakers)."""

    log_likelihood: Floats
    component: Ints
    gain: Floats
    """dB."""


def score_frames(features: Floats, models: Models, band: Band, cap: float, gains: Sequence[float]) -> FrameScores:
    """log p(x | m) = max over k, g of log(π_mk / |G|) − ½ Σ_d [min(z², λ) + log 2πσ²_mkd].

    Here z = (x_d − μ_mkd − g) / σ_mkd. `features` is (frames, 128) dB relative to the level; d runs over the band.
    """
    from msid_core.gmm.search import search  # It imports numba.

    shape = len(models), len(features)
    speakers, frames = np.indices(shape, np.int32).reshape(2, -1)
    log_likelihood, best = search(features, frames, speakers, None, models.on(band), cap, gains)
    return FrameScores._make(column.reshape(shape).T.copy() for column in (log_likelihood, best.component, best.gain))
