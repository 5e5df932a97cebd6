"""Compiling kernels with numba, and loading them again quickly.

Numba's cache watches only a kernel's own file: after editing `simd.py` or `words.py`, delete the `__pycache__` folders.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports all that a compilation could need, which is a third of a short command's time."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    compiled: Any = njit(nogil=True, error_model="numpy", fastmath={"contract"})(function)
    compiled._cache = _QuickCache(function)
    return cast(Function, compiled)
