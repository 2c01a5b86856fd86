"""What queries need of the text: how each word is written and used, and example sentences."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array, offsets, ranges
from distcomp.core.vocabulary import PREPOSITION
from distcomp.counting.coding import CodedShard
from distcomp.counting.vocabulary import summed, word_hashes
from distcomp.grammar.operators import find_operators
from distcomp.grammar.relations import Occurrences
from distcomp.grammar.spacing import quote
from distcomp.store.shard import Shard
from distcomp.store.writing import Writing

_SHORTEST, _LONGEST = 12, 28  # tokens of a sentence that makes a good example
_AROUND = 25  # tokens kept on each side of the phrase
_MIX = np.uint64(0x9E3779B97F4A7C15)
_STEM, _USUAL_ENDING = 3, 0.01


def count_forms(
    coded: CodedShard, entry_rows: Array, found: Occurrences, relations: Sequence[str]
) -> pa.Table:
    """For each spelling of a word, its count, and how often it has each role in a parse."""
    lexicon, entries = coded.lexicon, coded.shard.words[found.dependents]
    letters = pc.if_else(lexicon.is_of(["be"]), "x", lexicon.letters)
    if lexicon.annotation.tagset is None:
        letters = pa.repeat("", len(letters))
    columns = {
        "form": lexicon.spellings(coded.style),
        "row": entry_rows,
        "pos": pc.if_else(lexicon.is_of(["preposition"]), PREPOSITION, letters),
        "count": lexicon.table["count"].cast(pa.int64()),
    }
    for number, name in enumerate(relations):
        own = entries[found.relations == number]
        columns[f"dependent/{name}"] = np.bincount(own, minlength=len(entry_rows))
    for name, is_marked in find_operators(coded.shard, lexicon).items():
        columns[name] = np.bincount(coded.shard.words[is_marked], minlength=len(entry_rows))
    return pa.table(columns).filter((entry_rows >= 0) & (columns["count"].to_numpy() > 0))


def add_forms(tables: Iterable[pa.Table]) -> pa.Table:
    return summed(tables, ["form", "row", "pos"])


def usual_endings(
    forms: Iterable[str], lemmas: Iterable[str], share: float = _USUAL_ENDING
) -> list[tuple[str, str]]:
    """How forms turn into their lemmas, such as ies → y. The commonest come first."""
    endings: Counter[tuple[str, str]] = Counter()
    for form, lemma in zip(forms, lemmas, strict=True):
        if _STEM <= (stem := len(os.path.commonprefix([form, lemma]))) < len(form):  # noqa: RUF071
            endings[form[stem:], lemma[stem:]] += 1
    least = max(2, share * endings.total())
    return [ending for ending, count in endings.most_common() if count >= least]


def sentence_hashes(shard: Shard) -> Array:
    """Of their words, so that a choice by them does not depend on how files were cut."""
    forms = pc.binary_join_element_wise(shard.lexicon["form"], ".", "")
    mixed = word_hashes(forms).astype(np.uint64) * _MIX
    mixed = (mixed ^ mixed >> np.uint64(29)) * _MIX
    hashes: Array = np.add.reduceat(mixed.take(shard.words), shard.starts[:-1])
    return hashes


def length_faults(lengths: Array) -> Array:
    faults: Array = np.maximum(_SHORTEST - lengths, 0) + np.maximum(lengths - _LONGEST, 0) // 2
    return faults


def rate_occurrences(shard: Shard, first: Array, second: Array) -> Array:
    """Lower is better. Ties break by a hash of the sentence."""
    sentences = np.searchsorted(shard.starts, first, "right") - 1
    hashes, lengths = sentence_hashes(shard)[sentences], np.diff(shard.starts)[sentences]
    faults = length_faults(lengths) + 2 * np.abs(first - second)
    ratings: Array = faults.astype(np.int64) << 40 | (hashes >> np.uint64(24)).astype(np.int64)
    return ratings


def best_occurrences(occurrences: Array, most: int) -> Array:
    """Of columns that begin with a phrase's row and a rating, the best for each phrase."""
    ordered = occurrences[:, np.lexsort(occurrences[1::-1])]
    ordered = ordered[:, np.diff(ordered[:2], prepend=-1).any(axis=0)]  # repeated sentences
    places = np.arange(ordered.shape[1]) - np.searchsorted(ordered[0], ordered[0])
    return ordered[:, places < most]


def sentences_around(
    shard: Shard, writing: Writing, first: Array, second: Array
) -> dict[str, pa.Array]:
    """The text around each pair of tokens, and where in it each of the two starts and stops."""
    left, right = np.minimum(first, second), np.maximum(first, second)
    sentences = np.searchsorted(shard.starts, left, "right") - 1
    starts = np.maximum(shard.starts[sentences], left - _AROUND)
    while (is_cut := writing.continues_multiword(starts)).any():
        starts[is_cut] -= 1
    lengths = np.minimum(shard.starts[sentences + 1], right + _AROUND + 1) - starts
    bounds, tokens = offsets(lengths), ranges(starts, lengths)
    forms = shard.lexicon["form"].combine_chunks().take(shard.words[tokens])
    marks = writing.of(tokens)
    quotes = quote(pc.coalesce(marks["written"], forms), marks["after"], bounds)
    columns = {"sentence": quotes.sentences}
    for name, words in (("first", left), ("second", right)):
        places = bounds[:-1] + words - starts
        columns[f"{name}_start"] = quotes.starts[places]
        columns[f"{name}_stop"] = quotes.stops[places]
    return columns
