"""The verdict under the paper's method, which has only the GMMs to go by and no calibration for the bank."""

import math
from dataclasses import replace
from typing import NamedTuple

from msid_core.answers.attribution import attribute
from msid_core.answers.judgement import NO_SPEECH, Judgement, PairScore
from msid_core.answers.results import StageOne
from msid_core.arrays import logistic
from msid_core.methods.paper.voicing import NOT_A_VOICE, Limits, voicing

_USUAL_FRAMES = 180
_MOST_UNKNOWN_CONFIDENCE = 0.85
"""A member in another room fits as badly as a stranger does."""


class FitWeights(NamedTuple):
    """`python -m training.fit_paper` chooses these on held-out talkers."""

    unknown_residual_db: float = 4.9
    """The misfit at which a stranger is as likely as a member."""
    log_odds_per_db: float = 1.5
    scattered_share: float = 0.35
    """A best pair with less of the posteriors than this suggests a stranger too."""
    db_per_share: float = 3.0
    """What each missing part of that share counts as, in misfit."""
    log_odds_of_a_tie: float = -1.75
    """That the best pair is right when the next scores the same."""
    log_odds_per_root_margin: float = 16.0


class Fit(NamedTuple):
    """How well the best pair explains a stretch."""

    residual_db: float
    share: float
    """Of the posteriors."""
    margin: float
    """Its lead over the next pair in each cell, or infinity if there is no other."""
    level_difference_db: float

    @classmethod
    def of(cls, stage: StageOne, pairs: list[PairScore]) -> Fit:
        evidence, best = stage.evidence, pairs[0]
        found = attribute(evidence, best.members)
        share = float(stage.posteriors[:, list(set(best.members))].sum()) / len(evidence)
        # A short stretch counts as if padded with frames that favour nobody.
        cells = max(len(evidence), _USUAL_FRAMES) * len(evidence.band)
        margin = (best.score - pairs[1].score) / cells if len(pairs) > 1 else math.inf
        return cls(found.residual_db, share, margin, found.level_difference_db)

    def chance_of_strangers(self, weights: FitWeights) -> float:
        """Strangers fit the best pair badly, and spread their posteriors over the bank."""
        misfit_db = self.residual_db + weights.db_per_share * max(0, weights.scattered_share - self.share)
        return float(logistic(weights.log_odds_per_db * (misfit_db - weights.unknown_residual_db)))

    def chance_of_best_pair(self, weights: FitWeights) -> float:
        """If the talkers are members."""
        return float(logistic(weights.log_odds_of_a_tie + weights.log_odds_per_root_margin * math.sqrt(self.margin)))


def judge_by_fit(stage: StageOne, pairs: list[PairScore]) -> Judgement:
    """It never says `partial`."""
    strangers = stage.parameters.strangers
    if not voicing(stage.evidence.features, stage.evidence.band).is_voice(Limits()):
        return NOT_A_VOICE if strangers else replace(NO_SPEECH, confidence=NOT_A_VOICE.confidence)
    fit = Fit.of(stage, pairs)
    unknown = strangers * fit.chance_of_strangers(FitWeights())
    if unknown > 0.5:
        return Judgement("unknown", min(unknown, _MOST_UNKNOWN_CONFIDENCE))
    confidence = (1 - unknown) * fit.chance_of_best_pair(FitWeights())
    first, second = pairs[0].members
    return Judgement("one", confidence) if first == second else Judgement("two", confidence, fit.level_difference_db)
