"""The forward-backward algorithm of a hidden Markov model."""

import numpy as np

from msid_core.arrays import Floats
from msid_core.simd.compiler import kernel


@kernel
def forward_backward(likelihoods: Floats, transitions: Floats) -> Floats:
    """(steps, states) posteriors, from (steps, states) likelihoods and symmetric (states, states) weights."""
    steps, states = likelihoods.shape
    posteriors = likelihoods.copy()
    message, belief = np.empty(states), np.empty(states)
    for backward in (False, True):
        message[:] = 1
        for count in range(steps):
            step, total = steps - 1 - count if backward else count, 0.0
            for state in range(states):
                posteriors[step, state] *= message[state]
                belief[state] = message[state] * likelihoods[step, state]
                total += belief[state]
            message[:] = 0
            for state in range(states):
                share = belief[state] / total
                for following in range(states):
                    message[following] += share * transitions[state, following]
    for step in range(steps):
        posteriors[step] /= posteriors[step].sum()
    return posteriors
