"""What the index costs, and how fast it answers, on the corpus and on 300 million made-up tokens.

The words are those of rank 1, 10, 100, 1,000 and 10,000 and the commonest verb, which has the most
arcs. Each time is a median, and the slowest word or pattern is reported.

Patterns are timed beside DuckDB, whose counts must be the same. It has all the tokens in memory
beforehand, and gives only the first 20 positions, where distcomp also quotes their sentences.
A pattern is timed twice: as the first that needs the text in an open run, and asked again.

Given a finished run, this part builds nothing. It then leaves out the cost of the index and the
made-up tokens, and reaches 300 million tokens only by repeating that run's segments.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from generate_corpus import generate

import distcomp
from benchmarks.common import Bench, Result, afresh, artefact, run_command, timed, watched
from benchmarks.duckdb_peer import TokenTable
from distcomp.index.collocations import store_collocations
from distcomp.index.segment import Segment
from distcomp.pipeline.steps.index import COMMON_FROM
from distcomp.store.location import Location

SKETCH, PAGE, TAGS_ALONE, LARGE_SKETCH = 0.1, 0.2, 2.0, 0.3  # seconds
LARGE = 300_000_000  # tokens
RANKS = (1, 10, 100, 1_000, 10_000)


class Search(NamedTuple):
    """One question, as distcomp and as DuckDB take it."""

    pattern: str
    tokens: list[tuple[str, str]]  # the column and the value of each
    exact: bool = False

    @classmethod
    def of_words(cls, text: str, exact: bool) -> "Search":
        return cls(text, [("lc", word) for word in text.split()], exact)

    @classmethod
    def of_cql(cls, *tokens: tuple[str, str]) -> "Search":
        return cls(" ".join(f'[{column}="{value}"]' for column, value in tokens), list(tokens))

    def total(self, run: distcomp.Run) -> int:
        return run.concordance(self.pattern, exact=self.exact).total


def _at_ranks(ranked: list[str]) -> list[str]:
    return [ranked[rank - 1] for rank in RANKS if rank <= len(ranked)]


def _opened(folder: Path) -> distcomp.Run:
    """Open a run and ask for its rarest words, which loads its tables but hardly any text."""
    run = distcomp.open(folder)
    rarest = [key for key in run.space().vocabulary.keys if key.isalpha()][-2:]
    for pattern in (" ".join(rarest), f"{rarest[0]} *"):
        run.concordance(pattern)
    return run


def _beside_duckdb(folder: Path, repeats: int) -> Iterator[Result]:
    table = TokenTable(distcomp.open(folder).contents.index)
    words, pairs = _at_ranks(table.commonest(1)), _at_ranks(table.commonest(2))
    adjective, noun, preposition = (("pos", tag) for tag in ("ADJ", "NOUN", "ADP"))
    exact = [Search.of_words(text, True) for text in words + pairs]
    in_any_form = [Search.of_words(text, False) for text in words + pairs]
    one_word = [Search.of_cql(("lc", word), adjective, noun) for word in words]
    tags = [Search.of_cql(adjective, noun), Search.of_cql(noun, preposition, adjective, noun)]
    kinds = {
        "Typed words, exact": (exact, PAGE),
        "Typed words in any form": (in_any_form, PAGE),
        "A pattern with one given word": (one_word, PAGE),
        "A pattern of tags alone": (tags, TAGS_ALONE),
    }
    run = _opened(folder)
    for kind, (searches, limit) in kinds.items():
        rows = {search.pattern: _compared(run, table, search, repeats) for search in searches}
        if searches is in_any_form:  # DuckDB finds only the forms that were typed
            agrees = all(row["count"] >= row["peer_count"] for row in rows.values())
        else:
            agrees = all(row["count"] == row["peer_count"] for row in rows.values())
        peer = max(row["peer"] for row in rows.values())
        for when in ("first", "again"):
            seconds = max(row[when] for row in rows.values())
            yield Result(f"{kind}, {when}", seconds, "DuckDB", peer, limit / peer, agrees, rows)


def _compared(run: distcomp.Run, table: TokenTable, search: Search, repeats: int) -> dict:
    index, first, again, peer = run.contents.index, [], [], []
    for _ in range(repeats):
        index.streams.cache_clear()
        for segment in index.segments:
            segment.entries.forget()
        first.append(timed(search.total, run)[0])
        seconds, count = timed(search.total, run)
        again.append(seconds)
        seconds, (peer_count, _) = timed(table.search, search.tokens, search.exact)
        peer.append(seconds)
    times = {"first": first, "again": again, "peer": peer}
    medians = {name: round(median(each), 4) for name, each in times.items()}
    return {**medians, "count": count, "peer_count": peer_count}


def _repeated_sketches(folder: Path, scratch: Path, repeats: int) -> Result:
    """Sketch the commonest verb, and the commonest that is too rare to have stored counts.

    Repeated text has no more distinct collocates, so a real corpus of that size takes longer.
    """
    run = distcomp.open(folder)
    index, vocabulary = run.contents.index, run.space().vocabulary
    copies = round(LARGE / sum(segment.stream.length for segment in index.segments)) or 1
    tokens = sum(segment.tokens[: len(vocabulary)].astype(int) for segment in index.segments)
    is_common = copies * (tokens + index.arcs) >= COMMON_FROM
    is_verb = np.array(vocabulary.parts_of_speech) == "v"
    rows = [int(is_verb.argmax()), int((is_verb & ~is_common).argmax())]

    large_run = distcomp.open(folder)
    large = large_run.contents.index
    large.segments = [
        Segment(large, each.place, each.start, each.length) for each in index.segments * copies
    ]
    large.artefact = Location.given(afresh(scratch))  # the run itself is not written to
    large.info = {**large.info, "common": [row for row in rows if is_common[row]]}
    for row in large.info["common"]:
        store_collocations(large, row)

    times, agrees = {}, True
    for word in (f"={vocabulary[row]}" for row in rows):
        once, repeated = (each.sketch(word, min_count=1)[0] for each in (run, large_run))
        agrees &= repeated.total == copies * once.total
        times[word] = median(timed(large_run.sketch, word)[0] for _ in range(repeats))
    name = f"A verb's sketch, with the corpus repeated {copies} times"
    return Result(name, max(times.values()), "the limit", LARGE_SKETCH, 1, agrees, times)


def _slowest(folder: Path, name: str, allowed: float) -> Iterator[Result]:
    run = distcomp.open(folder)
    vocabulary = run.space().vocabulary
    verb = vocabulary[list(vocabulary.parts_of_speech).index("v")]
    words = [f"={key}" for key in (*(vocabulary[rank - 1] for rank in RANKS), verb)]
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


def _questions(bench: Bench, run: Path) -> Iterator[Result]:
    yield from _slowest(run, "on the corpus", 1)
    yield from _beside_duckdb(run, bench.repeats)
    yield _repeated_sketches(run, bench.folder / "repeated", bench.repeats)


def measure(bench: Bench) -> Iterator[Result]:
    if bench.finished:
        yield from _questions(bench, bench.finished)
        return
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
    yield from _questions(bench, output)
    generate(large := bench.folder / "300M", LARGE, 80)
    quick = {"svd__dimensions": 50, "vocabulary__contexts": 1_000, "models": "add"}
    watched(run_command(large, output := bench.folder / "indexed-300M", "train", **quick))
    yield from _slowest(output, "at 300 million tokens", 2)
