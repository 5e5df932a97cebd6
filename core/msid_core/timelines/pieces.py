"""Solo speech in pieces of about a second, and what is known of whether two sets of pieces are one voice."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, Ints, runs
from msid_core.networks.encoder import STEPS_PER_SECOND, Encoding, unit
from msid_core.networks.fitted import Features
from msid_core.networks.segmentation import LocalVoices
from msid_core.sound.channels import CHANNELS, Band

_PIECE_STEPS = 30
_SHORTEST_PIECE_STEPS = 12
_SOLO_PROBABILITY = 0.5
_USUAL_COHESION = 0.65
"""The cosine between two pieces of one voice. It stands in until a cluster has pieces of its own to compare."""
_PRIOR_SQUARE_SECONDS = 2


def is_solo(talkers: Floats) -> Bools:
    """(steps,) from (steps, 3) log probabilities of no, one and two talkers."""
    return np.greater(talkers[:, 1], np.log(_SOLO_PROBABILITY))


def solo_pieces(solo: Bools) -> Ints:
    """(pieces, 2) steps: the runs of (steps,) cut to about a second each."""
    pieces: list[tuple[int, int]] = []
    for start, stop in runs(solo):
        if stop - start >= _SHORTEST_PIECE_STEPS:
            edges = np.linspace(start, stop, max(1, round((stop - start) / _PIECE_STEPS)) + 1).astype(int)
            pieces += pairwise(edges)
    return np.array(pieces, int).reshape(-1, 2)


def sums_over(spans: Ints, rows: Floats | Bools) -> Floats:
    """(spans, columns): the sums of (steps, columns) between (spans, 2) steps, which may lie outside it."""
    sums = np.vstack([np.zeros(rows.shape[1]), np.cumsum(rows, axis=0, dtype=float)])
    starts, stops = spans.clip(0, len(rows)).T
    return np.asarray(sums[stops] - sums[starts], np.float32)


def piece_profiles(encoding: Encoding, pieces: Ints) -> Floats:
    """(pieces, EMBEDDING), each of length 1."""
    return unit(sums_over(pieces, encoding.embeddings.mean(axis=1)))


class Clusters(NamedTuple):
    """Sets of pieces, each as sums over its pieces, so that merging two is adding them."""

    seconds: Floats
    """(clusters,)."""
    square_seconds: Floats
    """(clusters,): the sum of the squares of the pieces' lengths."""
    band_seconds: Floats
    """(clusters,): their lengths, each times its share of the 128 channels."""
    profiles: Floats
    """(clusters, EMBEDDING): their profiles, each times its length."""
    links: Floats
    """(3, clusters, clusters): the pairs of pieces that the segmentation model takes for one voice, the pairs that it
    heard in one window, and the pairs that follow each other with no pause."""

    @classmethod
    def of_profiles(cls, profiles: Floats, seconds: Floats, band: Band) -> Clusters:
        """One for each of (pieces, EMBEDDING), with nothing known of their order."""
        links = np.zeros((3, len(seconds), len(seconds)), np.float32)
        return cls(seconds, seconds**2, seconds * len(band) / CHANNELS, seconds[:, None] * profiles, links)

    @classmethod
    def of_pieces(cls, pieces: Ints, encoding: Encoding, windows: Sequence[LocalVoices], band: Band) -> Clusters:
        """One for each of (pieces, 2) steps."""
        steps = pieces[:, 1] - pieces[:, 0]
        clusters = cls.of_profiles(piece_profiles(encoding, pieces), steps / STEPS_PER_SECOND, band)
        if windows:
            shares = np.stack([sums_over(pieces - each.first_step, each.chances) for each in windows], axis=1)
            shares /= steps[:, None, None]
            by_voice = shares.reshape(len(pieces), len(windows) * shares.shape[2])
            by_window = shares.sum(axis=2)
            clusters.links[0] = by_voice @ by_voice.T
            clusters.links[1] = by_window @ by_window.T
        follows = pieces[:, :1] == pieces[:, 1]
        clusters.links[2] = follows | follows.T
        return clusters

    @classmethod
    def joined(cls, parts: Sequence[Clusters]) -> Clusters:
        """All the clusters of several stretches."""
        edges = np.cumsum([0, *(len(part.seconds) for part in parts)])
        links = np.zeros((3, edges[-1], edges[-1]), np.float32)
        for part, (start, stop) in zip(parts, pairwise(edges), strict=True):
            links[:, start:stop, start:stop] = part.links
        sums = (np.concatenate(rows) for rows in zip(*(part[:-1] for part in parts), strict=True))
        return cls._make([*sums, links])

    def grouped(self, groups: Sequence[Sequence[int]]) -> Clusters:
        """A cluster for each list of these."""
        members = membership(groups, len(self.seconds))
        return Clusters._make([*(members @ rows for rows in self[:-1]), members @ self.links @ members.T])

    def absorb(self, kept: int, gone: int) -> None:
        """Add one cluster to another, in place."""
        for rows in self[:-1]:
            rows[kept] += rows[gone]
        self.links[:, kept] += self.links[:, gone]
        self.links[:, :, kept] += self.links[:, :, gone]

    def features(self, first: Ints, second: Ints) -> Features:
        """Of each pair of clusters, for the network that says whether they are one voice."""
        squares = np.square(self.profiles).sum(axis=1)
        cohesion = (squares - self.square_seconds + _USUAL_COHESION * _PRIOR_SQUARE_SECONDS) / (
            self.seconds**2 - self.square_seconds + _PRIOR_SQUARE_SECONDS
        )
        is_longer = self.seconds[first] >= self.seconds[second]
        longer, shorter = np.where(is_longer, first, second), np.where(is_longer, second, first)
        products = (self.profiles[first] * self.profiles[second]).sum(axis=1)
        mean_cosine = products / (self.seconds[first] * self.seconds[second])
        agreed, compared, touching = self.links[:, first, second]
        return {
            "mean_cosine": mean_cosine,
            "pooled_cosine": products / np.sqrt(squares[first] * squares[second]),
            "relative_cosine": mean_cosine / np.sqrt((cohesion[first] * cohesion[second]).clip(min=0.01)),
            "longer_cohesion": cohesion[longer],
            "shorter_cohesion": cohesion[shorter],
            "log_longer_seconds": np.log(self.seconds[longer]),
            "log_shorter_seconds": np.log(self.seconds[shorter]),
            "local_agreement": (2 * agreed - compared) / (compared + 1),
            "log_local_pairs": np.log1p(compared),
            "touching": touching / self.seconds[shorter],
            "band": self.band_seconds[shorter] / self.seconds[shorter],
        }


def membership(groups: Sequence[Sequence[int]], count: int) -> Floats:
    """(groups, count): 1 where a group lists that index."""
    members = np.zeros((len(groups), count), np.float32)
    for row, group in zip(members, groups, strict=True):
        row[list(group)] = 1
    return members
