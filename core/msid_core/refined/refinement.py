"""The trained refined method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from msid_core.arrays import Floats, Ints, softmax
from msid_core.refined.inputs import band_masks, network_inputs
from msid_core.refined.network import HEADS, LOOKAHEAD, LOOKBEHIND, SPACING, Network, layer_shapes
from msid_core.refined.products import PANEL
from msid_core.refined.shares import Support, shares_of
from msid_core.refined.verdicts import CUES, Chances, Outcome, read
from msid_core.scoring.attribution import attribute
from msid_core.scoring.credible import Ranking
from msid_core.scoring.evidence import Evidence
from msid_core.scoring.method import Judgement, PairScore
from msid_core.scoring.voicing import NOT_A_VOICE, voicing
from msid_core.sound.frames import Frames

_SHARPENING, _GMM_WEIGHT = 2, 0.03
_COMPOSITE_WEIGHT = 0.035
_SUPPORT_PER_LOG_ODDS, _RELUCTANCE_TO_SAY_ONE = 0.07, 1.0
_COMPOSED_PAIRS = 4


@dataclass(eq=False)
class Refinement:
    network: Network
    calibration: Floats
    """(CUES, outcomes)."""
    lookahead: int = LOOKAHEAD

    def to_arrays(self) -> dict[str, Floats]:
        layers = {f"layer{index}": layer for index, layer in enumerate(self.network.layers)}
        return {"calibration": self.calibration, **layers}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], speakers: int) -> "Refinement":
        shapes = {name: array.shape for name, array in arrays.items()}
        width = (shapes.get("layer2") or (0,))[-1]
        wanted = layer_shapes(width, speakers + 1)
        names = [f"layer{index}" for index in range(len(wanted))]
        if (
            not width
            or width % PANEL
            or shapes != {"calibration": (CUES, len(Outcome)), **dict(zip(names, wanted, strict=True))}
        ):
            raise ValueError("the refined method's arrays have the wrong shapes")
        return cls(Network([arrays[name] for name in names], speakers + 1), arrays["calibration"])

    def classify(self, frames: Frames, rows: Ints) -> Floats:
        """(rows, HEADS × voices): each head's shares."""
        start, stop = max(0, rows.min() - LOOKBEHIND), rows.max() + LOOKAHEAD + 1
        masks = band_masks(np.array([[frames.band.low, frames.band.high]]))
        inputs = network_inputs(frames.relative[None, start:stop], masks)
        logits = np.empty((len(inputs), HEADS, self.network.voices), np.float32)
        for phase in range(min(SPACING, len(inputs))):
            logits[phase::SPACING] = self.network.forward(inputs[phase::SPACING])[0]
        return shares_of(logits[rows - start]).reshape(len(rows), -1)

    def posteriors(self, evidence: Evidence) -> Floats:
        """A share is not a chance: a voice with most of a frame is surely in it, hence the sharpening."""
        shares = _shares(evidence)[..., :-1].mean(axis=1)
        return softmax(_SHARPENING * np.log(shares) + _GMM_WEIGHT * evidence.scores.log_likelihood)

    def pairs(self, evidence: Evidence, ranking: Ranking) -> list[PairScore]:
        """The classifier's best few pairs of candidates, and the best one's leader alone."""
        shares = _shares(evidence)
        support = Support(shares, ranking.candidates)
        members = support.best_pairs(_COMPOSED_PAIRS)
        best, *others = _best_first(_scored(evidence, members, [support.of(pair) for pair in members]))
        reading = read(shares, support, best.members, len(evidence))
        leader, follower = reading.pair
        if leader == follower:
            return [best]
        chances = Chances(reading, self.calibration)
        # A pair always holds more than one of its members, so one talker is scored by the calibrated odds.
        alone = support.of(best.members) + _SUPPORT_PER_LOG_ODDS * (chances.one_over_two - _RELUCTANCE_TO_SAY_ONE)
        if chances.verdict(reading.pair) != "partial" and attribute(evidence, reading.pair).level_difference_db < 0:
            best = replace(best, members=(follower, leader))
        else:
            best = replace(best, members=reading.pair)
        return _best_first([best, *others, *_scored(evidence, [(leader, leader)], [alone])])

    def judge(self, evidence: Evidence, ranking: Ranking, pairs: list[PairScore]) -> Judgement:
        if not voicing(evidence.features, evidence.band).is_voice:
            return NOT_A_VOICE
        shares, best = _shares(evidence), pairs[0].members
        two = next((pair.members for pair in pairs if pair.members[0] != pair.members[1]), best)
        chances = Chances(read(shares, Support(shares, ranking.candidates), two, len(evidence)), self.calibration)
        verdict = chances.verdict(best)
        difference = attribute(evidence, best).level_difference_db if verdict == "two" else None
        return Judgement(verdict, chances.confidence(verdict), difference)


def _scored(evidence: Evidence, members: Sequence[tuple[int, int]], supports: Sequence[float]) -> list[PairScore]:
    totals = evidence.pair_likelihoods(members).sum(axis=1, dtype=float).tolist()
    return [
        PairScore(pair, total, _COMPOSITE_WEIGHT * total, len(evidence) * support)
        for pair, total, support in zip(members, totals, supports, strict=True)
    ]


def _best_first(pairs: list[PairScore]) -> list[PairScore]:
    return sorted(pairs, key=lambda pair: -pair.score)


def _shares(evidence: Evidence) -> Floats:
    """(active, HEADS, voices)."""
    assert evidence.classified is not None
    return evidence.classified.reshape(len(evidence), HEADS, -1)
