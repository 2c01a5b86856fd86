"""Add up how often each item occurs, and how it is spread over the documents."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.index.documents import Documents
from distcomp.index.segment import CorpusIndex

_NOT_SHARED = -1
# Each is a sum over the documents that have the item: of its count there, of 1, of the square of
# that count, and of that count times the document's tokens.
_FIGURES = {
    "count": pa.int64(),
    "documents": pa.int64(),
    "squares": pa.float64(),
    "by_length": pa.float64(),
}
_TALLY = pa.schema({"item": pa.large_string(), "shared": pa.int64(), **_FIGURES})


def tally(index: CorpusIndex, items: pa.Array, numbers: Array, documents: Array) -> pa.Table:
    """Count some occurrences in one segment, given the item's number and the document of each.

    A document that is `shared` with another segment has rows of its own, to be counted only once.
    """
    keys = numbers.astype(np.int64)
    keys <<= 32
    keys |= documents
    keys.sort()
    firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    counts, keys = np.diff(firsts, append=len(keys)), keys[firsts]
    numbers, documents = keys >> 32, keys & 0xFFFFFFFF

    is_shared = index.is_shared[documents]
    starts = np.flatnonzero((np.diff(numbers, prepend=-1) != 0) | is_shared | np.roll(is_shared, 1))
    figures = _of_documents(index.documents, documents, counts)
    sums = [np.add.reduceat(figure, starts) for figure in figures]
    shared = np.where(is_shared[starts], documents[starts], _NOT_SHARED)
    return pa.table([items.take(numbers[starts]), shared, *sums], schema=_TALLY)


def summed(index: CorpusIndex, tallies: Iterable[pa.Table]) -> pa.Table:
    """Add up the segments' tallies, into one row for each `item`."""
    whole, settled = _TALLY.empty_table(), 0
    for part in tallies:
        if len(whole) > 2 * settled + len(part):  # seldom enough for the work to stay linear
            whole = _sums(whole)
            settled = len(whole)
        whole = pa.concat_tables([whole, part])
    is_shared = pc.not_equal(whole["shared"], _NOT_SHARED)
    pieces = _sums(whole.filter(is_shared))
    figures = _of_documents(
        index.documents, pieces["shared"].to_numpy(), pieces["count"].to_numpy()
    )
    unshared = np.full(len(pieces), _NOT_SHARED)
    joined = pa.table([pieces["item"], unshared, *figures], schema=_TALLY)
    every = pa.concat_tables([whole.filter(pc.invert(is_shared)), joined])
    return _sums(every).drop_columns("shared")


def _of_documents(documents: Documents, numbers: Array, counts: Array) -> list[Array]:
    """Give the figures of some counts, each of which is that of one item in one document."""
    exact = counts.astype(np.float64)
    return [counts, np.ones_like(counts), exact * exact, exact * documents.tokens[numbers]]


def _sums(table: pa.Table) -> pa.Table:
    """Add up the rows that have the same item and the same `shared`."""
    coded = table["item"].combine_chunks().dictionary_encode()
    keys = coded.indices.to_numpy().astype(np.int64) << 32 | table["shared"].to_numpy() + 1
    distinct, rows = np.unique(keys, return_inverse=True)
    sums = [np.bincount(rows, table[name].to_numpy()) for name in _FIGURES]
    shared = (distinct & 0xFFFFFFFF) - 1
    return pa.table([coded.dictionary.take(distinct >> 32), shared, *sums], schema=_TALLY)
