"""Storage for a recording's cochleogram."""

import numpy as np

from msid_core.arrays import Floats
from msid_core.sound.channels import CHANNELS
from msid_core.sound.samples import SampleStore

_OVERVIEW_STEP = 8


def quick_step(step: int) -> int:
    """A step near this one, at which a `FrameStore` is sliced without reading many more frames than it gives."""
    return step if step < _OVERVIEW_STEP else _OVERVIEW_STEP * round(step / _OVERVIEW_STEP)


class FrameStore:
    """(frames, 128) dB that one thread appends to while others slice it.

    An hour's frames take 184 MB, so they move to a temporary file as samples do. Every eighth stays in memory too.
    """

    def __init__(self) -> None:
        self._values = SampleStore()
        self._overview = np.empty((0, CHANNELS), np.float32)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, frames: Floats) -> None:
        self._values.append(frames.ravel())
        kept = frames[-self._count % _OVERVIEW_STEP :: _OVERVIEW_STEP]
        first = len(range(0, self._count, _OVERVIEW_STEP))
        if first + len(kept) > len(self._overview):
            self._overview = grown(self._overview, 2 * (first + len(kept)))
        self._overview[first : first + len(kept)] = kept
        self._count += len(frames)

    def __getitem__(self, frames: slice) -> Floats:
        """A copy, for a slice that runs forwards."""
        first, last, step = frames.indices(self._count)
        if first % _OVERVIEW_STEP == step % _OVERVIEW_STEP == 0:
            return self._overview[np.arange(first, last, step) // _OVERVIEW_STEP]
        return self._values.read(first * CHANNELS, last * CHANNELS).reshape(-1, CHANNELS)[::step].copy()


def grown(array: Floats, rows: int) -> Floats:
    """With room for that many rows. The new ones are unset."""
    larger = np.empty((rows, array.shape[1]), array.dtype)
    larger[: len(array)] = array
    return larger
