"""`distcomp demo` beside the release's, as after installing: with no kernel compiled."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import Bench, Result
from benchmarks.release import beside_release


def measure(bench: Bench) -> Iterator[Result]:
    def command(output: Path, repeat: int) -> list[Any]:
        return [*bench.program, "demo", "-o", output]

    yield beside_release(bench, "The first demo", 0.5, command, bench.repeats, is_cold=True)
