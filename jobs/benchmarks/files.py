"""The same tokens in 10,000 files and in 100, as far as the counts."""

from collections.abc import Iterator
from statistics import median

from generate_corpus import generate

from benchmarks.common import Bench, Result, afresh, run_command, watched

TOKENS, DRIVER_LIMIT = 2_000_000, 1e9


def measure(bench: Bench) -> Iterator[Result]:
    times = []
    for files in (100, 10_000):
        generate(corpus := bench.folder / f"{files}-files", TOKENS, files)
        commands = (
            run_command(corpus, afresh(bench.folder / "counted"), "count")
            for _ in range(bench.repeats)
        )
        usages = list(map(watched, commands))
        times.append(median(usage.seconds for usage in usages))
    fits = usages[0].driver < DRIVER_LIMIT
    yield Result("10,000 files", times[1], "100 files", times[0], 2, fits, usages[0]._asdict())
