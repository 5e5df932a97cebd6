"""The paper's method."""

from collections.abc import Sequence

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import NO_SPEECH, Pair, PairScore, StageTwo, best_first, scored_by_composite
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.gmm.composite import compose_full
from msid_core.gmm.models import Models
from msid_core.methods.interface import Baseline
from msid_core.methods.paper.narrow import Margin, with_narrow_challengers
from msid_core.methods.paper.ratios import RatioWeights, fit_steps
from msid_core.methods.paper.verdict import judge_by_fit
from msid_core.parallel import Progress
from msid_core.parameters import Parameters


class PaperScorer:
    """The paper's method as a `Scorer`. Subclass it and replace a step to vary the method.

    Args:
        models: A bank's `models`.
    """

    follows_timeline = False

    def __init__(self, models: Models) -> None:
        self._models = models

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        return fit_steps(self._models, stretch, parameters).log_ratios(RatioWeights())

    def prepare(self, stretch: Stretch) -> Floats | None:
        return None

    def logits(self, evidence: Evidence) -> Floats:
        """Stage one: (active, speakers) log likelihoods, whose softmax gives each frame's posteriors."""
        return evidence.scores.log_likelihood

    def pairs_to_try(self, first: StageOne) -> Sequence[Pair]:
        """The pairs for stage two, as indices into `first.names`: the leader with each candidate, itself included."""
        return first.ranking.leader_with_each

    def answer(self, first: StageOne) -> StageTwo:
        """Stage two: the `PairScore`s of those pairs, best first, and the `Judgement` of the best."""
        pairs = best_first(self.score_pairs(first, self.pairs_to_try(first)))
        pairs = with_narrow_challengers(first, pairs, Margin())
        return pairs, judge_by_fit(first, pairs)

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        """Each pair's composite log likelihood, summed over the active frames."""
        return scored_by_composite(pairs, first.evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float))


def answer_fully(first: StageOne, progress: Progress) -> StageTwo:
    """Stage two over all K × K components and G × G gains."""
    evidence = first.evidence
    if not len(evidence):
        return [], NO_SPEECH
    members = first.ranking.leader_with_each
    totals = np.zeros(len(members))
    for done, feature in enumerate(evidence.features):
        for index, pair in enumerate(members):
            progress((done + index / len(members)) / len(evidence), "Composing every component with every other")
            found = compose_full(feature, pair, evidence.models, evidence.band, evidence.cap, evidence.gains)
            totals[index] += found.log_likelihood[0]
    pairs = best_first(scored_by_composite(members, totals))
    return pairs, judge_by_fit(first, pairs)


PAPER = Baseline(
    name="paper",
    title="The paper’s method",
    summary="Credible frames, then composite pairs, from the speakers’ GMMs alone.",
    parameters=("lambda_", "gamma", "gains"),
    load=lambda bank: PaperScorer(bank.models),
    simpler_systems={"conventional": lambda first: first.conventional[:2], "stage one": lambda first: first.first_two},
    answer_fully=answer_fully,
)
