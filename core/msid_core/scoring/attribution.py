"""What the composite of a pair says about each member: how loud they are, and how well their model fits."""

from typing import NamedTuple

import numpy as np

from msid_core.arrays import to_db, to_power
from msid_core.scoring.evidence import Evidence

_MAX_DIFFERENCE_DB = 30
_MAX_FRAMES = 400
_MISFIT_CAP = 7.5


class Attribution(NamedTuple):
    level_difference_db: float
    """The power in the first member's cells over that in the second's: the paper's gain as a continuous estimate."""
    misfit: float
    """The mean capped z² of all cells. It is about 1 or less for a voice that the models know."""
    misfits: tuple[float, float]
    """The same over each member's own cells."""


def attribute(evidence: Evidence, pair: tuple[int, int]) -> Attribution:
    """Each cell goes to the member whose best component has the larger mean there."""
    # Neighbouring frames share half their samples.
    frames = np.arange(0, len(evidence), max(2, len(evidence) // _MAX_FRAMES))
    channels, offsets = evidence.band.channels, evidence.models.on(evidence.band).offset
    found = evidence.compose(frames, np.tile(pair, (len(frames), 1)))
    features = evidence.features[frames, channels]
    means, squares = [], []
    for speaker, components, gains in zip(pair, found.components.T, found.gains.T, strict=True):
        gmm = evidence.models.gmms[speaker]
        means.append(gmm.means[components, channels] + (gains + offsets[speaker])[:, None])
        squares.append(np.minimum((features - means[-1]) ** 2 / gmm.variances[components, channels], _MISFIT_CAP))
    firsts = means[0] > means[1]
    power, own = to_power(features), (squares[0][firsts], squares[1][~firsts])
    difference = np.clip(
        to_db(power[firsts].sum()) - to_db(power[~firsts].sum()), -_MAX_DIFFERENCE_DB, _MAX_DIFFERENCE_DB
    )
    first, second = (float(cells.sum() / max(1, cells.size)) for cells in own)
    return Attribution(float(difference), float(np.where(firsts, *squares).mean()), (first, second))
