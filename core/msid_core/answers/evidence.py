"""Everything that has been computed frame by frame, kept so that no frame is scored twice."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msid_core.arrays import Floats
from msid_core.gmm.composite import Composition, compose_fast
from msid_core.gmm.likelihood import FrameScores, score_frames
from msid_core.gmm.models import Models
from msid_core.parameters import Parameters
from msid_core.sound.channels import Band

_TERM = np.dtype([("log_likelihood", np.float32), ("components", np.int32, 2), ("gains", np.float32, 2)])
"""One frame of a `Composition`."""
_PREVIEW_TERMS = 12e6
"""Frames × components × gains: a little more than 2 s of speech against 34 speakers."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """The active frames of one stretch under one λ and gain set. Every array has a row per active frame."""

    models: Models
    band: Band
    cap: float
    gains: tuple[float, ...]
    features: Floats
    """(active, 128) dB relative to the level."""
    scores: FrameScores
    outputs: Mapping[str, Floats] = field(default_factory=dict)
    """(active, outputs) from each method's `prepare`, by the method's name."""
    _pairs: dict[tuple[int, int], NDArray[np.void]] = field(default_factory=dict)

    @classmethod
    def gather(cls, features: Floats, models: Models, band: Band, parameters: Parameters) -> Evidence:
        scores = score_frames(features, models, band, parameters.lambda_, parameters.gains)
        return cls(models, band, parameters.lambda_, parameters.gains, features, scores)

    def __len__(self) -> int:
        return len(self.features)

    def with_parameters(self, parameters: Parameters) -> Evidence:
        """The same frames under another λ or gain set, reusing what that leaves valid."""
        cap, gains = parameters.lambda_, parameters.gains
        if (cap, gains) == (self.cap, self.gains):
            return self
        start = self.scores.as_start(self.gains if cap == self.cap else ())
        scores = score_frames(self.features, self.models, self.band, cap, gains, start)
        return replace(self, cap=cap, gains=gains, scores=scores, _pairs={})

    def preview(self, parameters: Parameters) -> Evidence | None:
        """A quick stand-in for `with_parameters`, or None if that is quick itself.

        Evenly spaced frames are scored exactly, and the others take the scores of the nearest of them.
        """
        cap, gains = parameters.lambda_, parameters.gains
        terms = len(self) * len(gains) * sum(len(gmm.weights) for gmm in self.models.gmms)
        if (cap, gains) == (self.cap, self.gains) or terms < 2 * _PREVIEW_TERMS:
            return None
        count = math.ceil(len(self) * _PREVIEW_TERMS / terms)
        scored = ((np.arange(count) + 0.5) * len(self) / count).astype(int)
        start = FrameScores._make(column[scored] for column in self.scores).as_start(())
        scores = score_frames(self.features[scored], self.models, self.band, cap, gains, start)
        nearest = np.arange(len(self)) * count // len(self)
        spread = FrameScores._make(column[nearest] for column in scores)
        return replace(self, cap=cap, gains=gains, scores=spread, _pairs={})

    def compose_pair(self, pair: tuple[int, int]) -> Composition:
        """The fast composition of every frame under one pair."""
        (row,) = self._composed([pair])
        order = slice(None, None, -1 if pair[0] > pair[1] else 1)
        return Composition(row["log_likelihood"], row["components"][:, order], row["gains"][:, order])

    def pair_likelihoods(self, pairs: Sequence[tuple[int, int]]) -> Floats:
        """(pairs, active): each frame's composite log likelihood."""
        return np.ascontiguousarray(self._composed(pairs)["log_likelihood"])

    def _composed(self, pairs: Sequence[tuple[int, int]]) -> NDArray[np.void]:
        """(pairs, active) terms, with each pair's lower index first. Only those never asked for are computed."""
        keys = [(min(pair), max(pair)) for pair in pairs]
        table = self._unscored(len(keys))
        for row, key in zip(table, keys, strict=True):
            if key in self._pairs:
                row[:] = self._pairs[key]
        which, frames = np.nonzero(np.isnan(table["log_likelihood"]))
        if len(frames):
            members = np.array(keys)[which]
            found = compose_fast(
                self.features, self.scores, frames, members, self.models, self.band, self.cap, self.gains
            )
            for name, column in found._asdict().items():
                table[name][which, frames] = column
            self._pairs.update(zip(keys, table, strict=True))
        return table

    def advance(self, dropped: int, newer: Evidence) -> Evidence:
        """This evidence without its first `dropped` frames, followed by `newer`. The methods' outputs are left out."""

        def join(old: Any, new: Any) -> np.ndarray:
            return np.concatenate([old[dropped:], new])

        kept = {pair: row for pair, row in self._pairs.items() if not np.isnan(row["log_likelihood"][dropped:]).all()}
        return replace(
            self,
            features=join(self.features, newer.features),
            scores=FrameScores(*map(join, self.scores, newer.scores, strict=False)),
            outputs={},
            _pairs={pair: join(row, newer._unscored(1)[0]) for pair, row in kept.items()},
        )

    def _unscored(self, pairs: int) -> NDArray[np.void]:
        table = np.zeros((pairs, len(self)), _TERM)
        table["log_likelihood"] = np.nan
        return table
