"""The sound that one answer is about."""

import math
from dataclasses import dataclass, field

from msid_core.arrays import Floats
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some seconds of a recording or a stream, as frames and as samples."""

    frames: Frames
    samples: Floats = field(repr=False)
    """(samples,) float32, from the start of the first frame to the end of the last."""
    rate: int
    """Samples a second."""

    @classmethod
    def of(cls, recording: Recording, within: Band, start: float = 0, stop: float = math.inf) -> "Stretch":
        """The stretch between two times in seconds, on the channels with signal that it shares with `within`."""
        frames = recording.frames(within, start, stop)
        last = frames.start + len(frames.active) + 1
        return cls(
            frames, recording.samples(frames.start / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND), recording.rate
        )
