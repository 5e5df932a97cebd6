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
    """The encoder's and the classifier's view of the bank's speakers."""

    ratios: Floats
    """(steps, HEADS, speakers): each profile's log likelihood ratio to a stranger."""
    shares: Floats
    """(steps, HEADS, speakers): the classifier's. What is left of 1 is a stranger's. Constant with no classifier."""


class Support:
    """Averages over a stretch's cells, each weighted by its chance of speech. A cell is one head of one step."""

    def __init__(self, first: StageOne, encoding: Encoding, outputs: StepOutputs) -> None:
        """`encoding` and `outputs` cover the whole stretch."""
        steps, frames = np.unique(first.frames.rows // FRAMES_PER_STEP, return_index=True)
        self._first, self._encoding, present = first, encoding.steps(steps), first.ranking.present
        self.speech = self._encoding.speech
        self._weights = np.repeat(self.speech + 1e-6, HEADS)
        self._weights /= self._weights.sum()
        ratios, shares = (rows[steps].reshape(len(self._weights), -1).T * present[:, None] for rows in outputs)
        self._odds, self._shares = np.exp(ratios.clip(-_MOST_RATIO, _MOST_RATIO)) * present[:, None], shares
        by_gmm = softmax(np.where(present, _GMM_TEMPERATURE * first.log_likelihoods, -np.inf))
        by_gmm = np.add.reduceat(by_gmm, frames).T.repeat(HEADS, axis=1)
        systems = np.stack([self._odds, shares + 1e-9, by_gmm])
        self._among_members = systems / systems.sum(axis=1, keepdims=True)

    @property
    def overlap(self) -> float:
        """The share of the speech in which two people talk."""
        return float(np.exp(self._encoding.talkers[:, 2]).sum() / (self.speech.sum() + 1e-6))

    def of(self, pairs: Sequence[Pair]) -> Floats:
        """(pairs, 3): for each of the three systems, the mean log of a pair's share among the members."""
        first, second = np.transpose(pairs)
        held = self._among_members[:, first] + self._among_members[:, second] * (first != second)[:, None]
        return np.asarray((np.log(held + SHARE_FLOOR) @ self._weights).T)

    def stronger_first(self, pair: Pair, weights: Floats) -> Pair:
        """By the three systems' weighted support for each member alone."""
        one, other = self.of([(member, member) for member in pair]) @ weights
        return pair if one >= other else (pair[1], pair[0])

    def features(self, pair: Pair, profiles: Floats, attribution: Attribution) -> Floats:
        """What the verdict is fitted on, apart from the pair scores and the enrolment."""
        (first, second), is_pair, evidence = pair, pair[0] != pair[1], self._first.evidence
        odds, shares = (table[[first, second]] * [[1], [is_pair]] for table in (self._odds, self._shares))
        rest = np.maximum(self._odds.sum(axis=0) - odds.sum(axis=0), 0)
        stranger = np.maximum(1 - self._shares.sum(axis=0), 0)
        logs = [
            *(each + floor for each in (*odds, odds.sum(axis=0), rest) for floor in (0.05, 1, 20)),
            *(each + SHARE_FLOOR for each in (*shares, shares.sum(axis=0), stranger, *(shares + stranger))),
        ]
        peaks = np.sqrt(np.array([*shares, stranger]) ** 4 @ self._weights)

        # The cells that are the first member's, and the others, each pooled into one voice.
        own = self._among_members[:, first].mean(axis=0) + shares[0]
        own = own / 2 if is_pair else shares[0] * odds[0] / (1 + odds[0])
        splits = np.array([np.ones_like(own), own**2, (1 - own) ** 2, np.arange(len(own)) % HEADS == HEADS - 1])
        voices = unit((splits * self._weights).astype(np.float32) @ self._encoding.embeddings.reshape(-1, EMBEDDING))
        likeness = voices @ profiles[[first, second]].T
        overlap = np.clip(self.overlap, 0.005, 0.995)
        return np.hstack(
            [
                self.of([pair, (first, first), (second, second)]).ravel(),
                np.log(logs) @ self._weights,
                peaks,
                likeness.ravel(),
                (voices[1] @ voices[2], profiles[first] @ profiles[second], own @ self._weights),
                (overlap, np.log(overlap / (1 - overlap)), self.speech.mean(), np.log(self.speech.sum() + 1)),
                (attribution.residual_db, np.tanh(attribution.level_difference_db / 10) * is_pair),
                (len(evidence.band) / CHANNELS, np.log(self._first.ranking.present.sum()), is_pair),
            ]
        )
