"""A user's own list: ranked against a query by meaning, or embedded to a file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, Matrix, descending, unit
from distcomp.core.errors import InputError, excerpt, plural
from distcomp.files.output import Output
from distcomp.query.answer import Answer
from distcomp.query.meaning.embedder import Embedder
from distcomp.text.texts import MAX_CHARACTERS, Text, is_conllu, is_doc, is_text, words_of

_FORMATS = {".txt": "word2vec", ".vec": "word2vec", ".bin": "word2vec-binary", ".zarr": "zarr"}
_FORMATS |= {".dm": "dissect", ".parquet": "parquet", ".npy": "npy"}


class Match(NamedTuple):
    item: Text
    similarity: float
    position: int  # in the list, from 0


def texts_of(items: Iterable[Text]) -> list[Text]:
    if isinstance(items, str) or is_doc(items):
        raise InputError(f"the items should be a list of texts, not the one {excerpt(str(items))}.")
    for position, item in enumerate(texts := list(items)):
        if not is_text(item):
            raise InputError(f"item {position} of the list is {item!r}, which is not text.")
    return texts


def _is_cut(item: Text) -> bool:
    return isinstance(item, str) and len(item) > MAX_CHARACTERS and not is_conllu(item)


class Listing:
    """Embeds a list a part at a time, and notes what it could not read."""

    def __init__(self, embedder: Embedder, items: Iterable[Text]) -> None:
        self._embedder, self.items = embedder, texts_of(items)
        self._unknown: Counter[str] = Counter()
        self._empty: list[Text] = []
        self._units: Matrix | None = None

    def __repr__(self) -> str:
        return f"<Listing of {plural(len(self.items), 'item')}>"

    def blocks(self) -> Iterator[Matrix]:
        """An item that has no vector gets a row of zeros."""
        self._unknown, self._empty, items = Counter(), [], iter(self.items)
        for vectors, unknown in self._embedder.embed(self.items):
            self._unknown.update(unknown)
            filled = np.asarray(vectors.any(axis=1)).tolist()
            self._empty += [item for has, item in zip(filled, items, strict=False) if not has]
            yield vectors

    def vectors(self) -> Matrix:
        whole, start = np.empty((len(self.items), self._embedder.space.dimensions), np.float32), 0
        for block in self.blocks():
            whole[start : start + len(block)] = block
            start += len(block)
        return whole

    def keep(self) -> None:
        """Hold the vectors, for more queries than one."""
        self._units = unit(self.vectors())

    @property
    def notes(self) -> list[str]:
        """Of the last pass through the list."""
        notes = []
        if self._unknown:
            commonest = ", ".join(excerpt(word, 30) for word, _ in self._unknown.most_common(5))
            notes.append(f"found no use for {plural(len(self._unknown), 'word')}: {commonest}")
        if long := sum(map(_is_cut, self.items)):
            notes.append(f"read only {MAX_CHARACTERS:,} characters of {plural(long, 'item')}")
        if self._empty:
            some = ", ".join(excerpt(words_of(item), 30) for item in self._empty[:3])
            total = plural(len(self.items), "item")
            notes.append(f"no vector for {len(self._empty):,} of {total}: {some}")
        return notes

    def search(self, query: Text, k: int) -> Answer[list[Match]]:
        if k < 1:
            raise InputError(f"k is {k}, but should be at least 1.")
        self._embedder.need_word_space("cannot stand in a list beside words")
        vector = unit(self._embedder.vector(query)[None])[0]
        blocks = map(unit, self.blocks()) if self._units is None else [self._units]
        parts = (np.where(block.any(axis=1), block @ vector, -np.inf) for block in blocks)
        found: Array = np.concatenate([np.zeros(0), *parts])
        best = (row for row in islice(descending(found), k) if found[row] > -np.inf)
        matches = [Match(self.items[row], min(float(found[row]), 1.0), row) for row in best]
        read = self._embedder.answer(matches, query)
        notes, warnings = [*read.notes, *self.notes], [*read.warnings, *self.notes]
        return replace(read, notes=notes, warnings=warnings)

    def write(self, output: Output, format: str | None, lines: Sequence[int]) -> list[Output]:
        from distcomp.spaces.keyed import Keyed
        from distcomp.spaces.writers import WRITERS, find_writer, write_npy, write_vectors

        path = Path(output.name)
        named = [_FORMATS[end] for end in map(str.lower, path.suffixes) if end in _FORMATS]
        if not format and not named:
            raise InputError(f"give --format, or end {path.name} in one of {', '.join(_FORMATS)}.")
        # An array has no keys, which only a list can do without.
        write = find_writer(format or named[-1], {**WRITERS, "npy": write_npy})
        width = self._embedder.space.dimensions
        matrix = Keyed(list(map(words_of, self.items)), width, self.blocks(), facts={"line": lines})
        return write_vectors(write, matrix, output)
