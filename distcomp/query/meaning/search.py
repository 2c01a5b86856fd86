"""A user's own list: ranked against a query by meaning, or embedded to a file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, Matrix, descending, unit
from distcomp.core.errors import InputError, excerpt, plural
from distcomp.files.output import Output
from distcomp.query.answer import Answer
from distcomp.query.meaning.embedder import Embedded, Embedder
from distcomp.text.texts import Text, is_doc, is_text, words_of

_FORMATS = {".txt": "word2vec", ".vec": "word2vec", ".bin": "word2vec-binary", ".zarr": "zarr"}
_FORMATS |= {".dm": "dissect", ".parquet": "parquet", ".npy": "npy"}


class Match(NamedTuple):
    item: Text
    similarity: float
    position: int  # in the list, from 0


def texts_of(items: Iterable[Text]) -> list[Text]:
    """Check a list, or a table of one column. A missing cell becomes an empty text."""
    if isinstance(items, str) or is_doc(items):
        raise InputError(f"the items should be a list of texts, not the one {excerpt(str(items))}.")
    if getattr(items, "ndim", 1) == 2:  # a DataFrame would give its headings
        table = np.asarray(items)
        if table.shape[1] != 1:
            raise InputError(f"texts should be one column, not {table.shape[1]}.")
        items = table[:, 0]
    texts = list(items)
    for position, item in enumerate(texts):
        if not is_text(item):
            import pandas

            if pandas.isna(item) is not True:
                raise InputError(f"item {position} of the list is {item!r}, which is not text.")
            texts[position] = ""
    return texts


class Listing:
    """Embeds a list a part at a time, and notes what it could not read."""

    def __init__(self, embedder: Embedder, items: Iterable[Text]) -> None:
        self._embedder, self.items = embedder, texts_of(items)
        self._passed_over: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()
        self._empty: list[Text] = []
        self._kept: list[Embedded] | None = None

    def __repr__(self) -> str:
        return f"<Listing of {plural(len(self.items), 'item')}>"

    def _parts(self, *beside_words: bool) -> Iterator[Embedded]:
        self._passed_over, self._unknown, self._empty = Counter(), Counter(), []
        items = iter(self.items)
        for part in self._embedder.embed(self.items, beside_words):
            self._passed_over.update(part.passed_over)
            self._unknown.update(part.unknown)
            filled = np.asarray(part.vectors[beside_words[0]].any(axis=1)).tolist()
            self._empty += [item for has, item in zip(filled, items, strict=False) if not has]
            yield part

    def blocks(self) -> Iterator[Matrix]:
        """An item that has no vector gets a row of zeros."""
        return (part.vectors[False] for part in self._parts(False))

    def vectors(self) -> Matrix:
        whole, start = np.empty((len(self.items), self._embedder.space.dimensions), np.float32), 0
        for block in self.blocks():
            whole[start : start + len(block)] = block
            start += len(block)
        return whole

    def keep(self) -> None:
        """Hold the vectors, for more queries than one."""
        self._kept = list(map(_at_unit_length, self._parts(*{False, self._tells_words_apart})))

    @property
    def _tells_words_apart(self) -> bool:
        """Whether the model composes a phrase otherwise where it meets a single word."""
        return self._embedder.composer.text_weights is not None

    @cached_property
    def _is_of_words(self) -> bool:
        """Whether at least half of the items are single words."""
        words = sum(
            isinstance(item, str) and len(item.split(maxsplit=1)) == 1 for item in self.items
        )
        return 2 * words >= len(self.items)

    @property
    def notes(self) -> list[str]:
        """Of the last pass through the list."""
        notes = []
        if self._passed_over:
            notes.append(f"found no use for {_commonest(self._passed_over)}")
        if self._unknown:
            unknown = _commonest(self._unknown)
            notes.append(f"the run has no vector for {unknown}, which can match only the same word")
        if self._empty:
            some = _some_items(self._empty)
            total = plural(len(self.items), "item")
            notes.append(f"no vector for {len(self._empty):,} of {total}: {some}")
        return notes

    def search(self, query: Text, k: int) -> Answer[list[Match]]:
        if k < 1:
            raise InputError(f"k is {k}, but should be at least 1.")
        embedder = self._embedder
        embedder.need_word_space("cannot stand in a list beside words")
        tree = embedder.tree(query, lenient=True)
        # One way of composing serves the whole search, so that all its cosines are on one scale.
        beside_words = self._tells_words_apart and (isinstance(tree, str) or self._is_of_words)
        vector = embedder.space.real_vector(embedder.compose(tree, beside_words))
        vector = unit(vector[None])[0]
        parts = self._kept or map(_at_unit_length, self._parts(beside_words))
        cosines = [np.zeros(0)]
        for part in parts:
            vectors = part.vectors[beside_words]
            cosines.append(np.where(vectors.any(axis=1), vectors @ vector, -np.inf))
        found: Array = np.concatenate(cosines)
        best = (row for row in islice(descending(found), k) if found[row] > -np.inf)
        matches = [Match(self.items[row], min(float(found[row]), 1.0), row) for row in best]
        read = embedder.answer(matches, query)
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


def _at_unit_length(part: Embedded) -> Embedded:
    return part._replace(vectors={mode: unit(vectors) for mode, vectors in part.vectors.items()})


def _some_items(items: Sequence[Text]) -> str:
    """Quote the first items that hold any text, and count the others."""
    written = [words_of(item) for item in items if words_of(item).strip()]
    named = [excerpt(text, 30) for text in written[:3]]
    if empty := len(items) - len(written):
        named.append(plural(empty, "empty one"))
    return ", ".join(named)


def _commonest(words: Counter[str]) -> str:
    quoted = ", ".join(excerpt(word, 30) for word, _ in words.most_common(5))
    return f"{plural(len(words), 'word')}: {quoted}"
