"""Names for array types, and decibel conversions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]

SILENCE_DB = -180.0
_NEPERS_PER_DB = float(np.log(10) / 10)


def to_db(power: ArrayLike) -> Floats:
    decibels: Floats = 10 * np.log10(np.maximum(power, 10 ** (SILENCE_DB / 10)))
    return decibels


def to_power(decibels: ArrayLike) -> Floats:
    power: Floats = np.exp(np.multiply(decibels, _NEPERS_PER_DB))
    return power


def softmax(logs: Floats) -> Floats:
    """Normalise log weights along the last axis."""
    weights: Floats = np.exp(logs - logs.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def runs(mask: Bools) -> Ints:
    """(runs, 2): where each run of true values starts, and where it has ended."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def logistic(log_odds: Floats | float) -> Floats:
    """The chance at these odds. Unlike an exponential, tanh can't overflow."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
