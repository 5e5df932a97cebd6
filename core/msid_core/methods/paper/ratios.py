"""Each speaker against a stranger in every step of a timeline, from the GMMs alone."""

from typing import NamedTuple

import numpy as np

from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats, Ints, softmax
from msid_core.gmm.likelihood import score_frames
from msid_core.gmm.models import TILE, Models
from msid_core.networks.encoder import FRAMES_PER_STEP
from msid_core.parameters import Parameters

_SHARE_FLOOR = 0.01
_MOST_MISFIT = 1.0
"""The log of the mean z²."""


class RatioWeights(NamedTuple):
    """`python -m training.fit_paper` chooses these on held-out talkers."""

    temperature: float = 0.075
    """On the log likelihoods, which count every channel as new evidence."""
    offset: float = 1.0
    per_misfit: float = 1.0


class StepFit(NamedTuple):
    """How the GMMs fit the first active frame of each step that has one."""

    total_steps: int
    steps: Ints
    log_likelihoods: Floats
    """(scored steps, speakers)."""
    misfits: Floats
    """(scored steps,): the log of the mean z² of the best term of any speaker. A stranger's voice raises it."""

    def log_ratios(self, weights: RatioWeights) -> Floats:
        """(steps, 1, speakers): a speaker's share among the bank, less what a poor fit to everyone says."""
        speakers = self.log_likelihoods.shape[1]
        shares = np.log(softmax(weights.temperature * self.log_likelihoods) + _SHARE_FLOOR)
        # Overlap and noise fit nobody either, so a frame's misfit counts only up to a limit.
        misfit = weights.per_misfit * (self.misfits.clip(max=_MOST_MISFIT)[:, None] - 0.5)
        ratios = np.zeros((self.total_steps, 1, speakers), np.float32)
        ratios[self.steps, 0] = shares + weights.offset - misfit
        return ratios


def fit_steps(models: Models, stretch: Stretch, parameters: Parameters) -> StepFit:
    frames, tiles = stretch.frames, models.on(stretch.frames.band)
    steps, rows = np.unique(frames.rows // FRAMES_PER_STEP, return_index=True)
    features = frames.features[rows]
    scores = score_frames(features, models, frames.band, parameters.lambda_, parameters.gains)
    best = np.arange(len(rows)), scores.log_likelihood.argmax(axis=1)
    terms = tiles.exact[tiles.first_tile[best[1]] * TILE + scores.component[best]]
    z = (features - terms[:, 0] - (scores.gain[best] + tiles.offset[best[1]])[:, None]) * terms[:, 1]
    misfits = np.log(np.square(z[:, frames.band.channels]).mean(axis=1) + 1e-3)
    return StepFit(-(-len(frames.active) // FRAMES_PER_STEP), steps, scores.log_likelihood, misfits)
