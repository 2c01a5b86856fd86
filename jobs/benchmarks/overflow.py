"""Count and weight a matrix of more than 2³¹ stored cells, and one cell of more than 2³².

Every two words of a sentence co-occur, so very long sentences give both, with known answers.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.common import Bench, Result, afresh, artefact, run_command, watched
from distcomp.store.sparse import BlockMatrix

DISTINCT, REPEATED = 46_400, 50_000
SETTINGS = {
    "ingest.max_sentence": 65_535,
    "vocabulary.min_count": 1,
    "vocabulary.contexts": DISTINCT + 1,
    "weighting.scheme": "plmi",
    "blocks.cells": 3_000,  # a block's size is estimated for sentences of ordinary length
}


def sentence(words: list[str]) -> str:
    lines = (f"{n}\t{w}\t{w}\tX\t_\t_\t0\troot\t_\t_\n" for n, w in enumerate(words, 1))
    return "".join(lines) + "\n"


def measure(bench: Bench) -> Iterator[Result]:
    corpus, output = bench.folder / "long.conllu", afresh(bench.folder / "counted")
    corpus.write_text(
        sentence([f"w{n}" for n in range(DISTINCT)]) + 2 * sentence(["aa"] * REPEATED)
    )
    usage = watched(run_command(corpus, output, "weight", **SETTINGS))
    pairs, largest = DISTINCT * (DISTINCT - 1), 2 * REPEATED * (REPEATED - 1)
    counts, weights = (BlockMatrix(artefact(output, name)) for name in ("counts", "ppmi"))
    details = {
        "cells": [matrix.artefact.info["cells"] for matrix in (counts, weights)],
        "sum": counts.artefact.info["sum"],
        "largest": int(counts.read(counts.spans[0]).data.max()),
    }
    expected = {"cells": [pairs + 1] * 2, "sum": pairs + largest, "largest": largest}
    last = weights.read(weights.spans[-1]).data
    sound = details == expected and np.allclose(
        last, np.log((pairs + largest) / (DISTINCT - 1) ** 2)
    )
    yield Result("overflow", usage.seconds, sound=bool(sound), details=details)
