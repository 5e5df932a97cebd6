"""What the composite of a pair says about a stretch: which member is louder, and how well the two explain it."""

from typing import NamedTuple

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.arrays import to_db, to_power

_MAX_DIFFERENCE_DB = 30
_MAX_FRAMES = 400


class Attribution(NamedTuple):
    level_difference_db: float
    """The power in the first member's cells over that in the second's: the paper's gain as a continuous estimate."""
    residual_db: float
    """The root mean square distance from the composite's means, each frame weighted by its amplitude."""


def attribute(evidence: Evidence, pair: tuple[int, int]) -> Attribution:
    """Each cell goes to the member whose best component has the larger mean there."""
    if pair[0] > pair[1]:
        swapped = attribute(evidence, (pair[1], pair[0]))
        return swapped._replace(level_difference_db=-swapped.level_difference_db)
    # Neighbouring frames share half their samples.
    frames = np.arange(0, len(evidence), max(2, len(evidence) // _MAX_FRAMES))
    channels, offsets = evidence.band.channels, evidence.models.on(evidence.band).offset
    found = evidence.compose_pair(pair)
    first, second = (
        evidence.models.gmms[speaker].means[components, channels] + (gains + offsets[speaker])[:, None]
        for speaker, components, gains in zip(pair, found.components[frames].T, found.gains[frames].T, strict=True)
    )
    features = evidence.features[frames, channels]
    power = to_power(features)
    difference = to_db((power * (first > second)).sum()) - to_db((power * (first < second)).sum())
    # Channels that were predicted for a narrow-band speaker fit loosely, whoever is talking.
    trained = evidence.band & evidence.models.gmms[pair[0]].band & evidence.models.gmms[pair[1]].band
    errors = (features - np.maximum(first, second))[
        :, trained.low - evidence.band.low : trained.high - evidence.band.low
    ]
    squares = (errors**2).mean(axis=1)
    return Attribution(
        float(np.clip(difference, -_MAX_DIFFERENCE_DB, _MAX_DIFFERENCE_DB)),
        float(np.sqrt(np.average(squares, weights=np.sqrt(power.sum(axis=1))))),
    )
