"""The last stretch of an endless stream, in bounded memory."""

from dataclasses import dataclass

import numpy as np

from msid_core.arrays import Floats
from msid_core.sound.channels import CHANNELS, FRAMES_PER_SECOND
from msid_core.sound.cochleogram import Filterbank, outline

KEPT_SECONDS = 30


@dataclass(frozen=True, eq=False)
class Recent:
    """A snapshot that later sound leaves unchanged, so that another thread can read it."""

    rate: int
    samples: Floats
    cochleogram: Floats
    """(frames, 128) dB."""
    outline: Floats
    """(frames, 2): the lowest and highest sample of each frame."""
    frames_so_far: int

    @property
    def seconds_so_far(self) -> float:
        return self.frames_so_far / FRAMES_PER_SECOND

    def last_samples(self, seconds: float) -> Floats:
        return self.samples[-round(seconds * self.rate) :]


class _Tail:
    """The last rows appended. A full buffer is replaced and never overwritten, which keeps earlier views valid."""

    def __init__(self, kept: int, *row_shape: int) -> None:
        self._kept = kept
        self._buffer = np.empty((0, *row_shape), np.float32)
        self._used = 0

    def append(self, rows: Floats) -> Floats:
        if self._used + len(rows) > len(self._buffer):
            old = self._buffer[: self._used][-self._kept :]
            self._buffer = np.empty((self._kept * 3 // 2 + len(rows), *old.shape[1:]), np.float32)
            self._buffer[: len(old)], self._used = old, len(old)
        self._buffer[self._used : self._used + len(rows)] = rows
        self._used += len(rows)
        return self._buffer[: self._used][-self._kept :]


class Stream:
    def __init__(self, rate: int) -> None:
        self._filterbank = Filterbank(rate)
        self._samples = _Tail(KEPT_SECONDS * rate)
        self._frames = _Tail(KEPT_SECONDS * FRAMES_PER_SECOND, CHANNELS)
        self._outline = _Tail(KEPT_SECONDS * FRAMES_PER_SECOND, 2)
        self._frames_so_far = 0
        self.push(np.zeros(0, np.float32))

    def push(self, samples: Floats) -> Recent:
        """Append mono (samples,)."""
        frames = self._filterbank.push(samples)
        self._frames_so_far += len(frames)
        kept = (
            self._samples.append(samples),
            self._frames.append(frames),
            self._outline.append(outline(samples, len(frames))),
        )
        self.recent: Recent = Recent(self._filterbank.rate, *kept, self._frames_so_far)
        return self.recent
