"""The pretrained encoder: from a cochleogram, what each step's voices sound like and how many there are.

training/network.py defines it. It is stored in two halves: the filters, and the layers over time.
"""

from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.networks.runtime import MODELS, session
from msid_core.parallel import split_across_cores
from msid_core.sound.channels import FRAMES_PER_SECOND, Band

FRAMES_PER_STEP = 4
STEPS_PER_SECOND = FRAMES_PER_SECOND // FRAMES_PER_STEP
HEADS = 4
"""Each step has four voice embeddings: of whoever dominates the low, middle and high band, and of the weaker talker."""
EMBEDDING = 128
CONTEXT_STEPS = 28
"""No output depends on sound that is further away than this."""

_CHANNELS = 112
_CHUNK_STEPS = 400
_SILENT_DB = -150
_NOBODY = np.log(np.array([1 - 2e-6, 1e-6, 1e-6], np.float32))


class Encoding(NamedTuple):
    """Every array has a row for each step of 40 ms."""

    embeddings: Floats
    """(steps, HEADS, EMBEDDING)."""
    background: Floats
    """(steps, HEADS): the log of the mean of exp(embedding · profile) over the voices of the pretraining."""
    talkers: Floats
    """(steps, 3): the log probabilities of no, one and two talkers."""

    @property
    def speech(self) -> Floats:
        """(steps,): the probability that anyone is talking."""
        return np.asarray(1 - np.exp(self.talkers[:, 0]))

    def steps(self, chosen: slice | Ints) -> Encoding:
        return Encoding._make(rows[chosen] for rows in self)

    def log_ratios(self, profiles: Floats) -> Floats:
        """(steps, HEADS, voices): the log likelihood ratio of each of (voices, EMBEDDING) profiles to a stranger."""
        scores = self.embeddings.reshape(-1, EMBEDDING) @ profiles.T
        return np.asarray(scores.reshape(*self.background.shape, len(profiles)) - self.background[..., None])

    def pooled(self, weights: Floats | Bools) -> Floats:
        """(..., EMBEDDING): the embeddings summed under (..., steps) weights."""
        return np.asarray(weights.astype(np.float32) @ self.embeddings.mean(axis=1))


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis, which makes pooled embeddings a profile."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9)))


def _filter_outputs(cochleogram: Floats, band: Band) -> Floats:
    """(steps, features) for (frames, 128) dB. The level doesn't matter, nor do channels outside the band."""
    padded = np.pad(cochleogram[:, :_CHANNELS], ((0, -len(cochleogram) % FRAMES_PER_STEP), (0, 0)), "edge")
    mask = np.zeros((1, 1, _CHANNELS), np.float32)
    mask[..., band.channels] = 1
    features: Floats = session(MODELS / "filters.onnx").run(None, {"cochleogram": padded[None], "mask": mask})[0][0]
    return features


def encode(cochleogram: Floats, band: Band) -> Encoding:
    """Encode (frames, 128) dB. Step i covers frames 4 i to 4 i + 3."""
    steps = -(-len(cochleogram) // FRAMES_PER_STEP)
    shapes = (HEADS, EMBEDDING), (HEADS,), (3,)
    encoding = Encoding._make(np.empty((steps, *shape), np.float32) for shape in shapes)
    starts = range(0, steps, _CHUNK_STEPS)

    def encode_part(part: int, parts: int) -> None:
        for start in starts[part::parts]:
            first, stop = max(0, start - CONTEXT_STEPS), start + _CHUNK_STEPS
            frames = cochleogram[first * FRAMES_PER_STEP : (stop + CONTEXT_STEPS) * FRAMES_PER_STEP]
            features = _filter_outputs(frames, band)[None]
            outputs = session(MODELS / "voices.onnx").run(None, {"features": features})
            for whole, rows in zip(encoding, outputs, strict=True):
                whole[start:stop] = rows[0, start - first : stop - first]

    split_across_cores(encode_part, len(starts))
    encoding.talkers[cochleogram[::FRAMES_PER_STEP, band.channels].max(axis=1) < _SILENT_DB] = _NOBODY
    return encoding
