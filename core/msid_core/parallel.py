"""Threads for kernels that release the GIL.

Numba's own threading layer aborts when two threads enter parallel kernels, so the work is split here instead.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

type Progress = Callable[[float, str], None]
"""Called with the fraction done and the current step. It may block to pause the job or raise `Cancelled`."""

CORES = os.process_cpu_count() or 1

_helpers: ThreadPoolExecutor
_blas_lock: threading.Lock
_thread = threading.local()
_check = ContextVar[Callable[[], object]]("check", default=lambda: None)
_blas_users = 0
_blas_limit: Any = None


def _start_threads() -> None:
    """Also run in a forked child, which inherits none of its parent's threads and may inherit a held lock."""
    global _helpers, _blas_lock
    _helpers, _blas_lock = ThreadPoolExecutor(max(1, CORES - 1), "msid-kernel"), threading.Lock()


_start_threads()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_threads)


def no_progress(fraction: float, step: str) -> None:
    """The default `Progress`."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """Report a step's own 0 to 1 as `start` to `stop` of the whole job."""
    return lambda fraction, step: progress(start + (stop - start) * fraction, step)


def split_across_cores(work: Callable[[int, int], object], count: int) -> None:
    """Call `work(part, parts)` once on each core, in at most `count` parts, and wait for all of them."""
    parts = 1 if getattr(_thread, "one_core", False) else max(1, min(CORES, count))
    others = [_helpers.submit(work, part, parts) for part in range(1, parts)]
    work(0, parts)
    for part, other in enumerate(others, start=1):
        if other.cancel():
            work(part, parts)
        else:
            other.result()


def share_out[Item](work: Callable[[Iterator[Item]], object], items: Sequence[Item]) -> None:
    """Call `work` on each core, with an iterator that takes the next of the items whenever that core is free."""
    waiting = deque(items)
    check = _check.get()

    def take() -> Iterator[Item]:
        with suppress(IndexError):
            while True:
                check()
                yield waiting.popleft()

    split_across_cores(lambda part, parts: work(take()), len(items))


def interruptible(check: Callable[[], object]) -> AbstractContextManager[object]:
    """Before each item, this thread's `share_out` calls `check`, which may raise `Cancelled`."""
    return _check.set(check)


def side_by_side[Item, Result](first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
    """Both results, with `second` on another core if one is free."""
    if CORES == 1 or getattr(_thread, "one_core", False):
        return first(), second()
    other = _helpers.submit(second)
    return first(), second() if other.cancel() else other.result()


def use_one_core() -> None:
    """Make this thread run its kernels by itself, which leaves the shared pool to work that someone is waiting for."""
    _thread.one_core = True


def map_in_background[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `work(item)` in order, an item per core. Only a few run ahead, so a consumer that waits pauses the work."""
    with one_blas_thread(), ThreadPoolExecutor(CORES, "msid-batch", use_one_core) as pool:
        yield from pool.map(work, items, buffersize=2 * CORES)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _handing_control_back() -> Any:
    """threadpoolctl ignores other threads until the one that set a limit leaves a `with`. This one limits nothing."""
    return _blas().select(user_api=[]).limit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Idle BLAS threads spin, which takes the cores from ours. The limit is process-wide, so its users are counted."""
    global _blas_users, _blas_limit
    with _blas_lock:
        if _blas_users == 0:
            with _handing_control_back():
                _blas_limit = _blas().limit(limits=1)
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                with _handing_control_back():
                    _blas_limit.restore_original_limits()
