"""Judging a speaker who was enrolled on a narrow band, on that band."""

from dataclasses import replace
from functools import reduce
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import PairScore, best_first
from msid_core.answers.results import StageOne
from msid_core.gmm.models import Models
from msid_core.sound.activity import mean_level
from msid_core.sound.channels import Band

_MOST_CHALLENGERS = 3


class Margin(NamedTuple):
    """`python -m training.fit_paper` chooses it on held-out talkers."""

    per_cell: float = 0.03
    """By how much a challenger must win. Less would find them more often, and cost the wide-band speakers more."""


def with_narrow_challengers(first: StageOne, pairs: list[PairScore], margin: Margin) -> list[PairScore]:
    """The pairs, led by one with a narrow-band speaker if it beats the best of them on that speaker's own band.

    Their predicted channels fit less well than others' trained ones, so the wide band is unfair to them.
    """
    evidence = first.evidence
    gmms = evidence.models.gmms
    best = pairs[0]
    present = first.ranking.order[: first.ranking.present.sum()].tolist()
    narrow = [speaker for speaker in present if gmms[speaker].band & evidence.band != evidence.band]
    if not (challengers := [speaker for speaker in narrow if speaker not in best.members][:_MOST_CHALLENGERS]):
        return pairs
    band = reduce(Band.__and__, (gmms[speaker].band for speaker in (*challengers, *best.members)), evidence.band)
    cast = list(dict.fromkeys([*best.members, *challengers]))
    models = Models([replace(gmms[speaker], band=band) for speaker in cast])
    features = evidence.features - np.float32(mean_level(evidence.features, band))
    rivals = [pair for pair in combinations_with_replacement(range(len(cast)), 2) if cast[pair[1]] in challengers]
    scored = Evidence.gather(features, models, band, first.parameters)
    held, *totals = scored.pair_likelihoods([(0, cast.index(best.members[1])), *rivals]).sum(axis=1, dtype=float)
    lead = float(max(totals) - held) - margin.per_cell * len(evidence) * len(band)
    if lead <= 0:
        return pairs
    one, other = (cast[place] for place in rivals[int(np.argmax(totals))])
    log_likelihood = float(evidence.pair_likelihoods([(one, other)]).sum(dtype=float))
    winner = PairScore((one, other), log_likelihood, best.score + lead)
    return best_first([winner, *(pair for pair in pairs if set(pair.members) != {one, other})])
