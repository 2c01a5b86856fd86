"""The ranks of 20,000 composed phrases among all words and phrases, beside one blocked product."""

import sys
from collections.abc import Iterator
from statistics import median

import numpy as np

from benchmarks.common import Bench, Result, timed
from distcomp.core.arrays import unit
from distcomp.evaluation.rank import WORST, measure_ranks
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps.rivals import nearest_rivals
from distcomp.query.contents import RunContents

PHRASES, BLOCK = 20_000, 1_000


def measure(bench: Bench) -> Iterator[Result]:
    run = RunContents(bench.run("reduce", svd__dimensions=300))
    composer = run.untrained("add", "svd")
    space, rows = composer.space, np.arange(PHRASES)
    if len(space.observed.phrases) < PHRASES:
        sys.exit(f"error: rank needs a corpus with {PHRASES:,} phrases: about 15 million tokens.")
    everything = unit(np.vstack([space.vectors, space.observed.vectors]))
    queries, table = everything[len(space) + rows], np.zeros((BLOCK, len(everything)), np.float32)

    def multiply() -> None:
        for start in range(0, PHRASES, BLOCK):
            np.matmul(queries[start : start + BLOCK], everything.T, out=table)

    def rank() -> np.ndarray:
        measures = measure_ranks(composer, rows, nearest_rivals(run.stored("svd"), rows, session))
        return next(m.values for m in measures if (m.subset, m.metric) == ("all", "q2"))

    ours, bare = [], []
    with Session(None, None, Progress(quiet=True)) as session:
        nearest_rivals(run.stored("svd"), rows[:2_000], session)  # the workers' imports
        for _ in range(bench.repeats):
            seconds, ranks = timed(rank)
            ours.append(seconds)
            bare.append(timed(multiply)[0])
    last = rows[-BLOCK:]
    composed = unit(composer.compose([space.observed.phrases[row] for row in last]))
    closer = table > np.sum(composed * queries[last], axis=1)[:, None] + 1e-5
    expected = np.minimum(closer.sum(axis=1), WORST)  # the phrase itself makes it count from 1
    same = float(np.mean(ranks[last] == expected))
    sound = same > 0.99 and bool(np.nanmax(abs(ranks[last] - expected)) <= 1)
    details = {"candidates": len(everything), "same_rank": same, "each": ours, "peer_each": bare}
    yield Result("rank", median(ours), "one product", median(bare), 1.5, sound, details)
