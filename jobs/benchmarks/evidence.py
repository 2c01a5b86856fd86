"""What the index costs, and how fast it answers, on the corpus and on 300 million made-up tokens.

The words are those of rank 1, 10, 100, 1,000 and 10,000 and the commonest verb, which has the most
arcs. Each time is a median, and the slowest word or pattern is reported.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from generate_corpus import generate

import distcomp
from benchmarks.common import Bench, Result, afresh, artefact, run_command, timed, watched

SKETCH, PAGE = 0.1, 0.2


def _slowest(folder: Path, name: str, allowed: float) -> Iterator[Result]:
    run = distcomp.open(folder)
    vocabulary = run.space().vocabulary
    verb = vocabulary[list(vocabulary.parts_of_speech).index("v")]
    words = [f"={key}" for key in (*(vocabulary[10**n - 1] for n in range(5)), verb)]
    phrases = map(run.space().phrase_text, (0, 100, 10_000))
    texts = [*words, *phrases, f"={verb} *", " ".join(vocabulary[:2][::-1])]
    orders = ("corpus", "best", "random")
    asked = {
        ("A warm sketch", SKETCH): {word: partial(run.sketch, word) for word in words},
        ("A concordance's first page", PAGE): {
            f"{text}, {order}": partial(run.concordance, text, order=order)
            for text in texts
            for order in orders
        },
    }
    for (title, limit), calls in asked.items():
        times = {what: median(timed(call)[0] for _ in range(3)) for what, call in calls.items()}
        yield Result(
            f"{title}, {name}", max(times.values()), "the limit", limit * allowed, 1, True, times
        )


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def measure(bench: Bench) -> Iterator[Result]:
    output, tasks = bench.folder / "indexed", "turney2012,ml2008,ml2010,rank"
    times = []
    for is_indexed in (False, True) * bench.repeats:
        command = run_command(
            bench.gzipped, afresh(output), "report", index=is_indexed, tasks=tasks
        )
        times.append(watched(command).seconds)
    own = _size(artefact(output, "index").folder.path)
    details = {"share_of_folder": (share := own / (_size(output) - own)), "each": times}
    indexed, without = median(times[1::2]), median(times[::2])
    yield Result("A plain run", indexed, "no index", without, 1.1, share <= 0.3, details)
    yield from _slowest(output, "on the corpus", 1)
    generate(large := bench.folder / "300M", 300_000_000, 80)
    quick = {"svd__dimensions": 50, "vocabulary__contexts": 1_000, "models": "add"}
    watched(run_command(large, output := bench.folder / "indexed-300M", "train", **quick))
    yield from _slowest(output, "at 300 million tokens", 2)
