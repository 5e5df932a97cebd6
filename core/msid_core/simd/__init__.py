"""Numba kernels (`compiler`, `caching`), and the vector operations that they are written in (`lanes`, `words`).

Those modules import numba, which takes a fifth of a second. So a module of kernels is imported inside the
function that calls them, and this one holds only what their callers need.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LANES = 16
"""The float32 values in a vector."""
WORDS = 32
"""The 16-bit integers in a vector. Each may also hold two bytes."""
MOST = 65535
"""The highest unsigned 16-bit integer."""

_CACHE_LINE_BYTES = 64


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.empty(size + _CACHE_LINE_BYTES, np.uint8)
    skipped = -spare.ctypes.data % _CACHE_LINE_BYTES
    return spare[skipped : skipped + size].view(dtype).reshape(shape)
