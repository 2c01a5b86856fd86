"""How long the comparisons of two sets of documents take, on a random half against the other.

`keywords` and a word's `change` are timed as the first question to an open run, and again. The
words are the content words of rank 1, 10, 100, 1,000 and 10,000, and the slowest is reported. The
scan of the vocabulary is a command of its own, whose memory includes that of its workers.
"""

import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from score_change import random_half

import distcomp
from benchmarks.common import Bench, Result, timed, watched

KEYWORDS, WORD, SCAN = 2.0, 1.0, 120.0  # seconds
SCAN_MEMORY = 4e9
RANKS = (1, 10, 100, 1_000, 10_000)


def measure(bench: Bench) -> Iterator[Result]:
    folder = bench.finished or bench.run("train")
    half = random_half(run := distcomp.open(folder), seed=0)
    vocabulary = run.space().vocabulary
    classes = zip(vocabulary, vocabulary.parts_of_speech, strict=True)
    content = [key for key, pos in classes if pos in ("n", "v", "j", "r")]
    words = [f"={content[rank - 1]}" for rank in RANKS if rank <= len(content)]

    def times_of(question: str, *arguments: str) -> list[float]:
        first, again = [], []
        for _ in range(bench.repeats):
            opened = distcomp.open(folder)
            opened.documents(1, where=half)  # a list of thousands of ids is slow to look up
            ask = partial(getattr(opened, question), *arguments, where=half)
            first.append(timed(ask)[0])
            again.append(timed(ask)[0])
        return [median(first), median(again)]

    of_words = {word: times_of("change", word) for word in words}
    for place, when in enumerate(("first", "again")):
        slowest = max(times[place] for times in of_words.values())
        yield Result(f"One word's change, {when}", slowest, "the limit", WORD, 1, True, of_words)
    for when, seconds in zip(("first", "again"), times_of("keywords"), strict=True):
        yield Result(f"Keywords, {when}", seconds, "the limit", KEYWORDS, 1)

    command = [sys.executable, "-m", "distcomp", "change", folder, "--where", half]
    usages = [watched(command) for _ in range(bench.repeats)]
    seconds, memory = median(u.seconds for u in usages), max(u.together for u in usages)
    details = {"memory": memory}
    yield Result(
        "Every word's change", seconds, "the limit", SCAN, 1, memory < SCAN_MEMORY, details
    )
