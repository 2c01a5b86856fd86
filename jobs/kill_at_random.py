"""Kill the driver or a worker at random moments in every stage, and compare with an unbroken run.

    python jobs/kill_at_random.py CORPUS [--kills 50] [--seed 0]

Exits with 1 unless the counts are identical and the rest agrees within TOLERANCE.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import distcomp

STAGES = ("ingest", "vocabulary", "count", "weight", "reduce", "train", "evaluate", "report")
TOLERANCE = 1e-4  # of the largest difference, against the largest value
PATIENCE = 120  # seconds
SETTINGS = {
    "spaces": ["svd", "nnse"],
    "svd": {"dimensions": 30},
    "nnse": {"input_dimensions": 30, "rounds": 10},
    "relations": ["AN", "VO"],
    "models": ["add", "fadd", {"name": "rect.bld", "hidden": 50, "epochs": 10}],
    "tasks": ["rank"],
    "blocks": {"bytes": 300_000, "tokens": 8_000, "cells": 60_000},
}


class Driver:
    def __init__(self, settings: Path, folder: Path) -> None:
        self.folder = folder
        command = [sys.executable, "-m", "distcomp", "run", settings, "-o", folder, "--workers=2"]
        self.log = folder.with_suffix(".log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        self.begun = time.time()

    @property
    def stage(self) -> int:
        """Its place among STAGES; past the last once the command has ended."""
        if self.process.poll() is not None:
            return len(STAGES)
        with suppress(FileNotFoundError, ValueError):
            progress = json.loads((self.folder / "progress.json").read_text())
            if progress["begun"] >= self.begun:  # and not left by the one that was killed
                return STAGES.index(progress["stage"])
        return -1

    def workers(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            children = psutil.Process(self.process.pid).children()
            spawned = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
            return spawned or [forked for child in children for forked in child.children()]
        return []

    def finish(self) -> distcomp.Run:
        if self.process.wait(timeout=3600):
            sys.exit(self.log.read_text())
        return distcomp.open(self.folder)


def broken_run(
    settings: Path, folder: Path, seconds: list[float], kills: Counter[str], most: int
) -> distcomp.Run:
    """One kill in each stage, unless the stage ends before its moment."""
    driver = Driver(settings, folder)
    for number, stage in enumerate(STAGES):
        while driver.stage < number:
            time.sleep(0.01)
            if time.time() - driver.begun > PATIENCE + 10 * sum(seconds):
                driver.process.kill()
                sys.exit(f"it hung before {stage}, after {dict(kills)}")
        time.sleep(random.uniform(0, seconds[number]))
        if driver.stage != number or kills.total() == most:
            continue
        if stage != "report" and random.random() < 0.5 and (workers := driver.workers()):
            random.choice(workers).kill()
            kills[f"worker in {stage}"] += 1
        else:
            driver.process.kill()
            driver.process.wait()
            kills[f"driver in {stage}"] += 1
            driver = Driver(settings, folder)
    return driver.finish()


def differences(run: distcomp.Run, expected: distcomp.Run) -> dict[str, float]:
    def apart(a, b) -> float:
        return float(abs(a - b).max() / (abs(b).max() or 1))

    found = {}
    for name in ("counts", "svd", "nnse"):
        a, b = run.space(name), expected.space(name)
        found[name] = max(
            apart(a.vectors, b.vectors), apart(a.observed.vectors, b.observed.vectors)
        )
    for model in ("fadd", "rect.bld"):
        found[model] = max(
            apart(values, expected.model(model, relation, space).parameters_[name])
            for space in SETTINGS["spaces"]
            for relation in SETTINGS["relations"]
            for name, values in run.model(model, relation, space).parameters_.items()
        )
    found["scores"] = apart(*(np.nan_to_num(each.results().value) for each in (run, expected)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "settings.yaml")
        settings.write_text(json.dumps({**SETTINGS, "corpus": str(arguments.corpus.resolve())}))
        driver, seconds = Driver(settings, Path(scratch, "unbroken")), [0.0] * len(STAGES)
        while (stage := driver.stage) < len(STAGES):
            time.sleep(0.01)
            seconds[stage] += 0.01 * (stage >= 0)
        expected, kills, runs = driver.finish(), Counter[str](), []
        while kills.total() < arguments.kills:
            folder = Path(scratch, f"run-{len(runs)}")
            run = broken_run(settings, folder, seconds, kills, arguments.kills)
            runs.append(differences(run, expected))
            print(f"{kills.total()} kills: {runs[-1]}", file=sys.stderr, flush=True)
    worst = {name: max(run[name] for run in runs) for name in runs[0]}
    summary = {"runs": len(runs), "kills": dict(sorted(kills.items())), "differences": worst}
    print(json.dumps(summary, indent=1))
    sys.exit(bool(worst["counts"]) or max(worst.values()) > TOLERANCE)


if __name__ == "__main__":
    main()
