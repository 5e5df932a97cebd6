"""The sound that one answer is about."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

from msid_core.arrays import Floats
from msid_core.networks.encoder import Encoding, encode
from msid_core.networks.segmentation import Segmentation, segment
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording


@dataclass(eq=False)
class NetworkOutputs:
    """What the networks have made of a stretch so far. None of it depends on which frames are active."""

    encodings: dict[Band, Encoding] = field(default_factory=dict)
    segmentations: dict[Path, Segmentation] = field(default_factory=dict)
    """By the segmentation model's file."""
    _of_methods: dict[Hashable, object] = field(default_factory=dict)

    def remember[Value](self, kind: type[Value], key: Hashable, make: Callable[[], Value]) -> Value:
        """A method's own value of that type, which `make` computes the first time. The key names the method."""
        value = self._of_methods.get(key)
        if not isinstance(value, kind):
            value = self._of_methods[key] = make()
        return value


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some seconds of a recording or a stream, as frames and as samples."""

    frames: Frames
    samples: Floats = field(repr=False)
    """(samples,) float32, from the start of the first frame to the end of the last."""
    rate: int
    """Samples a second."""
    recording_seconds: float = 0.0
    """The length of the recording that it is from; 0 for a stream."""
    outputs: NetworkOutputs = field(default_factory=NetworkOutputs, repr=False)
    """Shared with the copies that `replace` makes."""

    def encoding(self, band: Band | None = None) -> Encoding:
        """From the encoder, on the frames' own band unless another is given."""
        band = band or self.frames.band
        if band not in self.outputs.encodings:
            self.outputs.encodings[band] = encode(self.frames.cochleogram, band)
        return self.outputs.encodings[band]

    def segmentation(self, model: Path) -> Segmentation:
        if model not in self.outputs.segmentations:
            steps = len(self.encoding().talkers)
            self.outputs.segmentations[model] = segment(model, self.samples, self.rate, steps)
        return self.outputs.segmentations[model]

    @property
    def seconds(self) -> float:
        return len(self.frames.active) / FRAMES_PER_SECOND

    @classmethod
    def of(cls, recording: Recording, within: Band, start: float = 0, stop: float = math.inf) -> Stretch:
        """The stretch between two times in seconds, on the channels with signal that it shares with `within`."""
        frames = recording.frames(within, start, stop)
        last = frames.start + len(frames.active) + 1
        samples = recording.samples(frames.start / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND)
        return cls(frames, samples, recording.rate, recording.seconds)
