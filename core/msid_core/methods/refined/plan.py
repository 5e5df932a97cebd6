"""How much a bank's classifier is trained, and on what."""

import math
from typing import NamedTuple

import numpy as np

from msid_core.methods.refined.simulation import Conditions

_BRIEF_SECONDS, _AMPLE_SECONDS = 30, 180
_CLIPS_PER_VOICE, _MOST_CLIPS = 240, 32_000


class Plan(NamedTuple):
    """It depends on neither the clock nor the core count, so a seed gives one result."""

    clips: int
    passes: float
    units: int
    weight_decay: float
    alone_chance: float
    impostor_chance: float
    conditions: Conditions

    @classmethod
    def for_speech(cls, seconds: float, speakers: int) -> "Plan":
        """A brief enrolment needs simulated variety. An ample one has its own, which more would only blur."""
        each = seconds / speakers

        def between(brief: float, ample: float) -> float:
            return float(np.interp(math.log(each), np.log([_BRIEF_SECONDS, _AMPLE_SECONDS]), [brief, ample]))

        clips = min(_CLIPS_PER_VOICE * (speakers + 1) * max(each / _BRIEF_SECONDS, 0.4) ** 0.75, _MOST_CLIPS)
        return cls(
            clips=round(clips),
            passes=float(np.interp(clips, [2000, 20_000], [3.5, 1.5])),
            units=128 if seconds < 1500 else 256,
            weight_decay=between(0.2, 0.05),
            alone_chance=between(0.12, 0.06),
            impostor_chance=between(0.1, 0.04),
            conditions=Conditions(
                room_chance=between(0.2, 0.04),
                move_chance=between(0.55, 0.05),
                most_colour_db=between(2, 1.5),
                noise_chance=between(0.3, 0.2),
                snr_db=(15, 45),
                telephone_chance=between(0.15, 0.2),
                distortion_chance=0.05,
            ),
        )
