"""The corpus as content words and their arcs, shuffled by sentence into blocks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from distcomp.core.arcs import ARC_RELATIONS, CLASSES
from distcomp.core.arrays import Array, offsets, ranges
from distcomp.store.artefact import Artefact
from distcomp.store.tables import read_table

_NAMED = len(ARC_RELATIONS)
_BLOCKS_IN_A_SHARE = 8


def _mixed(values: Array) -> Array:
    mixed = values.astype(np.uint64)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(31)
    return mixed


def _hashes(bounds: Array, *columns: Array) -> Array:
    """One for each run of rows. A sentence's own content orders it, however files were cut."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = _mixed(mixed + column.astype(np.uint64) + np.uint64(1))
    sums: Array = np.diff(np.cumsum(np.append(np.uint64(0), mixed), dtype=np.uint64)[bounds])
    return sums


class Ends(NamedTuple):
    """Each arc from both its ends, ordered by the token that looks along it."""

    starts: Array  # for each token
    roles: Array  # of the other word
    others: Array

    def of(self, tokens: Array) -> tuple[Array, Array]:
        """The ends of these tokens, and the place in `tokens` that each belongs to."""
        lengths = np.diff(self.starts)[tokens]
        return ranges(self.starts[tokens], lengths), np.repeat(np.arange(len(tokens)), lengths)


@dataclass
class ArcBlock:
    starts: Array  # of each sentence among the tokens
    senses: Array
    places: Array  # of each token in its whole sentence
    relations: Array
    dependents: Array
    heads: Array

    @cached_property
    def words(self) -> Array:
        return self.senses // len(CLASSES)

    @cached_property
    def ends(self) -> Ends:
        from scipy.sparse import csc_array

        tokens = np.concatenate([self.heads, self.dependents], dtype=np.int32)
        columns = np.arange(len(tokens) + 1, dtype=np.int32)
        # A matrix with a column for each end becomes one of rows by a counting sort.
        shape = len(self.senses), len(tokens)
        order = csc_array((np.ones(len(tokens), bool), tokens, columns), shape).tocsr()
        roles = np.concatenate([2 * self.relations, 2 * self.relations + 1])[order.indices]
        others = np.concatenate([self.dependents, self.heads])[order.indices]
        return Ends(order.indptr.astype(np.int32), roles.astype(np.uint8), others.astype(np.int32))


def sentence_table(starts: Array, senses: Array, arcs: Iterable[Array]) -> pa.Table:
    """A row for each sentence with two content words. A token's sense is -1 if it is none.

    A relation past the named ones is a preposition's, and counts on from them by its word's row.
    """
    relations, dependents, heads = arcs
    kept = senses >= 0
    whole = kept[dependents] & kept[heads]
    before, sentences = offsets(kept), np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    own = sentences[heads[whole]]
    by_token = {"senses": senses[kept].astype(np.int32)}
    by_token["places"] = (np.arange(len(senses)) - starts[sentences])[kept].astype(np.uint16)
    by_arc = {"relations": relations[whole].astype(np.int32)}
    for name, tokens in (("dependents", dependents), ("heads", heads)):
        by_arc[name] = (before[tokens[whole]] - before[starts[own]]).astype(np.uint16)
    arc_starts = offsets(np.bincount(own, minlength=len(starts) - 1))
    columns = {"order": np.zeros(len(starts) - 1, np.uint64)}
    for bounds, lists in ((before[starts], by_token), (arc_starts, by_arc)):
        columns["order"] += _hashes(bounds, *lists.values())
        columns |= {n: pa.ListArray.from_arrays(bounds, values) for n, values in lists.items()}
    return pa.table(columns).filter(np.diff(before[starts]) > 1)


def shuffled(sentences: pa.Table) -> pa.Table:
    """By their hashes, with the copies of a sentence scattered among the others."""
    order = np.argsort(hashes := sentences["order"].to_numpy())
    copies = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    scattered = _mixed(hashes[order] + copies.astype(np.uint64))
    return sentences.take(order[np.argsort(scattered, kind="stable")]).drop_columns("order")


def relation_names(arcs: Artefact) -> list[str]:
    return [*ARC_RELATIONS, *arcs.info["prepositions"]]


def block_shares(arcs: Artefact, most: int | None = None) -> list[range]:
    """The grouping depends on the data alone, so rounding does not depend on the workers."""
    count = -(-arcs.info["parts"] // _BLOCKS_IN_A_SHARE)
    count = min(count, most or count)
    return [range(first, arcs.info["parts"], count) for first in range(count)]


def read_block(arcs: Artefact, number: int) -> ArcBlock:
    table = read_table(arcs / f"block-{number}.parquet")
    lists = {name: table[name].combine_chunks() for name in table.column_names}
    flat = {name: np.array(column.flatten()) for name, column in lists.items()}
    starts = lists["senses"].offsets.to_numpy().astype(np.int64)
    firsts = np.repeat(starts[:-1], np.diff(lists["heads"].offsets.to_numpy()))
    named = np.array(list(arcs.info["prepositions"].values()), int)
    codes = np.full(_NAMED + named.max(initial=0) + 2, _NAMED - 1, np.int32)
    codes[:_NAMED], codes[_NAMED + named] = range(_NAMED), _NAMED + np.arange(len(named))
    relations = codes.take(flat["relations"], mode="clip")
    ends = (firsts + flat[name] for name in ("dependents", "heads"))
    return ArcBlock(starts, flat["senses"], flat["places"], relations, *ends)
