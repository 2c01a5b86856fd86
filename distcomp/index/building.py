"""Index some consecutive shards as one segment, which needs no other."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, offsets
from distcomp.core.phrase import Relation
from distcomp.core.vocabulary import KeyStyle
from distcomp.counting.coding import CodedShard, Index, StoredShard
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.schemes import Annotation
from distcomp.index import kernels
from distcomp.index.arc_typing import ArcTyper
from distcomp.index.attributes import LabelNumbers, attributes_of
from distcomp.index.good_examples import rate_sentences
from distcomp.index.layout import HITS, TEXT
from distcomp.store.dense import write_arrays
from distcomp.store.location import Location
from distcomp.store.pages import write_pages
from distcomp.store.tables import write_table
from distcomp.store.writing import Writing

# Tokens that differ in any of these have different codes.
_SPELLING = ["form", *Writing._fields, "lemma", "tag", "pos"]


class _Read(NamedTuple):
    entries: pa.Table
    words: Array
    arcs: Array  # rows of types, dependents and heads
    lengths: Array
    ratings: Array
    labels: Array


def build_segment(
    place: Location,
    parts: Sequence[StoredShard],
    words: Index,
    style: KeyStyle,
    relations: Mapping[str, Relation],
) -> None:
    """The file `words` comes last, and says that the others are there."""
    typer = ArcTyper(list(relations.values()))
    label_numbers = LabelNumbers()
    shards = [_read(part, style, words, typer, label_numbers) for part in parts]
    entries = pa.concat_tables(shard.entries for shard in shards).combine_chunks()
    ids, rare, hashes = _number_words(entries, len(words))
    codes, forms = _number_forms(entries, ids)
    firsts = offsets(np.array([len(shard.entries) for shard in shards]))
    tokens = [shard.words + first for shard, first in zip(shards, firsts.tolist(), strict=False)]
    text = np.concatenate([codes.take(own) for own in tokens])
    frames = {"text": write_pages(place / "text.pages", TEXT, text[:, None])}
    tokens = [ids.take(own) for own in tokens]
    totals = np.zeros((len(words) + len(rare) + 1, 3), np.int32)
    for shard, own in zip(shards, tokens, strict=True):
        kernels.tally(own, shard.arcs, totals)
    cursors, first = offsets(totals[:-1, 2]), 0
    hits = np.empty((cursors[-1], HITS.columns), np.uint32)
    for shard, own in zip(shards, tokens, strict=True):
        kernels.scatter(own, shard.arcs, first, cursors, hits)
        first += len(own)
    frames["hits"] = write_pages(place / "hits.pages", HITS, hits)

    _write_labels(place, np.concatenate([shard.labels for shard in shards]), label_numbers)
    table = _described(
        entries.select(_SPELLING).take(forms), np.bincount(text, None, len(forms)), style
    )
    write_table(place / "forms.parquet", table, use_dictionary=["tag", "pos"])
    write_table(place / "rare.parquet", entries.select(["key"]).take(rare))
    sentences = {
        "lengths": np.concatenate([shard.lengths for shard in shards]),
        "ratings": np.concatenate([shard.ratings for shard in shards]),
        "ids": ids[forms],
        "classes": entries["class"].to_numpy()[forms],
        "frames": frames["text"],
    }
    write_arrays(place / "text.safetensors.zst", sentences)
    counts = dict(zip(("tokens", "ends", "rows"), totals[:-1].T, strict=True))
    arrays = {**counts, **typer.types.as_arrays(), "hashes": hashes, "frames": frames["hits"]}
    write_arrays(place / "words.safetensors.zst", arrays)


def _described(entries: pa.Table, counts: Array, style: KeyStyle) -> pa.Table:
    """Add each entry's count and its form in lower case, and code its few tags."""
    in_lower_case = KeyStyle("form", True, style.dotless)
    forms = Lexicon(entries, Annotation()).plain_keys(in_lower_case)
    columns = dict(zip(entries.column_names, entries.columns, strict=True))
    columns |= {name: entries[name].dictionary_encode() for name in ("tag", "pos")}
    return pa.table({**columns, "lc": forms, "count": counts.astype(np.int32)})


def _write_labels(place: Location, labels: Array, numbers: LabelNumbers) -> None:
    frames = write_pages(place / "labels.pages", TEXT, labels[:, None])
    write_arrays(place / "labels.safetensors.zst", {"frames": frames})
    write_table(place / "labels.parquet", numbers.table(labels))


def _read(
    stored: StoredShard, style: KeyStyle, words: Index, typer: ArcTyper, label_numbers: LabelNumbers
) -> _Read:
    coded = CodedShard(stored, style, True)
    shard, lexicon, rows = coded.shard, coded.lexicon, coded.entry_places(words)
    is_word = rows >= 0
    plain = lexicon.plain_keys(coded.style).filter(~is_word) if coded.style.tagged else None
    spelt = pc.match_substring_regex(plain or coded.keys.filter(~is_word), r"[\pL\pN]")
    is_word[~is_word] = spelt.to_numpy(zero_copy_only=False)
    classes = pc.index_in(lexicon.letters, pa.array(CLASSES)).fill_null(-1).cast(pa.int8())
    columns = {"key": coded.keys, "row": rows, "is_word": is_word, "class": classes}
    columns |= attributes_of(lexicon, is_word)
    entries = pa.table({**columns, "form": lexicon.table["form"], "count": lexicon.table["count"]})
    arcs = typer.arcs_of(shard, lexicon, rows, is_word)
    ratings = rate_sentences(shard, lexicon, rows, is_word)
    entries, tokens = Writing.read(stored.place, stored.tokens).split(entries, shard.words)
    lengths = np.diff(shard.starts).astype(np.uint16)
    return _Read(entries, tokens, arcs, lengths, ratings, label_numbers.of_tokens(shard, lexicon))


def _hashes(strings: pa.ChunkedArray) -> Array:
    array = strings.combine_chunks()
    if not len(array):
        return np.zeros(0, np.int64)
    ends = np.frombuffer(array.buffers()[1], np.int32)[array.offset :][: len(array) + 1]
    return kernels.hash_strings(np.frombuffer(array.buffers()[2], np.uint8).copy(), ends.copy())


def _number_words(entries: pa.Table, known: int) -> tuple[Array, Array, Array]:
    """Each entry's id. Words with no row follow the others, in the order of their hashes."""
    ids = entries["row"].to_numpy().astype(np.int32)
    rare = np.flatnonzero(entries["is_word"].to_numpy() & (ids < 0))
    hashes, firsts, places = np.unique(_hashes(entries["key"].take(rare)), True, True)
    ids[rare] = known + places
    return ids, rare[firsts], hashes


def _number_forms(entries: pa.Table, ids: Array) -> tuple[Array, Array]:
    """Each entry's code, and an entry for each code. Small codes are common, and pack well."""
    senses = 8 * ids.astype(np.int64) + entries["class"].to_numpy()
    spellings = pc.binary_join_element_wise(
        *entries.select(_SPELLING).columns, "\t", null_handling="replace", null_replacement="\n"
    )
    _, firsts, places = np.unique(_hashes(spellings) ^ senses, True, True)
    order = np.lexsort((ids[firsts], -np.bincount(places, entries["count"].to_numpy())))
    codes = np.empty(len(order), np.uint32)
    codes[order] = np.arange(len(order))
    return codes[places], firsts[order]
