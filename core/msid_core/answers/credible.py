"""Stage one: credible frames and the candidates that they rank (the paper's equations 6 to 8)."""

from dataclasses import dataclass

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.parameters import Parameters

CANDIDATES = Parameters.candidates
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
    """(speakers,), best first. Those who aren't present come last."""
    present: Bools
    """(speakers,): who may be speaking."""
    most_candidates: int

    @property
    def candidates(self) -> list[int]:
        return self.order[: min(self.most_candidates, self.present.sum())].tolist() if len(self.posteriors) else []

    @property
    def leader_with_each(self) -> list[tuple[int, int]]:
        """The pairs of the paper's stage two. The first is the leader alone."""
        return [(int(self.order[0]), candidate) for candidate in self.candidates]


def rank_speakers(
    posteriors: Floats, gamma: float, present: Bools | None = None, candidates: int = CANDIDATES
) -> Ranking:
    present = np.ones(posteriors.shape[1], bool) if present is None else present
    credible = posteriors > gamma
    scores = (posteriors * credible).sum(axis=0, dtype=float)
    order = np.lexsort((-posteriors.sum(axis=0, dtype=float), -scores, ~present))
    credible_for = np.where(credible.any(axis=1), posteriors.argmax(axis=1), NOBODY)
    return Ranking(posteriors, credible_for, scores, credible.sum(axis=0), order, present, candidates)


def rank_conventionally(log_likelihood: Floats) -> Ints:
    """(speakers,), best first, by Σ_t log p(x_t | m) of (active, speakers)."""
    return np.argsort(-log_likelihood.sum(axis=0, dtype=float), kind="stable")
