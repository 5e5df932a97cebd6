"""A stretch of sound made ready for scoring: its band, its active frames and its level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msid_core.arrays import SILENCE_DB, Bools, Floats, Ints
from msid_core.sound.activity import active_frames, mean_level
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.quantisation import without_noise

FLOOR_DB = -70.0
"""Features stop this far below the level, so that digital silence in a channel is an ordinary number."""


@dataclass(frozen=True, eq=False)
class Frames:
    cochleogram: Floats
    """(frames, 128) dB."""
    band: Band
    """The channels to score."""
    active: Bools
    """(frames,): the frames to score."""
    level: float
    """dB, subtracted before scoring."""
    start: int = 0
    """The first frame's index in the whole recording."""
    noise: float = SILENCE_DB
    """dB per hertz, from the rounding of the samples."""

    @classmethod
    def of(cls, cochleogram: Floats, band: Band, start: int = 0, noise: float = SILENCE_DB) -> Frames:
        active = active_frames(cochleogram, band)
        level = mean_level(cochleogram[active], band) if active.any() else 0.0
        return cls(cochleogram, band, active, level, start, noise)

    def within(self, chosen: Bools) -> Frames:
        """As if only the (frames,) chosen ones had any sound."""
        part = Frames.of(self.cochleogram[chosen], self.band)
        active = np.zeros_like(chosen)
        active[chosen] = part.active
        return Frames(self.cochleogram, self.band, active, part.level, self.start, self.noise)

    @cached_property
    def rows(self) -> Ints:
        """(active,): the cochleogram's row for each active frame."""
        return np.flatnonzero(self.active)

    @property
    def times(self) -> Floats:
        """(active,): each active frame's centre, in seconds from the start of the recording."""
        return (self.start + self.rows + 1) / FRAMES_PER_SECOND

    def active_index_at(self, seconds: float) -> int | None:
        """Which of the active frames lies at that time, if any."""
        found = np.flatnonzero(self.rows == round(seconds * FRAMES_PER_SECOND) - 1 - self.start)
        return int(found[0]) if len(found) else None

    @cached_property
    def relative(self) -> Floats:
        """(frames, 128) float32: every frame in dB relative to the level."""
        return (self.cochleogram - np.float32(self.level)).clip(min=np.float32(FLOOR_DB))

    @cached_property
    def features(self) -> Floats:
        """(active, 128) float32, for the GMMs: the active frames of `relative`, without the rounding noise."""
        return without_noise(self.relative[self.rows], self.noise - self.level).clip(min=np.float32(FLOOR_DB))
