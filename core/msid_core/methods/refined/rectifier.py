"""The classifier's activation and its gradient. Each takes one pass over (rows, units), where NumPy takes more."""

import numpy as np

from msid_core.arrays import Floats
from msid_core.simd.compiler import kernel


@kernel
def rectify(sums: Floats, bias: Floats) -> None:
    """Replace the sums with max(sums + bias, 0)."""
    for row in range(len(sums)):
        for unit in range(len(bias)):
            sums[row, unit] = max(sums[row, unit] + bias[unit], np.float32(0))


@kernel
def where_active(errors: Floats, activations: Floats) -> Floats:
    """The errors, with 0 wherever the unit was off."""
    passed = np.empty_like(errors)
    for row in range(len(errors)):
        for unit in range(errors.shape[1]):
            passed[row, unit] = errors[row, unit] * np.float32(activations[row, unit] > 0)
    return passed
