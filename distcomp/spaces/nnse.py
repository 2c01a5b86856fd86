"""The space `nnse`: non-negative sparse codes of an SVD's vectors, or of imported ones.

In each round workers code their share of a batch against the current dictionary and return
sufficient statistics. Another task updates the dictionary from their sum. The rounds are a chain
of tasks, of which the driver sees only the checkpoints.
"""

import time
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from distcomp.building.workers import Workers
from distcomp.core.arrays import Array, Matrix
from distcomp.core.settings import Auto, Count, Effort, Positive, Width
from distcomp.spaces import dictionary
from distcomp.spaces.dictionary import Dictionary, Statistics
from distcomp.spaces.protocol import IMPORTED, Cost, Info, Projection, Reduction, SpaceStep
from distcomp.spaces.svd import Svd
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix, read_arrays, write_arrays
from distcomp.store.keys import keyed
from distcomp.store.location import Location

State = dict[str, Array]
_SHARE, _MAX_SHARES = 1_024, 128  # fixed, so that rounding does not depend on the workers
_INPUT = "nnse-input"  # the name of the SVD that is coded
_ADDED_AT_ONCE = 4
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
    input_dimensions: Width | Auto = "auto"
    sparsity: Annotated[Positive, Field(lt=1)] | None = None
    density: Annotated[Positive, Field(lt=1)] | None = None
    solver: Literal["builtin", "spams"] = "builtin"
    rounds: Effort = 150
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

    def source(self, config: Any) -> str:
        return IMPORTED if config.vectors else _INPUT

    def steps(self, config: Any, name: str) -> list[SpaceStep]:
        if self.solver == "spams":
            dictionary.import_spams()
        of_input = [] if config.vectors else self._input().steps(config, _INPUT)
        return [*of_input, *super().steps(config, name)]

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
    state = read_arrays(checkpoint)
    if settings.solver == "spams":
        learn = partial(_learn_with_spams, source, settings, seed)
        state["atoms"], state["strength"] = workers.one("dictionary (SPAMS)", learn, checkpoint)
    else:
        rounds, total = range(len(state["history"]), settings.rounds), len(rows)
        held, saved = workers.later("dictionary", _resumed, checkpoint), time.monotonic()
        with workers.step("dictionary", len(rounds)) as advance:
            for number in rounds:
                held = _round(
                    source, held, settings, _shares(total, settings, seed, number), workers
                )
                if number == rounds[-1] or time.monotonic() - saved >= _CHECKPOINT_SECONDS:
                    # Only once it has arrived, since a lost worker's rounds start from that file.
                    write_arrays(checkpoint, workers.fetch("saving", held))
                    # Afresh, so that a lost worker has no earlier round done again.
                    held = workers.later("dictionary", _resumed, checkpoint)
                    saved = time.monotonic()
                advance()
        state = read_arrays(checkpoint)
    strength = float(state["strength"])
    if settings.target_density:
        write_arrays(last := scratch / "last", {n: state[n] for n in ("atoms", "strength")})
        search = partial(_search, source, settings.target_density, seed)
        strength = workers.one("searching for lambda", search, last)
    history = dict(
        zip(("objective", "density", "revived"), state["history"].T.tolist(), strict=True)
    )
    return Dictionary(state["atoms"], strength, settings.solver), history


def _resumed(checkpoint: Location) -> State:
    state = read_arrays(checkpoint)
    return {**state, "gram": state["atoms"] @ state["atoms"].T} if "gram" not in state else state


def _shares(total: int, settings: Nnse, seed: int, number: int) -> list[Array]:
    size = total if settings.batch == "all" else min(settings.batch, total)
    batch = np.sort(np.random.default_rng([seed, number]).choice(total, size, replace=False))
    return np.array_split(batch, min(-(-size // _SHARE), _MAX_SHARES))


def _round(
    source: Location, state: Any, settings: Nnse, shares: list[Array], workers: Workers
) -> Any:
    current = workers.later("dictionary", _dictionary, state)
    parts = [workers.later("coding", _code, source, share, current) for share in shares]
    while len(parts) > _ADDED_AT_ONCE:
        lots = (parts[at : at + _ADDED_AT_ONCE] for at in range(0, len(parts), _ADDED_AT_ONCE))
        parts = [workers.later("adding", Statistics.total, *lot) for lot in lots]
    update = partial(_updated, settings, len(map_matrix(source)), workers.threads)
    state = workers.later("updating", update, state, *parts)
    workers.fetch("coding", workers.later("dictionary", len, state), len(shares))
    return state


def _dictionary(state: State) -> Dictionary:
    found = Dictionary(state["atoms"], float(state["strength"]))
    vars(found)["gram"] = state["gram"]
    return found


def _code(source: Location, share: Array, current: Dictionary) -> Statistics:
    return Statistics.of(map_matrix(source)[share], current)


def _updated(settings: Nnse, total: int, threads: int, state: State, *parts: Statistics) -> State:
    found, number = Statistics.total(*parts), len(state["history"]) + 1
    kept = 0 if found.rows == total else (1 - 1 / number) ** _FORGETTING
    code_products = kept * state["code_products"] + found.code_products
    row_products = kept * state["row_products"] + found.row_products
    atoms, gram = dictionary.improve(state["atoms"], code_products, row_products, threads)
    revived = 0
    if number <= 0.8 * settings.rounds:  # the last ones would leave a new atom untrained
        revived = dictionary.revive(atoms, gram, code_products, row_products, found.worst)
    density, strength = found.filled / (found.rows * len(atoms)), float(state["strength"])
    if wanted := settings.target_density:
        strength = dictionary.towards_density(strength, density, wanted)
    return {
        "atoms": atoms,
        "gram": gram,
        "strength": np.array(strength),
        "code_products": code_products,
        "row_products": row_products,
        "history": np.vstack([state["history"], [found.loss / found.rows, density, revived]]),
    }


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
