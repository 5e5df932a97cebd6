"""The paper's method."""

from collections.abc import Iterable, Sequence

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, Pair, PairScore, best_first
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats, softmax
from msid_core.gmm.composite import compose_full
from msid_core.gmm.likelihood import score_frames
from msid_core.gmm.models import Models
from msid_core.methods.interface import Method
from msid_core.methods.paper.narrow import with_narrow_challengers
from msid_core.methods.paper.verdict import judge_by_fit
from msid_core.networks.encoder import FRAMES_PER_STEP
from msid_core.parallel import Progress
from msid_core.parameters import Parameters

_TEMPERATURE, _SHARE_FLOOR, _SHARE_OFFSET = 0.2, 0.01, 2.0


class PaperScorer:
    follows_timeline = False

    def __init__(self, models: Models) -> None:
        self._models = models

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        """From one frame of each step: a speaker's share among the bank, and how well anyone fits at all."""
        frames, models = stretch.frames, self._models
        ratios = np.zeros((-(-len(frames.active) // FRAMES_PER_STEP), 1, len(models)), np.float32)
        steps, rows = np.unique(frames.rows // FRAMES_PER_STEP, return_index=True)
        if len(steps):
            logs = score_frames(frames.features[rows], models, frames.band, parameters.lambda_, parameters.gains)[0]
            shares = np.log(softmax(_TEMPERATURE * logs) + _SHARE_FLOOR)
            ratios[steps, 0] = shares + _SHARE_OFFSET
        return ratios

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
