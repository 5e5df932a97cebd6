"""The verdict under the paper's method, which has only the GMMs to go by."""

import math

from msid_core.scoring.attribution import attribute
from msid_core.scoring.credible import Ranking
from msid_core.scoring.evidence import Evidence
from msid_core.scoring.method import Judgement, PairScore
from msid_core.scoring.voicing import NOT_A_VOICE, voicing


def judge_by_fit(evidence: Evidence, ranking: Ranking, pairs: list[PairScore]) -> Judgement:
    if not voicing(evidence.features, evidence.band).is_voice:
        return NOT_A_VOICE
    first, second = best = pairs[0].members
    found = attribute(evidence, best)
    difference = None if first == second else found.level_difference_db
    strange = 1 / (1 + math.exp(-15 * (found.misfit - 1.08)))
    if strange > 0.5:
        return Judgement("unknown", strange, difference)
    margin = (pairs[0].score - pairs[1].score) / len(evidence) / len(evidence.band) if len(pairs) > 1 else 1
    return Judgement("one" if first == second else "two", (1 - strange) / (1 + math.exp(-100 * margin)), difference)
