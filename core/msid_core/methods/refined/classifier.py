"""A bank's classifier: two layers of filters shared along frequency, then residual layers over the whole band."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msid_core.arrays import Floats, Ints, logistic, softmax
from msid_core.bank.bank import Arrays
from msid_core.networks.runtime import MODELS
from msid_core.sound.channels import CHANNELS, Band

SPACING = 2
"""The network reads every second frame, since neighbours share half their samples."""
QUARTERS = 4
"""Each quarter of the band is shared out among the voices, so a talker who shows in only some channels counts."""

PRETRAINED_FILE = "classifier.npz"
PRETRAINED_WIDTH = 320

_FLAGGED_CHANNELS = np.array([8, 18, 84, 90, 96, 104, 112])
INPUTS = CHANNELS + 1 + len(_FLAGGED_CHANNELS)
# These bring each kind of input to a spread of about 1.
_RIPPLE_PER_DB = 0.4
_ENVELOPE_PER_DB = 0.08
_LOUDNESS_PER_DB = 0.1
_USUAL_LOUDNESS_DB = -12

_PATCHES = 8
_PATCH_CHANNELS = 24
_PATCH_STRIDE = 13
"""Channels from the start of one patch to the next."""
_PATCH_DELAYS = (1, 0, -1)
"""Rows."""
_FILTERS = 64
_FILTERED = _PATCHES * _FILTERS
# A residual layer reads a quarter of its units this many rows back, and another quarter that many.
_FILTER_DELAYS = (1, -1)
_TRUNK_DELAYS = ((1, -1), (2, -2), (1, 2))
_FIRST_TRUNK_LAYER = 3
_CONTEXT_ROWS = sum(max(map(abs, delays)) for delays in (_PATCH_DELAYS, _FILTER_DELAYS, *_TRUNK_DELAYS))
_CHUNK_ROWS = 500
_NEGLIGIBLE_LOG = np.float32(-25)


def smoother(spread: float) -> Floats:
    """(128, 128): multiplying frames by it takes a Gaussian moving average, `spread` channels wide."""
    channels = np.arange(CHANNELS, dtype=np.float32)
    weights = np.exp(-0.5 * np.minimum(((channels[:, None] - channels) / spread) ** 2, 60))
    return np.asarray(weights / weights.sum(axis=0))


# The harmonics' ripple is far smaller than the envelope, and says as much about the talker.
_EMPHASIS = _RIPPLE_PER_DB * np.eye(CHANNELS, dtype=np.float32) + (_ENVELOPE_PER_DB - _RIPPLE_PER_DB) * smoother(2.5)


def band_masks(bands: Ints) -> Floats:
    """(n, 128) ones and zeros, from (n, 2) low and high channels."""
    channels = np.arange(CHANNELS)
    return ((channels >= bands[:, :1]) & (channels < bands[:, 1:])).astype(np.float32)


def network_inputs(relative: Floats, masks: Floats) -> Floats:
    """(clips × rows, INPUTS) from (clips, rows, 128) dB relative to the level and (clips, 128) band masks.

    Each row holds the frame's shape within the band, its loudness, and flags for the channels that are missing.
    """
    inside = masks[:, None]
    loudness = relative @ (masks / masks.sum(axis=1, keepdims=True))[:, :, None]
    inputs = np.empty((*relative.shape[:2], INPUTS), np.float32)
    shape = (((relative - loudness) * inside).reshape(-1, CHANNELS) @ _EMPHASIS).reshape(relative.shape)
    np.multiply(shape, inside, out=inputs[..., :CHANNELS])
    inputs[..., CHANNELS : CHANNELS + 1] = (loudness - _USUAL_LOUDNESS_DB) * _LOUDNESS_PER_DB
    inputs[..., CHANNELS + 1 :] = 1 - inside[..., _FLAGGED_CHANNELS]
    return inputs.reshape(-1, INPUTS)


class FrameOutputs(NamedTuple):
    """The classifier's output. Its voices are the bank's speakers, and then one for anybody else."""

    shares: Floats
    """(rows, QUARTERS, voices), summing to 1 over the voices."""
    overlap: Floats
    """(rows,): the chance that two people are talking at once, whoever they are."""

    @classmethod
    def from_logits(cls, logits: Floats) -> FrameOutputs:
        voices = logits[:, :-1].reshape(len(logits), QUARTERS, -1)
        # Denormal shares would slow everything that follows.
        shares = softmax(np.maximum(voices - voices.max(axis=-1, keepdims=True), _NEGLIGIBLE_LOG))
        return cls(shares, logistic(logits[:, -1]))


class Trace(NamedTuple):
    """Each layer's inputs and activations, kept for the gradients."""

    inputs: list[Floats]
    activations: list[Floats]


def layer_shapes(width: int, voices: int) -> list[tuple[int, int]]:
    """Each layer's inputs, plus one for its bias, and its outputs."""
    sizes = [(len(_PATCH_DELAYS) * _PATCH_CHANNELS, _FILTERS), (_FILTERS, _FILTERS), (_FILTERED + INPUTS, width)]
    sizes += [*[(width, width)] * len(_TRUNK_DELAYS), (width, QUARTERS * voices + 1)]
    return [(inputs + 1, units) for inputs, units in sizes]


@dataclass(frozen=True, eq=False)
class Classifier:
    layers: Sequence[Floats]
    """Shaped as `layer_shapes` says. The last row of each is its bias."""

    @classmethod
    def untrained(cls, width: int, voices: int, random: np.random.Generator) -> Classifier:
        layers = []
        gains = (1.4, 0.7, 1, *[0.7] * len(_TRUNK_DELAYS), 0.1)
        for shape, gain in zip(layer_shapes(width, voices), gains, strict=True):
            layers.append(random.standard_normal(shape, np.float32) * np.float32(gain / np.sqrt(shape[0])))
            layers[-1][-1] = 0
        return cls(layers)

    @classmethod
    def pretrained(cls, voices: int, random: np.random.Generator) -> Classifier:
        """Every layer but the last has learned to tell other talkers apart."""
        with np.load(MODELS / PRETRAINED_FILE) as stored:
            layers = [layer.astype(np.float32) for layer in stored.values()]
        return cls([*layers, cls.untrained(PRETRAINED_WIDTH, voices, random).layers[-1]])

    @classmethod
    def from_arrays(cls, arrays: Arrays, speakers: int) -> Classifier:
        """From a stored file. One of the wrong shapes raises ValueError."""
        layers = [arrays.get(f"layer{index}", np.zeros((0, 0), np.float32)) for index in range(len(arrays))]
        shapes = [layer.shape for layer in layers]
        if not (shapes and shapes[-1] and shapes == layer_shapes(shapes[-1][0] - 1, speakers + 1)):
            raise ValueError("the classifier's arrays have the wrong shapes")
        return cls(layers)

    @property
    def voices(self) -> int:
        return int(self.layers[-1].shape[1]) // QUARTERS

    def to_arrays(self) -> Arrays:
        return {f"layer{index}": layer for index, layer in enumerate(self.layers)}

    def classify(self, relative: Floats, band: Band) -> FrameOutputs:
        """For every second row of (frames, 128) dB relative to the level."""
        inputs = network_inputs(relative[None, ::SPACING], band_masks(np.array([[band.low, band.high]])))
        logits = []
        for start in range(0, len(inputs), _CHUNK_ROWS):
            first = max(0, start - _CONTEXT_ROWS)
            logits.append(
                self.forward(inputs[first : start + _CHUNK_ROWS + _CONTEXT_ROWS])[0][start - first :][:_CHUNK_ROWS]
            )
        return FrameOutputs.from_logits(np.concatenate(logits))

    def forward(self, inputs: Floats) -> tuple[Floats, Trace]:
        """(rows, QUARTERS × voices + 1) logits from (rows, INPUTS): each quarter's voices, then one for overlap."""
        from msid_core.methods.refined.rectifier import rectify  # It imports numba.

        rows, trace = len(inputs), Trace([], [])

        def rectified(layer: Floats, layer_inputs: Floats) -> Floats:
            activations: Floats = layer_inputs @ layer[:-1]
            rectify(activations, layer[-1])
            trace.inputs.append(layer_inputs)
            trace.activations.append(activations)
            return activations

        windows = sliding_window_view(inputs, _PATCH_CHANNELS, axis=1)[:, : _PATCHES * _PATCH_STRIDE : _PATCH_STRIDE]
        patches = np.empty((rows, _PATCHES, len(_PATCH_DELAYS), _PATCH_CHANNELS), inputs.dtype)
        for index, delay in enumerate(_PATCH_DELAYS):
            _delay(windows, delay, patches[:, :, index])
        filtered = rectified(self.layers[0], patches.reshape(rows * _PATCHES, -1))
        filtered = filtered + rectified(self.layers[1], temporal_shift(filtered, _FILTER_DELAYS, _PATCHES))
        state = rectified(self.layers[2], np.hstack([filtered.reshape(rows, -1), inputs]))
        for layer, delays in zip(self.layers[_FIRST_TRUNK_LAYER:-1], _TRUNK_DELAYS, strict=True):
            state = state + rectified(layer, temporal_shift(state, delays, 1))
        trace.inputs.append(state)
        return state @ self.layers[-1][:-1] + self.layers[-1][-1], trace

    def gradients(self, trace: Trace, errors: Floats) -> list[Floats]:
        """The loss's gradient for each layer, from its gradient for the logits."""
        from msid_core.methods.refined.rectifier import where_active  # It imports numba.

        gradients, last = [], len(self.layers) - 1

        def back_through(index: int, error: Floats) -> Floats:
            error = error if index == last else where_active(error, trace.activations[index])
            gradients.append(np.empty_like(self.layers[index]))
            np.matmul(trace.inputs[index].T, error, out=gradients[-1][:-1])
            gradients[-1][-1] = np.ones(len(error), error.dtype) @ error
            return error

        state = back_through(last, errors) @ self.layers[last][:-1].T
        for index in range(last - 1, _FIRST_TRUNK_LAYER - 1, -1):
            shifted = back_through(index, state) @ self.layers[index][:-1].T
            state += temporal_shift(shifted, _TRUNK_DELAYS[index - _FIRST_TRUNK_LAYER], -1)
        filtered = (back_through(2, state) @ self.layers[2][:_FILTERED].T).reshape(-1, _FILTERS)
        filtered += temporal_shift(back_through(1, filtered) @ self.layers[1][:-1].T, _FILTER_DELAYS, -_PATCHES)
        back_through(0, filtered)
        return gradients[::-1]


def temporal_shift(state: Floats, delays: tuple[int, int], rows_per_step: int) -> Floats:
    """(rows, units) with its first two quarters delayed, which widens the context at no cost in weights."""
    shifted = np.empty_like(state)
    quarter = state.shape[1] // 4
    shifted[:, 2 * quarter :] = state[:, 2 * quarter :]
    for part, delay in enumerate(delays):
        units = slice(part * quarter, (part + 1) * quarter)
        _delay(state[:, units], delay * rows_per_step, shifted[:, units])
    return shifted


def _delay(source: Floats, rows: int, out: Floats) -> None:
    """out[t] = source[t − rows], and zero past the ends."""
    if rows < 0:
        source, out, rows = source[::-1], out[::-1], -rows
    out[:rows] = 0
    out[rows:] = source[: max(0, len(source) - rows)]
