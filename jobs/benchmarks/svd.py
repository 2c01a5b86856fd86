"""The stage `reduce`, which also reads the matrix, projects the phrases and stores everything.

The peers have the matrix in memory. Errors are the largest, relative to LAPACK's singular values.
"""

from collections.abc import Iterator
from statistics import median

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import randomized_svd

import distcomp
from benchmarks.common import Bench, Result, artefact, timed
from distcomp.spaces.svd import read_basis


def exact_values(matrix) -> np.ndarray:
    gram = np.zeros((matrix.shape[1],) * 2, order="F")
    for start in range(0, matrix.shape[0], 4_000):
        rows = matrix[start : start + 4_000].astype(float).toarray()
        linalg.blas.dsyrk(1.0, rows.T, beta=1.0, c=gram, lower=True, overwrite_c=True)
    return np.sqrt(linalg.eigvalsh(gram, overwrite_a=True)[::-1].clip(0))


def measure(bench: Bench) -> Iterator[Result]:
    run = bench.run("weight")
    matrix = distcomp.open(run).space("ppmi").vectors
    if not (saved := bench.folder / f"exact-{artefact(run, 'ppmi').key}.npy").exists():
        np.save(saved, exact_values(matrix))
    peers = {
        300: ("SciPy's PROPACK", 0.25, lambda: svds(matrix, 300, solver="propack", rng=0)),
        1000: ("randomized_svd", 0.33, lambda: randomized_svd(matrix, 1000, random_state=0)),
    }
    for k, (peer, most, decompose) in peers.items():
        times = [(bench.reduce(svd__dimensions=k), *timed(decompose)) for _ in range(bench.repeats)]
        seconds, peer_seconds = (median(each[side] for each in times) for side in (0, 1))
        _, theirs, _ = times[0][2]
        ours, exact = read_basis(artefact(run, "svd/basis")).singular_values, np.load(saved)[:k]
        error, peer_error = (float(abs(np.sort(v)[::-1] / exact - 1).max()) for v in (ours, theirs))
        details = {"error": error, "peer_error": peer_error, "shape": matrix.shape}
        name = f"SVD to {k:,}"
        yield Result(name, seconds, peer, peer_seconds, most, error < 1e-4, details)
