"""A plain run, from gzip files to its report, beside the release's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import Bench, Result
from benchmarks.release import beside_release


def measure(bench: Bench) -> Iterator[Result]:
    def command(output: Path, repeat: int) -> list[Any]:
        return [*bench.program, "run", "--corpus", bench.gzipped, "-o", output]

    yield beside_release(bench, "A plain run", 0.7, command, bench.repeats)
