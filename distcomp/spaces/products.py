"""Products of sparse rows with dense columns, WIDTH of them at a time and in single precision.

A row's sums stay in registers, and the dense factor is taken in tiles that stay in the cache.
"""

import numpy as np

from distcomp.core.arrays import Array, Matrix, Sparse
from distcomp.native.compiled import bare_kernel
from distcomp.native.intrinsics import pointer, prefetch
from distcomp.native.wide_rows import WIDTH, aligned, filled, load, store

_TILE, _RUN, _AHEAD, _LINE = 2_048, 128, 2, 16


@bare_kernel
def _multiply(
    starts: Array, indices: Array, data: Array, reached: Array, by_column: Matrix, by_row: Matrix,
    transposed: bool,
) -> None:  # fmt: skip
    """by_row += X · by_column; or, if `transposed`, by_column += Xᵀ · by_row."""
    columns, values = pointer(indices), pointer(data)
    for stop in range(_TILE, len(by_column) + _TILE, _TILE):
        for row in range(len(by_row)):
            ahead = min(row + _AHEAD, len(by_row) - 1)
            for line in range(0, WIDTH, _LINE):
                prefetch(indices, reached[ahead] + line)
                prefetch(data, reached[ahead] + line)
                prefetch(by_row, WIDTH * ahead + line)
            at, end, own = reached[row], starts[row + 1], load(by_row, row)
            if transposed:
                while at < end and columns[at] < stop:
                    store(by_column, columns[at], load(by_column, columns[at]) + values[at] * own)
                    at += 1
            else:
                while at < end and columns[at] < stop:
                    part, last = filled(0), min(end, at + _RUN)  # short sums round less
                    while at < last and columns[at] < stop:
                        part = part + values[at] * load(by_column, columns[at])
                        at += 1
                    own = own + part
                store(by_row, row, own)
            reached[row] = at


def times(rows: Sparse, dense: Matrix, transposed: bool = False) -> Matrix:
    """rows @ dense, or rows.T @ dense."""
    rows.sort_indices()
    starts, data = rows.indptr.astype(np.int64), rows.data.astype(np.float32, copy=False)
    indices = rows.indices.astype(np.int32, copy=False)
    product = np.empty((rows.shape[transposed], dense.shape[1]), np.float32)
    given, found = aligned((len(dense), WIDTH)), aligned((len(product), WIDTH))
    for first in range(0, dense.shape[1], WIDTH):
        width = min(WIDTH, dense.shape[1] - first)
        given[:, :width], found[:] = dense[:, first : first + width], 0
        factors = (found, given) if transposed else (given, found)
        _multiply(starts, indices, data, starts[:-1].copy(), *factors, transposed)
        product[:, first : first + width] = found[:, :width]
    return product
