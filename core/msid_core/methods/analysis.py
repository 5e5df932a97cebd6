"""The two stages in order. Whole files, live sound and corpora all come through here."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core import limits
from msid_core.answers.credible import rank_speakers
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import NO_SPEECH, Pair, PairScore, best_first
from msid_core.answers.results import Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Bools, softmax
from msid_core.bank.bank import Bank
from msid_core.errors import AudioError, BankError, ParameterError
from msid_core.methods.paper.method import PAPER, answer_fully
from msid_core.methods.table import scorer_for
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording


def analyse(audio: str | Path | Recording, bank: Bank, start: float = 0, stop: float = math.inf) -> "Analysis":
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
        if not bank.speakers:
            raise BankError(f"{bank.path} has no speakers yet; enrol some first")
        self.bank, self.stretch, self.frames = bank, stretch, stretch.frames
        self._evidence: Evidence | None = None

    def stage_one(self, parameters: Parameters) -> StageOne:
        """The credible frames and the candidates."""
        self._evidence = evidence = gather_evidence(self.bank, self.stretch, parameters, self._evidence)
        return stage_one(self.bank, self.stretch, evidence, parameters)

    def preview(self, parameters: Parameters) -> StageOne | None:
        """A quick approximation of `stage_one` after a change of λ or the gains, or None if there is no need for one.

        It leaves the analysis as it is, so it may run while another thread computes the exact result.
        """
        earlier = self._evidence
        if earlier is None or (evidence := earlier.preview(parameters)) is None:
            return None
        return stage_one(
            self.bank, self.stretch, gather_evidence(self.bank, self.stretch, parameters, evidence), parameters
        )

    def identify(self, parameters: Parameters) -> Identification:
        """The answer, from both stages."""
        return stage_two(self.bank, self.stage_one(parameters))

    def identify_fully(self, parameters: Parameters, progress: Progress = no_progress) -> Identification:
        """The paper's method with the full composition, which is K × G times the work."""
        first = self.stage_one(replace(parameters, method=PAPER.name))
        answer = answer_fully(first, progress) if len(first.evidence) else ([], NO_SPEECH)
        return Identification.of(first, *answer, full=True)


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


def stage_one(bank: Bank, stretch: Stretch, evidence: Evidence, parameters: Parameters) -> StageOne:
    (method, scorer), present = scorer_for(bank, parameters.method), who_is_present(bank, parameters)
    logits = scorer.logits(evidence) if len(evidence) else np.zeros((0, len(bank.speakers)))
    ranking = rank_speakers(softmax(np.where(present, logits, -np.inf)), parameters.gamma, present)
    return StageOne(bank.names, parameters, method, stretch, evidence, ranking)


def stage_two(bank: Bank, first: StageOne) -> Identification:
    answer = scorer_for(bank, first.method)[1].answer(first) if len(first.evidence) else ([], NO_SPEECH)
    return Identification.of(first, *answer)


def by_the_paper(bank: Bank, first: StageOne) -> Identification:
    """The paper's method's answer from the same evidence."""
    return stage_two(bank, stage_one(bank, first.stretch, first.evidence, replace(first.parameters, method=PAPER.name)))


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
    # A method's answer may adjust its own pairs' scores, and a pair must have one score wherever it is shown.
    own = {frozenset(pair.members): pair for pair in result.pairs} if isinstance(result, Identification) else {}
    scored = scorer_for(bank, result.method)[1].score_pairs(result, pairs)
    return [replace(own.get(frozenset(pair.members), pair), members=pair.members) for pair in scored]


def leader_pairs(bank: Bank, result: Identification) -> list[PairScore]:
    """The result's own pairs and the leader with each of the candidates, best first."""
    own = {frozenset(pair.members) for pair in result.pairs}
    others = [pair for pair in result.ranking.leader_with_each if frozenset(pair) not in own]
    return best_first([*result.pairs, *score_pairs(bank, result, others)])


def who_is_present(bank: Bank, parameters: Parameters) -> Bools:
    """(speakers,): those whom `parameters.only` allows."""
    if absent := [name for name in parameters.only if name not in bank.names]:
        raise ParameterError(f"“{absent[0]}” is said to be present, but {bank.path} has no such speaker")
    return np.array([not parameters.only or name in parameters.only for name in bank.names])
