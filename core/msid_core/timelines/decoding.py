"""Who talks in each step, by a hidden Markov model whose states are nobody, each voice, and each pair of voices."""

import numpy as np

from msid_core.arrays import Bools, Floats, runs
from msid_core.timelines.settings import Settings

_MOST_RATIO = 30
_LEAST_LOG = -40
_BRIDGED_STEPS = 7
"""A pause of up to this length is part of the turn."""
_SHORTEST_STEPS = 4


def decode(talkers: Floats, ratios: Floats, settings: Settings, *, last_is_anyone: bool = False) -> Bools:
    """(steps, voices): who is talking.

    `talkers` is (steps, 3) log probabilities of no, one and two talkers, and `ratios` is (steps, heads, voices) log
    likelihood ratios. With `last_is_anyone` the last voice stands for any strangers, so it may be two people at once.
    """
    from msid_core.timelines.chain import forward_backward  # It imports numba.

    steps, _, voices = ratios.shape
    first, second = np.triu_indices(voices, 1)
    alone = np.eye(voices)
    members = np.vstack([np.zeros(voices), alone, alone[first] + alone[second]])
    ratios = ratios.clip(-_MOST_RATIO, _MOST_RATIO)
    odds = np.exp(ratios)
    names = np.hstack([ratios.mean(axis=1), np.log((odds[..., first] + odds[..., second]) / 2).mean(axis=1)])
    # Who would fit best has no bearing on whether anyone is talking.
    names -= names.max(axis=1, keepdims=True)
    counts = members.sum(axis=1).astype(int)
    biased = talkers + np.array([0, settings.speech_bias, settings.speech_bias + settings.overlap_bias])
    logs = biased[:, counts]
    twice = np.full(voices, settings.self_overlap_bias)
    twice[-1] *= not last_is_anyone
    logs[:, 1 : 1 + voices] = np.logaddexp(biased[:, 1:2], biased[:, 2:] + twice)
    logs[:, 1:] += settings.name_weight * names
    switches = counts[:, None] + counts - 2 * members @ members.T
    likelihoods = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), _LEAST_LOG))
    posteriors = forward_backward(np.ascontiguousarray(likelihoods), np.exp(-settings.switch_cost * switches))

    # First how many, then who: a talker whose name is in doubt is still a talker.
    at_least = posteriors @ (counts[:, None] >= (1, 2))
    ranks = (-(posteriors @ members)).argsort(axis=1).argsort(axis=1)
    talking: Bools = ranks < (at_least > 0.5).sum(axis=1, keepdims=True)
    for lane in talking.T:
        for start, stop in runs(~lane):
            lane[start:stop] = start > 0 and stop < steps and stop - start <= _BRIDGED_STEPS
        for start, stop in runs(lane):
            lane[start:stop] = stop - start >= _SHORTEST_STEPS
    return talking
