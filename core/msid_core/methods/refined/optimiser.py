"""Adam in the eigenbasis of a layer's input-side gradient covariance (one-sided SOAP).

Neighbouring channels and units are strongly correlated, so this reaches a given loss in far fewer steps than Adam.
"""

import numpy as np

from msid_core.arrays import Floats
from msid_core.simd.compiler import kernel

# The share of each running mean that an update keeps.
_MOMENTUM = 0.9
_SQUARES_KEPT = 0.98
_COVARIANCE_KEPT = 0.95

_WEIGHT_DECAY = 0.1
_STEPS_PER_COVARIANCE = 4
_STEPS_PER_BASIS = 120
_EARLY_BASES = (1, 8, 24, 60)
"""The basis is also renewed at these steps, while the gradients change fast."""


class Optimiser:
    """Updates one (inputs, units) layer in place."""

    def __init__(self, layer: Floats) -> None:
        self._layer = layer
        self._mean, self._squares = np.zeros_like(layer), np.zeros_like(layer)
        self._covariance = np.zeros((len(layer), len(layer)), np.float32)
        self._basis = np.eye(len(layer), dtype=np.float32)
        self._steps = 0

    def step(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        if self._steps % _STEPS_PER_COVARIANCE == 1:
            self._covariance *= _COVARIANCE_KEPT
            self._covariance += gradient @ gradient.T
        if self._steps in _EARLY_BASES or self._steps % _STEPS_PER_BASIS == 0:
            self._change_basis()
        unbiased = rate * np.sqrt(1 - _SQUARES_KEPT**self._steps) / (1 - _MOMENTUM**self._steps)
        rotated = self._basis.T @ gradient
        adam_step(rotated.ravel(), self._mean.ravel(), self._squares.ravel(), np.float32(unbiased))
        self._layer *= 1 - rate * _WEIGHT_DECAY
        self._layer -= self._basis @ rotated

    def _change_basis(self) -> None:
        # The ridge keeps the covariance of a dead unit clear of denormal numbers.
        self._covariance += np.float32(1e-20)
        basis = np.linalg.eigh(self._covariance)[1]
        turn = basis.T @ self._basis
        self._mean, self._squares = turn @ self._mean, (turn * turn + 1e-12) @ self._squares
        self._basis = basis


@kernel
def adam_step(gradient: Floats, mean: Floats, squares: Floats, rate: np.float32) -> None:
    """Update the running moments, and replace the flat `gradient` with the step."""
    for index in range(len(gradient)):
        value = gradient[index] + np.float32(1e-15)
        mean[index] += np.float32(1 - _MOMENTUM) * (value - mean[index])
        squares[index] += np.float32(1 - _SQUARES_KEPT) * (value * value - squares[index])
        gradient[index] = rate * mean[index] / (np.sqrt(squares[index]) + np.float32(1e-10))
