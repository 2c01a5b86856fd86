"""A billion generated tokens to SVD and NNSE, once, beside the same in commit c314c11."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from generate_corpus import generate

from benchmarks.common import Bench, Result, run_command
from benchmarks.release import beside_release

TOKENS, FILES = 1_000_000_000, 34


def measure(bench: Bench) -> Iterator[Result]:
    corpus = bench.folder / "1000M"
    generate(corpus, TOKENS, FILES)

    def command(output: Path, repeat: int) -> list[Any]:
        return run_command(corpus, output, "reduce", spaces="svd,nnse")

    yield beside_release(bench, "A billion tokens to SVD and NNSE", 0.7, command, 1)
