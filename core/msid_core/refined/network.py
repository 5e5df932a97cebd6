"""The frame classifier: filters shared along frequency, then residual layers that each look a little further in time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msid_core.arrays import Floats
from msid_core.refined.inputs import INPUTS
from msid_core.refined.products import PANEL, product
from msid_core.sound.channels import CHANNELS

SPACING = 2
"""The network reads every second frame, since neighbours share half their samples."""

HEADS = 4
"""Each head shares out one quarter of the band among the voices, so a talker who shows in only some channels counts."""

_PATCH_CHANNELS, _PATCH_STRIDE, _PATCH_DELAYS, _FILTERS = 28, 16, (1, 0, -1), PANEL
_PATCHES = (CHANNELS - _PATCH_CHANNELS) // _PATCH_STRIDE + 1
_FILTERED = _PATCHES * _FILTERS
# In each residual layer, a quarter of the units is read this many steps back, and another quarter that many.
_DELAYS = ((1, -1), (2, -2), (4, -1))

LOOKBEHIND = SPACING * sum(max(delays) for delays in (_PATCH_DELAYS, *_DELAYS))
LOOKAHEAD = SPACING * sum(max(0, -min(delays)) for delays in (_PATCH_DELAYS, *_DELAYS))


class Trace(NamedTuple):
    """What each layer read and what it gave, kept for the gradients."""

    read: list[Floats]
    gave: list[Floats]


def layer_shapes(width: int, voices: int) -> list[tuple[int, int]]:
    """Each layer's inputs, plus one for its bias, and its outputs."""
    outputs = -(-HEADS * voices // PANEL) * PANEL
    sizes = [(len(_PATCH_DELAYS) * _PATCH_CHANNELS, _FILTERS), (_FILTERED + INPUTS, width)]
    return [(inputs + 1, units) for inputs, units in (*sizes, *[(width, width)] * len(_DELAYS), (width, outputs))]


@dataclass(frozen=True, eq=False)
class Network:
    layers: Sequence[Floats]
    """Shaped as `layer_shapes` says. The last row of each is its bias."""
    voices: int
    """The speakers, and then one for anybody else."""

    @classmethod
    def untrained(cls, width: int, voices: int, random: np.random.Generator) -> "Network":
        layers = []
        for shape, gain in zip(layer_shapes(width, voices), (1.4, 1, *[0.7] * len(_DELAYS), 0.1), strict=True):
            layers.append(random.standard_normal(shape, np.float32) * np.float32(gain / np.sqrt(shape[0])))
            layers[-1][-1] = 0
        return cls(layers, voices)

    def forward(self, inputs: Floats) -> tuple[Floats, Trace]:
        """(steps, HEADS, voices) logits from (steps, INPUTS), a step being `SPACING` frames."""
        steps, trace = len(inputs), Trace([], [])

        def rectified(layer: Floats, read: Floats) -> Floats:
            gave = _affine(read, layer)
            trace.read.append(read)
            trace.gave.append(np.maximum(gave, 0, out=gave))
            return gave

        windows = sliding_window_view(inputs[:, :CHANNELS], _PATCH_CHANNELS, axis=1)[:, ::_PATCH_STRIDE]
        patches = np.empty((steps, _PATCHES, len(_PATCH_DELAYS), _PATCH_CHANNELS), np.float32)
        for index, delay in enumerate(_PATCH_DELAYS):
            _delay(windows, delay, patches[:, :, index])
        filtered = rectified(self.layers[0], patches.reshape(steps * _PATCHES, -1))
        state = rectified(self.layers[1], np.hstack([filtered.reshape(steps, -1), inputs]))
        for layer, delays in zip(self.layers[2:-1], _DELAYS, strict=True):
            state = state + rectified(layer, _staggered(state, delays))
        trace.read.append(state)
        return _affine(state, self.layers[-1])[:, : HEADS * self.voices].reshape(steps, HEADS, -1), trace

    def gradients(self, trace: Trace, errors: Floats) -> list[Floats]:
        """The loss's gradient for each layer, from its (steps, HEADS, voices) gradient for the logits."""
        gradients = []

        def back_through(index: int, error: Floats) -> Floats:
            if index < len(trace.gave):
                error = error * (trace.gave[index] > 0)
            gradients.append(np.vstack([product(trace.read[index].T, error), np.einsum("ij->j", error)]))
            return error

        last = len(self.layers) - 1
        padded = np.zeros((len(errors), self.layers[last].shape[1]), np.float32)
        padded[:, : HEADS * self.voices] = errors.reshape(len(errors), -1)
        state = product(back_through(last, padded), self.layers[last][:-1].T)
        for index, delays in zip(range(last - 1, 1, -1), reversed(_DELAYS), strict=True):
            read = product(back_through(index, state), self.layers[index][:-1].T)
            state += _staggered(read, [-delay for delay in delays])
        back_through(0, product(back_through(1, state), self.layers[1][:_FILTERED].T).reshape(-1, _FILTERS))
        return gradients[::-1]


def _affine(read: Floats, layer: Floats) -> Floats:
    gave = product(read, layer[:-1])
    gave += layer[-1]
    return gave


def _staggered(state: Floats, delays: Sequence[int]) -> Floats:
    """(steps, width) with its first quarters delayed, which widens the context at no cost in weights."""
    staggered, quarter = np.empty_like(state), state.shape[1] // 4
    for index, delay in enumerate(delays):
        units = slice(index * quarter, (index + 1) * quarter)
        _delay(state[:, units], delay, staggered[:, units])
    staggered[:, len(delays) * quarter :] = state[:, len(delays) * quarter :]
    return staggered


def _delay(source: Floats, steps: int, out: Floats) -> None:
    """out[t] = source[t − steps], and zero past the ends."""
    if steps < 0:
        source, out, steps = source[::-1], out[::-1], -steps
    out[:steps] = 0
    out[steps:] = source[: max(0, len(source) - steps)]
