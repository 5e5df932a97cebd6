"""What the cap λ does to one frame under one speaker's model."""

from dataclasses import dataclass

import numpy as np

from msid_core.answers.results import StageOne
from msid_core.arrays import Bools, Floats
from msid_core.explain.inspection import term_moments
from msid_core.gmm.composite import Composition


@dataclass(frozen=True, eq=False)
class CappedFrame:
    """Every array is (channels of the band,). Levels are dB relative to the speech level."""

    levels: Floats
    means: Floats
    """Of the speaker's best component, at its best gain."""
    reach: Floats
    """σ√λ: a channel further than this from the mean costs no more."""

    @property
    def capped(self) -> Bools:
        return np.abs(self.levels - self.means) > self.reach


def capped_frame(stage: StageOne, speaker: int, index: int) -> CappedFrame:
    """As stage one scores the active frame at `index`."""
    evidence, inside = stage.evidence, stage.frames.band.channels
    scores, twice = evidence.scores, np.ix_([index], [speaker, speaker])
    alone = Composition(scores.log_likelihood[[index], speaker], scores.component[twice], scores.gain[twice])
    means, variances = term_moments(evidence, (speaker, speaker), alone)
    reach = np.sqrt(evidence.cap * variances[0, 0, inside])
    return CappedFrame(evidence.features[index, inside], means[0, 0, inside], reach)


def masked_channels(stage: StageOne, sources: Floats, index: int) -> Bools:
    """(channels of the band,): where the masker is louder than the target, in the active frame at `index`.

    `sources` is (2, frames, 128) dB: the target's cochleogram and the masker's.
    """
    frames = stage.frames
    target, masker = sources[:, frames.start + frames.rows[index], frames.band.channels]
    louder: Bools = masker > target
    return louder
