"""Kill the driver or a worker at random moments in every stage, and compare with an unbroken run.

    python jobs/kill_at_random.py CORPUS [--kills 50] [--seed 0] [--encoder all-MiniLM-L6-v2]

Exits with 1 unless the counts are identical and the rest agrees within TOLERANCE.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import psutil

import distcomp
from distcomp.store.run_folder import RunFolder

TOLERANCE = 1e-4  # of the largest difference, against the largest value
PATIENCE = 300  # seconds for one step
STEPS_HIT, DRIVERS_HIT = 0.7, 0.2  # shares of the steps, and of the kills
SETTINGS = {
    "spaces": ["svd", "nnse", "nmf", "slots", "joint"],
    "svd": {"dimensions": 30},
    "nnse": {"input_dimensions": 30, "rounds": 10},
    "nmf": {"dimensions": 10, "rounds": 10, "attempts": 2},
    "slots": {"epochs": 4, "members": 2},
    "reader": {"tokens": 10_000},
    "relations": ["AN", "VO"],
    "models": ["add", "fadd", "context", {"name": "rect.bld", "hidden": 50, "epochs": 10}],
    "tasks": ["rank"],
    "blocks": {"bytes": 600_000, "tokens": 8_000, "cells": 100_000},
}


class Driver:
    def __init__(self, settings: Path, folder: Path) -> None:
        self.folder, self.log = folder, folder.with_suffix(".log")
        self.command = [sys.executable, "-m", "distcomp", "run", settings, "-o", folder]
        self.start()

    def start(self) -> None:
        self.begun, self.step = time.time(), None
        with self.log.open("a") as log:
            streams = {"stdout": subprocess.DEVNULL, "stderr": log}
            self.process = subprocess.Popen([*self.command, "--workers=2"], **streams)

    def steps(self) -> Iterator[tuple[str, str]]:
        """The stage and the label of each, as it begins."""
        changed = time.time()
        while self.process.poll() is None:
            if (now := self._step()) not in (None, self.step):
                self.step, changed = now, time.time()
                yield now[:2]
            elif time.time() - changed > PATIENCE:
                self.process.kill()
                sys.exit(f"it hung in {self.step}:\n{self.log.read_text()}")
            time.sleep(0.01)

    def _step(self) -> tuple[str, str, float] | None:
        with suppress(FileNotFoundError):
            progress = json.loads((self.folder / "progress.json").read_text())
            # Not the one that was killed, nor the start of the cluster.
            if progress["begun"] >= self.begun and progress["stage"] != "cluster":
                return progress["stage"], progress.get("step", ""), progress.get("started", 0)
        return None

    def place(self) -> str:
        """The stage, and in `reduce` the space."""
        folder, stage = RunFolder(self.folder), (self._step() or self.step)[0]
        spaces = folder.artefacts(folder.read().latest, stage) if stage == "reduce" else {}
        left = (re.split("[/-]", name)[0] for name, own in spaces.items() if not own.finished)
        return f"{stage} {next(left, '')}".strip()

    def kill(self) -> str | None:
        """Whom, and where."""
        place, workers = self.place(), self.workers()
        if self.process.poll() is not None:
            return None
        if workers and place != "report" and random.random() > DRIVERS_HIT:
            with suppress(psutil.NoSuchProcess):
                random.choice(workers).kill()
                return f"{place}: worker"
        self.process.kill()
        self.process.wait()
        self.start()
        return f"{place}: driver"

    def workers(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            children = psutil.Process(self.process.pid).children()
            spawned = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
            found = spawned or [forked for child in children for forked in child.children()]
            return [each for each in found if each.status() != psutil.STATUS_ZOMBIE]
        return []

    def finish(self) -> distcomp.Run:
        if self.process.wait():
            sys.exit(self.log.read_text())
        return distcomp.open(self.folder)


def usual_seconds(driver: Driver) -> dict[tuple[str, str], float]:
    begun = [(step, time.time()) for step in driver.steps()] + [(None, time.time())]
    return {step: end - start for (step, start), (_, end) in pairwise(begun)}


def differences(run: distcomp.Run, expected: distcomp.Run) -> dict[str, float]:
    def apart(a, b) -> float:
        return float(abs(a - b).max() / (abs(b).max() or 1))

    found = {}
    for name in ("counts", *SETTINGS["spaces"]):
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
    word, *others = expected.space().words[:6]
    found["reader"] = apart(*(np.asarray(r.compose(" ".join(others))) for r in (run, expected)))
    found["index"] = float(list(run.concordance(word)) != list(expected.concordance(word)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoder", help="a sentence-transformers model, for its space too")
    arguments = parser.parse_args()
    if arguments.encoder:
        SETTINGS.update(encoder=arguments.encoder, spaces=[*SETTINGS["spaces"], "encoder"])
    random.seed(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "settings.yaml")
        settings.write_text(json.dumps({**SETTINGS, "corpus": str(arguments.corpus.resolve())}))
        # A first run compiles kernels. Waits drawn from its times would pass whole stages by.
        Driver(settings, Path(scratch, "first")).finish()
        seconds = usual_seconds(driver := Driver(settings, Path(scratch, "unbroken")))
        expected, kills, runs = driver.finish(), Counter[str](), []
        while kills.total() < arguments.kills:
            for step in (driver := Driver(settings, Path(scratch, f"run-{len(runs)}"))).steps():
                if kills.total() < arguments.kills and random.random() < STEPS_HIT:
                    time.sleep(random.uniform(0, seconds.get(step, 0)))
                    kills.update(filter(None, [driver.kill()]))
            runs.append(differences(driver.finish(), expected))
            print(f"{kills.total()} kills: {runs[-1]}", file=sys.stderr, flush=True)
    worst = {name: max(run[name] for run in runs) for name in runs[0]}
    summary = {"runs": len(runs), "kills": dict(sorted(kills.items())), "differences": worst}
    print(json.dumps(summary, indent=1))
    sys.exit(bool(worst["counts"]) or max(worst.values()) > TOLERANCE)


if __name__ == "__main__":
    main()
