"""The threads leave the process as they found it."""

import subprocess
import sys

import pytest

LIMIT_HERE_AND_LIFT_THERE = """
from concurrent.futures import ThreadPoolExecutor
import numpy
from threadpoolctl import threadpool_info, threadpool_limits
from msid_core.parallel import one_blas_thread

def threads():
    return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

threadpool_limits(2, "blas")
before, here, there = threads(), one_blas_thread(), one_blas_thread()
if not before:
    raise SystemExit(77)
assert min(before) == 2
with ThreadPoolExecutor(1) as other:
    here.__enter__()
    other.submit(there.__enter__).result()
    here.__exit__(None, None, None)
    assert threads() == [1] * len(before)
    other.submit(there.__exit__, None, None, None).result()
    assert threads() == before
    with one_blas_thread():
        assert threads() == [1] * len(before)
"""


def test_blas_gets_its_threads_back_whichever_thread_finishes_last():
    status = subprocess.run([sys.executable, "-c", LIMIT_HERE_AND_LIFT_THERE], check=False).returncode
    if status == 77:
        pytest.skip("this BLAS has no thread pool to limit")
    assert status == 0
