"""Everything that has been computed frame by frame, kept so that no frame is scored twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from msid_core.arrays import Floats
from msid_core.gmm.composite import Composition, compose_fast
from msid_core.gmm.lazy_scores import LazyScores
from msid_core.gmm.likelihood import FrameScores
from msid_core.gmm.models import Models
from msid_core.parameters import Parameters
from msid_core.sound.channels import Band

_TERM = np.dtype([("log_likelihood", np.float32), ("components", np.int32, 2), ("gains", np.float32, 2)])
"""One frame of a `Composition`."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """The active frames of one stretch under one λ and gain set. Every array has a row per active frame."""

    _table: LazyScores
    outputs: Mapping[str, Floats] = field(default_factory=dict)
    """(active, outputs) from each method's `prepare`, by the method's name."""
    _pairs: dict[tuple[int, int], NDArray[np.void]] = field(default_factory=dict)

    @classmethod
    def gather(cls, features: Floats, models: Models, band: Band, parameters: Parameters) -> Evidence:
        return cls(LazyScores.empty(features, models, band, parameters.lambda_, parameters.gains))

    def __len__(self) -> int:
        return len(self.features)

    @property
    def features(self) -> Floats:
        """(active, 128) dB relative to the level."""
        return self._table.features

    @property
    def models(self) -> Models:
        return self._table.models

    @property
    def band(self) -> Band:
        return self._table.band

    @property
    def cap(self) -> float:
        return self._table.cap

    @property
    def gains(self) -> tuple[float, ...]:
        return self._table.gains

    @property
    def scores(self) -> FrameScores:
        """Of every speaker. Reading this scores those who haven't been."""
        return self._table.covering(range(len(self.models)))

    def log_likelihoods_of(self, speakers: Sequence[int]) -> Floats:
        """(active, those speakers), without scoring any others."""
        return self._table.covering(speakers).log_likelihood[:, speakers]

    def with_parameters(self, parameters: Parameters) -> Evidence:
        """The same frames under another λ or gain set, reusing what that leaves valid."""
        settings = parameters.lambda_, parameters.gains
        return self if settings == (self.cap, self.gains) else Evidence(self._table.under(*settings), self.outputs)

    def preview(self, parameters: Parameters) -> Evidence | None:
        """A quick stand-in for `with_parameters`, or None if that is quick itself."""
        settings = parameters.lambda_, parameters.gains
        table = None if settings == (self.cap, self.gains) else self._table.preview(*settings)
        return None if table is None else Evidence(table, self.outputs)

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
        table = _unscored(len(keys), len(self))
        for row, key in zip(table, keys, strict=True):
            if key in self._pairs:
                row[:] = self._pairs[key]
        which, frames = np.nonzero(np.isnan(table["log_likelihood"]))
        if len(frames):
            members = np.array(keys)[which]
            scores = self._table.covering(np.ravel(keys))
            found = compose_fast(self.features, scores, frames, members, self.models, self.band, self.cap, self.gains)
            for name, column in found._asdict().items():
                table[name][which, frames] = column
            self._pairs.update(zip(keys, table, strict=True))
        return table

    def advance(self, dropped: int, features: Floats) -> Evidence:
        """Without the first `dropped` frames, and followed by (active, 128) more. The methods' outputs are left out."""
        pairs = {
            pair: np.concatenate([row[dropped:], _unscored(len(features))])
            for pair, row in self._pairs.items()
            if not np.isnan(row["log_likelihood"][dropped:]).all()
        }
        return Evidence(self._table.advance(dropped, features), _pairs=pairs)


def _unscored(*shape: int) -> NDArray[np.void]:
    table = np.zeros(shape, _TERM)
    table["log_likelihood"] = np.nan
    return table
