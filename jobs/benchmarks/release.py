"""Whole commands, beside those of the first release, which --release names a checkout of."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from generate_corpus import generate

import distcomp
from benchmarks.common import Bench, Result, afresh, run_command, stage_seconds, watched

TASKS, SAMPLE = "turney2012,ml2008,ml2010,rank", 2_000


def _cosines(folders: list[Path]) -> list[np.ndarray]:
    """Among the commonest words that both runs have."""
    spaces = [distcomp.open(folder).space("svd") for folder in folders]
    words = [word for word in spaces[0].words[:SAMPLE] if word in spaces[1].vocabulary.rows]
    return [(own := space.unit().lookup(words)) @ own.T for space in spaces]


def _compared(
    bench: Bench, name: str, most: float, repeats: int, corpus: Path, until: str, **settings: Any
) -> Result:
    outputs, times = [bench.folder / "now", bench.folder / "released"], []
    for _ in range(repeats):
        commands = (run_command(corpus, afresh(each), until, **settings) for each in outputs)
        times.append([watched(next(commands)), watched(next(commands), code=bench.release)])
    ours, theirs = (median(usage.seconds for usage in own) for own in zip(*times, strict=True))
    difference = float(np.abs(np.subtract(*_cosines(outputs))).mean())
    details = {"stages": list(map(stage_seconds, outputs)), "cosines_differ_by": difference}
    return Result(name, ours, "the release", theirs, most, difference < 1e-3, details)


def measure(bench: Bench) -> Iterator[Result]:
    plain = bench.gzipped, "report"
    yield _compared(bench, "A plain run", 0.65, bench.repeats, *plain, tasks=TASKS)
    generate(large := bench.folder / "300M", 300_000_000, 80)
    name = "300 million tokens to SVD and NNSE"
    yield _compared(bench, name, 0.6, 1, large, "reduce", spaces="svd,nnse")
