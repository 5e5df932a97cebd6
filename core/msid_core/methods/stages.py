"""The two stages, by whichever method answers. A method is given only the parameters that it declares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from msid_core.answers.credible import rank_speakers
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Pair, PairScore, StageTwo, best_first, scored_by_composite
from msid_core.answers.results import Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Bools, softmax
from msid_core.bank.bank import Bank
from msid_core.errors import BankError, ParameterError
from msid_core.methods.table import effective_parameters, scorer_for
from msid_core.parameters import Parameters


def check_speakers(bank: Bank) -> None:
    if not bank.speakers:
        raise BankError(f"{bank.path} has no speakers yet; enrol some first")


def who_is_present(bank: Bank, parameters: Parameters) -> Bools:
    """(speakers,): those whom `parameters.only` allows."""
    if absent := [name for name in parameters.only if name not in bank.names]:
        raise ParameterError(f"“{absent[0]}” is said to be present, but {bank.path} has no such speaker")
    return np.array([not parameters.only or name in parameters.only for name in bank.names])


def follows_timeline(bank: Bank, parameters: Parameters) -> bool:
    return scorer_for(bank, parameters.method)[1].follows_timeline


def gather_evidence(bank: Bank, stretch: Stretch, parameters: Parameters, earlier: Evidence | None = None) -> Evidence:
    """All that the method computes for each active frame. `earlier` evidence of the same stretch saves work."""
    method, scorer = scorer_for(bank, parameters.method)
    parameters = effective_parameters(bank, parameters)
    if earlier is None:
        evidence = Evidence.gather(stretch.frames.features, bank.models, stretch.frames.band, parameters)
    else:
        evidence = earlier.with_parameters(parameters)
    if len(evidence) and method not in evidence.outputs and (outputs := scorer.prepare(stretch)) is not None:
        return replace(evidence, outputs={**evidence.outputs, method: outputs})
    return evidence


def stage_one(bank: Bank, stretch: Stretch, evidence: Evidence, parameters: Parameters) -> StageOne:
    method, scorer = scorer_for(bank, parameters.method)
    present = who_is_present(bank, parameters)
    logits = scorer.logits(evidence) if len(evidence) else np.zeros((0, len(bank.speakers)))
    posteriors = softmax(np.where(present, logits, -np.inf))
    ranking = rank_speakers(posteriors, effective_parameters(bank, parameters).gamma, present, parameters.candidates)
    return StageOne(
        names=bank.names, parameters=parameters, method=method, stretch=stretch, evidence=evidence, ranking=ranking
    )


def stage_two(bank: Bank, first: StageOne) -> StageTwo:
    """The method's own pairs and verdict, for a stretch with active frames."""
    return scorer_for(bank, first.method)[1].answer(_as_the_method_sees(bank, first))


def composite_scores(first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
    return scored_by_composite(pairs, first.evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float))


def pairs_on_scale_of(bank: Bank, result: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
    """Any pairs, in the order given, scored as the result's own are. None if there was no speech."""
    if not all(0 <= speaker < len(result.names) for pair in pairs for speaker in pair):
        raise ParameterError(f"A pair's members must be numbers from 0 to {len(result.names) - 1}")
    if not (len(result.evidence) and pairs):
        return []
    answer = result if isinstance(result, Identification) else None
    if answer and answer.composite_only:
        scored = composite_scores(result, pairs)
    else:
        scored = scorer_for(bank, result.method)[1].score_pairs(_as_the_method_sees(bank, result), pairs)
    # A method's answer may adjust its own pairs' scores, and a pair must have one score wherever it is shown.
    own = {frozenset(pair.members): pair for pair in answer.scored_pairs} if answer else {}
    return [replace(own.get(frozenset(pair.members), pair), members=pair.members) for pair in scored]


def listed_pairs(bank: Bank, result: Identification, also: Sequence[Pair] = ()) -> list[PairScore]:
    """The answer's pair, and then best first: its rivals, the leader with each candidate, and those in `also`."""
    if not result.pairs:
        return []
    leading, *rivals = result.scored_pairs
    known = {frozenset(pair.members) for pair in (leading, *rivals)}
    wanted = {frozenset(pair): pair for pair in (*also, *result.ranking.leader_with_each)}
    others = pairs_on_scale_of(bank, result, [pair for members, pair in wanted.items() if members not in known])
    return [leading, *best_first([*rivals, *others])]


def _as_the_method_sees(bank: Bank, first: StageOne) -> StageOne:
    return replace(first, parameters=effective_parameters(bank, first.parameters))
