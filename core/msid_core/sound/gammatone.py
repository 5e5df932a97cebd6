"""The filterbank's kernels."""

from msid_core.arrays import Floats, Ints
from msid_core.simd import LANES
from msid_core.simd.compiler import kernel
from msid_core.simd.lanes import load, load_one, splat, store
from msid_core.sound.channels import CHANNELS

# Keeps the filters clear of denormal numbers, which are very slow, during digital silence.
_BIAS = 1e-9


@kernel
def remove_dc(samples: Floats, step: float, mean: float, out: Floats) -> float:
    """Subtract a running mean, and return its last value."""
    for n in range(len(samples)):
        difference = samples[n] - mean
        out[n] = difference + _BIAS
        mean += step * (difference + _BIAS * 1e-6)
    return mean


@kernel
def hop_energies(
    samples: Floats,
    edges: Ints,
    filters: Floats,
    state: Floats,
    out: Floats,
    first_group: int,
    stride: int,
    groups: int,
) -> None:
    """Four complex one-pole filters in cascade, y[n] = x[n] + p y[n−1]; `out` gets Σ|y|² between `edges`.

    The samples after the last edge stay summed in `state`, so that a stream may be cut anywhere.
    """
    for group in range(first_group, groups, stride):
        at = group * LANES
        real, imag, gain = load(filters, at), load(filters, CHANNELS + at), load(filters, 2 * CHANNELS + at)
        r1, i1 = load(state, at), load(state, CHANNELS + at)
        r2, i2 = load(state, 2 * CHANNELS + at), load(state, 3 * CHANNELS + at)
        r3, i3 = load(state, 4 * CHANNELS + at), load(state, 5 * CHANNELS + at)
        r4, i4 = load(state, 6 * CHANNELS + at), load(state, 7 * CHANNELS + at)
        energy = load(state, 8 * CHANNELS + at)
        start = 0
        for hop in range(len(edges) + 1):
            stop = edges[hop] if hop < len(edges) else len(samples)
            for n in range(start, stop):
                r1, i1 = load_one(samples, n) * gain + real * r1 - imag * i1, real * i1 + imag * r1
                r2, i2 = r1 + real * r2 - imag * i2, i1 + real * i2 + imag * r2
                r3, i3 = r2 + real * r3 - imag * i3, i2 + real * i3 + imag * r3
                r4, i4 = r3 + real * r4 - imag * i4, i3 + real * i4 + imag * r4
                energy = energy + r4 * r4 + i4 * i4
            if hop < len(edges):
                store(out, hop * CHANNELS + at, energy)
                energy = splat(0.0)
            start = stop
        for row, value in enumerate((r1, i1, r2, i2, r3, i3, r4, i4, energy)):
            store(state, row * CHANNELS + at, value)
