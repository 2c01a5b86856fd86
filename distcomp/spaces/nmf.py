"""The space `nmf`: X ≈ WH with W, H ≥ 0, by least squares on the weighted counts.

In each round workers improve their rows of W and return XᵀW and WᵀW. H is improved from their
sum, and extrapolated (Ang and Gillis, 2019). To avoid poor local minima, an attempt starts with
spare components and drops the least useful. H is held transposed, with a row for each context.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import numpy as np

from distcomp.building.workers import Workers
from distcomp.core.arrays import Array, Matrix, Sparse, reciprocal, row_lengths
from distcomp.core.settings import Auto, Effort
from distcomp.native.compiled import float_kernel
from distcomp.spaces.basis import multiply
from distcomp.spaces.protocol import Cost, Info, Projection, Reduction
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, Span

State = dict[str, Array]
Sums = tuple[Matrix, Matrix]  # XᵀW and WᵀW

_SPARE, _DROPPING = 0.2, (0.25, 0.55)  # a share of the components, and of an attempt's rounds
_SWEEPS, _COLD_SWEEPS, _CONTEXT_SWEEPS = 3, 10, 5
_SEARCH_WORK, _MAX_ATTEMPTS = 3e10, 20  # about ten seconds
_ONE_TASK_CELLS = 1_000_000  # below this, handing out a round takes longer than doing it
_MAX_SHARES = 32  # fixed, so that rounding does not depend on the workers


class Nmf(Reduction):
    kind = "nmf"

    rounds: Effort = 50
    attempts: Effort | Auto = "auto"

    def fit(self, into: Artefact, workers: Workers) -> Info:
        matrix, seed = BlockMatrix(into.inputs[0]), into.recipe["settings"]["seed"]
        k, cells = self.dimensions_of(matrix), matrix.artefact.info["cells"]
        affordable = int(_SEARCH_WORK / (self.rounds * k * (cells + k * sum(matrix.shape))))
        usual = min(max(1, affordable), _MAX_ATTEMPTS)
        attempts = usual if self.attempts == "auto" else self.attempts
        search = partial(_search, into, matrix.shape[1], k, self.rounds, attempts, seed)
        if cells <= _ONE_TASK_CELLS:
            workers.map("factorising", partial(_search_alone, search), [matrix])
        else:
            with workers.step("factorising", attempts * self.rounds) as advance:
                search(partial(_on_workers, matrix, into.scratch, workers), advance)
        return {"dimensions": k, "attempts": attempts}

    @classmethod
    def projection(cls, transform: Artefact, **settings: Any) -> Projection:
        return partial(project, read_arrays(transform / "components.safetensors.zst")["components"])

    def cost(self, kind: str, rows: int, columns: int, cells: float, d: int) -> Cost:
        if kind != self.transform:
            return super().cost(kind, rows, columns, cells, d)
        memory = 30 * min(cells, 12e6) + 60 * columns * d
        return Cost(4 * columns * d, memory, 15 * (rows + 2 * columns) * d)


def project(components: Matrix, rows: Sparse) -> Matrix:
    """For each row x, the w ≥ 0 that minimises ‖x − wH‖."""
    from distcomp.spaces.lasso import encode

    h, lengths = components.T.astype(np.float64), row_lengths(rows)[:, None]
    targets = multiply(rows, components.T).astype(np.float64)
    # The lasso with no penalty. Its tolerance is absolute, so rows go in at length 1.
    codes, _ = encode(targets * reciprocal(lengths), np.eye(len(components)), h.T @ h, 0, 1e-8)
    return np.asarray(codes * lengths, np.float32)


def _search(
    into: Artefact,
    columns: int,
    k: int,
    rounds: int,
    attempts: int,
    seed: int,
    visit: Callable[[State], Sums],
    advance: Callable[[], None],
) -> None:
    """Each attempt starts from the best so far. The last of several only lets that settle."""
    from threadpoolctl import threadpool_limits

    checkpoint = into.scratch / "checkpoint"
    state: State = {"round": np.array(0), "least": np.array(np.inf)}
    state = read_arrays(checkpoint) if checkpoint.exists() else state
    with threadpool_limits(1, "blas"):  # a search magnifies rounding, which depends on threads
        for number in range(attempts * rounds):
            advance()
            if number < state["round"]:
                continue
            (attempt, step), random = divmod(number, rounds), np.random.default_rng([seed, number])
            spare = 0 if 0 < attempt == attempts - 1 else max(3, int(_SPARE * k))
            if not step:
                h = np.zeros((columns, k + spare), np.float32)
                h[:, :k] = state.get("best", 0)
                state |= {"h": h, "trial": h, "kept": np.arange(0)}
                state |= {"loss": np.array(np.inf), "momentum": np.array(0.5)}
            _rescale(state, random)
            width = round(np.interp((step + 1) / rounds, _DROPPING, (k + spare, k)))
            _improve(state, *visit(state), width)
            if step == rounds - 1 and (not attempt or state["loss"] < state["least"]):
                order = np.argsort(-state["weights"], kind="stable")
                state |= {"best": state["h"][:, order], "least": state["loss"]}
            state["round"] = np.array(number + 1)
            if "w" not in state or step == rounds - 1:  # W is in the state only if it is small
                write_arrays(checkpoint, state)
    components = (state["best"] * reciprocal(row_lengths(state["best"].T))).T.astype(np.float32)
    write_arrays(into / "components.safetensors.zst", {"components": components})


def _rescale(state: State, random: np.random.Generator) -> None:
    """Give each component length 1, and draw the empty ones afresh."""
    h, trial, lengths = state["h"].copy(), state["trial"].copy(), row_lengths(state["trial"].T)
    empty = reciprocal(lengths) == 0
    h[:, empty] = trial[:, empty] = random.random((len(h), empty.sum())) ** 4
    shrink = reciprocal(row_lengths(trial.T)).astype(np.float32)
    state |= {"h": h * shrink, "trial": trial * shrink, "scales": lengths.astype(np.float32)}


def _improve(state: State, xw: Matrix, ww: Matrix, width: int) -> None:
    h = _descended(state["trial"], xw, ww, _CONTEXT_SWEEPS)
    h[:, ww.diagonal() == 0] = 0  # no word uses these
    hh = h.T @ h
    loss = (ww * hh).sum(dtype=float) - 2 * (xw * h).sum(dtype=float)  # the error, less ‖X‖²
    worse = loss > state["loss"]
    momentum = state["momentum"] / 1.5 if worse else np.minimum(0.9, 1.08 * state["momentum"])
    trial = h if worse else np.maximum(0, h + np.float32(momentum) * (h - state["h"]))
    kept = np.arange(len(hh))
    while len(kept) > width:
        among = np.ix_(kept, kept)
        kept = np.delete(kept, np.argmin(_unexplained(ww[among]) * _unexplained(hh[among])))
        loss = np.inf  # the next round's is not comparable
    state |= {"h": h.take(kept, 1), "trial": trial.take(kept, 1), "kept": kept}
    state |= {"loss": np.array(loss), "momentum": np.array(momentum)}
    state["weights"] = (ww.diagonal() * hh.diagonal())[kept]


def _unexplained(gram: Matrix) -> Array:
    """The squared distance of each vector from the span of the others."""
    scales = reciprocal(np.sqrt(gram.diagonal()))
    inverse = np.linalg.inv(gram * np.outer(scales, scales) + 1e-4 * np.eye(len(gram)))
    return np.asarray(gram.diagonal() / inverse.diagonal())


def _search_alone(search: Callable[..., None], matrix: BlockMatrix) -> None:
    rows = matrix.whole().astype(np.float32)

    def visit(state: State) -> Sums:
        state["w"], sums = _code(rows, state, state.get("w"))
        return sums

    search(visit, lambda: None)


def _on_workers(matrix: BlockMatrix, scratch: Location, workers: Workers, state: State) -> Sums:
    """A folder for each round holds its W, from which the next round starts."""
    number = int(state["round"])
    before, now = (scratch / f"round-{each}" for each in (number - 1, number))
    (scratch / f"round-{number - 3}").remove()  # late, since a task may be running twice
    write_arrays(now / "given", {name: state[name] for name in ("trial", "kept", "scales")})
    shares = matrix.shares(_MAX_SHARES)
    return _total(workers.map("coding", partial(_code_share, matrix, before, now), shares))


def _code_share(matrix: BlockMatrix, before: Location, now: Location, share: list[Span]) -> Sums:
    def code(span: Span) -> Sums:
        name, rows = f"rows-{span[0]}", matrix.read(span).astype(np.float32, copy=False)
        previous = read_arrays(before / name)["w"] if len(given["kept"]) else None
        w, sums = _code(rows, given, previous)
        write_arrays(now / name, {"w": w})
        return sums

    given = read_arrays(now / "given")
    return _total(map(code, share))


def _total(parts: Iterable[Sums]) -> Sums:
    return reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), parts)


def _code(rows: Sparse, given: State, previous: Matrix | None) -> tuple[Matrix, Sums]:
    h, kept = given["trial"], given["kept"]
    w, sweeps = np.zeros((rows.shape[0], h.shape[1]), np.float32), _COLD_SWEEPS
    if previous is not None and len(kept):
        w, sweeps = previous.take(kept, 1) * given["scales"], _SWEEPS
    w = _descended(w, multiply(rows, h), h.T @ h, sweeps)
    return w, (multiply(rows, w, transposed=True), w.T @ w)


@float_kernel
def _descended(start: Matrix, targets: Matrix, gram: Matrix, sweeps: int) -> Matrix:
    """Coordinate descent on ½vGvᵀ − vtᵀ over v ≥ 0, for each row."""
    values, slopes, diagonal = start.copy(), targets - start @ gram, np.diag(gram)
    for row in range(len(values)):
        for _ in range(sweeps):
            for j in range(len(gram)):
                if (values[row, j] > 0 or slopes[row, j] > 0) and diagonal[j] > 0:
                    step = max(slopes[row, j] / diagonal[j], -values[row, j])
                    values[row, j] += step
                    for i in range(len(gram)):
                        slopes[row, i] -= step * gram[j, i]
    return values
