"""Numba kernels, and the vector operations that they are written in.

Importing numba takes a fifth of a second, so the names here are stand-ins until the first kernel runs.
"""

import math
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 16
"""The float32 values in a vector."""
WORDS = 32
"""The 16-bit integers in a vector."""
LEAST, MOST = -32768, 32767

_CACHE_LINE_BYTES = 64
# Two threads that import parts of numba at once can meet a half-made module.
_making = threading.RLock()


class _StandIn:
    def __init__(self, make: Callable[[], Any]) -> None:
        self._make, self._made = make, None

    @property
    def real(self) -> Any:
        if self._made is None:
            with _making:
                self._made = self._made or self._make()
        return self._made

    def __call__(self, *arguments: object) -> Any:
        return self.real(*arguments)


def _from(module: str, name: str) -> Any:
    return _StandIn(lambda: getattr(import_module(f"{__name__}.{module}"), name))


load, store, load_one, splat, where_less, lane = (
    _from("lanes", name) for name in ("load", "store", "load_one", "splat", "where_less", "lane")
)
load_words, store_words, load_doubled, splat_word = (
    _from("words", name) for name in ("load_words", "store_words", "load_doubled", "splat_word")
)
any_at_most, high_product, less, lesser, saturated_sum = (
    _from("words", name) for name in ("any_at_most", "high_product", "less", "lesser", "saturated_sum")
)
has_avx512, _compiled = _from("compiler", "has_avx512"), _from("compiler", "compiled")


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""

    def make() -> Any:
        # Numba reads a kernel's globals, and knows only the real things.
        scope = function.__globals__
        scope.update(
            {name: scope[name].real for name in function.__code__.co_names if isinstance(scope.get(name), _StandIn)}
        )
        return _compiled(function)

    return cast(Function, _StandIn(make))


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.empty(size + _CACHE_LINE_BYTES, np.uint8)
    skipped = -spare.ctypes.data % _CACHE_LINE_BYTES
    return spare[skipped : skipped + size].view(dtype).reshape(shape)
