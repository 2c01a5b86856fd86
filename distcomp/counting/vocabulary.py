"""Word frequencies, and the choice of rows and columns from them."""

from bisect import bisect
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.vocabulary import KeyStyle
from distcomp.grammar.lexicon import Lexicon, is_word

# The sizes of corpus, in tokens, at which the least count rises; and that count.
_SIZES = (10**4, 10**5, 10**6, 10**7, 10**8, 10**9)
_MIN_COUNTS = {"auto": (2, 2, 5, 10, 20, 50, 100), "low": (1, 2, 2, 3, 5, 12, 25)}
_BY_FREQUENCY = [("count", "descending"), ("key", "ascending")]


def min_count(setting: int | str, tokens: float) -> int:
    return _MIN_COUNTS[setting][bisect(_SIZES, tokens)] if isinstance(setting, str) else setting


def summed(tables: Iterable[pa.Table], by: Sequence[str]) -> pa.Table:
    """Add up the other columns of rows that agree in the columns `by`."""
    table = pa.concat_tables(tables)
    counts = [name for name in table.column_names if name not in by]
    sums = table.group_by(list(by), use_threads=False).aggregate([(n, "sum") for n in counts])
    return sums.rename_columns({f"{name}_sum": name for name in counts})


def census(lexicons: Iterable[Lexicon], style: KeyStyle) -> pa.Table:
    """The count of each word, apart for each part of speech."""
    tables = (
        pa.table(
            [
                lex.plain_keys(style),
                lex.letters,
                own := lex.table["count"],
                own.to_numpy() * lex.is_of(["name"]),
            ],
            ["word", "pos", "count", "names"],
        )
        for lex in lexicons
    )
    table = summed(tables, ["word", "pos"])
    return table.filter(is_word(table["word"].combine_chunks()) & (table["count"].to_numpy() > 0))


def word_hashes(words: pa.ChunkedArray) -> Array:
    """Enough of a hash to share words out evenly: the sum of their bytes."""
    array = words.combine_chunks()
    if not len(array):
        return np.zeros(0, np.int64)
    ends = np.frombuffer(array.buffers()[1], np.int32)[array.offset :][: len(array) + 1]
    data = np.frombuffer(array.buffers()[2], np.uint8)[: ends[-1]]
    return np.add.reduceat(data, ends[:-1], dtype=np.int64)


def frequent_words(
    parts: Iterable[pa.Table], style: KeyStyle, min_count: int, wanted: Collection[str]
) -> pa.Table:
    """Keys that reach `min_count` or are wanted, each with its commonest part of speech."""
    table = summed(parts, ["word", "pos"]).sort_by([("count", "descending"), ("pos", "ascending")])
    if not style.tagged:
        grouped = table.group_by("word", use_threads=False)
        table = grouped.aggregate([("count", "sum"), ("names", "sum"), ("pos", "first")])
        table = table.rename_columns(
            {"count_sum": "count", "names_sum": "names", "pos_first": "pos"}
        )
    words = table["word"]
    keys = pc.binary_join_element_wise(words, table["pos"], "-") if style.tagged else words
    listed = pa.array(sorted({style.normalise(word) for word in wanted}), pa.string())
    is_wanted = pc.or_(pc.is_in(words, listed), pc.is_in(keys, listed))
    columns = {"key": keys, **{n: table[n] for n in ("count", "pos", "names")}, "wanted": is_wanted}
    return pa.table(columns).filter(pc.or_(is_wanted, pc.greater_equal(table["count"], min_count)))


def by_frequency(table: pa.Table) -> pa.Table:
    return table.sort_by(_BY_FREQUENCY)


def choose_rows(words: pa.Table, limit: int, sample_seed: int | None = None) -> pa.Table:
    """Every wanted word, and up to `limit` the most frequent others, or a sample of them."""
    keep = words["wanted"].to_numpy().copy()
    others = np.flatnonzero(~keep)
    if sample_seed is not None:
        others = np.random.default_rng(sample_seed).permutation(others)
    keep[others[: max(0, limit - keep.sum())]] = True
    return words.filter(keep).drop_columns("wanted")


def choose_contexts(candidates: pa.Array, cooccurrences: Array, limit: int) -> pa.Table:
    return by_frequency(pa.table({"key": candidates, "count": cooccurrences})).slice(0, limit)
