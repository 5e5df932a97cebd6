"""The refined method, ready for one bank."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from msid_core.answers.attribution import attribute
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, Pair, PairScore, best_first
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats, softmax
from msid_core.bank.bank import Speaker
from msid_core.methods.refined.classifier import Classifier
from msid_core.methods.refined.support import SHARE_FLOOR, StepOutputs, Support
from msid_core.methods.refined.verdict import Outcome, VerdictModel, verdict_model
from msid_core.networks.encoder import FRAMES_PER_STEP
from msid_core.parallel import one_blas_thread, side_by_side
from msid_core.parameters import Parameters
from msid_core.sound.channels import Band
from msid_core.sound.frames import Frames
from msid_core.timelines.summary import TOGETHER_SHARE, Verdict

COMPOSED_PAIRS = 3

_SHARPENING, _GMM_WEIGHT = 2, 0.03
"""Stage one squares the likelihood ratios, so that the dominant talker's posterior approaches 1."""
_NARROWER_CHANNELS = 12
_NARROW_PRIOR = 0.25
"""A narrow-band speaker is narrow in all their training clips, and the others in only about this share of theirs."""
_SPEECH_PROBABILITY, _LEAST_SPEECH_STEPS = 0.8, 5
_SCORE_PER_LOG_ODDS = 0.1
_MOST_CONFIDENT = 0.999
_VERDICTS: tuple[Verdict, ...] = "two", "one", "partial", "partial", "unknown"
_HAS_SECOND_TALKER, _HAS_STRANGER = np.array([1, 0, 1, 1, 0, 0]), np.array([0, 0, 1, 1, 1, 0])


class Contest(NamedTuple):
    """The best few pairs of candidates, and what the verdict needs to know about the winner."""

    pairs: list[PairScore]
    """Best first. The winner has its stronger member first."""
    alone: PairScore
    """That member with themselves."""
    features: Floats
    level_difference_db: float


class RefinedScorer:
    follows_timeline = True

    def __init__(self, speakers: Sequence[Speaker], profiles: Floats, classifier: Classifier | None) -> None:
        self._speakers, self.profiles, self.classifier = speakers, profiles, classifier
        self._usual_seconds = np.mean([speaker.seconds for speaker in speakers])

    @property
    def model(self) -> VerdictModel:
        return verdict_model(self.classifier is not None)

    def outputs(self, stretch: Stretch) -> StepOutputs:
        """Speakers who enrolled on a narrow band, such as a telephone's, are judged on that band."""
        band = stretch.frames.band
        ratios, shares, overlap = self._outputs(stretch, band)
        narrow = [len(band) - len(speaker.gmm.band & band) > _NARROWER_CHANNELS for speaker in self._speakers]
        if any(narrow):
            bands = (speaker.gmm.band for speaker, is_narrow in zip(self._speakers, narrow, strict=True) if is_narrow)
            theirs = self._outputs(stretch, reduce(Band.__and__, bands, band))
            rest = 1 - theirs.shares[..., narrow].sum(axis=2, keepdims=True)
            own = theirs.shares * np.float32(_NARROW_PRIOR)
            total = rest + own[..., narrow].sum(axis=2, keepdims=True)
            ratios, shares = np.where(narrow, theirs.ratios, ratios), np.where(narrow, own, shares * rest) / total
        return StepOutputs(ratios, shares, overlap)

    def _outputs(self, stretch: Stretch, band: Band) -> StepOutputs:
        def run_networks() -> StepOutputs:
            with one_blas_thread():
                encoding, heard = side_by_side(
                    partial(stretch.encoding, band), partial(self._hear, stretch.frames, band)
                )
                return StepOutputs(encoding.log_ratios(self.profiles), *heard)

        return stretch.outputs.remember(StepOutputs, (self, band, stretch.frames.level), run_networks)

    def _hear(self, frames: Frames, band: Band) -> tuple[Floats, Floats]:
        """The classifier's part of `StepOutputs`."""
        steps, speakers = -(-len(frames.active) // FRAMES_PER_STEP), len(self.profiles)
        if self.classifier is None:
            return np.full((steps, 1, speakers), 1 / (speakers + 1), np.float32), np.full(steps, 0.5, np.float32)
        whole_steps = np.arange(steps * FRAMES_PER_STEP).clip(max=len(frames.active) - 1)
        heard = self.classifier.classify(frames.relative[whole_steps], band)
        return heard.shares[..., :-1].reshape(steps, -1, speakers), heard.overlap.reshape(steps, -1).mean(axis=1)

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        ratios, shares, _ = self.outputs(stretch)
        profile, classifier, size, constant = self.model.ratio_weights
        offset = np.float32(size * np.log(len(self.profiles)) + constant)
        logs = np.log(shares.mean(axis=1, keepdims=True) + np.float32(SHARE_FLOOR))
        return np.asarray(profile * ratios + classifier * logs + offset)

    def prepare(self, stretch: Stretch) -> Floats:
        """(active, speakers): the networks' part of the logits. It is flat where nobody is talking."""
        ratios, shares, _ = self.outputs(stretch)
        profile, classifier = self.model.pair_weights[:2]
        shares = profile * softmax(ratios).mean(axis=1) + classifier * shares.mean(axis=1)
        logits = _SHARPENING * np.log(shares + np.float32(1e-9)) * stretch.encoding().speech[:, None]
        return np.asarray(logits[stretch.frames.rows // FRAMES_PER_STEP])

    def logits(self, evidence: Evidence) -> Floats:
        return np.asarray(evidence.outputs["refined"] + _GMM_WEIGHT * evidence.scores.log_likelihood)

    def support(self, first: StageOne) -> Support:
        return Support(first, first.stretch.encoding(), self.outputs(first.stretch))

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        return self._scored(first.evidence, self.support(first), pairs)

    def _scored(self, evidence: Evidence, support: Support, pairs: Sequence[Pair]) -> list[PairScore]:
        weights, totals = self.model.pair_weights, evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float).tolist()
        parts = (len(evidence) * support.of(pairs) @ weights[:-1]).tolist()
        return [
            PairScore(pair, total, float(weights[-1]) * total / len(evidence.band), part)
            for pair, total, part in zip(pairs, totals, parts, strict=True)
        ]

    def contest(self, first: StageOne, support: Support) -> Contest:
        evidence, candidates, weights = first.evidence, first.ranking.candidates, self.model.pair_weights[:-1]
        every = list(combinations(candidates, 2)) or [(candidates[0], candidates[0])]
        shortlist = [every[index] for index in np.argsort(-support.of(every) @ weights)[:COMPOSED_PAIRS]]
        best, *others = best_first(self._scored(evidence, support, shortlist))
        best = replace(best, members=support.stronger_first(best.members, weights))
        (alone,) = self._scored(evidence, support, [(best.members[0], best.members[0])])
        attribution = attribute(evidence, best.members)
        cells = len(evidence) * len(evidence.band)
        features = [
            support.features(best.members, self.profiles, attribution),
            np.sqrt(min((best.score - others[0].score) / len(evidence), 25)) if others else 5,
            (best.log_likelihood - alone.log_likelihood) / cells,
            best.log_likelihood / cells,
            np.log([self._speakers[member].seconds + 1 for member in best.members]),
            np.log(self._usual_seconds + 1),
        ]
        return Contest([best, *others], alone, np.hstack(features), attribution.level_difference_db)

    def answer(self, first: StageOne) -> tuple[list[PairScore], Judgement]:
        support, parameters = self.support(first), first.parameters
        if (support.speech > _SPEECH_PROBABILITY).sum() < _LEAST_SPEECH_STEPS:
            return [], Judgement("no speech", min(float(1 - support.speech.mean()), _MOST_CONFIDENT))
        (best, *others), alone, features, difference = self.contest(first, support)
        logits = self.model.logits(features)
        logits += parameters.second_talker_bias * _HAS_SECOND_TALKER + parameters.unknown_bias * _HAS_STRANGER
        logits[(_HAS_STRANGER > 0) & (not parameters.strangers)] = -np.inf
        if best.members == alone.members:
            logits[[Outcome.TWO, Outcome.SECOND_AND_STRANGER, Outcome.OTHER]] = -np.inf
        outcome = Outcome(int(logits[: Outcome.OTHER].argmax()))
        confidence = min(float(softmax(logits)[outcome]), _MOST_CONFIDENT)
        together = support.overlap >= TOGETHER_SHARE if _HAS_SECOND_TALKER[outcome] else None
        judgement = Judgement(
            _VERDICTS[outcome], confidence, abs(difference) if outcome == Outcome.TWO else None, together
        )
        if best.members == alone.members:
            return [best], judgement

        if outcome == Outcome.SECOND_AND_STRANGER or (outcome == Outcome.TWO and difference < 0):
            best = replace(best, members=(best.members[1], best.members[0]))
        # A pair always has more support than one of its members, so one talker is scored by the fitted odds.
        lead = logits[Outcome.FIRST_ALONE] - logits[_HAS_SECOND_TALKER > 0].max()
        score = best.score + _SCORE_PER_LOG_ODDS * len(first.evidence) * float(lead)
        return best_first([best, *others, replace(alone, classifier_part=score - alone.composite_part)]), judgement
