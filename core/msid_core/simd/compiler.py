"""Compiling kernels with numba, and loading them again quickly."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_features
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_OPERATIONS = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports all that a compilation could need, scipy.linalg included."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, and would miss a change to the vector operations."""
        return *super()._index_key(sig, codegen), _OPERATIONS


def compiled(function: Callable[..., Any]) -> Any:
    dispatcher: Any = njit(nogil=True, error_model="numpy", fastmath={"contract"})(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher


@cache
def has_avx512() -> bool:
    return bool(get_host_cpu_features().get("avx512f"))
