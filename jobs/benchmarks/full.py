"""The thesis's full size on generated text. A repeated command goes on from the last stage."""

import json
import subprocess
from collections.abc import Iterator

from generate_corpus import generate

from benchmarks.common import Bench, Result, artefact, run_command, stage_seconds, watched

TOKENS, FILES, MEMORY = 2_900_000_000, 100, 16e9
SETTINGS = {
    "vocabulary.min_count": 100,
    "vocabulary.max_rows": 230_000,
    "spaces": "nnse",
    "nnse.input_dimensions": 2_003,
    "nnse.dimensions": 1_000,
}


def measure(bench: Bench) -> Iterator[Result]:
    corpus, output, saved = (bench.folder / name for name in ("2900M", "full", "full.json"))
    generate(corpus, TOKENS, FILES)
    forecast = run_command(
        corpus, bench.folder / "none", "reduce", "--dry-run", "--json", **SETTINGS
    )
    promised = json.loads(subprocess.check_output(list(map(str, forecast))))["memory"]
    stages = json.loads(saved.read_text()) if saved.exists() else {}
    for stage in ("ingest", "vocabulary", "count", "weight", "reduce"):
        if stage not in stages:
            stages[stage] = watched(run_command(corpus, output, stage, **SETTINGS), True)._asdict()
            saved.write_text(json.dumps(stages))
    counts, codes = (artefact(output, name).info for name in ("counts", "nnse"))
    details = {name: counts[name] for name in ("shape", "cells", "sum")}
    details |= {"nnse_density": codes["cells"] / (codes["shape"][0] * codes["shape"][1])}
    details |= {"commands": stages, "stages": stage_seconds(output)}
    fits = max(each["together"] for each in stages.values()) <= MEMORY
    fits &= max(each["worker"] for each in stages.values()) <= promised
    details["promised_memory"] = promised
    yield Result(
        "full size", sum(each["seconds"] for each in stages.values()), sound=fits, details=details
    )
