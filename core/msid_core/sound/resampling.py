"""Changing the sample rate, for the networks that expect 16 kHz."""

import numpy as np

from msid_core.arrays import Floats

_BLOCK_SECONDS = 5
"""FFmpeg makes several copies of whatever it is given at once."""


def resampled(samples: Floats, rate: int, new_rate: int) -> Floats:
    """Mono (samples,) float32 at another rate."""
    if rate == new_rate or not len(samples):
        return samples
    import av  # Slow to import.

    resampler, size, blocks = av.AudioResampler("flt", "mono", new_rate), _BLOCK_SECONDS * rate, []
    for start in range(0, len(samples), size):
        frame = av.AudioFrame.from_ndarray(np.array(samples[start : start + size], np.float32)[None], "flt", "mono")
        frame.sample_rate = rate
        blocks += resampler.resample(frame)
    blocks += resampler.resample(None)
    return np.concatenate([samples[:0], *(block.to_ndarray()[0] for block in blocks)], dtype=np.float32)
