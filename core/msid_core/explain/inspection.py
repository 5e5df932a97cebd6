"""What the composite model makes of each frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Pair, PairScore
from msid_core.answers.results import Identification, StageOne
from msid_core.arrays import Bools, Floats
from msid_core.explain.palette import Palette
from msid_core.explain.pictures import Pixels, over_all_frames, rgba
from msid_core.explain.words import pair_label, signed
from msid_core.gmm.composite import Composition


@dataclass(frozen=True, eq=False)
class PairFit:
    """The winning composite term in each active frame. Levels are dB relative to the speech level."""

    pair: tuple[int, int]
    means: Floats
    """(active, 2, 128): each talker's winning component at its gain."""
    gains: Floats
    """(active, 2) dB."""
    reconstruction: Floats
    """(active, 128): the larger of the two means."""
    capped: Bools
    """(active, 128): where z² exceeded λ."""

    def frame_at(self, result: StageOne, seconds: float | None) -> int | None:
        """The active frame at a time, if there is one. Without a time, the frame where λ does most."""
        if seconds is not None:
            return result.frames.active_index_at(seconds)
        counts = self.capped.sum(axis=1)
        return int(counts.argmax()) if counts.any() else len(counts) // 2


@dataclass(frozen=True, eq=False)
class Duel:
    """One pair against another, frame by frame."""

    pair: PairScore
    rival: PairScore
    lead: Floats
    """(frames,): the composite part of the pair's score, less the rival's. It is 0 in inactive frames."""
    summary: str


def term_moments(evidence: Evidence, pair: tuple[int, int], found: Composition) -> tuple[Floats, Floats]:
    """(terms, 2, 128) means and variances of the components in some composite terms."""
    offset, gmms = evidence.models.on(evidence.band).offset, [evidence.models.gmms[speaker] for speaker in pair]
    means = np.stack([gmm.means[found.components[:, side]] for side, gmm in enumerate(gmms)], axis=1)
    variances = np.stack([gmm.variances[found.components[:, side]] for side, gmm in enumerate(gmms)], axis=1)
    return means + (found.gains + offset[list(pair)])[:, :, None], variances


def fit_pair(result: Identification, pair: tuple[int, int]) -> PairFit:
    evidence = result.evidence
    found = evidence.compose_pair(pair)
    means, variances = term_moments(evidence, pair, found)
    reconstruction = means.max(axis=1)
    variance = np.where(means[:, 0] >= means[:, 1], variances[:, 0], variances[:, 1])
    capped = np.zeros(reconstruction.shape, bool)
    inside = evidence.band.channels
    capped[:, inside] = ((evidence.features - reconstruction) ** 2 / variance > evidence.cap)[:, inside]
    return PairFit(pair, means, found.gains, reconstruction, capped)


def true_pair(names: Sequence[str], truth: Sequence[str]) -> Pair | None:
    """None unless every true talker is among the `names`."""
    return (names.index(truth[0]), names.index(truth[-1])) if truth and set(truth) <= set(names) else None


def leading_speakers(stage: StageOne, truth: Sequence[str], most: int) -> list[int]:
    """Stage one's best, in its order. True talkers are among them whatever their rank."""
    order = stage.ranking.order.tolist()
    true = [speaker for speaker in order if stage.names[speaker] in truth]
    kept = set(list(dict.fromkeys([*order[:1], *true, *order]))[: max(most, len(true) + 1)])
    return [speaker for speaker in order if speaker in kept]


def posterior_map(stage: StageOne, palette: Palette, speakers: Sequence[int]) -> Pixels:
    """(frames, speakers, 4) RGBA: each speaker's colour, as opaque as their posterior."""
    pixels = np.empty((len(stage.frames.active), len(speakers), 4), np.uint8)
    pixels[:] = [rgba(palette[stage.names[speaker]]) for speaker in speakers]
    pixels[:, :, 3] = 255 * over_all_frames(stage.frames, stage.posteriors[:, speakers], 0).clip(0, 1)
    return pixels


def duel_of(
    result: Identification, pairs: Sequence[PairScore], truth: Sequence[str] = (), chosen: Pair | None = None
) -> Duel | None:
    """The chosen pair, or else the true one, against the winner. The winner itself is set against the runner-up.

    `pairs` are those that have been scored, with the winner first, so no frame is scored here.
    """
    if not pairs:
        return None
    winner, true = pairs[0], true_pair(result.names, truth)
    listed = {frozenset(each.members): each for each in pairs}
    pair = listed.get(frozenset(chosen or ())) or listed.get(frozenset(true or ())) or winner
    rival = winner if pair is not winner else pairs[min(1, len(pairs) - 1)]
    own, other = result.evidence.pair_likelihoods([pair.members, rival.members])
    weight = pair.composite_part / pair.log_likelihood if pair.log_likelihood else 1

    def label(each: PairScore) -> str:
        return pair_label(result.names_of(each)) + (" (true)" if set(each.members) == set(true or ()) else "")

    difference = pair.score - rival.score
    summary = f"{label(pair)} scores {abs(difference):,.1f} {'less' if difference < 0 else 'more'} than {label(rival)}"
    if classifier := pair.classifier_part - rival.classifier_part:
        summary += f": composite {signed(difference - classifier)} (drawn), classifier {signed(classifier)}"
    lead = over_all_frames(result.frames, weight * (own - other), 0)
    return Duel(pair, rival, lead, summary if pair is not rival else f"{label(pair)} is the only pair")
