"""The paper's method."""

from collections.abc import Iterable, Sequence

import numpy as np

from msid_core.answers.credible import Ranking
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, PairScore
from msid_core.arrays import Floats, Ints, softmax
from msid_core.gmm.composite import compose_full
from msid_core.methods.paper.verdict import judge_by_fit
from msid_core.parallel import Progress
from msid_core.sound.frames import Frames


class PaperScorer:
    lookahead = 0

    def classify(self, frames: Frames, rows: Ints) -> Floats | None:
        return None

    def posteriors(self, evidence: Evidence) -> Floats:
        return softmax(evidence.scores.log_likelihood)

    def pairs(self, evidence: Evidence, ranking: Ranking) -> list[PairScore]:
        pairs = _leader_with_each(ranking)
        return _best_first(pairs, evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float))

    def judge(self, evidence: Evidence, ranking: Ranking, pairs: list[PairScore]) -> Judgement:
        return judge_by_fit(evidence, ranking, pairs)


def full_pairs(evidence: Evidence, ranking: Ranking, progress: Progress) -> list[PairScore]:
    """Stage two over all K × K components and G × G gains."""
    pairs = _leader_with_each(ranking)
    totals = np.zeros(len(pairs))
    for done, feature in enumerate(evidence.features):
        for index, pair in enumerate(pairs):
            progress((done + index / len(pairs)) / len(evidence), "Composing every component with every other")
            found = compose_full(feature, pair, evidence.models, evidence.band, evidence.cap, evidence.gains)
            totals[index] += found.log_likelihood[0]
    return _best_first(pairs, totals)


def _leader_with_each(ranking: Ranking) -> list[tuple[int, int]]:
    return [(ranking.candidates[0], candidate) for candidate in ranking.candidates]


def _best_first(pairs: Sequence[tuple[int, int]], totals: Iterable[float]) -> list[PairScore]:
    scored = (PairScore(pair, float(total), float(total)) for pair, total in zip(pairs, totals, strict=True))
    return sorted(scored, key=lambda pair: -pair.score)
