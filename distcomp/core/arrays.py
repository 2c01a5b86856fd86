"""Array types, and the row-wise arithmetic that several layers need."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Matrix = NDArray[Any]
Sparse = Any  # scipy.sparse.csr_array, which a query on a dense space never imports


def dense(matrix: Matrix | Sparse) -> Matrix:
    return np.asarray(matrix) if isinstance(matrix, np.ndarray) else matrix.toarray()


def rowdot(a: Matrix, b: Matrix) -> Matrix:
    """The dot product of each pair of rows, as a column."""
    products: Matrix = np.einsum("ij,ij->i", a, b)
    return products[:, None]


def row_lengths(matrix: Matrix | Sparse) -> Array:
    if isinstance(matrix, np.ndarray):
        squares = np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)
    else:
        rows = matrix.tocsr()
        own = np.square(rows.data, dtype=np.float64), rows.indices, rows.indptr
        squares = type(rows)(own, rows.shape) @ np.ones(rows.shape[1])
    lengths: Array = np.sqrt(squares)
    return lengths


def reciprocal(values: Array) -> Array:
    """1/x, and 0 for what single precision could not tell from 0."""
    inverse: Array = np.divide(1.0, values, out=np.zeros(values.shape), where=abs(values) > 1e-30)
    return inverse


def unit(matrix: Matrix) -> Matrix:
    """Scale rows to length 1. A zero row stays zero."""
    scale = reciprocal(row_lengths(matrix)).astype(np.result_type(matrix.dtype, np.float32))
    scaled: Matrix = matrix * scale[:, None]
    return scaled


def cosines(a: Matrix, b: Matrix) -> Array:
    """The cosine of each pair of rows: 0 for a zero row, NaN for one that is not finite."""
    with np.errstate(invalid="ignore", over="ignore"):
        return rowdot(unit(a.astype(np.float64)), unit(b.astype(np.float64)))[:, 0]


def cosine_table(queries: Matrix, rows: Matrix | Sparse, scales: Array, out: Matrix) -> Matrix:
    """Every query's cosine with every row, given one over each row's length."""
    queries, step = unit(queries).astype(out.dtype), max(1, (1 << 24) // rows.shape[1])
    for first in range(0, rows.shape[0], step):
        span = slice(first, first + step)
        np.matmul(
            queries, (dense(rows[span]) * scales[span, None].astype(out.dtype)).T, out=out[:, span]
        )
    return out


def descending(values: Array, few: int = 200) -> Iterator[int]:
    """The places of the values, largest first. Only a `few` are sorted unless more are taken."""
    bar = np.partition(values, -few)[-few] if len(values) > few else -np.inf
    for chosen in (values >= bar, values < bar):
        places = np.flatnonzero(chosen)
        yield from places[np.argsort(-values[places], kind="stable")].tolist()


def offsets(lengths: Array) -> Array:
    """Where each run starts, and after the last where they all end."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def summed_ids(ids: Array, counts: Array) -> tuple[Array, Array]:
    order = np.argsort(ids, kind="stable")  # which merges runs that are sorted already
    firsts = np.flatnonzero(np.diff(ids[order], prepend=-1))
    return ids[order[firsts]], np.add.reduceat(counts[order], firsts)


def groups(ids: Array) -> list[Array]:
    """The places of each distinct id."""
    order = np.argsort(ids, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(ids[order])) + 1) if len(ids) else []


def sum_by(owners: Array, rows: Matrix, count: int) -> Matrix:
    """Add up the rows of each of `count` owners."""
    sums = np.zeros((count, rows.shape[1]), rows.dtype)
    order = np.argsort(owners, kind="stable")
    firsts = np.flatnonzero(np.diff(owners[order], prepend=-1))
    lengths = np.diff(firsts, append=len(order))
    is_long = lengths > len(lengths)  # then a pass for each owner is less than one for each row
    for first, length in zip(firsts[is_long], lengths[is_long], strict=True):
        sums[owners[order[first]]] = rows[order[first : first + length]].sum(axis=0)
    firsts, lengths = firsts[~is_long], lengths[~is_long]
    # One pass for each owner's first row, one for its second, and so on: reduceat is far slower.
    for rank in range(lengths.max(initial=0)):
        chosen = order[firsts[lengths > rank] + rank]
        sums[owners[chosen]] += rows[chosen]
    return sums


def ranges(starts: Array, lengths: Array) -> Array:
    """Every place of these ranges, one range after another."""
    bounds = offsets(lengths)
    places: Array = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return places


def spans(weights: Array, capacity: float) -> list[tuple[int, int]]:
    """Cut a sequence into consecutive ranges of about equal weight, near `capacity` at most."""
    if not len(weights):
        return []
    ends = offsets(weights)
    pieces = int(min(max(1, -(-ends[-1] // capacity)), len(weights)))
    middles = (ends[:-1] + ends[1:]) / 2
    cuts = np.searchsorted(middles, ends[-1] * np.arange(1, pieces) / pieces)
    bounds = sorted({0, *cuts.tolist(), len(weights)})
    return list(pairwise(bounds))
