"""The frame classifier: two layers of filters shared along frequency, then residual layers over the whole band."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msid_core.arrays import Floats
from msid_core.methods.refined.inputs import INPUTS
from msid_core.methods.refined.products import PANEL, product
from msid_core.simd import LANES
from msid_core.simd.compiler import kernel
from msid_core.simd.lanes import load, splat, store

SPACING = 2
"""The network steps over every second frame, since neighbours share half their samples."""

HEADS = 4
"""Each head shares out one quarter of the band among the voices, so a talker who shows in only some channels counts."""

_PATCHES, _PATCH_CHANNELS, _PATCH_STRIDE, _PATCH_DELAYS, _FILTERS = 8, 24, 13, (1, 0, -1), PANEL
_FILTERED = _PATCHES * _FILTERS
# A residual layer reads a quarter of its units this many steps back, and another quarter that many.
_FILTER_DELAYS, _TRUNK_DELAYS = (1, -1), ((1, -1), (2, -2), (1, 2))
_TRUNK = 3
"""The index of the trunk's first residual layer."""

LOOKBEHIND = SPACING * sum(max(delays) for delays in (_PATCH_DELAYS, _FILTER_DELAYS, *_TRUNK_DELAYS))
LOOKAHEAD = SPACING * sum(max(0, -min(delays)) for delays in (_PATCH_DELAYS, _FILTER_DELAYS, *_TRUNK_DELAYS))


class Trace(NamedTuple):
    """What each layer read and what it gave, kept for the gradients."""

    read: list[Floats]
    gave: list[Floats]


def layer_shapes(width: int, voices: int) -> list[tuple[int, int]]:
    """Each layer's inputs, plus one for its bias, and its outputs."""
    outputs = -(-(HEADS * voices + 1) // PANEL) * PANEL
    sizes = [(len(_PATCH_DELAYS) * _PATCH_CHANNELS, _FILTERS), (_FILTERS, _FILTERS), (_FILTERED + INPUTS, width)]
    return [(inputs + 1, units) for inputs, units in (*sizes, *[(width, width)] * len(_TRUNK_DELAYS), (width, outputs))]


@dataclass(frozen=True, eq=False)
class Network:
    layers: Sequence[Floats]
    """Shaped as `layer_shapes` says. The last row of each is its bias."""
    voices: int
    """The speakers, and then one for anybody else."""

    @classmethod
    def untrained(cls, width: int, voices: int, random: np.random.Generator) -> "Network":
        layers = []
        for shape, gain in zip(
            layer_shapes(width, voices), (1.4, 0.7, 1, *[0.7] * len(_TRUNK_DELAYS), 0.1), strict=True
        ):
            layers.append(random.standard_normal(shape, np.float32) * np.float32(gain / np.sqrt(shape[0])))
            layers[-1][-1] = 0
        return cls(layers, voices)

    def forward(self, inputs: Floats) -> tuple[Floats, Trace]:
        """(steps, HEADS × voices + 1) logits from (steps, INPUTS): each head's voices, then one for overlap."""
        steps, trace = len(inputs), Trace([], [])

        def rectified(layer: Floats, read: Floats) -> Floats:
            gave = product(read, layer[:-1])
            _rectify(gave, layer[-1])
            trace.read.append(read)
            trace.gave.append(gave)
            return gave

        windows = sliding_window_view(inputs, _PATCH_CHANNELS, axis=1)[:, : _PATCHES * _PATCH_STRIDE : _PATCH_STRIDE]
        patches = np.empty((steps, _PATCHES, len(_PATCH_DELAYS), _PATCH_CHANNELS), np.float32)
        for index, delay in enumerate(_PATCH_DELAYS):
            _delay(windows, delay, patches[:, :, index])
        filtered = rectified(self.layers[0], patches.reshape(steps * _PATCHES, -1))
        filtered = filtered + rectified(self.layers[1], _staggered(filtered, _FILTER_DELAYS, _PATCHES))
        state = rectified(self.layers[2], np.hstack([filtered.reshape(steps, -1), inputs]))
        for layer, delays in zip(self.layers[_TRUNK:-1], _TRUNK_DELAYS, strict=True):
            state = state + rectified(layer, _staggered(state, delays, 1))
        trace.read.append(state)
        logits = product(state, self.layers[-1][:-1]) + self.layers[-1][-1]
        return logits[:, : HEADS * self.voices + 1], trace

    def gradients(self, trace: Trace, errors: Floats) -> list[Floats]:
        """The loss's gradient for each layer, from its gradient for the logits."""
        gradients = []

        def back_through(index: int, error: Floats) -> Floats:
            gradient = np.empty_like(self.layers[index])
            if index < len(trace.gave):
                error = _unrectify(error, trace.gave[index], gradient[-1])
            else:
                gradient[-1] = error.sum(axis=0)
            gradient[:-1] = product(trace.read[index].T, error)
            gradients.append(gradient)
            return error

        last = len(self.layers) - 1
        padded = np.zeros((len(errors), self.layers[last].shape[1]), np.float32)
        padded[:, : errors.shape[1]] = errors
        state = product(back_through(last, padded), self.layers[last][:-1].T)
        for index in range(last - 1, _TRUNK - 1, -1):
            read = product(back_through(index, state), self.layers[index][:-1].T)
            state += _staggered(read, _TRUNK_DELAYS[index - _TRUNK], -1)
        filtered = product(back_through(2, state), self.layers[2][:_FILTERED].T).reshape(-1, _FILTERS)
        filtered += _staggered(product(back_through(1, filtered), self.layers[1][:-1].T), _FILTER_DELAYS, -_PATCHES)
        back_through(0, filtered)
        return gradients[::-1]


@kernel
def _rectify(gave: Floats, bias: Floats) -> None:
    for row in range(len(gave)):
        for unit in range(len(bias)):
            gave[row, unit] = max(gave[row, unit] + bias[unit], np.float32(0))


@kernel
def _unrectify(error: Floats, gave: Floats, for_bias: Floats) -> Floats:
    """The error of the units that fired. `for_bias` gets its sum over the rows."""
    passed = np.empty_like(error)
    for_bias[:] = 0
    for row in range(len(error)):
        for unit in range(len(for_bias)):
            value = error[row, unit] * np.float32(gave[row, unit] > 0)
            passed[row, unit] = value
            for_bias[unit] += value
    return passed


@kernel
def _staggered(state: Floats, delays: tuple[int, int], rows_per_step: int) -> Floats:
    """(rows, units) with its first two quarters delayed, which widens the context at no cost in weights."""
    rows, units = state.shape
    staggered, quarter = np.empty_like(state), units // 4
    for row in range(rows):
        for part in range(4):
            source = row - rows_per_step * (delays[part] if part < 2 else 0)
            for at in range(part * quarter, (part + 1) * quarter, LANES):
                values = load(state, source * units + at) if 0 <= source < rows else splat(0.0)
                store(staggered, row * units + at, values)
    return staggered


def _delay(source: Floats, steps: int, out: Floats) -> None:
    """out[t] = source[t − steps], and zero past the ends."""
    if steps < 0:
        source, out, steps = source[::-1], out[::-1], -steps
    out[:steps] = 0
    out[steps:] = source[: max(0, len(source) - steps)]
