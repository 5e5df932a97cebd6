"""Matrix products for the classifier, in our own kernel where that is faster: BLAS may pass over AVX-512."""

import numpy as np

from msid_core.arrays import Floats
from msid_core.parallel import one_blas_thread
from msid_core.simd import LANES, aligned_empty
from msid_core.simd.compiler import has_avx512, kernel
from msid_core.simd.lanes import load, load_one, splat, store

PANEL = 4 * LANES
"""The columns that the kernel computes at once."""

_ROWS = 6
_DEPTH = 256


def product(left: Floats, right: Floats) -> Floats:
    """left @ right in float32, on the calling thread. Either may be a transposed view."""
    # The kernel keeps 24 vectors of sums in registers, which only AVX-512 has room for.
    if has_avx512() and right.shape[1] % PANEL == 0:
        return tiled_product(left, right)
    with one_blas_thread():
        out: Floats = np.matmul(left, right, dtype=np.float32)
    return out


def tiled_product(left: Floats, right: Floats) -> Floats:
    """(rows, depth) @ (depth, columns), where columns is a multiple of `PANEL`."""
    if left.shape[1] != right.shape[0] or right.shape[1] % PANEL:
        raise ValueError(f"can't multiply {left.shape} by {right.shape}")
    out = aligned_empty((len(left), right.shape[1]))
    _multiply(*_flat(left), *_flat(right), len(right), aligned_empty((_DEPTH, PANEL)), out)
    return out


def _flat(matrix: Floats) -> tuple[Floats, int, int]:
    """The values in memory order, and the steps between rows and between columns."""
    if matrix.flags.f_contiguous and matrix.dtype == np.float32:
        return matrix.T.ravel(), 1, len(matrix)
    return np.ascontiguousarray(matrix, np.float32).ravel(), matrix.shape[1], 1


@kernel
def _multiply(
    left: Floats,
    row_step: int,
    left_step: int,
    right: Floats,
    right_step: int,
    column_step: int,
    depth: int,
    panel: Floats,
    out: Floats,
) -> None:
    rows, columns = out.shape
    passes = -(-depth // _DEPTH)
    for done in range(passes):
        start, stop = depth * done // passes, depth * (done + 1) // passes
        for column in range(0, columns, PANEL):
            if column_step == 1:
                for k in range(start, stop):
                    for at in range(0, PANEL, LANES):
                        store(panel, (k - start) * PANEL + at, load(right, k * right_step + column + at))
            else:
                for at in range(PANEL):
                    source = right[(column + at) * column_step + start :]
                    for k in range(stop - start):
                        panel[k, at] = source[k]
            for row in range(0, rows, _ROWS):
                # Rows past the end repeat the last one, and are not stored.
                a, b, c = row * row_step, min(row + 1, rows - 1) * row_step, min(row + 2, rows - 1) * row_step
                d, e = min(row + 3, rows - 1) * row_step, min(row + 4, rows - 1) * row_step
                f = min(row + 5, rows - 1) * row_step
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = splat(0.0)
                d0 = d1 = d2 = d3 = e0 = e1 = e2 = e3 = f0 = f1 = f2 = f3 = splat(0.0)
                for k in range(start, stop):
                    at, along = (k - start) * PANEL, k * left_step
                    w0, w1 = load(panel, at), load(panel, at + LANES)
                    w2, w3 = load(panel, at + 2 * LANES), load(panel, at + 3 * LANES)
                    x = load_one(left, a + along)
                    a0, a1, a2, a3 = a0 + x * w0, a1 + x * w1, a2 + x * w2, a3 + x * w3
                    x = load_one(left, b + along)
                    b0, b1, b2, b3 = b0 + x * w0, b1 + x * w1, b2 + x * w2, b3 + x * w3
                    x = load_one(left, c + along)
                    c0, c1, c2, c3 = c0 + x * w0, c1 + x * w1, c2 + x * w2, c3 + x * w3
                    x = load_one(left, d + along)
                    d0, d1, d2, d3 = d0 + x * w0, d1 + x * w1, d2 + x * w2, d3 + x * w3
                    x = load_one(left, e + along)
                    e0, e1, e2, e3 = e0 + x * w0, e1 + x * w1, e2 + x * w2, e3 + x * w3
                    x = load_one(left, f + along)
                    f0, f1, f2, f3 = f0 + x * w0, f1 + x * w1, f2 + x * w2, f3 + x * w3
                at, left_over, add = row * columns + column, rows - row, done > 0
                _put(out, at, (a0, a1, a2, a3), add)
                if left_over > 1:
                    _put(out, at + columns, (b0, b1, b2, b3), add)
                if left_over > 2:
                    _put(out, at + 2 * columns, (c0, c1, c2, c3), add)
                if left_over > 3:
                    _put(out, at + 3 * columns, (d0, d1, d2, d3), add)
                if left_over > 4:
                    _put(out, at + 4 * columns, (e0, e1, e2, e3), add)
                if left_over > 5:
                    _put(out, at + 5 * columns, (f0, f1, f2, f3), add)


@kernel
def _put(out: Floats, at: int, sums: tuple[Floats, Floats, Floats, Floats], add: bool) -> None:
    for index in range(4):
        place = at + index * LANES
        store(out, place, sums[index] + load(out, place) if add else sums[index])
