"""Stage one: credible frames and the candidates that they rank (the paper's equations 6 to 8)."""

from dataclasses import dataclass

import numpy as np

from msid_core.arrays import Floats, Ints

CANDIDATES = 10
NOBODY = -1


@dataclass(frozen=True, eq=False)
class Ranking:
    posteriors: Floats
    """(active, speakers): b_t(m)."""
    credible_for: Ints
    """(active,): the likeliest speaker where its posterior exceeds γ, or −1."""
    scores: Floats
    """(speakers,): the sum of b_t(m) over each speaker's credible frames."""
    credible_counts: Ints
    """(speakers,)."""
    order: Ints
    """(speakers,), best first."""

    @property
    def candidates(self) -> list[int]:
        return [int(speaker) for speaker in self.order[:CANDIDATES]] if len(self.posteriors) else []


def rank_speakers(posteriors: Floats, gamma: float) -> Ranking:
    credible = posteriors > gamma
    scores = (posteriors * credible).sum(axis=0, dtype=float)
    order = np.lexsort((-posteriors.sum(axis=0, dtype=float), -scores))
    credible_for = np.where(credible.any(axis=1), posteriors.argmax(axis=1), NOBODY)
    return Ranking(posteriors, credible_for, scores, credible.sum(axis=0), order)


def rank_conventionally(log_likelihood: Floats) -> Ints:
    """(speakers,), best first, by Σ_t log p(x_t | m) of (active, speakers)."""
    return np.argsort(-log_likelihood.sum(axis=0, dtype=float), kind="stable")
