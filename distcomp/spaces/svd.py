"""The space `svd`: an exact truncated SVD of the weighted counts.

The leading subspace Q of XᵀX comes by block Lanczos: from products with X, whose row blocks the
workers hold, or for a fuller X from XᵀX itself, summed over the blocks. Dask-ML's tsqr then
decomposes the stacked R factors of XQ, which restores the accuracy that squaring lost. (Its
randomised algorithm never re-orthogonalises, and is far off in single precision.)
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from distcomp.building.workers import Workers
from distcomp.core.arrays import Array, Matrix, Sparse
from distcomp.core.settings import Amount
from distcomp.spaces import gram, subspace
from distcomp.spaces.basis import Basis, decompose, multiply, r_factor
from distcomp.spaces.protocol import Cost, Info, Projection, Reduction
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays, write_lots
from distcomp.store.keys import digest, keyed
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, Span

MAX_GRAM_COLUMNS = 16_000  # 1 GB in single precision
_SMALL_COLUMNS = 2_500  # double precision costs nothing here
_SINGLE_PRECISION_RANGE = 1e-5  # of the last eigenvalue against the first
_TASK_COST, _MAX_GRAMS = 2e10, 32
_HELD_CELLS = 200_000_000  # the workers keep a matrix of this size between Lanczos steps
_STACKED_ROWS = 8_192  # tsqr takes them in one task, and forms a Q that nothing needs
_SHARE_CELLS = 8_000_000
_NARROW, _WIDE, _PANELS = 64, 256, 4  # columns in a step; parts of the Gram matrix
# For a cell, in the multiplications that `gram.cost` counts.
_SPARSE_STEP, _DENSE_STEP, _STORING = 6.0, 1.0, 50
_SPARE = 10  # directions beyond those asked for, so that the last ones are as exact as the rest


class Svd(Reduction):
    kind, transform = "svd", "basis"

    exponent: Annotated[Amount, Field(le=4)] = 0.5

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
        held = 8 * min(cells, _HELD_CELLS)
        return Cost(4 * columns * d, max(held, 10 * square) + 40 * columns * d, 2 * square * grams)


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
            is_wide = columns > MAX_GRAM_COLUMNS
            find = (
                _by_krylov
                if is_wide or (precision == "float32" and _is_light(matrix, width))
                else _by_gram
            )
            find(matrix, width, precision, place, workers)
        found = read_arrays(place)
        if found["values"][k - 1] > _SINGLE_PRECISION_RANGE * found["values"][0]:
            break
    factor = partial(_r_factor, matrix, place)
    factors = workers.map("projecting", factor, matrix.shares(_MAX_GRAMS))
    while len(factors) > 1 and len(factors) * width > _STACKED_ROWS:
        fours = [factors[start : start + 4] for start in range(0, len(factors), 4)]
        factors = workers.map("merging", _merged, fours)
    importing.join()
    import dask.array as da
    from dask.delayed import delayed

    chunks = [da.from_delayed(delayed(_read_r)(r.url), (width, width), float) for r in factors]
    with workers.as_scheduler("decomposing"):
        return decompose(da.concatenate(chunks), found["vectors"]).leading(k)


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
    size, panels = matrix.shape[1], _panels(matrix)
    parts = workers.map("Gram matrix", partial(_gram, matrix, precision, place), shares)
    summed = workers.map("adding", partial(_add_panel, parts, place), range(len(panels)))
    if not _suits_lanczos(size, k):
        workers.one("leading subspace", partial(_leading, summed, k), place)
        return
    held = [workers.later("reading", _read_panel, panel) for panel in summed]
    width = _WIDE if k > 4 * _WIDE else _NARROW
    _lanczos(gram.panel_times, held, (size, k, precision, width), place, workers)


def _is_light(matrix: BlockMatrix, k: int) -> bool:
    """Whether products with the rows themselves take less time than their Gram matrix would."""
    info, columns = matrix.artefact.info, matrix.shape[1]
    steps = 15 + 3 * k / _NARROW
    by_gram = sum(info["gram_costs"]) + columns**2 * (_STORING + steps * _DENSE_STEP)
    is_faster = steps * info["cells"] * _SPARSE_STEP < by_gram
    return is_faster and info["cells"] <= _HELD_CELLS and _suits_lanczos(columns, k)


def _suits_lanczos(columns: int, k: int) -> bool:
    """For more of a flat spectrum, its restarts take several times as long as LAPACK."""
    return columns > _SMALL_COLUMNS and 8 * k < columns


def _panels(matrix: BlockMatrix) -> list[Span]:
    return gram.panel_spans(matrix.shape[1], _PANELS if matrix.shape[1] > _SMALL_COLUMNS else 1)


def _gram(matrix: BlockMatrix, precision: str, beside: Location, share: list[Span]) -> Location:
    place = Location(f"{beside}-panels-{digest(share)}")
    if not place.exists():
        total = np.zeros((matrix.shape[1],) * 2, precision)
        for span in share:
            gram.add_block(total, matrix.read(span))
        panels = _panels(matrix)
        write_lots(place, len(panels), ({"panel": total[a:b, a:]} for a, b in panels))
    return place


def _add_panel(parts: list[Location], beside: Location, number: int) -> Location:
    place = Location(f"{beside}-panel-{number}")
    if not place.exists():
        panel = read_arrays(parts[0], number)["panel"].copy()
        for part in parts[1:]:
            panel += read_arrays(part, number)["panel"]
        write_arrays(place, {"panel": gram.mirrored(panel)})
    return place


def _leading(panels: list[Location], k: int, place: Location) -> None:
    whole = gram.whole(list(map(_read_panel, panels)))
    values, vectors = subspace.of_matrix(whole, k)
    write_arrays(place, {"values": values, "vectors": vectors})


def _by_krylov(
    matrix: BlockMatrix, k: int, precision: str, place: Location, workers: Workers
) -> None:
    cells = matrix.artefact.info["cells"]
    hold = cells <= _HELD_CELLS
    # A power of two, as workers often are.
    count = 1 << (cells // _SHARE_CELLS).bit_length() if hold else _MAX_GRAMS
    costs = matrix.artefact.info["block_cells"]
    shares: list[Any] = [partial(map, matrix.read, own) for own in _balanced(matrix, costs, count)]
    if hold:
        shares = [workers.later("reading", _read_share, share) for share in shares]
    problem = matrix.shape[1], k, precision, _NARROW if hold else _WIDE
    _lanczos(_gram_times if hold else _read_times, shares, problem, place, workers)


def _lanczos(
    times: Callable[[Any, Matrix], Matrix],
    parts: Sequence[Any],
    problem: tuple[int, int, str, int],
    place: Location,
    workers: Workers,
) -> None:
    """`times` gives what a part adds to the last rows of the Gram matrix times a block."""

    def step(block: Matrix) -> Matrix:
        total = np.zeros_like(block)
        for held in [workers.later("Lanczos step", times, part, block) for part in parts]:
            own = workers.fetch("Lanczos step", held, len(parts))
            total[-len(own) :] += own
        return total

    # Rounding depends on the threads.
    with threadpool_limits(1, "blas"), workers.step("leading subspace", 1):
        values, vectors = subspace.of_operator(step, *problem)
    write_arrays(place, {"values": values, "vectors": vectors})


def _read_panel(place: Location) -> Matrix:
    return read_arrays(place)["panel"]


def _read_share(read: Callable[[], Iterable[Sparse]]) -> list[Sparse]:
    return list(read())


def _read_times(read: Callable[[], Iterable[Sparse]], block: Matrix) -> Matrix:
    return _gram_times(read(), block)


def _gram_times(share: Iterable[Sparse], block: Matrix) -> Matrix:
    total = np.zeros_like(block)
    for rows in share:
        total += multiply(rows, multiply(rows, block), transposed=True)
    return total


def _r_factor(matrix: BlockMatrix, found: Location, share: list[Span]) -> Location:
    place = Location(f"{found}-r-{share[0][0]}-{share[-1][1]}")
    if not place.exists():
        vectors = read_arrays(found)["vectors"]
        r = r_factor(multiply(matrix.read(span), vectors) for span in share)
        write_arrays(place, {"r": r})
    return place


def _merged(factors: list[Location]) -> Location:
    place = Location(f"{factors[0]}-{len(factors)}")
    if not place.exists():
        write_arrays(place, {"r": r_factor(_read_r(each.url) for each in factors)})
    return place


def _read_r(url: str) -> Array:
    return read_arrays(Location(url))["r"]
