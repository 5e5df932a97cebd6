"""What the composite model makes of each frame."""

from dataclasses import dataclass

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.results import Identification
from msid_core.arrays import Bools, Floats
from msid_core.gmm.composite import Composition


@dataclass(frozen=True, eq=False)
class PairFit:
    """The winning composite term in each active frame. Levels are dB relative to the speech level."""

    pair: tuple[int, int]
    means: Floats
    """(active, 2, 128): each talker's winning component at its gain."""
    gains: Floats
    """(active, 2) dB."""
    reconstruction: Floats
    """(active, 128): the larger of the two means."""
    capped: Bools
    """(active, 128): where z² exceeded λ."""
    lead: Floats
    """(active,): this pair's log likelihood less the rival's."""
    rival: tuple[int, int]
    """The best pair, or the runner-up when this is the best."""


def term_moments(evidence: Evidence, pair: tuple[int, int], found: Composition) -> tuple[Floats, Floats]:
    """(terms, 2, 128) means and variances of the components in some composite terms."""
    offset, gmms = evidence.models.on(evidence.band).offset, [evidence.models.gmms[speaker] for speaker in pair]
    means = np.stack([gmm.means[found.components[:, side]] for side, gmm in enumerate(gmms)], axis=1)
    variances = np.stack([gmm.variances[found.components[:, side]] for side, gmm in enumerate(gmms)], axis=1)
    return means + (found.gains + offset[list(pair)])[:, :, None], variances


def fit_pair(result: Identification, pair: tuple[int, int]) -> PairFit:
    evidence = result.evidence
    found = evidence.compose_pair(pair)
    means, variances = term_moments(evidence, pair, found)
    reconstruction = means.max(axis=1)
    variance = np.where(means[:, 0] >= means[:, 1], variances[:, 0], variances[:, 1])
    capped = np.zeros(reconstruction.shape, bool)
    inside = evidence.band.channels
    capped[:, inside] = ((evidence.features - reconstruction) ** 2 / variance > evidence.cap)[:, inside]
    rival = next((other.members for other in result.pairs if set(other.members) != set(pair)), pair)
    lead = found.log_likelihood - evidence.pair_likelihoods([rival])[0]
    return PairFit(pair, means, found.gains, reconstruction, capped, lead, rival)
