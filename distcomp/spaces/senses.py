"""A space with a vector for each class of a word. Its commonest class has the word's own row."""

import numpy as np

from distcomp.core.arrays import Array, Matrix
from distcomp.core.slots import Slots
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix, read_arrays, write_arrays, write_matrix

_OTHERS = "senses.safetensors.zst"
_MATRICES = ("outputs", "inputs", "topics", "pair_vectors")


def write_senses(into: Artefact, words: Matrix, senses: Array, others: Matrix) -> dict[str, object]:
    write_arrays(into / _OTHERS, {"senses": senses, "vectors": others.astype(np.float32)})
    shape = write_matrix(into / "vectors.npy", words.shape[1], [words])
    return {"shape": shape, "cells": int(np.count_nonzero(words))}


def read_senses(space: Artefact) -> tuple[Array, Matrix]:
    arrays = read_arrays(space / _OTHERS)
    return arrays["senses"], arrays["vectors"]


def write_slots(into: Artefact, slots: Slots) -> None:
    for name in _MATRICES:
        write_matrix(into / f"{name}.npy", slots.dimensions, [getattr(slots, name)])
    small = ("units", "counts", "biases", "gates", "pairs")
    write_arrays(into / "units.safetensors.zst", {name: getattr(slots, name) for name in small})


def read_slots(learnt: Artefact) -> Slots:
    matrices = {name: np.asarray(map_matrix(learnt / f"{name}.npy")) for name in _MATRICES}
    small = read_arrays(learnt / "units.safetensors.zst")
    return Slots(**matrices, **small)
