"""Changing the sample rate, for the networks that expect 16 kHz."""

import numpy as np

from msid_core.arrays import Floats


def resampled(samples: Floats, rate: int, new_rate: int) -> Floats:
    """Mono (samples,) float32 at another rate."""
    if rate == new_rate or not len(samples):
        return samples
    import av  # Slow to import.

    frame = av.AudioFrame.from_ndarray(np.array(samples, np.float32)[None], "flt", "mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler("flt", "mono", new_rate)
    blocks = [block.to_ndarray()[0] for block in (*resampler.resample(frame), *resampler.resample(None))]
    return np.concatenate([samples[:0], *blocks], dtype=np.float32)
