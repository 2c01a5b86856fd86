"""The space `svd`: an exact truncated SVD of the weighted counts.

The leading subspace Q of XᵀX comes by block Lanczos: from products with X, whose row blocks the
workers hold, or for a fuller X from XᵀX itself, summed over the blocks. Dask-ML's tsqr then
decomposes the stacked R factors of XQ, which restores the accuracy that squaring lost. (Its
randomised algorithm never re-orthogonalises, and is far off in single precision.)
"""

import threading
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from distcomp.core.arrays import Array, Matrix, Sparse, spans
from distcomp.core.settings import Amount
from distcomp.spaces import gram, subspace
from distcomp.spaces.basis import Basis, decompose, multiply, r_factor
from distcomp.spaces.protocol import Cost, Info, Projection, Reduction, Workers
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.keys import digest, keyed
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, Span

MAX_GRAM_COLUMNS = 16_000  # 1 GB in single precision
_SMALL_COLUMNS = 2_500  # double precision costs nothing here
_SINGLE_PRECISION_RANGE = 1e-5  # of the last eigenvalue against the first
_TASK_COST, _MAX_GRAMS = 8e9, 32
_HELD_CELLS = 60_000_000  # a worker keeps a matrix of this size between Lanczos steps
_SHARE_CELLS = 8_000_000
_HELD_WIDTH, _READ_WIDTH = 64, 256  # columns in a step
_held: dict[tuple[str, Span], Sparse] = {}
_SPARE = 10  # directions beyond those asked for, so that the last ones are as exact as the rest


class Svd(Reduction):
    kind, transform = "svd", "basis"

    exponent: Amount = 0.5

    def settings(self, seed: int) -> tuple[Info, Info]:
        return keyed(self, "exponent"), {"exponent": self.exponent}

    def fit(self, into: Artefact, workers: Workers) -> Info:
        matrix = BlockMatrix(into.inputs[0])
        basis = truncated_svd(matrix, k := self.dimensions_of(matrix), into.scratch, workers)
        if basis.rank < k and self.dimensions != "auto":
            raise self.too_many(f"{basis.rank:,} independent ones", basis.rank)
        basis = basis.leading(basis.rank)
        arrays = {**vars(basis), "vectors": basis.vectors.astype(np.float32)}
        write_arrays(into / "basis.safetensors.zst", arrays)
        return {"dimensions": basis.rank}

    @classmethod
    def projection(cls, transform: Artefact, **settings: Any) -> Projection:
        return partial(read_basis(transform).project, **settings)

    def cost(self, kind: str, rows: int, columns: int, cells: float, d: int) -> Cost:
        if kind != self.transform:
            return super().cost(kind, rows, columns, cells, d)
        square = columns * (columns if columns <= MAX_GRAM_COLUMNS else 8 * d)
        grams = min(_MAX_GRAMS, 1 + cells / 2e7)
        return Cost(4 * columns * d, 10 * square + 40 * columns * d, 2 * square * grams)


def read_basis(basis: Artefact) -> Basis:
    return Basis(**read_arrays(basis / "basis.safetensors.zst"))


def truncated_svd(matrix: BlockMatrix, k: int, scratch: Location, workers: Workers) -> Basis:
    # It takes seconds to import, and the driver mostly waits until then.
    importing = threading.Thread(target=import_module, args=["dask_ml.decomposition"])
    importing.start()
    columns = matrix.shape[1]
    width = min(k + _SPARE, columns)
    for precision in ("float64",) if columns <= _SMALL_COLUMNS else ("float32", "float64"):
        place = scratch / f"subspace-{precision}"
        if not place.exists():
            is_light = columns > _SMALL_COLUMNS and matrix.artefact.info["cells"] <= _HELD_CELLS
            is_light &= precision == "float32" and 6 * width < columns
            find = _by_krylov if is_light or columns > MAX_GRAM_COLUMNS else _by_gram
            find(matrix, width, precision, place, workers)
        found = read_arrays(place)
        if found["values"][k - 1] > _SINGLE_PRECISION_RANGE * found["values"][0]:
            break
    factor = partial(_r_factor, matrix, place)
    factors = workers.map("projecting", factor, _shares(matrix))
    importing.join()
    import dask.array as da
    from dask.delayed import delayed

    chunks = [da.from_delayed(delayed(_read_r)(r.url), (width, width), float) for r in factors]
    with workers.as_scheduler("decomposing"):
        return decompose(da.concatenate(chunks), found["vectors"]).leading(k)


def _shares(matrix: BlockMatrix) -> list[list[Span]]:
    """The grouping depends on the data alone, so rounding does not depend on the workers."""
    weights = np.ones(len(matrix.spans), np.int64)
    capacity = max(1, len(weights) / _MAX_GRAMS)
    return [matrix.spans[start:stop] for start, stop in spans(weights, capacity)]


def _balanced(matrix: BlockMatrix, costs: list[float], count: int) -> list[list[Span]]:
    shares: list[list[Span]] = [[] for _ in range(min(count, _MAX_GRAMS, len(costs)))]
    loads = np.zeros(len(shares))
    for cost, span in sorted(zip(costs, matrix.spans, strict=True), reverse=True):
        shares[lightest := int(loads.argmin())].append(span)
        loads[lightest] += cost + 1
    return shares


def _by_gram(
    matrix: BlockMatrix, k: int, precision: str, place: Location, workers: Workers
) -> None:
    # Few shares, since each stores a whole Gram matrix.
    costs = matrix.artefact.info["gram_costs"]
    shares = _balanced(matrix, costs, 1 << int(sum(costs) // _TASK_COST).bit_length())
    parts = workers.map("Gram matrix", partial(_gram, matrix, precision, place), shares)
    workers.one("leading subspace", partial(_leading, parts, k), place)


def _gram(matrix: BlockMatrix, precision: str, beside: Location, share: list[Span]) -> Location:
    place = Location(f"{beside}-gram-{digest(share)}")
    if not place.exists():
        total = np.zeros((matrix.shape[1],) * 2, precision)
        for span in share:
            gram.add_block(total, matrix.read(span))
        write_arrays(place, {"upper": gram.packed(total)})
    return place


def _leading(parts: list[Location], k: int, place: Location) -> None:
    upper = read_arrays(parts[0])["upper"].copy()
    for part in parts[1:]:
        upper += read_arrays(part)["upper"]
    values, vectors = subspace.of_matrix(gram.unpacked(upper), k)
    write_arrays(place, {"values": values, "vectors": vectors})


def _by_krylov(
    matrix: BlockMatrix, k: int, precision: str, place: Location, workers: Workers
) -> None:
    cells = matrix.artefact.info["cells"]
    hold = cells <= _HELD_CELLS
    # A power of two, as workers often are.
    count = 1 << (cells // _SHARE_CELLS).bit_length() if hold else _MAX_GRAMS
    shares = _balanced(
        matrix, matrix.artefact.info.get("block_cells") or [1] * len(matrix.spans), count
    )
    operand = Location(f"{place}-operand")

    def step(block: Matrix) -> Matrix:
        write_arrays(operand, {"block": block})
        parts = workers.map("Krylov step", partial(_gram_times, matrix, operand, hold), shares)
        return sum(parts[1:], parts[0].copy())

    with threadpool_limits(1, "blas"):  # rounding depends on the threads
        width = _HELD_WIDTH if hold else _READ_WIDTH
        values, vectors = subspace.of_operator(step, matrix.shape[1], k, precision, width)
    write_arrays(place, {"values": values, "vectors": vectors})


def _gram_times(matrix: BlockMatrix, operand: Location, hold: bool, share: list[Span]) -> Matrix:
    block = read_arrays(operand)["block"]
    total = np.zeros_like(block)
    for span in share:
        if (rows := _held.get(own := (matrix.artefact.folder.url, span))) is None:
            rows = matrix.read(span)
            _held.update({own: rows} if hold else {})
        total += multiply(rows, multiply(rows, block), transposed=True)
    return total


def _r_factor(matrix: BlockMatrix, found: Location, share: list[Span]) -> Location:
    _held.clear()
    place = Location(f"{found}-r-{share[0][0]}-{share[-1][1]}")
    if not place.exists():
        vectors = read_arrays(found)["vectors"]
        r = np.zeros((0, vectors.shape[1]))
        for span in share:
            r = r_factor(np.vstack([r, multiply(matrix.read(span), vectors)]))
        write_arrays(place, {"r": r})
    return place


def _read_r(url: str) -> Array:
    return read_arrays(Location(url))["r"]
