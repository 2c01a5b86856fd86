"""NMF to 300, beside scikit-learn's coordinate descent from its usual start, with all cores.

scikit-learn makes ITERATIONS passes. distcomp's time is that of the whole stage, with the fewest
rounds that give as small an error; the search for that number is not timed.
"""

import warnings
from collections.abc import Iterator
from statistics import median

import numpy as np
from sklearn.decomposition import NMF

import distcomp
from benchmarks.common import Bench, Result, artefact, timed
from distcomp.store.dense import read_arrays

DIMENSIONS, ITERATIONS, ROUNDS = 300, 100, range(30, 201, 10)


def error(matrix, w: np.ndarray, h: np.ndarray) -> float:
    w, h = w.astype(float), h.astype(float)
    fitted = np.sum((w.T @ w) * (h @ h.T)) - 2 * np.sum(w * (matrix @ h.T))
    return float(np.sum(matrix.data.astype(float) ** 2) + fitted)


def measure(bench: Bench) -> Iterator[Result]:
    run = bench.run("weight")
    matrix, peer = distcomp.open(run).space("ppmi").vectors, []
    for _ in range(bench.repeats):
        model = NMF(DIMENSIONS, max_iter=ITERATIONS, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # that it has not converged
            seconds, w = timed(model.fit_transform, matrix)
        peer.append(seconds)
    aim = error(matrix, w, model.components_)
    for rounds in ROUNDS:
        settings = {"spaces": "nmf", "nmf__dimensions": DIMENSIONS, "nmf__rounds": rounds}
        ours = [bench.reduce(**settings)]
        h = read_arrays(artefact(run, "nmf/transform") / "components.safetensors.zst")["components"]
        if (reached := error(matrix, distcomp.open(run).space("nmf").vectors, h)) <= aim:
            break
    ours += [bench.reduce(**settings) for _ in range(bench.repeats - 1)]
    details = {"rounds": rounds, "error": reached, "peer_error": aim}
    name = f"NMF to {DIMENSIONS}"
    yield Result(name, median(ours), "scikit-learn", median(peer), 1 / 3, reached <= aim, details)
