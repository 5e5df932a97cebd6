"""Grouping solo speech by voice, without knowing anyone's name.

Clusters merge in the order of a fitted network's odds that they are one voice. It weighs their likeness against each
one's own spread and length, so no single threshold has to suit every room, and talk times may be far from equal.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats
from msid_core.networks.encoder import unit
from msid_core.networks.fitted import Features, fitted_network
from msid_core.timelines.pieces import Clusters

SAME_VOICE = "same-voice"

type Groups = list[list[int]]
"""Indices of clusters, the group with the most speech first."""
type PairOdds = Callable[[Features], Floats]

_LEAST_VOICE_SECONDS = 3.0
_LEAST_VOICE_SHARE = 0.005
"""In hours of sound, odd noises add up to seconds."""
_LEAST_COUNTED_SECONDS = 1.5
"""A voice can be this brief if the count that was given needs it."""
_LEAST_SHARING = 0.02
"""One person can sound like two, as when they act or move."""
_PAIRS_AT_ONCE = 10_000
_CLEAR_LEAD = 0.05
"""By how much a piece's cosine to its own voice must beat any other, to be enrolled."""


class Stage(NamedTuple):
    groups: Groups
    log_odds: float
    """That the likeliest two of them are one voice."""


def same_voice_odds(features: Features) -> Floats:
    """(pairs,) log odds."""
    return fitted_network(SAME_VOICE).logits(features)[..., 0]


def name_sharing(clusters: Clusters) -> Floats:
    """(clusters, clusters): the odds that two are one voice, up to 1. It is 1 where they are too brief to tell."""
    sharing = np.ones((len(clusters.seconds),) * 2, np.float32)
    heard = np.flatnonzero(clusters.seconds >= _LEAST_COUNTED_SECONDS)
    first, second = heard[np.array(np.triu_indices(len(heard), 1))]
    odds = np.exp(same_voice_odds(clusters.features(first, second))).clip(_LEAST_SHARING, 1)
    sharing[first, second] = sharing[second, first] = odds
    return sharing


def agglomerate(clusters: Clusters, pair_odds: PairOdds = same_voice_odds) -> Iterator[Stage]:
    """Each stage on the way from these clusters to one. Those with no solo speech stay alone."""
    clusters = Clusters._make(rows.copy() for rows in clusters)
    groups = {row: [row] for row in range(len(clusters.seconds))}
    active = np.flatnonzero(clusters.seconds > 0)
    odds = np.full((len(groups), len(groups)), -np.inf, np.float32)

    def compare(row: int, others: np.ndarray) -> None:
        odds[row, others] = odds[others, row] = pair_odds(clusters.features(np.full(len(others), row), others))

    def by_length() -> Groups:
        return [groups[row] for row in sorted(groups, key=clusters.seconds.__getitem__, reverse=True)]

    first, second = active[np.array(np.triu_indices(len(active), 1))]
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = first[start : start + _PAIRS_AT_ONCE], second[start : start + _PAIRS_AT_ONCE]
        odds[some] = odds[some[::-1]] = pair_odds(clusters.features(*some))
    while len(active) > 1:
        kept, gone = divmod(int(odds.argmax()), len(odds))
        yield Stage(by_length(), float(odds[kept, gone]))
        clusters.absorb(kept, gone)
        groups[kept] = groups[kept] + groups.pop(gone)
        odds[gone] = odds[:, gone] = -np.inf
        active = active[active != gone]
        compare(kept, active[active != kept])
    yield Stage(by_length(), -np.inf)


def cluster(clusters: Clusters, least_log_odds: float = 0) -> Groups:
    """Merged for as long as two are likelier than that to be one voice."""
    return next(stage.groups for stage in agglomerate(clusters) if stage.log_odds <= least_log_odds)


def sort_into_voices(clusters: Clusters, count: int | None = None) -> Groups:
    """The groups with enough speech to be someone's voice, or those that best meet a `count`, if it is known."""
    least = max(_LEAST_VOICE_SECONDS, _LEAST_VOICE_SHARE * float(clusters.seconds.sum()))

    def voices(groups: Groups, seconds: float) -> Groups:
        return [group for group in groups if clusters.seconds[group].sum() >= seconds]

    if count is None:
        groups = cluster(clusters)
        return voices(groups, least) or voices(groups[:1], _LEAST_COUNTED_SECONDS)

    stages = list(agglomerate(clusters))
    natural = next(index for index, stage in enumerate(stages) if stage.log_odds <= 0)
    for stage in stages[natural:]:
        if len(voices(stage.groups, least)) <= count:
            break
    # Too few: take briefer voices, and then undo the least certain merges.
    earlier = [voices(each.groups, _LEAST_COUNTED_SECONDS)[:count] for each in (stage, *stages[:natural][::-1])]
    return max(earlier, key=len)


def clear_pieces(profiles: Floats, seconds: Floats, voices: Groups) -> Groups:
    """Each voice's pieces, without those that are nearly as like another. `profiles` is (pieces, EMBEDDING)."""
    centres = unit(np.array([seconds[rows] @ profiles[rows] for rows in voices]))
    clear = []
    for voice, rows in enumerate(voices):
        likeness = profiles[rows] @ centres.T
        leads = likeness[:, voice] - np.delete(likeness, voice, axis=1).max(axis=1, initial=0)
        clear.append(np.array(rows)[leads >= min(_CLEAR_LEAD, float(np.median(leads)))].tolist())
    return clear
