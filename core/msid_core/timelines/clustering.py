"""Grouping the solo speech of a recording by voice, without knowing anyone's name."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from msid_core.arrays import Bools, Floats, Ints, runs
from msid_core.networks.encoder import STEPS_PER_SECOND, Encoding, unit
from msid_core.timelines.settings import Settings

LEAST_CLUSTER_STEPS = 2 * STEPS_PER_SECOND

_PIECE_STEPS, _SHORTEST_PIECE_STEPS = 30, 12
_SOLO_PROBABILITY = 0.5
_MOST_PIECES = 600
_CUTS = np.linspace(0.1, 0.85, 16)
_LEAST_VOICE_SECONDS, _LEAST_VOICE_SHARE, _LEAST_ENROLLED_SECONDS = 3.5, 0.015, 1.5
_REASSIGNMENTS, _CLEAR_LEAD = 3, 0.1


def solo_pieces(talkers: Floats) -> Ints:
    """(pieces, 2) steps: about a second each of one talker alone, from (steps, 3) log probabilities of each count."""
    pieces: list[tuple[int, int]] = []
    for start, stop in runs(talkers[:, 1] > np.log(_SOLO_PROBABILITY)):
        if stop - start >= _SHORTEST_PIECE_STEPS:
            edges = np.linspace(start, stop, max(1, round((stop - start) / _PIECE_STEPS)) + 1).astype(int)
            pieces += pairwise(edges)
    return np.array(pieces, int).reshape(-1, 2)


def piece_profiles(encoding: Encoding, pieces: Ints) -> Floats:
    """(pieces, EMBEDDING), each of length 1."""
    sums = np.cumsum(encoding.embeddings.mean(axis=1), axis=0, dtype=float)
    sums = np.vstack([np.zeros(sums.shape[1]), sums])
    return unit(sums[pieces[:, 1]] - sums[pieces[:, 0]]).astype(np.float32)


def agglomerate(vectors: Floats, weights: Floats | Ints, similarity: float) -> list[list[int]]:
    """Average-linkage clusters of (n, d) vectors with (n,) weights, as lists of rows, heaviest first.

    The closest two are merged while their mean dot product exceeds `similarity`.
    """
    clusters, mass = {row: [row] for row in range(len(vectors))}, np.array(weights, float)
    links = (vectors @ vectors.T).astype(float)
    np.fill_diagonal(links, -np.inf)
    while len(clusters) > 1:
        kept, gone = divmod(int(links.argmax()), len(links))
        if links[kept, gone] <= similarity:
            break
        links[kept] = links[:, kept] = (mass[kept] * links[kept] + mass[gone] * links[gone]) / (mass[kept] + mass[gone])
        links[gone] = links[:, gone] = -np.inf
        mass[kept] += mass[gone]
        clusters[kept] += clusters.pop(gone)
    return [clusters[row] for row in sorted(clusters, key=lambda row: -mass[row])]


def cluster_voices(talkers: Floats, encoding: Encoding, similarity: float) -> Bools:
    """(clusters, steps): the solo speech of each voice that has a few seconds of it, longest first."""
    pieces = solo_pieces(talkers)
    lengths = pieces[:, 1] - pieces[:, 0]
    clusters = agglomerate(piece_profiles(encoding, pieces), lengths, similarity)
    return steps_of([pieces[rows] for rows in clusters if lengths[rows].sum() >= LEAST_CLUSTER_STEPS], len(talkers))


def sort_into_voices(profiles: Floats, seconds: Floats, count: int | None, settings: Settings) -> list[Ints]:
    """The rows of (pieces, EMBEDDING) profiles, which last (pieces,) seconds, that clearly belong to each voice."""
    if not len(profiles):
        return []
    sample = np.arange(0, len(profiles), 1 + len(profiles) // _MOST_PIECES)

    def large_clusters(similarity: float) -> list[Ints]:
        clusters: list[Ints] = [sample[rows] for rows in agglomerate(profiles[sample], seconds[sample], similarity)]
        least = max(_LEAST_VOICE_SECONDS, _LEAST_VOICE_SHARE * seconds[sample].sum())
        return (
            clusters[:count] if count else [rows for rows in clusters if seconds[rows].sum() >= least] or clusters[:1]
        )

    # Stray pieces make tiny clusters, so a given count is met at the cut that makes the smallest voice largest.
    cuts = map(large_clusters, _CUTS if count else [settings.same_discovered_voice])
    groups = max(cuts, key=lambda cut: (len(cut), seconds[cut[-1]].sum()))
    for _ in range(_REASSIGNMENTS):
        likeness = profiles @ unit(np.array([seconds[rows] @ profiles[rows] for rows in groups])).T
        groups = [rows for voice in range(len(groups)) if len(rows := np.flatnonzero(likeness.argmax(axis=1) == voice))]
    ranked = np.sort(np.column_stack([likeness, np.zeros(len(likeness))]), axis=1)
    leads = ranked[:, -1] - ranked[:, -2]
    clear = [rows[leads[rows] >= min(_CLEAR_LEAD, np.median(leads[rows]))] for rows in groups]
    return [rows for rows in clear if seconds[rows].sum() >= _LEAST_ENROLLED_SECONDS]


def steps_of(groups: Sequence[Ints], steps: int) -> Bools:
    """(groups, steps) from each group's (pieces, 2) steps."""
    masks = np.zeros((len(groups), steps), bool)
    for mask, pieces in zip(masks, groups, strict=True):
        for start, stop in pieces:
            mask[start:stop] = True
    return masks
