"""The sound that one answer is about."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from msid_core.arrays import Floats
from msid_core.networks.encoder import Encoding, encode
from msid_core.networks.segmentation import count_talkers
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
    outputs: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """The networks' outputs so far. They don't depend on which frames are active, so `replace` may share them."""

    def encoding(self, band: Band | None = None) -> Encoding:
        """From the encoder, on the frames' own band unless another is given."""
        band = band or self.frames.band
        if band not in self.outputs:
            self.outputs[band] = encode(self.frames.cochleogram, band)
        return cast(Encoding, self.outputs[band])

    def segmentation(self, model: Path) -> Floats:
        """(steps, 3): the segmentation model's probabilities of no, one and two talkers."""
        if model not in self.outputs:
            self.outputs[model] = count_talkers(model, self.samples, self.rate, len(self.encoding().talkers))
        return cast(Floats, self.outputs[model])

    @property
    def seconds(self) -> float:
        return len(self.frames.active) / FRAMES_PER_SECOND

    @classmethod
    def of(cls, recording: Recording, within: Band, start: float = 0, stop: float = math.inf) -> Stretch:
        """The stretch between two times in seconds, on the channels with signal that it shares with `within`."""
        frames = recording.frames(within, start, stop)
        last = frames.start + len(frames.active) + 1
        return cls(
            frames, recording.samples(frames.start / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND), recording.rate
        )
