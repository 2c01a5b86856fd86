"""The preset `best` on generated text, and on ten times as much."""

from collections.abc import Iterator

from generate_corpus import generate

from benchmarks.common import Bench, Result, afresh, run_command, stage_seconds, watched

TOKENS, FILES, MEMORY = 30_000_000, 8, 12e9


def measure(bench: Bench) -> Iterator[Result]:
    output, details = bench.folder / "best", {}
    for name, times in (("30M", 1), ("300M", 10)):
        generate(corpus := bench.folder / name, times * TOKENS, times * FILES)
        usage = watched(run_command(corpus, afresh(output), "report", "best"))
        details[name] = {**usage._asdict(), "stages": stage_seconds(output)}
    fits, once = usage.together <= MEMORY, details["30M"]["seconds"]
    yield Result("best on ten times the text", usage.seconds, "once", once, 11, fits, details)
