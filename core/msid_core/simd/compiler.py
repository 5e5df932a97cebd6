"""Compiling kernels with numba."""

import inspect
import zlib
from collections.abc import Callable
from numbers import Number
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit
from numba.extending import is_jitted

from msid_core.simd.caching import enable_caching

_OPERATIONS = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running.

    A kernel may read constants and call kernels that its module defines or imports by name (`from x import NAME`).
    """
    return _compiled(function, forceinline=False)


def inlined_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is built into its callers, since passing a tuple of arrays costs more than a small one's work."""
    return _compiled(function, forceinline=True)


def _compiled[Function: Callable[..., Any]](function: Function, *, forceinline: bool) -> Function:
    # Numba builds all of these into the machine code, but renews its cache only when the kernel's own file changes.
    # Its cache files are named after the function, so a checksum in the name keeps stale code from being loaded.
    built_in = [_OPERATIONS, Path(inspect.getfile(function)).read_bytes(), *map(_value, function.__globals__.values())]
    function.__qualname__ += f"_{zlib.crc32(b'|'.join(built_in)):08x}"
    dispatcher = njit(nogil=True, error_model="numpy", fastmath={"contract"}, forceinline=forceinline)(function)
    enable_caching(dispatcher, function)
    return cast(Function, dispatcher)


def _value(item: object) -> bytes:
    if is_jitted(item):
        return str(cast(Any, item).py_func.__qualname__).encode()
    if isinstance(item, tuple):
        return b",".join(map(_value, item))
    return np.asarray(item).tobytes() if isinstance(item, Number | np.ndarray) else b""
