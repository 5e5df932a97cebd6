"""The two stages in order. Whole files, live sound and corpora all come through here."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core import limits
from msid_core.answers.credible import rank_speakers
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import NO_SPEECH, Pair, PairScore, best_first
from msid_core.answers.results import Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import softmax
from msid_core.bank.bank import Bank
from msid_core.errors import AudioError, BankError, ParameterError
from msid_core.methods.paper.method import PAPER, answer_fully
from msid_core.methods.table import scorer_for
from msid_core.methods.turns import (
    CLIP_SECONDS,
    answer_from,
    find_timeline,
    is_one_mixture,
    judgement_of,
    pairs_by_talk_time,
    segmentation_for,
    speech_only,
    who_is_present,
)
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline


def analyse(audio: str | Path | Recording, bank: Bank, start: float = 0, stop: float = math.inf) -> Analysis:
    """Prepare a recording, or a stretch of it, to be identified under any parameters.

    Args:
        audio: A file, or a `Recording`.
        bank: The enrolled speakers.
        start: Seconds.
        stop: Seconds, at most 60 after `start`.

    Raises:
        AudioError: The file can't be read, or the stretch is too long for one answer.

    Example:
        >>> analysis = analyse("mixture.wav", bank)
        >>> [analysis.identify(Parameters(gamma=gamma)).speakers for gamma in (0.5, 0.9)]
    """
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    if min(stop, recording.seconds) - start > limits.LONG_SECONDS:
        raise AudioError(
            f"{recording.path or recording.name}: one answer covers at most {limits.LONG_SECONDS} s; "
            "choose a stretch, or ask for a timeline"
        )
    return Analysis(bank, Stretch.of(recording, bank.models.band, start, stop))


class Analysis:
    """One stretch against one bank. It keeps what a change of parameters leaves valid. Get one from `analyse`."""

    def __init__(self, bank: Bank, stretch: Stretch) -> None:
        check_speakers(bank)
        self.bank, self.stretch, self.frames = bank, stretch, stretch.frames
        self._speech: Stretch | None = None
        self._evidence: dict[Stretch, Evidence] = {}
        self._timeline: tuple[Parameters, Timeline] | None = None

    def fork(self) -> Analysis:
        """A copy for another thread, which starts from the work done so far."""
        forked = copy(self)
        forked._evidence = self._evidence.copy()
        return forked

    def stage_one(self, parameters: Parameters, progress: Progress = no_progress) -> StageOne:
        """The credible frames and the candidates. `progress` is told if the segmentation model must be downloaded."""
        found = self._timeline_under(parameters, progress)
        stretch = self._stretch_under(parameters)
        evidence = gather_evidence(self.bank, stretch, parameters, self._evidence.get(stretch))
        self._evidence[stretch] = evidence
        return stage_one(self.bank, stretch, evidence, parameters, found)

    def preview(self, parameters: Parameters) -> StageOne | None:
        """A quick approximation of `stage_one` after a change of λ or the gains, or None if there is no need for one.

        It leaves the analysis as it is, so it may run while another thread computes the exact result.
        """
        stretch, found = self._stretch_under(parameters), self._timeline
        earlier = self._evidence.get(stretch)
        if earlier is None or (evidence := earlier.preview(parameters)) is None:
            return None
        evidence = gather_evidence(self.bank, stretch, parameters, evidence)
        return stage_one(self.bank, stretch, evidence, parameters, found[1] if found else None)

    def identify(self, parameters: Parameters, progress: Progress = no_progress) -> Identification:
        """The answer, from both stages."""
        return stage_two(self.bank, self.stage_one(parameters, progress))

    def _stretch_under(self, parameters: Parameters) -> Stretch:
        return self._speech if self._speech and follows_timeline(self.bank, parameters) else self.stretch

    def _timeline_under(self, parameters: Parameters, progress: Progress) -> Timeline | None:
        if self.stretch.seconds <= CLIP_SECONDS:
            return None
        # γ never moves a timeline, and λ and the gains move only one that is made from the GMMs.
        follows, key = follows_timeline(self.bank, parameters), replace(parameters, gamma=0, overlap=True)
        key = replace(key, lambda_=math.inf, gains=(0,)) if follows else key
        if self._timeline is None or self._timeline[0] != key:
            model = segmentation_for(self.bank, parameters, progress)
            if follows and self._speech is None:
                self._speech = speech_only(self.stretch, model)
            self._timeline = key, find_timeline(self.bank, self.stretch, parameters, model)
        return self._timeline[1]

    def identify_fully(self, parameters: Parameters, progress: Progress = no_progress) -> Identification:
        """The paper's method with the full composition, which is K × G times the work."""
        first = self.stage_one(replace(parameters, method=PAPER.name))
        answer = answer_fully(first, progress) if len(first.evidence) else ([], NO_SPEECH)
        return Identification.of(first, *answer, full=True)


def check_speakers(bank: Bank) -> None:
    if not bank.speakers:
        raise BankError(f"{bank.path} has no speakers yet; enrol some first")


def follows_timeline(bank: Bank, parameters: Parameters) -> bool:
    return scorer_for(bank, parameters.method)[1].follows_timeline


def gather_evidence(bank: Bank, stretch: Stretch, parameters: Parameters, earlier: Evidence | None = None) -> Evidence:
    """All that the method computes for each active frame. `earlier` evidence of the same stretch saves work."""
    frames, (method, scorer) = stretch.frames, scorer_for(bank, parameters.method)
    if earlier is None:
        evidence = Evidence.gather(frames.features, bank.models, frames.band, parameters)
    else:
        evidence = earlier.with_parameters(parameters)
    if len(evidence) and method not in evidence.outputs and (outputs := scorer.prepare(stretch)) is not None:
        return replace(evidence, outputs={**evidence.outputs, method: outputs})
    return evidence


def stage_one(
    bank: Bank, stretch: Stretch, evidence: Evidence, parameters: Parameters, timeline: Timeline | None = None
) -> StageOne:
    (method, scorer), present = scorer_for(bank, parameters.method), who_is_present(bank, parameters)
    logits = scorer.logits(evidence) if len(evidence) else np.zeros((0, len(bank.speakers)))
    ranking = rank_speakers(softmax(np.where(present, logits, -np.inf)), parameters.gamma, present)
    return StageOne(bank.names, parameters, method, stretch, evidence, ranking, timeline)


def stage_two(bank: Bank, first: StageOne) -> Identification:
    if not len(first.evidence):
        return Identification.of(first, [], NO_SPEECH)
    if (leading := _leading_timeline(bank, first)) is not None:
        return Identification.of(first, *answer_from(first, leading))
    pairs, judgement = scorer_for(bank, first.method)[1].answer(first)
    # No method can name more than two people by itself.
    if first.timeline is not None and len(first.timeline.talk_seconds) > 2 and not is_one_mixture(first.timeline):
        judgement = judgement_of(first.timeline)
    return Identification.of(first, pairs, judgement)


def _leading_timeline(bank: Bank, first: StageOne) -> Timeline | None:
    """The timeline, if it decides the answer."""
    if first.timeline is None or not follows_timeline(bank, first.parameters) or is_one_mixture(first.timeline):
        return None
    return first.timeline


def score_pairs(bank: Bank, result: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
    """Score any pairs by the method that gave `result`, on the scale of its own pairs.

    Args:
        bank: The bank that gave the result.
        result: From `identify`.
        pairs: Pairs of indices into `result.names`. The same index twice stands for one talker.

    Returns:
        A score for each pair in the order given, or none if there was no speech.
    """
    if not all(0 <= speaker < len(result.names) for pair in pairs for speaker in pair):
        raise ParameterError(f"A pair's members must be numbers from 0 to {len(result.names) - 1}")
    if not (len(result.evidence) and pairs):
        return []
    if (leading := _leading_timeline(bank, result)) is not None:
        return pairs_by_talk_time(result, leading, pairs)
    # A method's answer may adjust its own pairs' scores, and a pair must have one score wherever it is shown.
    own = {frozenset(pair.members): pair for pair in result.pairs} if isinstance(result, Identification) else {}
    scored = scorer_for(bank, result.method)[1].score_pairs(result, pairs)
    return [replace(own.get(frozenset(pair.members), pair), members=pair.members) for pair in scored]


def leader_pairs(bank: Bank, result: Identification) -> list[PairScore]:
    """The result's own pairs and the leader with each of the candidates, best first."""
    own = {frozenset(pair.members) for pair in result.pairs}
    others = [pair for pair in result.ranking.leader_with_each if frozenset(pair) not in own]
    return best_first([*result.pairs, *score_pairs(bank, result, others)])
