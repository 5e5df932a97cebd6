"""Frame likelihoods that are computed when they are first read. Few speakers of a large bank ever need theirs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.gmm.likelihood import FrameScores
from msid_core.gmm.models import Models
from msid_core.sound.channels import Band

_QUICK_TERMS = 24e6
"""Frames × components × gains that need no preview: about 4.5 s of speech against 34 speakers."""
_PREVIEW_TERMS = 6e6


@dataclass(frozen=True, eq=False)
class LazyScores:
    """Every frame under every speaker, for one λ and gain set. Any thread may read it."""

    features: Floats
    """(frames, 128) dB relative to the level."""
    models: Models
    band: Band
    cap: float
    gains: tuple[float, ...]
    _cells: FrameScores
    """A log likelihood is NaN until it is computed."""
    _is_preview: bool = False
    _read_first: list[int] = field(default_factory=list)
    """The speakers who were asked for first, which is by stage one."""

    @classmethod
    def empty(cls, features: Floats, models: Models, band: Band, cap: float, gains: tuple[float, ...]) -> LazyScores:
        return cls(features, models, band, cap, gains, _unscored(len(features), len(models)))

    def covering(self, speakers: Sequence[int] | Ints) -> FrameScores:
        """The whole table, in which at least these speakers' columns are filled."""
        from msid_core.gmm.search import search  # It imports numba.

        cells, wanted = self._cells, np.unique(speakers)
        if not self._read_first:
            self._read_first[:] = wanted.tolist()
        columns, frames = np.nonzero(np.isnan(cells.log_likelihood[:, wanted].T))
        if not len(frames):
            return cells
        owners = wanted[columns]
        sources = self._stand_ins(wanted)[frames]
        is_exact = sources == frames
        jobs = frames[is_exact], owners[is_exact]
        found, best = search(self.features, *jobs, None, self.models.on(self.band), self.cap, self.gains)
        # The likelihoods are written last, since other threads take them to mean that a cell is ready.
        for column, values in zip(cells[::-1], (best.gain, best.component, found), strict=True):
            column[jobs] = values
            if self._is_preview:
                column[frames, owners] = column[sources, owners]
        return cells

    def under(self, cap: float, gains: tuple[float, ...]) -> LazyScores:
        """The same frames under another λ or gain set."""
        return LazyScores.empty(self.features, self.models, self.band, cap, gains)

    def preview(self, cap: float, gains: tuple[float, ...]) -> LazyScores | None:
        """A quick stand-in for `under`, or None if that is quick itself.

        Evenly spaced frames are scored exactly, and the others take the scores of the nearest of them.
        """
        preview = replace(self.under(cap, gains), _is_preview=True)
        return preview if preview._terms(self._read_first) > _QUICK_TERMS else None

    def advance(self, dropped: int, features: Floats) -> LazyScores:
        """Without the first `dropped` frames, and followed by (frames, 128) more."""
        newer = _unscored(len(features), len(self.models))
        cells = FrameScores._make(
            np.concatenate([old[dropped:], new]) for old, new in zip(self._cells, newer, strict=True)
        )
        return replace(self, features=np.concatenate([self.features[dropped:], features]), _cells=cells)

    def _terms(self, speakers: Sequence[int]) -> int:
        components = sum(len(self.models.gmms[speaker].weights) for speaker in speakers)
        return len(self.features) * len(self.gains) * components

    def _stand_ins(self, speakers: Ints) -> Ints:
        """(frames,): the frame whose scores each takes. Outside a preview that is itself."""
        frames = len(self.features)
        if not self._is_preview:
            return np.arange(frames)
        count = min(frames, math.ceil(frames * _PREVIEW_TERMS / self._terms(speakers.tolist())))
        runs = np.arange(frames) * count // frames
        return np.asarray((np.searchsorted(runs, runs) + np.searchsorted(runs, runs, "right")) // 2)


def _unscored(frames: int, speakers: int) -> FrameScores:
    shape = frames, speakers
    return FrameScores(np.full(shape, np.nan, np.float32), np.zeros(shape, np.int32), np.zeros(shape, np.float32))
