"""The space `nnse`: non-negative sparse codes of an SVD's vectors, or of imported ones.

In each round workers code their share of a batch against the current dictionary and return
sufficient statistics. The dictionary is updated from their sum.
"""

import time
import uuid
from functools import lru_cache, partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from distcomp.core.arrays import Array, Matrix
from distcomp.core.settings import Auto, Count, Positive
from distcomp.spaces import dictionary
from distcomp.spaces.dictionary import Dictionary, Statistics
from distcomp.spaces.protocol import IMPORTED, Cost, Info, Planner, Projection, Reduction, Workers
from distcomp.spaces.svd import Svd
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix, read_arrays, write_arrays
from distcomp.store.keys import keyed
from distcomp.store.location import Location

_SHARE, _MAX_SHARES = 1_024, 128  # fixed, so that rounding does not depend on the workers
_FIRST_STRENGTH = 0.03
_FORGETTING = 12  # statistics of early rounds describe dictionaries that are long gone
_CALIBRATION_ROWS = 2_048
_SPAMS_LEGS = 4
_CHECKPOINT_SECONDS = 10.0


class _Input(Svd):
    setting = "nnse.input_dimensions"


class Nnse(Reduction):
    kind, transform, needs_counts = "nnse", "dictionary", False

    dimensions: Annotated[Count, Field(le=20_000)] | Auto = "auto"  # memory grows as its square
    input_dimensions: Count | Auto = "auto"
    sparsity: Annotated[Positive, Field(lt=1)] | None = None
    density: Annotated[Positive, Field(lt=1)] | None = None
    solver: Literal["builtin", "spams"] = "builtin"
    rounds: Count = 150
    batch: Count | Literal["all"] = 4_096

    @model_validator(mode="after")
    def _check_one_aim(self) -> Self:
        if self.sparsity and self.density:
            raise ValueError("give sparsity (lambda) or density, not both; null unsets one.")
        return self

    @property
    def target_density(self) -> float | None:
        """By default the thesis's."""
        return None if self.sparsity else self.density or 0.136

    def source(self, plan: Planner) -> str:
        if self.solver == "spams":
            dictionary.import_spams()
        if IMPORTED in plan:
            return IMPORTED
        self._input().declare(plan, "nnse-input")
        return "nnse-input"

    def _input(self) -> Svd:
        return _Input(dimensions=self.input_dimensions, exponent=1)

    def settings(self, seed: int) -> tuple[Info, Info]:
        return {**keyed(self, "input_dimensions"), "seed": seed}, {}

    def check(self, rows: int, columns: int) -> None:
        self._input().check(rows, columns)

    def expected_dimensions(self, rows: int, columns: int) -> int:
        usual = self._input().expected_dimensions(rows, columns)
        return usual if self.dimensions == "auto" else self.dimensions

    def fit(self, into: Artefact, workers: Workers) -> Info:
        (source,), seed = into.inputs, into.recipe["settings"]["seed"]
        atoms = source.info["shape"][1] if self.dimensions == "auto" else self.dimensions
        learnt, history = learn_dictionary(
            source / "vectors.npy", atoms, self, seed, into.scratch, workers
        )
        write_arrays(into / "dictionary.safetensors.zst", {"atoms": learnt.atoms})
        return {"dimensions": atoms, "lambda": learnt.strength, "history": history}

    @classmethod
    def projection(cls, transform: Artefact, **settings: Any) -> Projection:
        atoms = read_arrays(transform / "dictionary.safetensors.zst")["atoms"]
        solver = transform.manifest["settings"]["solver"]
        return Dictionary(atoms, transform.info["lambda"], solver).project

    def cost(self, kind: str, rows: int, columns: int, cells: float, d: int) -> Cost:
        if kind != self.transform:
            return super().cost(kind, rows, columns, cells, d)
        return Cost(4 * d * d, 60 * d * (d + _SHARE), 20 * d * d)

    def summary(self, vectors: Artefact) -> str:
        (rows, atoms), (source, fitted) = vectors.info["shape"], vectors.inputs
        density, wanted = vectors.info["cells"] / (rows * atoms), self.target_density
        missed = wanted and abs(density / wanted - 1) > 0.1
        return (
            f"{atoms:,} dimensions from {source.info['shape'][1]:,}, "
            f"lambda {fitted.info['lambda']:.3g}, {density:.1%} non-zero"
            + f", which is as near to {wanted or 0:.1%} as any lambda came"
            * bool(missed)
        )


def learn_dictionary(
    source: Location, atoms: int, settings: Nnse, seed: int, scratch: Location, workers: Workers
) -> tuple[Dictionary, dict[str, Any]]:
    """`source` is the matrix of input rows. Also returns the history of the rounds."""
    rows, checkpoint = map_matrix(source), scratch / "checkpoint"
    if not checkpoint.exists():
        first = dictionary.first_atoms(rows, atoms, np.random.default_rng(seed))
        write_arrays(
            checkpoint,
            {
                "atoms": first,
                "strength": np.array(settings.sparsity or _FIRST_STRENGTH),
                "code_products": np.zeros((atoms, atoms), np.float32),
                "row_products": np.zeros_like(first),
                "history": np.zeros((0, 3)),
            },
        )
    state = {name: array.copy() for name, array in read_arrays(checkpoint).items()}
    if settings.solver == "spams":
        learn = partial(_learn_with_spams, source, settings, seed)
        state["atoms"], state["strength"] = workers.one("dictionary (SPAMS)", learn, checkpoint)
    else:
        rounds = range(len(state["history"]), settings.rounds)
        saved = time.monotonic()
        with workers.step("dictionary", len(rounds)) as advance:
            for number in rounds:
                _round(
                    source, state, settings, np.random.default_rng([seed, number]), scratch, workers
                )
                if time.monotonic() - saved >= _CHECKPOINT_SECONDS:
                    write_arrays(checkpoint, state)
                    saved = time.monotonic()
                advance()
    strength = float(state["strength"])
    if settings.target_density:
        write_arrays(last := scratch / "last", {n: state[n] for n in ("atoms", "strength")})
        search = partial(_search, source, settings.target_density, seed)
        strength = workers.one("searching for lambda", search, last)
    history = dict(
        zip(("objective", "density", "revived"), state["history"].T.tolist(), strict=True)
    )
    return Dictionary(state["atoms"], strength, settings.solver), history


def _round(
    source: Location,
    state: dict[str, Array],
    settings: Nnse,
    random: np.random.Generator,
    scratch: Location,
    workers: Workers,
) -> None:
    total, number = len(map_matrix(source)), len(state["history"]) + 1
    size = total if settings.batch == "all" else min(settings.batch, total)
    batch = np.sort(random.choice(total, size, replace=False))
    shares = np.array_split(batch, min(-(-size // _SHARE), _MAX_SHARES))
    write_arrays(scratch / "current", {name: state[name] for name in ("atoms", "strength")})
    code = partial(_code, source, scratch / "current", uuid.uuid4().hex)
    found = Statistics.total(workers.map("coding", code, shares))

    kept = 0 if size == total else (1 - 1 / number) ** _FORGETTING
    state["code_products"] = kept * state["code_products"] + found.code_products
    state["row_products"] = kept * state["row_products"] + found.row_products
    learning = state["atoms"], state["code_products"], state["row_products"]
    dictionary.improve(*learning)
    # Not in the last rounds, which would leave a new atom untrained.
    revived = dictionary.revive(*learning, found.worst) if number <= 0.8 * settings.rounds else 0
    density = found.filled / (size * len(state["atoms"]))
    state["history"] = np.vstack([state["history"], [found.loss / size, density, revived]])
    if wanted := settings.target_density:
        state["strength"] = np.array(
            dictionary.towards_density(float(state["strength"]), density, wanted)
        )


@lru_cache(maxsize=1)
def _dictionary(place: Location, round_id: str) -> Dictionary:
    """A worker reads it, and finds its Gram matrix, once in a round."""
    state = read_arrays(place)
    return Dictionary(state["atoms"], float(state["strength"]))


def _code(source: Location, current: Location, round_id: str, share: Array) -> Statistics:
    return Statistics.of(map_matrix(source)[share], _dictionary(current, round_id))


def _search(source: Location, density: float, seed: int, current: Location) -> float:
    state, rows = read_arrays(current), _sample(map_matrix(source), seed)
    return dictionary.strength_for(density, rows, state["atoms"], float(state["strength"]))


def _sample(rows: Matrix, seed: int) -> Matrix:
    return np.asarray(
        rows[np.sort(np.random.default_rng(seed).permutation(len(rows))[:_CALIBRATION_ROWS])]
    )


def _learn_with_spams(
    source: Location, settings: Nnse, seed: int, start: Location
) -> tuple[Matrix, Array]:
    """On one worker. To reach a density it stops a few times to search for λ."""
    state = read_arrays(start)
    rows, atoms, strength = map_matrix(source), state["atoms"], float(state["strength"])
    size = len(rows) if settings.batch == "all" else min(settings.batch, len(rows))
    legs = _SPAMS_LEGS if settings.target_density else 1
    for _ in range(legs):
        if settings.target_density:
            strength = dictionary.strength_for(
                settings.target_density, _sample(rows, seed), atoms, strength
            )
        atoms = dictionary.train_with_spams(rows, atoms, strength, settings.rounds * size // legs)
    return atoms, np.array(strength)
