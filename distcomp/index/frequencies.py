"""Count words, sequences and what a pattern matched, with the documents that have each.

One segment is read at a time. A sequence is known by a 64-bit hash of its words until it is
spelt out, so that segments need no common numbering.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, offsets, ranges
from distcomp.core.vocabulary import KeyStyle
from distcomp.index.conditions import Accepted
from distcomp.index.documents import Selection
from distcomp.index.matches import Matches, Pattern
from distcomp.index.matching import Hits
from distcomp.index.segment import CorpusIndex, Segment
from distcomp.index.sequences import positions_of

_FIRST_KEPT = 20_000  # of each segment's commonest sequences, which nearly always hold the best
_SEGMENTS_KEPT = 4  # with their spellings, which a list for each of many groups asks for again
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NOT_SHARED = -1
_TALLY = pa.schema(
    {"item": pa.large_string()} | dict.fromkeys(("shared", "count", "documents"), pa.int64())
)


class Unit(NamedTuple):
    """What a token is counted as."""

    is_lemma: bool  # or else its form
    style: KeyStyle


class Sequences(NamedTuple):
    """Words in a row, which cross no punctuation and no end of a sentence."""

    unit: Unit
    length: int
    part_of_speech: str | None  # that each of them has, from CLASSES


class _Windows(NamedTuple):
    """The sequences of one segment."""

    spellings: pa.Array  # of each code
    starts: Array
    hashes: Array


@dataclass(frozen=True)
class CountedAs:
    """The occurrences behind one row: of a pattern's table, or without one of a list."""

    item: str
    sequences: Sequences  # with a pattern, only its unit matters
    pattern: Pattern | None

    def search(self, segment: Segment) -> Matches:
        spellings = _spellings(segment, self.sequences.unit)
        matches = self.pattern.search(segment) if self.pattern else self._alike(segment, spellings)
        if not len(matches):
            return matches
        bounds, tokens = matches.tokens()
        items = _joined(spellings.take(segment.stream.codes.take(tokens)), bounds)
        return matches.take(pc.equal(items, self.item).to_numpy(zero_copy_only=False))

    def known_count(self, segment: Segment) -> int | None:
        return None

    def _alike(self, segment: Segment, spellings: pa.Array) -> Matches:
        """Find the sequences that begin as the item does. A word itself may hold a space."""
        parts, stream = self.item.split(" "), segment.stream
        beginnings = pa.array([" ".join(parts[: size + 1]) for size in range(len(parts))])
        is_counted = _is_counted(segment, self.sequences)
        may_begin = is_counted & pc.is_in(spellings, beginnings).to_numpy(zero_copy_only=False)
        starts = positions_of(segment, Accepted.of_entries(segment.entries, may_begin))
        for step in range(1, self.sequences.length):
            starts = starts[~stream.is_first[starts + step]]
            starts = starts[is_counted[stream.codes.take(starts + step)]]
        return Matches.of_stretches(starts, starts + self.sequences.length)


def commonest(
    index: CorpusIndex, sequences: Sequences, k: int, within: Selection | None = None
) -> pa.Table:
    """List the `item`, `count` and `documents` of the k commonest sequences, or with 0 of all."""
    candidates = pa.array(_candidates(index, sequences, k, within)) if k else None

    def tallies() -> Iterator[pa.Table]:
        for segment in index.segments:
            spellings, starts, hashes = _windows(segment, sequences, within)
            if candidates is not None:
                is_wanted = pc.is_in(hashes, candidates).to_numpy(zero_copy_only=False)
                starts, hashes = starts[is_wanted], hashes[is_wanted]
            tally = _tally(segment, pa.array(hashes), starts)
            tokens = tally["start"].to_numpy()[:, None] + np.arange(sequences.length)
            bounds = np.arange(len(tally) + 1) * sequences.length
            items = _joined(spellings.take(segment.stream.codes.take(tokens.ravel())), bounds)
            yield tally.set_column(0, "item", items)

    return _ranked(tallies(), k)


def matched(index: CorpusIndex, patterns: Iterable[Hits], unit: Unit, k: int) -> pa.Table:
    """List what the hits' words are, in the order of the text, as `commonest` lists sequences."""

    def tallies() -> Iterator[pa.Table]:
        for number, segment in enumerate(index.segments):
            tokens, bounds = _distinct_matches([hits.of_segment(number) for hits in patterns])
            if len(tokens):
                words = _spellings(segment, unit).take(segment.stream.codes.take(tokens))
                yield _tally(segment, _joined(words, bounds), tokens[bounds[:-1]])

    return _ranked(tallies(), k)


def _distinct_matches(of_patterns: list[Matches]) -> tuple[Array, Array]:
    """Return the tokens that some patterns matched, and each match's bounds among them.

    What an earlier pattern has matched is not counted again.
    """
    tokens, sizes = [], []
    earlier = np.zeros(0, np.uint64)
    for matches in filter(len, of_patterns):
        bounds, positions = matches.tokens()
        scrambled = positions.astype(np.uint64) + np.uint64(1)
        _mix(scrambled, np.uint64(0))
        hashes = np.add.reduceat(scrambled * scrambled, bounds[:-1])  # of each set of tokens
        new = np.flatnonzero(~np.isin(hashes, earlier))
        earlier = np.append(earlier, hashes)
        sizes.append(matches.sizes[new])
        tokens.append(positions[ranges(bounds[new], sizes[-1])])
    none = np.zeros(0, np.int64)
    return np.concatenate([none, *tokens]), offsets(np.concatenate([none, *sizes]))


@lru_cache(_SEGMENTS_KEPT)
def _spellings(segment: Segment, unit: Unit) -> pa.Array:
    """Spell each code of a segment. Punctuation has no lemma but its form."""
    text, entries = segment.text, segment.entries
    forms = entries.column("lc" if unit.style.lowercase else "word")
    if not unit.is_lemma:
        return forms
    if unit.style.key == "form":
        lemmas = entries.column("lemma")
        return pc.utf8_lower(lemmas) if unit.style.lowercase else lemmas
    keys = pa.concat_arrays([pa.array(segment.index.vocabulary.keys, pa.string()), segment.rare])
    if unit.style.tagged:
        keys = pc.utf8_slice_codeunits(keys, 0, -len("-n"))
    return pc.coalesce(keys.take(pa.array(text.ids, mask=text.ids < 0)), forms)


def _mix(hashes: Array, following: Array | np.uint64) -> None:
    hashes *= _MIXER
    hashes ^= hashes >> np.uint64(29)
    hashes += following


def _is_counted(segment: Segment, sequences: Sequences) -> Array:
    """Flag the codes that a sequence may hold."""
    is_counted = segment.text.ids >= 0
    if sequences.part_of_speech:
        is_counted &= segment.text.classes == CLASSES.index(sequences.part_of_speech)
    return is_counted


@lru_cache(_SEGMENTS_KEPT)
def _hashes(segment: Segment, unit: Unit) -> Array:
    encoded = _spellings(segment, unit).cast(pa.binary()).to_pylist()
    return np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(encoded))


def _windows(segment: Segment, sequences: Sequences, within: Selection | None) -> _Windows:
    stream = segment.stream
    if within is None:
        positions, codes = None, stream.codes.whole()
        is_first = stream.is_first
    else:  # whole sentences, so they can be counted as if they stood side by side
        positions = ranges(*segment.stretches_in(within))
        codes = stream.codes.take(positions)
        is_first = np.append(stream.is_first[positions], True)
    is_word = _is_counted(segment, sequences).take(codes)
    goes_on = np.append(is_word, False) & ~is_first  # whether a token may follow another
    starts = np.flatnonzero(is_word)
    for step in range(1, sequences.length):
        starts = starts[goes_on[starts + step]]
    of_codes = _hashes(segment, sequences.unit)
    hashes = of_codes.take(codes[starts])
    for step in range(1, sequences.length):
        _mix(hashes, of_codes.take(codes[starts + step]))
    starts = starts if positions is None else positions[starts]
    return _Windows(_spellings(segment, sequences.unit), starts, hashes)


def _candidates(
    index: CorpusIndex, sequences: Sequences, k: int, within: Selection | None
) -> Array:
    """Find some hashes, among which those of the k commonest sequences are certain to be.

    Each segment reports only its commonest. No sequence can have more unreported occurrences than
    the sum of the highest counts that were held back. If that leaves doubt, they report more.
    """
    kept = max(_FIRST_KEPT, 2 * k)
    while True:
        reported, counts, unreported = [], [], 0
        for segment in index.segments:
            hashes, times = np.unique(
                _windows(segment, sequences, within).hashes, return_counts=True
            )
            held_back = int(np.partition(times, -kept - 1)[-kept - 1]) if len(times) > kept else 0
            reported.append(hashes[times > held_back])
            counts.append(times[times > held_back])
            unreported += held_back
        hashes, places = np.unique(np.concatenate(reported), return_inverse=True)
        least = np.bincount(places, np.concatenate(counts))
        bar = np.partition(least, -k)[-k] if len(least) >= k else 0
        if bar > unreported or not unreported:
            return np.asarray(hashes[least + unreported >= bar])
        kept *= 16


def _joined(words: pa.Array, bounds: Array) -> pa.Array:
    lists = pa.LargeListArray.from_arrays(bounds, words.cast(pa.large_string()))
    return pc.binary_join(lists, pa.scalar(" ", pa.large_string()))


def _tally(segment: Segment, items: pa.Array, starts: Array) -> pa.Table:
    """Give each item its count, its number of documents and one position.

    A document that is `shared` with another segment has rows of its own, to be counted only once.
    """
    documents = segment.documents_at(starts)
    shared = np.where(segment.index.is_shared[documents], documents, _NOT_SHARED)
    table = pa.table({"item": items, "shared": shared, "start": starts, "document": documents})
    figures = {
        "count": ("start", "count"),
        "documents": ("document", "count_distinct"),
        "start": ("start", "min"),
    }
    return _grouped(table, ["item", "shared"], figures)


def _grouped(table: pa.Table, keys: list[str], figures: dict[str, tuple[str, str]]) -> pa.Table:
    grouped = table.group_by(keys, use_threads=False).aggregate(list(figures.values()))
    columns = {name: grouped["_".join(figure)] for name, figure in figures.items()}
    return pa.table({key: grouped[key] for key in keys} | columns)


def _ranked(tallies: Iterable[pa.Table], k: int) -> pa.Table:
    """Add up the segments' tallies. Items of equal counts are in the order of their spelling."""
    sums = {"count": ("count", "sum"), "documents": ("documents", "sum")}
    whole = _TALLY.empty_table()
    for tally in tallies:
        both = pa.concat_tables([whole, tally.select(_TALLY.names)])
        whole = _grouped(both, ["item", "shared"], sums)
    documents = pc.if_else(pc.equal(whole["shared"], _NOT_SHARED), whole["documents"], 1)
    totals = _grouped(whole.set_column(3, "documents", documents), ["item"], sums)
    ranked = totals.sort_by([("count", "descending"), ("item", "ascending")])
    return ranked.slice(0, min(k or len(ranked), len(ranked)))
