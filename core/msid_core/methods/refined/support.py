"""What the profiles and the classifier each say about a stretch of a few seconds."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from msid_core.answers.judgement import Pair
from msid_core.arrays import Bools, Floats
from msid_core.networks.encoder import EMBEDDING, HEADS, unit

SHARE_FLOOR = 0.01
"""Added to every share, so that no single step can rule a speaker out."""

_PAIR_FLOOR = 3e-4
"""The same for choosing a pair, which gains from trusting a low share more."""
_MOST_RATIO = 20
_BURST_STEPS = 5
"""A masked talker shows only in bursts of about a syllable."""


class StepOutputs(NamedTuple):
    """The encoder's and the classifier's view of the bank's speakers. Without a classifier, its part is constant."""

    ratios: Floats
    """(steps, HEADS, speakers): each profile's log likelihood ratio to a stranger."""
    shares: Floats
    """(steps, cells, speakers): the classifier's, for each quarter of each of its rows. The rest is a stranger's."""
    overlap: Floats
    """(steps,): the classifier's chance of two talkers."""


class Support:
    """Averages over some steps, each weighted by its chance of speech."""

    def __init__(
        self,
        talkers: Floats,
        embeddings_for: Callable[[int], Floats],
        outputs: StepOutputs,
        present: Bools,
        profiles: Floats,
    ) -> None:
        """`talkers` is as in `Encoding`, `present` is (speakers,), and `profiles` (speakers, EMBEDDING).

        `embeddings_for` gives the steps' embeddings on the band on which a speaker is judged.
        """
        self._two_talkers = np.exp(talkers[:, 2:])
        self._embeddings_for = embeddings_for
        self._profiles = profiles
        self._overlap = outputs.overlap
        self.speech: Floats = 1 - np.exp(talkers[:, 0])
        self._weights = (self.speech + 1e-6) / (self.speech + 1e-6).sum()
        # These are all (speakers, steps, cells).
        self._odds = np.exp(outputs.ratios.clip(-_MOST_RATIO, _MOST_RATIO)).transpose(2, 0, 1) * present[:, None, None]
        self._shares = outputs.shares.transpose(2, 0, 1) * present[:, None, None]
        self._by_profile = _among_members(self._odds)
        self._by_classifier = _among_members(self._shares + 1e-9)

    def _mean(self, cells: Floats) -> Floats:
        """(...,) from (..., steps, cells)."""
        return np.asarray((self._weights @ cells).mean(axis=-1))

    def _burst(self, cells: Floats) -> Floats:
        """(...,) from (..., steps, cells): the highest mean over a few steps."""
        sums = np.cumsum(cells.mean(axis=-1) * self.speech, axis=-1)
        sums[..., _BURST_STEPS:] -= sums[..., :-_BURST_STEPS].copy()
        return np.asarray(sums.max(axis=-1) / _BURST_STEPS)

    @property
    def overlap(self) -> float:
        """The share of the speech in which two people talk."""
        return float(self._two_talkers.sum() / (self.speech.sum() + 1e-6))

    def of(self, pairs: Sequence[Pair]) -> dict[str, Floats]:
        """(pairs,) measures of how much of the speech each pair holds, among the members."""
        members, places = np.unique(pairs, return_inverse=True)
        first, second = places.reshape(-1, 2).T
        supports = {}
        for system, table in (("profile", self._by_profile[members]), ("classifier", self._by_classifier[members])):
            held = table[first] + table[second] * (first != second)[:, None, None]
            supports[f"{system}_together"] = self._mean(np.log(held + _PAIR_FLOOR))
            # A masked talker may show in just one part of the band.
            peaks = np.log(self._weights @ table**2 + _PAIR_FLOOR).max(axis=-1)
            supports[f"{system}_peaks"] = peaks[first] + peaks[second]
            # A share that never falls suggests a shared room position or microphone, more than a voice.
            constancy = self._mean(np.log(table + _PAIR_FLOOR))
            supports[f"{system}_constancy"] = constancy[first] + constancy[second]
        return supports

    def score(self, pairs: Sequence[Pair], weights: Mapping[str, float]) -> Floats:
        """(pairs,): the weighted sum of those."""
        return np.asarray(sum(weights.get(name, 0) * support for name, support in self.of(pairs).items()))

    def stronger_first(self, pair: Pair) -> Pair:
        one, other = self._mean(2 * self._by_classifier[list(pair)]) + self._mean(self._by_profile[list(pair)])
        return pair if one >= other else (pair[1], pair[0])

    def profile_features(self, pair: Pair) -> dict[str, ArrayLike]:
        """What the encoder says of the best pair, for the verdict. `first` is its stronger member."""
        first, second = pair
        features = self._burst_features("profile", self._by_profile, pair)
        for who, cells in self._of_pair(self._by_profile, pair).items():
            features[f"{who}_by_profile"] = self._mean(np.log(cells + SHARE_FLOOR))
        # Each floor stresses another range of the ratios.
        for who, cells in self._of_pair(self._odds, pair).items():
            features[f"{who}_ratio"] = self._mean(np.log(cells + 0.05))
            features[f"{who}_ratio_above_even"] = self._mean(np.log(cells + 1))
            features[f"{who}_ratio_when_clear"] = self._mean(np.log(cells + 20))
        features |= {
            "overlap": self.overlap,
            "overlap_burst": self._burst(self._two_talkers),
            "log_speech_steps": np.log(self.speech.sum() + 1),
            "profiles_cosine": self._profiles[first] @ self._profiles[second],
        }
        return features | self._voice_features(pair)

    def classifier_features(self, pair: Pair) -> dict[str, ArrayLike]:
        """The same for the classifier."""
        shares = self._of_pair(self._shares, pair)
        shares["stranger"] = stranger = np.maximum(1 - self._shares.sum(axis=0), 0)
        features = self._burst_features("classifier", self._by_classifier, pair)
        for who, cells in shares.items():
            features[f"{who}_log_share"] = self._mean(np.log(cells + SHARE_FLOOR))
        for who in ("first", "second"):
            features[f"{who}_or_stranger_log_share"] = self._mean(np.log(shares[who] + stranger + SHARE_FLOOR))
        for who in ("first", "second", "stranger"):
            features[f"{who}_peak_share"] = np.sqrt(self._mean(shares[who] ** 4))
        # Where the first member is absent, a second voice is theirs or a stranger's.
        gaps = (1 - shares["first"]) ** 4
        for who in ("second", "stranger"):
            features[f"{who}_share_of_gaps"] = self._mean(gaps * shares[who]) / (self._mean(gaps) + 0.01)
        features["classifier_overlap"] = self._overlap @ self._weights
        return features

    @staticmethod
    def _of_pair(table: Floats, pair: Pair) -> dict[str, Floats]:
        first, second = table[pair[0]], table[pair[1]] * (pair[0] != pair[1])
        return {"first": first, "second": second, "pair": first + second}

    def _burst_features(self, system: str, among_members: Floats, pair: Pair) -> dict[str, ArrayLike]:
        bursts = self._burst(among_members)
        return {
            f"second_burst_by_{system}": bursts[pair[1]] * (pair[0] != pair[1]),
            f"others_burst_by_{system}": np.delete(bursts, pair).max(initial=0),
        }

    def _voice_features(self, pair: Pair) -> dict[str, ArrayLike]:
        """Cosines to the pair's profiles of the embeddings that the first owns, the rest, and the weaker talker's."""
        first, second = pair
        share = self._shares[first].mean(axis=1, keepdims=True)
        owned = (2 * self._by_profile[first] + share) / 3
        if first == second:
            owned = share * self._odds[first] / (1 + self._odds[first])
        weights = {"owned": owned**2, "unowned": (1 - owned) ** 2, "weaker": np.ones_like(owned) * np.eye(HEADS)[-1]}
        stacked = (np.array(list(weights.values())) * self._weights[:, None]).reshape(len(weights), -1)
        features: dict[str, ArrayLike] = {}
        for who, member in (("first", first), ("second", second)):
            pooled = unit(stacked.astype(np.float32) @ self._embeddings_for(member).reshape(-1, EMBEDDING))
            for pooling, cosine in zip(weights, pooled @ self._profiles[member], strict=True):
                features[f"{pooling}_to_{who}"] = cosine
        return features


def _among_members(table: Floats) -> Floats:
    return np.ascontiguousarray(table / table.sum(axis=0))
