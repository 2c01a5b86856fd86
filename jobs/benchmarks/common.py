"""Timing, and the inputs that several parts share."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import fsspec
import psutil

from distcomp.query.contents import RunContents
from distcomp.store.keys import digest
from distcomp.store.run_folder import RunFolder


@dataclass
class Result:
    name: str
    seconds: float
    peer: str = ""
    peer_seconds: float = 0
    most: float = 0  # the target: our time over the peer's
    sound: bool = True  # the answers agree, or the memory is within its limit
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def met(self) -> bool:
        return self.sound and (not self.peer or self.seconds <= self.most * self.peer_seconds)


class Usage(NamedTuple):
    """Memory is the peak resident size, sampled four times a second."""

    seconds: float
    driver: int
    worker: int
    together: int


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    value = function(*arguments, **options)
    return time.perf_counter() - started, value


def watched(
    command: list[Any],
    echo: bool = False,
    code: Path | None = None,
    variables: dict[str, str] | None = None,
) -> Usage:
    """`code` is a checkout of distcomp to run in place of this one."""
    environment = {**os.environ, **(variables or {})}
    if code:
        environment |= {"PYTHONPATH": str(code), "PYTHONSAFEPATH": "1"}
    started, driver, worker, together = time.perf_counter(), 0, 0, 0
    with tempfile.TemporaryFile() as log:
        streams = {"stdout": subprocess.DEVNULL, "stderr": None if echo else log}
        process = subprocess.Popen(list(map(str, command)), env=environment, **streams)
        whole = psutil.Process(process.pid)
        while process.returncode is None:
            with suppress(psutil.Error):
                own, *others = (p.memory_info().rss for p in (whole, *whole.children(True)))
                driver, worker = max(driver, own), max([worker, *others])
                together = max(together, own + sum(others))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode() or process.returncode)
    return Usage(time.perf_counter() - started, driver, worker, together)


def run_command(
    corpus: Path, output: Path, until: str, *options: Any, **settings: Any
) -> list[Any]:
    changes = {"tasks": "rank", **{key.replace("__", "."): v for key, v in settings.items()}}
    arguments = ["--corpus", corpus, "-o", output, "--until", until, *options]
    arguments += [f"--set={key}={value}" for key, value in changes.items()]
    return [sys.executable, "-m", "distcomp", "run", *arguments]


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")


def afresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def stage_seconds(run: Path) -> dict[str, float]:
    return json.loads((run / "distcomp-run.json").read_text())["timings"]


def artefact(run: Path, name: str) -> Any:
    return RunContents(run).artefacts[name]


@dataclass
class Bench:
    corpus: Path
    folder: Path
    repeats: int
    release: Path | None
    finished: Path | None = None  # a run of the corpus that some parts may ask
    program = (sys.executable, "-m", "distcomp")

    @cached_property
    def gzipped(self) -> Path:
        sources = files_in(self.corpus)
        if all(source.suffix == ".gz" for source in sources):
            return self.corpus
        which = digest([(str(source.absolute()), source.stat().st_mtime_ns) for source in sources])
        (folder := self.folder / f"gzipped-{which}").mkdir(exist_ok=True)
        for source in sources:
            if not (target := folder / f"{source.name}.gz").exists():
                partial = folder / ".partial"
                with fsspec.open(source, compression="infer") as text, partial.open("wb") as packed:
                    gzip = subprocess.Popen(["gzip"], stdin=subprocess.PIPE, stdout=packed)
                    shutil.copyfileobj(text, gzip.stdin)
                    gzip.communicate()
                partial.replace(target)
        return folder

    def run(self, until: str, **settings: Any) -> Path:
        """A run of the corpus that the matrix stages share."""
        watched(run_command(self.gzipped, self.folder / "run", until, **settings))
        return self.folder / "run"

    def reduce(self, *options: str, **settings: Any) -> float:
        """The seconds of that stage, built afresh."""
        folder = RunFolder(run := self.run("weight", **settings))
        for built in folder.artefacts(folder.read().latest, "reduce").values():
            built.discard()
        watched(run_command(self.gzipped, run, "reduce", *options, **settings))
        return stage_seconds(run)["reduce"]
