"""Time a whole command beside the same command of the checkout that --release names."""

from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import distcomp
from benchmarks.common import Bench, Result, afresh, stage_seconds, watched

SAMPLE = 2_000  # words, whose cosines are compared
Command = Callable[[Path, int], list[Any]]  # from a run's folder and the number of the repeat


def beside_release(
    bench: Bench, name: str, most: float, command: Command, repeats: int, is_cold: bool = False
) -> Result:
    """Run the two by turns. With `is_cold`, each starts without any compiled kernels."""
    sides = {"now": None, "released": bench.release}
    runs: dict[str, list[dict[str, Any]]] = {side: [] for side in sides}
    for repeat in range(repeats):
        for side, code in sides.items():
            output = afresh(bench.folder / side)
            cold = {"NUMBA_CACHE_DIR": str(afresh(bench.folder / "kernels"))} if is_cold else {}
            usage = watched(command(output, repeat), code=code, variables=cold)
            facts = {"stages": stage_seconds(output), "scores": _scores(output)}
            runs[side].append(usage._asdict() | facts)
    ours, theirs = (median(each["seconds"] for each in runs[side]) for side in sides)
    difference = _difference([bench.folder / side for side in sides])
    details = {**runs, "cosines_differ_by": difference}
    return Result(name, ours, bench.release.name, theirs, most, difference < 1e-2, details)


def _scores(folder: Path) -> dict[str, float]:
    """Give the recommended model's scores, if the run got so far."""
    run = distcomp.open(folder)
    rows = run.result_rows() if run.contents.built("comparison") else []
    return {
        f"{row['task']}/{row['subset']}/{row['metric']}": row["value"]
        for row in rows
        if row["model"] == "default"
    }


def _difference(folders: list[Path]) -> float:
    """Give the mean difference between two SVDs' cosines, among the commonest words of both."""
    spaces = [distcomp.open(folder).space("svd") for folder in folders]
    words = [word for word in spaces[0].words[:SAMPLE] if word in spaces[1].vocabulary.rows]
    first, second = (space.unit().lookup(words) for space in spaces)
    return float(np.abs(first @ first.T - second @ second.T).mean())
