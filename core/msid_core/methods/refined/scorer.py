"""The refined method, ready for one bank."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from msid_core.answers.attribution import attribute
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, Pair, PairScore, StageTwo, best_first
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Bools, Floats, softmax
from msid_core.bank.bank import Speaker
from msid_core.methods.refined import verdict
from msid_core.methods.refined.classifier import Classifier
from msid_core.methods.refined.support import SHARE_FLOOR, StepOutputs, Support
from msid_core.methods.refined.verdict import CASTS, Hypothesis
from msid_core.networks.encoder import FRAMES_PER_STEP
from msid_core.networks.fitted import Features, fitted_network
from msid_core.parallel import one_blas_thread, side_by_side
from msid_core.parameters import Parameters
from msid_core.sound.channels import CHANNELS, Band
from msid_core.sound.decay import dryness
from msid_core.sound.frames import Frames
from msid_core.timelines.summary import TOGETHER_SHARE

COMPOSED_PAIRS = 3
_COMPOSED_PAIRS_WITHOUT_CLASSIFIER = 10
"""Profiles alone rank pairs poorly, so the composite likelihood has more to choose from."""

_SHARPENING = 2
"""Stage one squares the networks' probabilities, so that the dominant talker's posterior approaches 1."""
_GMM_WEIGHT = 0.03
"""The GMMs count every channel as new evidence."""
_MOST_CONTENDERS = 10
_LEAST_CONTENDERS = 3
_LEAST_CONTENDING_SHARE = 0.03
"""Of the networks' posteriors. Someone with less still becomes a candidate on the networks' word alone."""
_PROFILE_SHARE = 0.15
"""Of those probabilities, beside a classifier."""
_NARROWER_CHANNELS = 12
_NARROW_PRIOR = 0.25
"""A narrow-band speaker is narrow in all their training clips, and the others in only about this share of theirs."""
_SPEECH_PROBABILITY = 0.8
_LEAST_SPEECH_STEPS = 5
"""A clip holds speech if this many steps have that probability of it."""
_SCORE_PER_LOG_ODDS = 0.1
_LEAST_LEAD = 0.01
"""Log odds."""
_MOST_CONFIDENT = 0.999


class Contest(NamedTuple):
    """The best few pairs of candidates, and what the verdict needs to know about the winner."""

    pairs: list[PairScore]
    """Best first. The winner has its stronger member first."""
    alone: PairScore
    """That member with themselves."""
    features: Features
    level_difference_db: float


class RefinedScorer:
    follows_timeline = True

    def __init__(self, speakers: Sequence[Speaker], profiles: Floats, classifier: Classifier | None) -> None:
        self._speakers = speakers
        self._band_edges = np.array([(speaker.gmm.band.low, speaker.gmm.band.high) for speaker in speakers]).T
        self.profiles = profiles
        self.classifier = classifier
        self.usual_seconds = float(np.mean([speaker.seconds for speaker in speakers]))

    @property
    def weights(self) -> verdict.Weights:
        return verdict.fitted_weights(self.classifier is not None)

    @property
    def pair_weights(self) -> dict[str, float]:
        return self.weights.of_pairs(self.usual_seconds)

    def outputs(self, stretch: Stretch) -> StepOutputs:
        """Speakers who enrolled on a narrow band, such as a telephone's, are judged on that band."""
        ratios, shares, overlap = self._outputs(stretch, stretch.frames.band)
        narrow, their_band = self._narrow_speakers(stretch.frames.band)
        if narrow.any():
            theirs = self._outputs(stretch, their_band)
            rest = 1 - theirs.shares[..., narrow].sum(axis=2, keepdims=True)
            own = theirs.shares * np.float32(_NARROW_PRIOR)
            total = rest + own[..., narrow].sum(axis=2, keepdims=True)
            ratios = np.where(narrow, theirs.ratios, ratios)
            shares = np.where(narrow, own, shares * rest) / total
        return StepOutputs(ratios, shares, overlap)

    def _narrow_speakers(self, band: Band) -> tuple[Bools, Band]:
        """(speakers,): who enrolled on much less than this band. And the part of it that they all share."""
        lows, highs = self._band_edges
        narrow = len(band) - (np.minimum(highs, band.high) - np.maximum(lows, band.low)) > _NARROWER_CHANNELS
        return narrow, Band(int(lows[narrow].max(initial=band.low)), int(highs[narrow].min(initial=band.high)))

    def _outputs(self, stretch: Stretch, band: Band) -> StepOutputs:
        def run_networks() -> StepOutputs:
            with one_blas_thread():
                encoding, classified = side_by_side(
                    partial(stretch.encoding, band), partial(self._classify, stretch.frames, band)
                )
                return StepOutputs(encoding.log_ratios(self.profiles), *classified)

        return stretch.outputs.remember(StepOutputs, (self, band, stretch.frames.level), run_networks)

    def _classify(self, frames: Frames, band: Band) -> tuple[Floats, Floats]:
        """The classifier's part of `StepOutputs`."""
        steps = -(-len(frames.active) // FRAMES_PER_STEP)
        speakers = len(self.profiles)
        if self.classifier is None:
            return np.full((steps, 1, speakers), 1 / (speakers + 1), np.float32), np.full(steps, 0.5, np.float32)
        whole_steps = np.arange(steps * FRAMES_PER_STEP).clip(max=len(frames.active) - 1)
        shares, overlap = self.classifier.classify(frames.relative[whole_steps], band)
        return shares[..., :-1].reshape(steps, -1, speakers), overlap.reshape(steps, -1).mean(axis=1)

    def shares(self, stretch: Stretch) -> Floats | None:
        return None if self.classifier is None else np.asarray(self.outputs(stretch).shares.mean(axis=1))

    def log_ratios(self, stretch: Stretch, parameters: Parameters) -> Floats:
        ratios, shares, _ = self.outputs(stretch)
        weights = self.weights
        offset = np.float32(weights.ratio_of_log_speakers * np.log(len(self.profiles)) + weights.ratio_offset)
        log_shares = np.log(shares.mean(axis=1, keepdims=True) + np.float32(SHARE_FLOOR))
        return np.asarray(weights.ratio_of_profile * ratios + weights.ratio_of_classifier * log_shares + offset)

    def prepare(self, stretch: Stretch) -> Floats:
        """(active, speakers): the networks' part of the logits. It is flat where nobody is talking."""
        chances = softmax(self.outputs(stretch).ratios).mean(axis=1)
        if (shares := self.shares(stretch)) is not None:
            chances = _PROFILE_SHARE * chances + (1 - _PROFILE_SHARE) * shares
        logits = _SHARPENING * np.log(chances + np.float32(1e-9)) * stretch.encoding().speech[:, None]
        return np.asarray(logits[stretch.frames.rows // FRAMES_PER_STEP])

    def logits(self, evidence: Evidence) -> Floats:
        """GMMs are slow, so only the networks' likeliest speakers get theirs. The others count as the worst of them."""
        by_networks = evidence.outputs["refined"]
        shares = softmax(by_networks).mean(axis=0)
        count = np.clip((shares >= _LEAST_CONTENDING_SHARE).sum(), _LEAST_CONTENDERS, _MOST_CONTENDERS)
        contenders = np.argsort(-shares, kind="stable")[:count].tolist()
        log_likelihoods = evidence.log_likelihoods_of(contenders)
        logits = by_networks.copy()
        logits[:, contenders] += _GMM_WEIGHT * (log_likelihoods - log_likelihoods.min(axis=1, keepdims=True))
        return logits

    def support(self, first: StageOne) -> Support:
        steps = np.unique(first.frames.rows // FRAMES_PER_STEP)
        outputs = StepOutputs._make(rows[steps] for rows in self.outputs(first.stretch))
        narrow, their_band = self._narrow_speakers(first.frames.band)

        def embeddings_for(speaker: int) -> Floats:
            return first.stretch.encoding(their_band if narrow[speaker] else None).embeddings[steps]

        talkers = first.stretch.encoding().talkers[steps]
        return Support(talkers, embeddings_for, outputs, first.ranking.present, self.profiles)

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        return self._scored(first.evidence, pairs, self.support(first).score(pairs, self.pair_weights))

    def _scored(self, evidence: Evidence, pairs: Sequence[Pair], supports: Floats) -> list[PairScore]:
        totals = evidence.pair_likelihoods(pairs).sum(axis=1, dtype=float).tolist()
        weight = self.pair_weights[verdict.COMPOSITE] / len(evidence.band)
        return [
            PairScore(pair, total, weight * total, len(evidence) * support)
            for pair, total, support in zip(pairs, totals, supports.tolist(), strict=True)
        ]

    def contest(self, first: StageOne, support: Support) -> Contest:
        evidence, candidates = first.evidence, first.ranking.candidates
        every = list(combinations(candidates, 2)) or [(candidates[0], candidates[0])]
        supports = support.score(every, self.pair_weights)
        composed = _COMPOSED_PAIRS_WITHOUT_CLASSIFIER if self.classifier is None else COMPOSED_PAIRS
        shortlist = np.argsort(-supports)[:composed]
        best, *others = best_first(self._scored(evidence, [every[index] for index in shortlist], supports[shortlist]))
        best = replace(best, members=support.stronger_first(best.members))
        leader, partner = best.members
        (alone,) = self._scored(evidence, [(leader, leader)], np.zeros(1))
        attribution = attribute(evidence, best.members)
        cells = len(evidence) * len(evidence.band)
        features = support.profile_features(best.members) | {
            "root_margin": np.sqrt(min((best.score - others[0].score) / len(evidence), 25)) if others else 5,
            "composite_gain": (best.log_likelihood - alone.log_likelihood) / cells,
            "composite": best.log_likelihood / cells,
            "residual_db": attribution.residual_db,
            "first_log_enrolment": np.log(self._speakers[leader].seconds + 1),
            "second_log_enrolment": np.log(self._speakers[partner].seconds + 1),
            "usual_log_enrolment": np.log(self.usual_seconds + 1),
            "band": len(evidence.band) / CHANNELS,
            "dryness": dryness(first.frames),
            "log_speakers": np.log(first.ranking.present.sum()),
            "is_pair": leader != partner,
        }
        if self.classifier is not None:
            features |= support.classifier_features(best.members)
        return Contest([best, *others], alone, features, attribution.level_difference_db)

    def answer(self, first: StageOne) -> StageTwo:
        support = self.support(first)
        if (support.speech > _SPEECH_PROBABILITY).sum() < _LEAST_SPEECH_STEPS:
            return [], Judgement("no speech", min(float(1 - support.speech.mean()), _MOST_CONFIDENT))
        (best, *others), alone, features, difference = self.contest(first, support)
        is_pair = best.members != alone.members
        logits = fitted_network(verdict.verdict_network(self.classifier is not None)).logits(features)
        logits = verdict.with_priors(logits, first.parameters, is_pair)
        chosen, chance = verdict.decide(logits)
        cast = CASTS[chosen]
        assert cast.verdict
        judgement = Judgement(
            cast.verdict,
            min(chance, _MOST_CONFIDENT),
            level_difference_db=abs(difference) if chosen == Hypothesis.TWO else None,
            together=support.overlap >= TOGETHER_SHARE if cast.is_two_talkers else None,
        )
        if not is_pair:
            return [best], judgement

        if chosen == Hypothesis.SECOND_AND_STRANGER or (chosen == Hypothesis.TWO and difference < 0):
            best = replace(best, members=(best.members[1], best.members[0]))
        # A pair always has more support than one of its members, so one talker is scored by the fitted odds.
        lead = float(logits[Hypothesis.FIRST_ALONE] - np.logaddexp.reduce(logits[verdict.IS_TWO_TALKERS]))
        if chosen == Hypothesis.FIRST_ALONE:
            lead = max(lead, _LEAST_LEAD)
        elif cast.has_second:
            lead = min(lead, -_LEAST_LEAD)
        score = best.score + _SCORE_PER_LOG_ODDS * len(first.evidence) * lead
        return best_first([best, *others, replace(alone, classifier_part=score - alone.composite_part)]), judgement
