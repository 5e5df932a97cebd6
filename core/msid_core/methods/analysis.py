"""The two stages in order. Whole files, live sound and corpora all come through here."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core import limits
from msid_core.answers.credible import rank_speakers
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, PairScore
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.bank import Bank
from msid_core.errors import AudioError, BankError
from msid_core.methods.paper.method import full_pairs
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording


class Analysis:
    """One stretch against one bank. It keeps what a change of parameters leaves valid."""

    def __init__(self, bank: Bank, frames: Frames) -> None:
        if not bank.speakers:
            raise BankError(f"{bank.path} has no speakers yet; enrol some first")
        self.bank = bank
        self.frames = frames
        self._evidence: Evidence | None = None

    def stage_one(self, parameters: Parameters) -> StageOne:
        if self._evidence is None:
            self._evidence = Evidence.gather(self.frames.features, self.bank.models, self.frames.band, parameters)
        evidence = self._evidence.under(parameters)
        if evidence.classified is None and len(evidence):
            classified = self.bank.scorer(parameters.method).classify(self.frames, self.frames.rows)
            evidence = replace(evidence, classified=classified)
        self._evidence = evidence
        return stage_one(self.bank, self.frames, evidence, parameters)

    def identify(self, parameters: Parameters) -> Identification:
        return stage_two(self.bank, self.stage_one(parameters))

    def identify_fully(self, parameters: Parameters, progress: Progress = no_progress) -> Identification:
        """The paper's method with the full composition, which is K × G times the work."""
        first = self.stage_one(replace(parameters, method="paper"))
        pairs = full_pairs(first.evidence, first.ranking, progress) if len(first.evidence) else []
        return replace(_judged(self.bank, first, pairs), full=True)


def stage_one(bank: Bank, frames: Frames, evidence: Evidence, parameters: Parameters) -> StageOne:
    method = bank.answering_method(parameters.method)
    posteriors = bank.scorer(method).posteriors(evidence) if len(evidence) else np.zeros((0, len(bank.speakers)))
    return StageOne(bank.names, parameters, method, frames, evidence, rank_speakers(posteriors, parameters.gamma))


def stage_two(bank: Bank, first: StageOne) -> Identification:
    pairs = bank.scorer(first.method).pairs(first.evidence, first.ranking) if len(first.evidence) else []
    return _judged(bank, first, pairs)


def by_the_paper(bank: Bank, first: StageOne) -> Identification:
    """The paper's method's answer from the same evidence."""
    return stage_two(bank, stage_one(bank, first.frames, first.evidence, replace(first.parameters, method="paper")))


def _judged(bank: Bank, first: StageOne, pairs: list[PairScore]) -> Identification:
    scorer = bank.scorer(first.method)
    judgement = scorer.judge(first.evidence, first.ranking, pairs) if pairs else Judgement("no speech", 1.0)
    return Identification(**vars(first), pairs=pairs, judgement=judgement)


def analyse(audio: str | Path | Recording, bank: Bank, start: float = 0, stop: float = float("inf")) -> Analysis:
    """Prepare a recording, or the stretch between two times in seconds, to be identified under any parameters."""
    recording = audio if isinstance(audio, Recording) else Recording.load(audio)
    if min(stop, recording.seconds) - start > limits.LONG_SECONDS:
        raise AudioError(
            f"{recording.path or recording.name}: one answer covers at most {limits.LONG_SECONDS} s; "
            "choose a stretch, or ask for a timeline"
        )
    return Analysis(bank, recording.frames(bank.models.band, start, stop))
