"""NNSE from 2,000 dimensions to 1,000 at the thesis's density, beside SPAMS on all cores.

SPAMS learns from BATCHES batches. distcomp's time is that of the fewest rounds whose dictionary is
as good on held-out rows, by SPAMS's own codes; the search for that number is not timed. Both
objectives are also given for further rows, which played no part in it.
"""

import os
from bisect import bisect
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from statistics import median

import numpy as np
import spams
from threadpoolctl import threadpool_limits

import distcomp
from benchmarks.common import Bench, Result, afresh, timed
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.spaces.dictionary import Dictionary
from distcomp.spaces.nnse import Nnse, learn_dictionary
from distcomp.store.dense import write_matrix
from distcomp.store.location import Location

INPUT, ATOMS, HELD_OUT, BATCHES = 2_000, 1_000, 4_096, 100
FEWEST, STEP, MOST = 20, 8, 150  # rounds
CORES = os.cpu_count() or 1


def columns(rows: np.ndarray) -> np.ndarray:
    return np.asfortranarray(rows.T)


def spams_codes(rows: np.ndarray, atoms: np.ndarray, strength: float) -> np.ndarray:
    options = {"lambda1": strength, "pos": True, "numThreads": CORES}
    return spams.lasso(columns(rows), D=columns(atoms), **options).T.toarray()


def objective(rows: np.ndarray, atoms: np.ndarray, strength: float) -> float:
    codes = spams_codes(rows, atoms, strength).astype(float)
    return float((np.sum((rows - codes @ atoms) ** 2) / 2 + strength * codes.sum()) / len(rows))


def our_codes(rows: np.ndarray, dictionary: Dictionary) -> np.ndarray:
    """A thread for each worker."""
    with threadpool_limits(1), ThreadPoolExecutor(CORES) as threads:
        return np.vstack(list(threads.map(dictionary.project, np.array_split(rows, CORES))))


def measure(bench: Bench) -> Iterator[Result]:
    run = bench.run("reduce", svd__dimensions=INPUT, svd__exponent=1)
    rows = np.random.default_rng(0).permutation(distcomp.open(run).space().vectors)
    rows = rows[rows.any(axis=1)]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    held_out, further, training = np.split(rows, [HELD_OUT, 2 * HELD_OUT])
    write_matrix(source := Location(str(bench.folder / "rows.npy")), INPUT, [training])

    with Session(None, None, Progress(quiet=True)) as session:

        def learn(**settings) -> Dictionary:
            scratch = Location(str(afresh(bench.folder / "dictionary")))
            return learn_dictionary(source, ATOMS, Nnse(**settings), 0, scratch, session)[0]

        dictionary = learn(rounds=15)  # which finds the λ of the density
        strength, options = dictionary.strength, {"numThreads": CORES, "verbose": False}
        peer = partial(
            spams.trainDL, columns(training), K=ATOMS, lambda1=strength, posAlpha=True,
            iter=BATCHES, batchsize=512, **options,
        )  # fmt: skip
        peer_seconds, learnt = timed(peer)
        aim = objective(held_out, learnt.T, strength)

        @cache
        def attempt(rounds: int) -> tuple[float, Dictionary, float]:
            seconds, learnt = timed(learn, rounds=rounds, sparsity=strength)
            return seconds, learnt, objective(held_out, learnt.atoms, strength)

        rounds = FEWEST
        while attempt(rounds)[2] > aim and rounds < MOST:
            rounds += STEP
        between = range(rounds - STEP + 1, rounds + 1)
        rounds = between[bisect(between, False, hi=STEP - 1, key=lambda n: attempt(n)[2] <= aim)]
        seconds, dictionary, reached = attempt(rounds)
        own = partial(learn, rounds=rounds, sparsity=strength)
        times = [(timed(own)[0], timed(peer)[0]) for _ in range(bench.repeats - 1)]
        seconds, peer_seconds = map(median, zip((seconds, peer_seconds), *times, strict=True))
    details = {"lambda": strength, "rounds": rounds, "objective": reached, "peer_objective": aim}
    details["further"] = [objective(further, d, strength) for d in (dictionary.atoms, learnt.T)]
    yield Result("NNSE dictionary", seconds, "SPAMS", peer_seconds, 0.15, reached <= aim, details)

    our_codes(held_out[:10], dictionary)
    own, peer = [], []
    for _ in range(bench.repeats):
        # A new dictionary, so that its Gram matrix is timed, as SPAMS's is.
        seconds, ours = timed(our_codes, held_out, Dictionary(dictionary.atoms, strength))
        own.append(seconds)
        # SPAMS is timed in single precision, where it is the faster, and believed in double.
        peer.append(timed(spams_codes, held_out, dictionary.atoms, strength)[0])
    theirs = spams_codes(held_out.astype(float), dictionary.atoms.astype(float), strength)
    details = {"density": float(np.mean(ours > 0)), "difference": float(abs(ours - theirs).max())}
    sound = details["difference"] < 1e-3
    yield Result("NNSE coding", median(own), "SPAMS", median(peer), 1 / 8, sound, details)
