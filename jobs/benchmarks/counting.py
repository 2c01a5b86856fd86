"""Gzipped CoNLL-U to stored word and phrase counts, as a whole command."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pyarrow.parquet as pq
from scipy.sparse import load_npz

import distcomp
from benchmarks.common import (
    Bench,
    Result,
    afresh,
    artefact,
    files_in,
    run_command,
    stage_seconds,
    watched,
)


def measure(bench: Bench) -> Iterator[Result]:
    files, output = files_in(bench.gzipped), bench.folder / "counted"
    watched(run_command(files[0], afresh(output), "count"))  # the first run compiles the kernels
    saved = bench.folder / "peer"
    script, gzip, ours, arrow = Path(__file__).with_name("arrow_peer.py"), [], [], []
    for _ in range(bench.repeats):
        gzip.append(watched(["gzip", "-dc", *files]).seconds)
        ours.append(watched(run_command(bench.gzipped, afresh(output), "count")).seconds)
        least = artefact(output, "words").info["min_count"]
        watched([sys.executable, script, saved, least, 10_000, *files])
        arrow.append(float(Path(f"{saved}.seconds").read_text()))
    details = {"each": ours, "peer_each": gzip, "stages": stage_seconds(output)}
    yield Result("counting", median(ours), "gzip -dc", median(gzip), 2.2, details=details)

    watched(run_command(bench.gzipped, output, "count", vocabulary__lemmas__repair=False))
    space = distcomp.open(output).space("counts")
    contexts = pq.read_table(artefact(output, "contexts").folder.path / "contexts.parquet")["key"]
    rows, columns = (Path(f"{saved}.{name}").read_text().split("\n") for name in ("rows", "cols"))
    sound = (rows, columns) == (list(space.words), contexts.to_pylist())
    sound = sound and not (load_npz(f"{saved}.npz") != space.vectors).nnz
    details = {"peer_each": arrow}
    yield Result("counting", median(ours), "Arrow and SciPy", median(arrow), 2 / 3, sound, details)
