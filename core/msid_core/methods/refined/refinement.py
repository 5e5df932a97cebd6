"""The trained refined method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from msid_core.answers.attribution import attribute
from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Judgement, Pair, PairScore, best_first
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats, Ints
from msid_core.methods.refined.inputs import band_masks, network_inputs
from msid_core.methods.refined.network import HEADS, LOOKAHEAD, LOOKBEHIND, SPACING, Network, layer_shapes
from msid_core.methods.refined.products import PANEL
from msid_core.methods.refined.shares import Heard, Support
from msid_core.methods.refined.verdicts import CUES, Calibration, Chances, Outcome, Reading, read
from msid_core.methods.voicing import NOT_A_VOICE, voicing
from msid_core.parallel import one_blas_thread, split_across_cores
from msid_core.sound.frames import Frames

_SHARPENING, _GMM_WEIGHT = 2, 0.03
_COMPOSITE_WEIGHT = 0.035
_SUPPORT_PER_LOG_ODDS, _RELUCTANCE_TO_SAY_ONE = 0.07, 0.3
_COMPOSED_PAIRS = 3
_MOST_LOG_ODDS = 20


@dataclass(eq=False)
class Refinement:
    network: Network
    calibration: Calibration
    lookahead: int = LOOKAHEAD

    def to_arrays(self) -> dict[str, Floats]:
        layers = {f"layer{index}": layer for index, layer in enumerate(self.network.layers)}
        return {"calibration": self.calibration.weights, "odds": np.array(self.calibration[1:]), **layers}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], speakers: int) -> "Refinement":
        shapes = {name: array.shape for name, array in arrays.items()}
        width = (shapes.get("layer2") or (0,))[-1]
        wanted = layer_shapes(width, speakers + 1)
        names = [f"layer{index}" for index in range(len(wanted))]
        expected = {"calibration": (CUES, len(Outcome)), "odds": (2,), **dict(zip(names, wanted, strict=True))}
        if not width or width % PANEL or shapes != expected:
            raise ValueError("the refined method's arrays have the wrong shapes")
        network = Network([arrays[name] for name in names], speakers + 1)
        return cls(network, Calibration(arrays["calibration"], *np.clip(arrays["odds"], 0, _MOST_LOG_ODDS).tolist()))

    def prepare(self, stretch: Stretch) -> Floats:
        return self.classify(stretch.frames, stretch.frames.rows)

    def classify(self, frames: Frames, rows: Ints) -> Floats:
        """(rows, HEADS × voices + 1): a `Heard`, as rows."""
        start, stop = max(0, rows.min() - LOOKBEHIND), rows.max() + LOOKAHEAD + 1
        masks = band_masks(np.array([[frames.band.low, frames.band.high]]))
        inputs = network_inputs(frames.relative[None, start:stop], masks)
        logits = np.empty((len(inputs), HEADS * self.network.voices + 1), np.float32)

        def classify_part(part: int, parts: int) -> None:
            for phase in range(part, min(SPACING, len(inputs)), parts):
                logits[phase::SPACING] = self.network.forward(inputs[phase::SPACING])[0]

        with one_blas_thread():
            split_across_cores(classify_part, min(SPACING, len(rows) // 32))
        return Heard.from_logits(logits[rows - start]).to_rows()

    def logits(self, evidence: Evidence) -> Floats:
        """A share is not a chance: a voice with most of a frame is surely in it, hence the sharpening."""
        shares = _heard(evidence).shares[..., :-1].mean(axis=1)
        logits: Floats = _SHARPENING * np.log(shares) + _GMM_WEIGHT * evidence.scores.log_likelihood
        return logits

    def answer(self, first: StageOne) -> tuple[list[PairScore], Judgement]:
        evidence = first.evidence
        support = Support(_heard(evidence).shares, first.ranking.candidates)
        reading, attribution = cache(partial(_reading, evidence, support)), cache(partial(attribute, evidence))

        def level_difference(pair: Pair) -> float:
            return attribution((min(pair), max(pair))).level_difference_db * (-1 if pair[0] > pair[1] else 1)

        pairs = self._pairs(evidence, support, reading, level_difference)
        if not voicing(evidence.features, evidence.band).is_voice:
            return pairs, NOT_A_VOICE
        best = pairs[0].members
        two = next((pair.members for pair in pairs if pair.members[0] != pair.members[1]), best)
        chances = Chances(reading(*sorted(two)), self.calibration)
        verdict = chances.verdict(best)
        difference = level_difference(best) if verdict == "two" else None
        return pairs, Judgement(verdict, chances.confidence(verdict), difference)

    def score_pairs(self, first: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
        support = Support(_heard(first.evidence).shares, sorted({speaker for pair in pairs for speaker in pair}))
        return _scored(first.evidence, pairs, [support.of(pair) for pair in pairs])

    def _pairs(
        self,
        evidence: Evidence,
        support: Support,
        reading_of: Callable[[int, int], Reading],
        level_difference: Callable[[Pair], float],
    ) -> list[PairScore]:
        """The classifier's best few pairs of candidates, and the best one's leader alone."""
        members = support.best_pairs(_COMPOSED_PAIRS)
        best, *others = best_first(_scored(evidence, members, [support.of(pair) for pair in members]))
        reading = reading_of(*sorted(best.members))
        leader, follower = reading.pair
        if leader == follower:
            return [best]
        chances = Chances(reading, self.calibration)
        # A pair always holds more than one of its members, so one talker is scored by the calibrated odds.
        alone = support.of(best.members) + _SUPPORT_PER_LOG_ODDS * (chances.one_over_two - _RELUCTANCE_TO_SAY_ONE)
        if chances.verdict(reading.pair) != "partial" and level_difference(reading.pair) < 0:
            best = replace(best, members=(follower, leader))
        else:
            best = replace(best, members=reading.pair)
        return best_first([best, *others, *_scored(evidence, [(leader, leader)], [alone])])


def _scored(evidence: Evidence, members: Sequence[tuple[int, int]], supports: Sequence[float]) -> list[PairScore]:
    totals = evidence.pair_likelihoods(members).sum(axis=1, dtype=float).tolist()
    return [
        PairScore(pair, total, _COMPOSITE_WEIGHT * total, len(evidence) * support)
        for pair, total, support in zip(members, totals, supports, strict=True)
    ]


def _reading(evidence: Evidence, support: Support, first: int, second: int) -> Reading:
    coverage = len(evidence.band) / len(evidence.models.band)
    return read(_heard(evidence), support, (first, second), len(evidence), coverage)


def _heard(evidence: Evidence) -> Heard:
    return Heard.from_rows(evidence.outputs["refined"])
