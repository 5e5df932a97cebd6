"""The scale on which a turn's confidence is shown."""

from typing import NamedTuple

import numpy as np

from msid_core.timelines.timeline import Turn

DOUBTFUL_BELOW = 0.6
SURE_FROM = 0.9

_MOST_CONFIDENT = 0.999


def is_doubtful(turn: Turn) -> bool:
    return turn.confidence < DOUBTFUL_BELOW


class ConfidenceScale(NamedTuple):
    """Which fitted chances earn those two marks. `python -m training.fit_timeline` chooses them on held-out talkers.

    A turn that is right three times in four still deserves a look, so the scale is more cautious than the chances.
    """

    doubtful_below: float = 0.8
    """Three quarters of the wrongly named time lies below this."""
    sure_from: float = 0.94
    """99% of the time above this is rightly named."""

    def confidence(self, chance: float) -> float:
        chances = 0, self.doubtful_below, self.sure_from, 1
        return float(np.interp(chance, chances, (0, DOUBTFUL_BELOW, SURE_FROM, _MOST_CONFIDENT)))
