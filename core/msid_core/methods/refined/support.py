"""What the profiles, the classifier and the GMMs each say about a stretch of a few seconds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.answers.attribution import Attribution
from msid_core.answers.judgement import Pair
from msid_core.answers.results import StageOne
from msid_core.arrays import Floats, softmax
from msid_core.networks.encoder import EMBEDDING, FRAMES_PER_STEP, HEADS, Encoding, unit
from msid_core.sound.channels import CHANNELS

SHARE_FLOOR = 0.01
"""Added to every share, so that no single step can rule a speaker out."""

_GMM_TEMPERATURE = 0.1
_MOST_RATIO = 20


class StepOutputs(NamedTuple):
    """The encoder's and the classifier's view of the bank's speakers. Without a classifier, its part is constant."""

    ratios: Floats
    """(steps, HEADS, speakers): each profile's log likelihood ratio to a stranger."""
    shares: Floats
    """(steps, cells, speakers): the classifier's, for each quarter of each of its rows. The rest is a stranger's."""
    overlap: Floats
    """(steps,): the classifier's chance of two talkers."""


class Support:
    """Averages over a stretch's steps, each weighted by its chance of speech."""

    def __init__(self, first: StageOne, encoding: Encoding, outputs: StepOutputs) -> None:
        """`encoding` and `outputs` cover the whole stretch."""
        steps, frames = np.unique(first.frames.rows // FRAMES_PER_STEP, return_index=True)
        self._first, self._encoding, present = first, encoding.steps(steps), first.ranking.present[:, None, None]
        self.speech, self._overlap = self._encoding.speech, outputs.overlap[steps]
        self._weights = (self.speech + 1e-6) / (self.speech + 1e-6).sum()
        # These are all (speakers, steps, cells).
        self._odds = np.exp(outputs.ratios[steps].clip(-_MOST_RATIO, _MOST_RATIO)).transpose(2, 0, 1) * present
        self._shares = outputs.shares[steps].transpose(2, 0, 1) * present
        by_gmm = softmax(np.where(present[:, 0, 0], _GMM_TEMPERATURE * first.log_likelihoods, -np.inf))
        systems = self._odds, self._shares + 1e-9, np.add.reduceat(by_gmm, frames).T[..., None]
        self._among_members = [np.ascontiguousarray(each / each.sum(axis=0)) for each in systems]

    def _mean(self, cells: Floats | Sequence[Floats]) -> Floats:
        """(...,) from (..., steps, cells)."""
        values = np.asarray(cells)
        return np.asarray((self._weights @ values).mean(axis=-1))

    @property
    def overlap(self) -> float:
        """The share of the speech in which two people talk."""
        return float(np.exp(self._encoding.talkers[:, 2]).sum() / (self.speech.sum() + 1e-6))

    def of(self, pairs: Sequence[Pair]) -> Floats:
        """(pairs, 3): for each of the three systems, the mean log of a pair's share among the members."""
        first, second = np.transpose(pairs)
        held = (each[first] + each[second] * (first != second)[:, None, None] for each in self._among_members)
        return np.column_stack([self._mean(np.log(each + SHARE_FLOOR)) for each in held])

    def stronger_first(self, pair: Pair, weights: Floats) -> Pair:
        """By the three systems' weighted support for each member alone."""
        one, other = self.of([(member, member) for member in pair]) @ weights
        return pair if one >= other else (pair[1], pair[0])

    def features(self, pair: Pair, profiles: Floats, attribution: Attribution) -> Floats:
        """What the verdict is fitted on, apart from the pair scores and the enrolment."""
        (first, second), is_pair, evidence = pair, pair[0] != pair[1], self._first.evidence
        odds, shares = (table[[first, second]] * [[[1]], [[is_pair]]] for table in (self._odds, self._shares))
        rest = np.maximum(self._odds.sum(axis=0) - odds.sum(axis=0), 0)
        stranger = np.maximum(1 - self._shares.sum(axis=0), 0)
        by_profile = [each + floor for each in (*odds, odds.sum(axis=0), rest) for floor in (0.05, 1, 20)]
        by_classifier = [each + SHARE_FLOOR for each in (*shares, shares.sum(axis=0), stranger, *(shares + stranger))]
        peaks = np.sqrt(self._mean(np.array([*shares, stranger]) ** 4))
        # Where the first member is absent, a second voice is theirs or a stranger's.
        elsewhere = (1 - shares[0]) ** 4
        filled = self._mean(elsewhere * np.array([shares[1], stranger])) / (self._mean(elsewhere) + 0.01)

        # The embeddings that are the first member's, and the others, each pooled into one voice.
        share = shares[0].mean(axis=1, keepdims=True)
        own = (2 * self._among_members[0][first] + share) / 3 if is_pair else share * odds[0] / (1 + odds[0])
        splits = np.array([np.ones_like(own), own**2, (1 - own) ** 2, np.ones_like(own) * np.eye(HEADS)[-1]])
        splits = (splits * self._weights[:, None]).reshape(len(splits), -1).astype(np.float32)
        voices = unit(splits @ self._encoding.embeddings.reshape(-1, EMBEDDING))
        # A shared room and microphone make every voice resemble every profile, so the other members set the scale.
        others = [np.delete(profiles, left_out, axis=0) for left_out in ([first], [first, second])]
        cohorts = np.array([each.mean(axis=0) if len(each) else np.zeros(EMBEDDING) for each in others])
        named = profiles[[first, second]]
        likeness = np.hstack([voices @ np.vstack([named, cohorts]).T, voices @ unit(named - cohorts / 2).T])
        overlap = np.clip(self.overlap, 0.005, 0.995)
        return np.hstack(
            [
                self.of([pair, (first, first), (second, second)]).ravel(),
                self._mean(np.log(by_profile)),
                self._mean(np.log(by_classifier)),
                peaks,
                filled,
                np.array([self._overlap, np.log(self._overlap + 0.02), np.log(1.02 - self._overlap)]) @ self._weights,
                likeness.ravel(),
                (named * cohorts).sum(axis=1),
                [len(each) > 0 for each in others],
                (voices[1] @ voices[2], profiles[first] @ profiles[second], self._mean(own)),
                (overlap, np.log(overlap / (1 - overlap)), self.speech.mean(), np.log(self.speech.sum() + 1)),
                (attribution.residual_db, np.tanh(attribution.level_difference_db / 10) * is_pair),
                (len(evidence.band) / CHANNELS, np.log(self._first.ranking.present.sum()), is_pair),
            ]
        )
