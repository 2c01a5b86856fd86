"""XᵀX, a row block at a time."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import get_blas_funcs

from distcomp.core.arrays import Array, Matrix, Sparse, spans
from distcomp.native.compiled import kernel

# A sparse row costs the square of its cells, and a dense one the square of its length at about
# 40 times the speed. They meet near this density.
_DENSE = 0.15
_PANEL_CELLS = 1 << 24


def cost(block: Sparse) -> float:
    """The work that a block adds, in sparse multiplications."""
    cells = np.minimum(np.diff(block.indptr), _DENSE * block.shape[1])
    return float((cells**2).sum() / 2)


def add_block(gram: Matrix, block: Sparse) -> None:
    """Add blockᵀ·block to the upper triangle of `gram`."""
    block = block.astype(gram.dtype, copy=False)
    is_dense = np.diff(block.indptr) > _DENSE * block.shape[1]
    syrk = get_blas_funcs("syrk", (gram,))
    rows, step = np.flatnonzero(is_dense), max(1, _PANEL_CELLS // block.shape[1])
    for start in range(0, len(rows), step):
        panel = block[rows[start : start + step]].toarray()
        syrk(1.0, panel.T, beta=1.0, c=gram.T, lower=True, overwrite_c=True)
    light = block[np.flatnonzero(~is_dense)]
    light.sort_indices()
    columns = light.tocsc()
    starts, indices = light.indptr.astype(np.uint64), light.indices.astype(np.uint32)
    by_column = (columns.indptr.astype(np.int64), columns.indices.astype(np.uint32))
    _add_sparse(gram, starts, indices, light.data, *by_column)


@kernel
def _add_sparse(
    gram: Matrix, starts: Array, indices: Array, data: Array, column_starts: Array, rows: Array
) -> None:
    reached = starts[:-1].copy()  # columns are taken in order, so each row is walked once
    for column in range(len(gram)):
        target = gram[column]
        for row in rows[column_starts[column] : column_starts[column + 1]]:
            first = reached[row]
            reached[row] += np.uint64(1)
            value = data[first]
            for at in range(first, starts[row + 1]):
                target[indices[at]] += value * data[at]


def panel_spans(size: int, count: int) -> list[tuple[int, int]]:
    """Rows of the upper triangle, in parts of equal area."""
    return spans(np.arange(size, 0, -1), size * (size + 1) / 2 / count + 1)


def mirrored(panel: Matrix) -> Matrix:
    """Some rows of the upper triangle, from the diagonal on, with their corner filled in."""
    panel[:, : len(panel)] += np.triu(panel[:, : len(panel)], 1).T
    return panel


def panel_times(panel: Matrix, block: Matrix) -> Matrix:
    """What a panel and its mirror image add to the last rows of the product."""
    own = block[-panel.shape[1] :]
    return np.vstack([panel @ own, panel[:, len(panel) :].T @ own[: len(panel)]])


def whole(panels: Sequence[Matrix]) -> Matrix:
    gram = np.empty((size := panels[0].shape[1], size), panels[0].dtype)
    for panel in panels:
        own = slice(start := size - panel.shape[1], start + len(panel))
        gram[own, start:], gram[start:, own] = panel, panel.T
    return gram
