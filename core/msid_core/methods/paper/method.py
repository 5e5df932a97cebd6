"""The paper's method."""

from collections.abc import Iterable, Sequence

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, Pair, PairScore, best_first
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.gmm.composite import compose_full
from msid_core.gmm.models import Models
from msid_core.methods.interface import Method
from msid_core.methods.paper.narrow import with_narrow_challengers
from msid_core.methods.paper.ratios import Weights, fit_steps
from msid_core.methods.paper.verdict import judge_by_fit
from msid_core.parallel import Progress
from msid_core.parameters import Parameters


class PaperScorer:
    follows_timeline = False

    def __init__(self, models: Models) -> None:
        self._models = models

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        return fit_steps(self._models, stretch, parameters).log_ratios(Weights())

    def prepare(self, stretch: Stretch) -> Floats | None:
        return None

    def logits(self, evidence: Evidence) -> Floats:
        return evidence.scores.log_likelihood

    def answer(self, first: StageOne) -> tuple[list[PairScore], Judgement]:
        pairs = best_first(self.score_pairs(first, first.ranking.leader_with_each))
        pairs = with_narrow_challengers(first, pairs)
        return pairs, judge_by_fit(first, pairs)

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        return _scored(pairs, first.evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float))


PAPER = Method(
    name="paper",
    title="Paper",
    summary="Credible frames, then composite pairs, from the speakers' GMMs alone",
    controls=("lambda_", "gamma", "gains"),
    load=lambda bank: PaperScorer(bank.models),
)


def answer_fully(first: StageOne, progress: Progress) -> tuple[list[PairScore], Judgement]:
    """Stage two over all K × K components and G × G gains."""
    evidence, members = first.evidence, first.ranking.leader_with_each
    totals = np.zeros(len(members))
    for done, feature in enumerate(evidence.features):
        for index, pair in enumerate(members):
            progress((done + index / len(members)) / len(evidence), "Composing every component with every other")
            found = compose_full(feature, pair, evidence.models, evidence.band, evidence.cap, evidence.gains)
            totals[index] += found.log_likelihood[0]
    pairs = best_first(_scored(members, totals))
    return pairs, judge_by_fit(first, pairs)


def _scored(pairs: Sequence[Pair], totals: Iterable[float]) -> list[PairScore]:
    return [PairScore(pair, float(total), float(total)) for pair, total in zip(pairs, totals, strict=True)]
