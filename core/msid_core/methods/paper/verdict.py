"""The verdict under the paper's method, which has only the GMMs to go by and no calibration for the bank."""

import math
from dataclasses import replace

from msid_core.answers.attribution import attribute
from msid_core.answers.judgement import NO_SPEECH, Judgement, PairScore
from msid_core.answers.results import StageOne
from msid_core.arrays import logistic
from msid_core.methods.paper.voicing import NOT_A_VOICE, voicing

_UNKNOWN_RESIDUAL_DB, _LOG_ODDS_PER_DB = 4.8, 4.0
_SCATTERED_SHARE, _LOG_ODDS_PER_SHARE = 0.35, 12.0
_LOG_ODDS_OF_A_TIE, _LOG_ODDS_PER_ROOT_MARGIN = -1.5, 18.0
_USUAL_FRAMES = 180
_MAX_UNKNOWN_CONFIDENCE = 0.85


def judge_by_fit(stage: StageOne, pairs: list[PairScore]) -> Judgement:
    """Strangers fit the best pair badly, and spread their posteriors over the bank. It never says `partial`."""
    evidence, ranking, strangers = stage.evidence, stage.ranking, stage.parameters.strangers
    if not voicing(evidence.features, evidence.band).is_voice:
        return NOT_A_VOICE if strangers else replace(NO_SPEECH, confidence=NOT_A_VOICE.confidence)
    first, second = best = pairs[0].members
    found = attribute(evidence, best)
    share = float(ranking.posteriors[:, list({first, second})].sum()) / len(evidence)
    unknown = strangers * _chance(
        _LOG_ODDS_PER_DB * (found.residual_db - _UNKNOWN_RESIDUAL_DB)
        + _LOG_ODDS_PER_SHARE * max(0, _SCATTERED_SHARE - share)
    )
    if unknown > 0.5:
        return Judgement("unknown", min(unknown, _MAX_UNKNOWN_CONFIDENCE))
    confidence = 1 - unknown
    if len(pairs) > 1:
        # Per cell; a short stretch counts as if padded with frames that favour nobody.
        margin = (pairs[0].score - pairs[1].score) / max(len(evidence), _USUAL_FRAMES) / len(evidence.band)
        confidence *= _chance(_LOG_ODDS_OF_A_TIE + _LOG_ODDS_PER_ROOT_MARGIN * math.sqrt(margin))
    return Judgement("one", confidence) if first == second else Judgement("two", confidence, found.level_difference_db)


def _chance(log_odds: float) -> float:
    return float(logistic(log_odds))
