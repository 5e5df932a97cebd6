"""The classifier's output, and what its shares say about a whole stretch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, logistic, softmax
from msid_core.methods.refined.network import HEADS

DOUBT = 0.01
"""Added to every share, so that no single frame can rule a speaker out."""
_NEGLIGIBLE_LOG = np.float32(-25)


class Heard(NamedTuple):
    """The classifier's output for some frames."""

    shares: Floats
    """(frames, HEADS, voices)."""
    overlap: Floats
    """(frames,): the chance that two people are talking at once, whoever they are."""

    @classmethod
    def from_logits(cls, logits: Floats) -> "Heard":
        voices, overlap = cls.from_rows(logits)
        # Denormal shares would slow everything that follows.
        shares = softmax(np.maximum(voices - voices.max(axis=-1, keepdims=True), _NEGLIGIBLE_LOG))
        return cls(shares, logistic(overlap))

    @classmethod
    def from_rows(cls, rows: Floats) -> "Heard":
        """Views of (frames, HEADS × voices + 1), which is how the network lays its outputs out."""
        return cls(rows[:, :-1].reshape(len(rows), HEADS, -1), rows[:, -1])

    def to_rows(self) -> Floats:
        return np.column_stack([self.shares.reshape(len(self.overlap), -1), self.overlap])


class Support:
    """For each pair of some speakers, the mean log of what they hold of the enrolled speakers' shares."""

    def __init__(self, shares: Floats, speakers: Sequence[int]) -> None:
        enrolled = shares[..., :-1]
        held = (enrolled[..., speakers] / np.einsum("fhv->fh", enrolled)[..., None]).reshape(-1, len(speakers)).T.copy()
        self._alone = dict(zip(speakers, np.log(held + DOUBT).mean(axis=1).tolist(), strict=True))
        first, second = np.triu_indices(len(speakers), 1)
        together = np.log(held[first] + held[second] + DOUBT).mean(axis=1)
        self._together = {
            _key((speakers[first[index]], speakers[second[index]])): float(together[index])
            for index in np.argsort(-together, kind="stable")
        }

    def best_pairs(self, count: int) -> list[tuple[int, int]]:
        """Pairs of two people, best first; the only speaker twice if there is just one."""
        return list(self._together)[:count] or [(speaker, speaker) for speaker in self._alone]

    def of(self, pair: tuple[int, int]) -> float:
        return self._alone[pair[0]] if pair[0] == pair[1] else self._together[_key(pair)]

    def lead(self, pair: tuple[int, int]) -> float:
        """Over the best of the other pairs."""
        return self.of(pair) - next((value for key, value in self._together.items() if key != _key(pair)), -np.inf)


def _key(pair: tuple[int, int]) -> tuple[int, int]:
    return min(pair), max(pair)
