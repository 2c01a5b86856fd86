"""The Dask graph that learns NNSE's dictionary.

In each round workers code their share of a batch against the current dictionary and return
sufficient statistics. The dictionary is updated from their sum.
"""

import time
import uuid
from functools import lru_cache, partial
from typing import Any

import numpy as np

from distcomp.core.arrays import Array, Matrix
from distcomp.pipeline.config import Nnse
from distcomp.pipeline.session import Session
from distcomp.spaces import nnse
from distcomp.spaces.nnse import Dictionary, Statistics
from distcomp.store.dense import map_matrix, read_arrays, write_arrays
from distcomp.store.location import Location

_SHARE, _MAX_SHARES = 1_024, 128  # fixed, so that rounding does not depend on the workers
_FIRST_STRENGTH = 0.03
_FORGETTING = 12  # statistics of early rounds describe dictionaries that are long gone
_CALIBRATION_ROWS = 2_048
_SPAMS_LEGS = 4
_CHECKPOINT_SECONDS = 10.0


def learn_dictionary(
    source: Location, atoms: int, settings: Nnse, seed: int, scratch: Location, session: Session
) -> tuple[Dictionary, dict[str, Any]]:
    """`source` is the matrix of input rows. Also returns the history of the rounds."""
    rows, checkpoint = map_matrix(source), scratch / "checkpoint"
    if not checkpoint.exists():
        first = nnse.first_atoms(rows, atoms, np.random.default_rng(seed))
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
        state["atoms"], state["strength"] = session.one("dictionary (SPAMS)", learn, checkpoint)
    else:
        rounds = range(len(state["history"]), settings.rounds)
        saved = time.monotonic()
        with session.progress.step("dictionary", len(rounds)) as advance:
            for number in rounds:
                _round(
                    source, state, settings, np.random.default_rng([seed, number]), scratch, session
                )
                if time.monotonic() - saved >= _CHECKPOINT_SECONDS:
                    write_arrays(checkpoint, state)
                    saved = time.monotonic()
                advance()
    strength = float(state["strength"])
    if settings.target_density:
        write_arrays(last := scratch / "last", {n: state[n] for n in ("atoms", "strength")})
        search = partial(_search, source, settings.target_density, seed)
        strength = session.one("searching for lambda", search, last)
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
    session: Session,
) -> None:
    total, number = len(map_matrix(source)), len(state["history"]) + 1
    size = total if settings.batch == "all" else min(settings.batch, total)
    batch = np.sort(random.choice(total, size, replace=False))
    shares = np.array_split(batch, min(-(-size // _SHARE), _MAX_SHARES))
    write_arrays(scratch / "current", {name: state[name] for name in ("atoms", "strength")})
    code = partial(_code, source, scratch / "current", uuid.uuid4().hex)
    found = Statistics.total(session.map("coding", code, shares))

    kept = 0 if size == total else (1 - 1 / number) ** _FORGETTING
    state["code_products"] = kept * state["code_products"] + found.code_products
    state["row_products"] = kept * state["row_products"] + found.row_products
    learning = state["atoms"], state["code_products"], state["row_products"]
    nnse.improve(*learning)
    # Not in the last rounds, which would leave a new atom untrained.
    revived = nnse.revive(*learning, found.worst) if number <= 0.8 * settings.rounds else 0
    density = found.filled / (size * len(state["atoms"]))
    state["history"] = np.vstack([state["history"], [found.loss / size, density, revived]])
    if wanted := settings.target_density:
        state["strength"] = np.array(
            nnse.towards_density(float(state["strength"]), density, wanted)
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
    return nnse.strength_for(density, rows, state["atoms"], float(state["strength"]))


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
            strength = nnse.strength_for(
                settings.target_density, _sample(rows, seed), atoms, strength
            )
        atoms = nnse.train_with_spams(rows, atoms, strength, settings.rounds * size // legs)
    return atoms, np.array(strength)
