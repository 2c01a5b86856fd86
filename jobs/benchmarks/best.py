"""The preset `best` beside the release's. Each repeat has another seed, to show what that moves."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import Bench, Result
from benchmarks.release import beside_release


def measure(bench: Bench) -> Iterator[Result]:
    def command(output: Path, repeat: int) -> list[Any]:
        arguments = ["--corpus", bench.gzipped, "-o", output, f"--set=seed={repeat}"]
        return [*bench.program, "run", "best", *arguments]

    yield beside_release(bench, "run best", 0.6, command, bench.repeats)
