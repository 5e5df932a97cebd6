"""A stretch's timeline under a method, and the answer that follows from it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core.answers.attribution import attribute
from msid_core.answers.judgement import Judgement, Pair, PairScore, best_first
from msid_core.answers.results import UNTRAINED_NOTE, Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Bools, Floats
from msid_core.bank.bank import Bank
from msid_core.errors import ParameterError
from msid_core.methods.table import scorer_for
from msid_core.networks.download import MISSING_NOTE, model_on_first_need
from msid_core.networks.encoder import FRAMES_PER_STEP
from msid_core.parallel import Progress, no_progress, one_blas_thread
from msid_core.parameters import Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.diarization import (
    StepScores,
    Voice,
    anyone_else,
    combine_counts,
    diarize,
    talking_among,
    turns_of,
)
from msid_core.timelines.settings import Settings
from msid_core.timelines.spans import total
from msid_core.timelines.summary import summarise
from msid_core.timelines.timeline import Timeline, Turn

CLIP_SECONDS = 4
"""A method answers alone for a stretch with no more speech than this, and the turns follow its answer."""

_MIXTURE_OVERLAP_SHARE = 0.6
_MOST_PAIRED = 4
_SPEECH_MARGIN_STEPS = 2


def who_is_present(bank: Bank, parameters: Parameters) -> Bools:
    """(speakers,): those whom `parameters.only` allows."""
    if absent := [name for name in parameters.only if name not in bank.names]:
        raise ParameterError(f"“{absent[0]}” is said to be present, but {bank.path} has no such speaker")
    return np.array([not parameters.only or name in parameters.only for name in bank.names])


def segmentation_for(bank: Bank, parameters: Parameters, progress: Progress = no_progress) -> Path | None:
    """The segmentation model, if the method that answers uses it and it can be had."""
    return model_on_first_need(progress) if scorer_for(bank, parameters.method, progress)[1].follows_timeline else None


def talker_counts(stretch: Stretch, model: Path | None) -> Floats:
    """(steps, 3): the log probabilities of no, one and two talkers."""
    return combine_counts(stretch.encoding().talkers, stretch.segmentation(model) if model else None, Settings())


def speech_only(stretch: Stretch, model: Path | None) -> Stretch:
    """With no active frames where nobody is talking, so that other sounds move neither the scores nor the level."""
    speech = talker_counts(stretch, model)[:, 0] < np.log(0.5)
    near = np.convolve(speech, np.ones(2 * _SPEECH_MARGIN_STEPS + 1))[_SPEECH_MARGIN_STEPS:-_SPEECH_MARGIN_STEPS] > 0
    return replace(stretch, frames=stretch.frames.within(near.repeat(FRAMES_PER_STEP)[: len(stretch.frames.active)]))


def step_scores(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> StepScores:
    """For those who are present."""
    present = np.flatnonzero(who_is_present(bank, parameters))
    ratios = scorer_for(bank, parameters.method)[1].log_ratios(stretch, parameters)[..., present]
    names, start = [bank.names[index] for index in present], stretch.frames.start / FRAMES_PER_SECOND
    return StepScores(stretch.encoding(), talker_counts(stretch, model), ratios, names, start)


def find_timeline(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> Timeline:
    """Who spoke when in a stretch. Its overlap is kept, whatever `parameters.overlap` says."""
    with one_blas_thread():
        scores = step_scores(bank, stretch, parameters, model) if len(stretch.frames.active) else None
        turns = diarize(scores, parameters, Settings()) if scores else []
    return labelled(bank, stretch, parameters, turns, model)


def timeline_following(bank: Bank, result: Identification, model: Path | None) -> Timeline:
    """The turns of just the talkers of an answer, none of them more certain than the answer is."""
    summary, stretch, turns = result.summary, result.stretch, []
    if summary.heard or summary.stranger:
        with one_blas_thread():
            scores = step_scores(bank, stretch, result.parameters, model)
        voices = [Voice(name, scores.ratios[..., scores.names.index(name)]) for name in summary.heard]
        voices += [anyone_else(scores, Settings())] * summary.stranger
        talking = talking_among(scores, voices, Settings())
        # The answer has decided who is there, so each of them must get some time.
        speech = np.asarray(talking.any(axis=1))
        if not speech.any():
            speech[stretch.frames.rows // FRAMES_PER_STEP] = True
        talking[:, ~talking.any(axis=0)] = speech[:, None]
        turns = [replace(turn, confidence=result.confidence) for turn in turns_of(scores, voices, talking, Settings())]
    found = labelled(bank, stretch, result.parameters, turns, model)
    return (
        found if result.timeline is not None or result.method != result.parameters.method else replace(found, note=None)
    )


def labelled(bank: Bank, stretch: Stretch, parameters: Parameters, turns: list[Turn], model: Path | None) -> Timeline:
    method, scorer = scorer_for(bank, parameters.method)
    note = MISSING_NOTE if scorer.follows_timeline and model is None else None
    stop = stretch.frames.start / FRAMES_PER_SECOND + len(stretch.samples) / stretch.rate
    found = Timeline(turns, stop, parameters=parameters, method=method, note=note).crop(0, stop)
    return found if method == parameters.method else replace(found, note=UNTRAINED_NOTE)


def is_one_mixture(timeline: Timeline) -> bool:
    """Whether its speech is brief, or mostly two people at once. A method's own answer is better for those."""
    speech, is_pair = total(timeline.speech()), len(timeline.talk_seconds) <= 2
    return 0 < speech <= CLIP_SECONDS or (is_pair and total(timeline.overlap()) > _MIXTURE_OVERLAP_SHARE * speech)


def judgement_of(timeline: Timeline) -> Judgement:
    summary = summarise(timeline)
    return Judgement(summary.verdict, summary.confidence, together=summary.together, summary=summary)


def answer_from(first: StageOne, timeline: Timeline) -> tuple[list[PairScore], Judgement]:
    """The pairs and verdict of a conversation. The best pair is the two who talk longest."""
    judgement = judgement_of(timeline)
    talkers = [first.names.index(name) for name in timeline.talk_seconds]
    leader, *others = list(dict.fromkeys([*talkers, *first.ranking.candidates]))[:_MOST_PAIRED]
    pairs = best_first(pairs_by_talk_time(first, timeline, [(leader, other) for other in (leader, *others)]))
    if judgement.verdict == "two":
        judgement = replace(
            judgement, level_difference_db=attribute(first.evidence, pairs[0].members).level_difference_db
        )
    return pairs, judgement


def pairs_by_talk_time(first: StageOne, timeline: Timeline, pairs: Sequence[Pair]) -> list[PairScore]:
    """A pair scores the frames that its members talk for, less 1 for each member. Their mean posteriors break ties."""
    talk, shares = timeline.talk_seconds, first.posteriors.mean(axis=0)
    frames = [
        FRAMES_PER_SECOND * talk.get(name, 0) - 1 + share
        for name, share in zip(first.names, shares.tolist(), strict=True)
    ]
    totals = first.evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float).tolist()
    return [
        PairScore(pair, total, 0.0, sum(frames[member] for member in set(pair)))
        for pair, total in zip(pairs, totals, strict=True)
    ]
