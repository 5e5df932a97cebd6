"""Stretches of a recording, played one after another."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from msid_core.arrays import Floats
from msid_core.sound.recording import Recording
from msid_core.timelines.spans import Span

_PAUSE_SECONDS = 0.2
"""After each stretch, so that they aren't heard as one."""


class Montage:
    """It copies no sound, so an hour's turns cost nothing to start."""

    def __init__(self, recording: Recording, spans: Sequence[Span]) -> None:
        self._recording = recording
        self._spans = spans
        self.rate = recording.rate
        *self._starts, self.seconds = accumulate((stop - start + _PAUSE_SECONDS for start, stop in spans), initial=0.0)

    @property
    def full_scale(self) -> float:
        return self._recording.full_scale

    def original_time(self, seconds: float) -> float:
        """Where this time of the montage lies in the recording."""
        index = bisect_right(self._starts, seconds) - 1
        start, stop = self._spans[index]
        return min(start + seconds - self._starts[index], stop)

    def samples(self, start: float, stop: float) -> Floats:
        """(samples,) between two times of the montage."""
        block = np.zeros(round(stop * self.rate) - round(start * self.rate), np.float32)
        for index in range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, stop)):
            first, last = (round(seconds * self.rate) for seconds in self._spans[index])
            # In whole samples, so that consecutive blocks neither repeat nor skip one.
            place = round(self._starts[index] * self.rate) - round(start * self.rate)
            low, high = max(place, 0), min(place + last - first, len(block))
            if low < high:
                piece = self._recording.samples((first + low - place) / self.rate, (first + high - place) / self.rate)
                block[low : low + len(piece)] = piece
        return block
