"""Gather a run's words, phrases or both, and hand them to a writer."""

import csv
import io
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from distcomp.core.arrays import Array, Matrix, Sparse
from distcomp.core.errors import InputError
from distcomp.core.phrase import Phrase, typed_text
from distcomp.files.key_escapes import escape
from distcomp.files.output import Output
from distcomp.spaces.keyed import Keyed
from distcomp.spaces.stored import StoredSpace, read_phrases, read_vocabulary
from distcomp.spaces.writers import find_writer, write_vectors
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix
from distcomp.store.sparse import BlockMatrix
from distcomp.store.tables import read_table


def export(
    space: StoredSpace, format: str, path: Output, words: bool, phrases: bool
) -> list[Output]:
    write, vocabulary = find_writer(format), read_vocabulary(space.words)
    matrix = Keyed([], space.vectors.info["shape"][1], (), space.columns())
    if words:
        matrix.keys, matrix.blocks = vocabulary.keys, _blocks(space.vectors)
        matrix.facts = {"count": read_table(space.words / "words.parquet")["count"].to_pylist()}
    if not phrases:
        return write_vectors(write, matrix, path)

    listed = read_phrases(space.phrases, vocabulary)
    table = read_table(space.phrases / "phrases.parquet")
    if not listed:
        raise InputError("the run has no observed phrases to export.")
    word_rows = table["word"].to_numpy()
    keys = _phrase_keys(space, listed, word_rows, vocabulary.keys)
    chosen = word_rows < 0 if words else np.ones(len(listed), bool)  # a compound is a word already
    matrix.keys = [*matrix.keys, *(key for key, wanted in zip(keys, chosen, strict=True) if wanted)]
    matrix.blocks = chain(matrix.blocks, _blocks(space.phrase_vectors, chosen))
    counts = table["count"].filter(chosen).to_pylist()
    facts: dict[str, Any] = {"count": [*matrix.facts.get("count", []), *counts]}
    parts = {} if words else dict(zip(Phrase._fields, zip(*listed, strict=True), strict=True))
    matrix.facts = facts | parts
    return write_vectors(write, matrix, path, _triples(listed, keys))


def _blocks(artefact: Artefact, chosen: Array | None = None) -> Iterator[Matrix | Sparse]:
    first, is_sparse = 0, "blocks" in artefact.info
    for block in BlockMatrix(artefact) if is_sparse else [map_matrix(artefact / "vectors.npy")]:
        rows, first = slice(first, first + block.shape[0]), first + block.shape[0]
        if chosen is None or chosen[rows].all():
            yield block
        elif chosen[rows].any():
            yield block[np.flatnonzero(chosen[rows])]


def _phrase_keys(
    space: StoredSpace, phrases: list[Phrase], word_rows: Array, words: list[str]
) -> list[str]:
    """Two relations can spell a phrase alike; the rarer then gets its relation as well."""
    taken, keys = set(words), []
    for phrase, word in zip(phrases, word_rows, strict=True):
        key = words[word] if word >= 0 else typed_text(phrase, space.relations)
        while word < 0 and key in taken:
            key += f" ({phrase.relation})"
        taken.add(key)
        keys.append(key)
    return keys


def _triples(phrases: list[Phrase], keys: list[str]) -> str:
    """What each key stands for, in a form that `triples` reads back."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow([*Phrase._fields, "phrase"])
    writer.writerows(map(escape, (*phrase, key)) for phrase, key in zip(phrases, keys, strict=True))
    return text.getvalue()
