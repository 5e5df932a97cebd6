"""The trained refined method."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from msid_core.arrays import Floats, Ints, softmax
from msid_core.refined.inputs import band_masks, network_inputs
from msid_core.refined.network import HEADS, LOOKAHEAD, LOOKBEHIND, SPACING, Network, layer_shapes
from msid_core.refined.products import PANEL
from msid_core.refined.shares import Support, shares_of
from msid_core.refined.verdicts import CUES, Outcome, chances, read
from msid_core.scoring.attribution import attribute
from msid_core.scoring.credible import Ranking
from msid_core.scoring.evidence import Evidence
from msid_core.scoring.method import Judgement, PairScore, Verdict
from msid_core.scoring.voicing import NOT_A_VOICE, voicing
from msid_core.sound.frames import Frames

_GMM_WEIGHT = 0.02
_COMPOSITE_WEIGHT = 0.05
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
        if not width or width % PANEL or shapes != {"calibration": (CUES, len(Outcome)), **dict(zip(names, wanted, strict=True))}:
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
        shares = _shares(evidence)[..., :-1].mean(axis=1)
        return softmax(2 * np.log(shares) + _GMM_WEIGHT * evidence.scores.log_likelihood)

    def pairs(self, evidence: Evidence, ranking: Ranking) -> list[PairScore]:
        shares, frames = _shares(evidence), len(evidence)
        support = Support(shares, ranking.candidates)
        members = support.best_pairs(_COMPOSED_PAIRS)
        totals = evidence.pair_likelihoods(members).sum(axis=1, dtype=float).tolist()
        scored = [
            PairScore(pair, total, _COMPOSITE_WEIGHT * total, frames * support.of(pair))
            for pair, total in zip(members, totals, strict=True)
        ]
        best = max(scored, key=lambda pair: pair.score)
        reading = read(shares, support, best.members, frames)
        odds = chances(reading, self.calibration)
        leader = reading.pair[0]
        if best.members[0] != best.members[1]:
            total = float(evidence.pair_likelihoods([(leader, leader)]).sum(dtype=float))
            lead = float(np.log((odds[Outcome.ONE] + 1e-30) / (odds[Outcome.TWO] + odds[Outcome.TWO_MISNAMED] + 1e-30)))
            part = _COMPOSITE_WEIGHT * total
            scored.append(PairScore((leader, leader), total, part, best.score + lead - part))
        scored.sort(key=lambda pair: -pair.score)
        top = scored[0]
        if top is best:
            order = reading.pair
            if _verdict(odds, top.members) == "two" and attribute(evidence, order).level_difference_db < 0:
                order = order[1], order[0]
            scored[0] = PairScore(order, top.log_likelihood, top.composite_part, top.classifier_part)
        return scored

    def judge(self, evidence: Evidence, ranking: Ranking, pairs: list[PairScore]) -> Judgement:
        if not voicing(evidence.features, evidence.band).is_voice:
            return NOT_A_VOICE
        shares, best = _shares(evidence), pairs[0].members
        two = next((pair.members for pair in pairs if pair.members[0] != pair.members[1]), best)
        odds = chances(read(shares, Support(shares, ranking.candidates), two, len(evidence)), self.calibration)
        verdict = _verdict(odds, best)
        difference = attribute(evidence, best).level_difference_db if best[0] != best[1] else None
        return Judgement(verdict, float(odds[Outcome[verdict.upper()]]), difference)


def _verdict(odds: Floats, best: tuple[int, int]) -> Verdict:
    known, partial, unknown = odds[: Outcome.PARTIAL].sum(), odds[Outcome.PARTIAL : Outcome.UNKNOWN].sum(), odds[-1]
    if known >= max(partial, unknown):
        return "one" if best[0] == best[1] else "two"
    return "partial" if partial > unknown else "unknown"


def _shares(evidence: Evidence) -> Floats:
    """(active, HEADS, voices)."""
    assert evidence.classified is not None
    return evidence.classified.reshape(len(evidence), HEADS, -1)
