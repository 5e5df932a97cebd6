"""The trained refined method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from msid_core.arrays import Floats, Ints, softmax
from msid_core.parallel import share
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
_SUPPORT_PER_LOG_ODDS, _RELUCTANCE_TO_SAY_ONE = 0.07, 1.2
_NO_OVERLAP_SUPPORT, _OVERLAP_GAINS, _SHORT_FRAMES = 0.35, (0.055, 0.07), 200
_OVERLAP_CHANNELS = (95, 112)
_COMPOSED_PAIRS = 3
_MOST_WARINESS = 20


@dataclass(eq=False)
class Refinement:
    network: Network
    calibration: Floats
    """(CUES, outcomes)."""
    wariness: float
    lookahead: int = LOOKAHEAD

    def to_arrays(self) -> dict[str, Floats]:
        layers = {f"layer{index}": layer for index, layer in enumerate(self.network.layers)}
        return {"calibration": self.calibration, "wariness": np.array(self.wariness), **layers}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], speakers: int) -> "Refinement":
        shapes = {name: array.shape for name, array in arrays.items()}
        width = (shapes.get("layer2") or (0,))[-1]
        wanted = layer_shapes(width, speakers + 1)
        names = [f"layer{index}" for index in range(len(wanted))]
        expected = {"calibration": (CUES, len(Outcome)), "wariness": (), **dict(zip(names, wanted, strict=True))}
        if not width or width % PANEL or shapes != expected:
            raise ValueError("the refined method's arrays have the wrong shapes")
        network = Network([arrays[name] for name in names], speakers + 1)
        return cls(network, arrays["calibration"], float(np.clip(arrays["wariness"], 0, _MOST_WARINESS)))

    def classify(self, frames: Frames, rows: Ints) -> Floats:
        """(rows, HEADS × voices): each head's shares."""
        start, stop = max(0, rows.min() - LOOKBEHIND), rows.max() + LOOKAHEAD + 1
        masks = band_masks(np.array([[frames.band.low, frames.band.high]]))
        inputs = network_inputs(frames.relative[None, start:stop], masks)
        logits = np.empty((len(inputs), HEADS, self.network.voices), np.float32)

        def classify_part(part: int, parts: int) -> None:
            for phase in range(part, min(SPACING, len(inputs)), parts):
                logits[phase::SPACING] = self.network.forward(inputs[phase::SPACING])[0]

        share(classify_part, min(SPACING, len(rows) // 32))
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
        reading = read(shares, support, best.members, len(evidence), _coverage(evidence))
        leader, follower = reading.pair
        if leader == follower:
            return [best]
        chances = Chances(reading, self.calibration, self.wariness)
        # A pair always holds more than one of its members, so one talker is scored by the calibrated odds.
        alone = support.of(best.members) + _SUPPORT_PER_LOG_ODDS * (chances.one_over_two - _RELUCTANCE_TO_SAY_ONE)
        alone += _no_overlap_bonus(evidence, leader)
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
        reading = read(shares, Support(shares, ranking.candidates), two, len(evidence), _coverage(evidence))
        chances = Chances(reading, self.calibration, self.wariness)
        verdict = chances.verdict(best)
        difference = attribute(evidence, best).level_difference_db if verdict == "two" else None
        return Judgement(verdict, chances.confidence(verdict), difference)


def _scored(evidence: Evidence, members: Sequence[tuple[int, int]], supports: Sequence[float]) -> list[PairScore]:
    totals = evidence.pair_likelihoods(members).sum(axis=1, dtype=float).tolist()
    return [
        PairScore(pair, total, _COMPOSITE_WEIGHT * total, len(evidence) * support)
        for pair, total, support in zip(members, totals, supports, strict=True)
    ]


def _no_overlap_bonus(evidence: Evidence, leader: int) -> float:
    """Support for one talker when a second copy of the leader's model adds little, as it does without overlap.

    Without overlap a real second talker has whole turns, and far more support than this. The bonus shrinks in a long
    stretch, where those turns may be a small part.
    """
    gain = evidence.pair_likelihoods([(leader, leader)]).mean() - evidence.scores.log_likelihood[:, leader].mean()
    bonus = np.interp(gain / len(evidence.band), _OVERLAP_GAINS, (_NO_OVERLAP_SUPPORT, 0))
    # Overlap shows mostly in the upper channels; on a narrow band every mixture would pass for one talker.
    bonus *= np.interp(len(evidence.band), _OVERLAP_CHANNELS, (0, 1))
    return float(bonus * min(1, _SHORT_FRAMES / len(evidence)))


def _coverage(evidence: Evidence) -> float:
    return len(evidence.band) / len(evidence.models.band)


def _best_first(pairs: list[PairScore]) -> list[PairScore]:
    return sorted(pairs, key=lambda pair: -pair.score)


def _shares(evidence: Evidence) -> Floats:
    """(active, HEADS, voices)."""
    assert evidence.classified is not None
    return evidence.classified.reshape(len(evidence), HEADS, -1)
