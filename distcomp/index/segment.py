"""Read an index: each part only when a question needs it."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from distcomp.core.arrays import Array, offsets, ranges
from distcomp.core.vocabulary import Vocabulary
from distcomp.index.layout import HITS, LINK, NAMED_ROWS, PARTNER, POSITION, TEXT, relation_names
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.store.location import Location
from distcomp.store.pages import Pages
from distcomp.store.tables import read_table

_TEXTS_KEPT = 64


class Ends(NamedTuple):
    """A word's tokens, once for each of their arcs."""

    positions: Array
    partners: Array
    links: Array

    @property
    def roles(self) -> Array:
        return self.links >> 16

    def where(self, chosen: Array) -> "Ends":
        places = np.flatnonzero(chosen)
        return Ends(*(column[places] for column in self))

    @property
    def partner_positions(self) -> Array:
        ways = (self.links & 0xFFFF).astype(np.int64)
        found: Array = self.positions + (ways >> 1) * (1 - 2 * (ways & 1))
        return found


class Text:
    def __init__(self, place: Location) -> None:
        arrays = read_arrays(place / "text.safetensors.zst")
        self._place, self.codes = place, Pages(place / "text.pages", TEXT, arrays["frames"]).take
        self.starts = offsets(arrays["lengths"]).astype(np.uint32)
        self.ratings, self.ids, self.classes = (arrays[n] for n in ("ratings", "ids", "classes"))

    def sentences(self, positions: Array) -> Array:
        return np.searchsorted(self.starts, positions.astype(np.uint32), "right") - 1

    def around(self, positions: Array) -> tuple[Array, Array, Array]:
        """The sentences' bounds among their tokens, and each token's position and code."""
        sentences = self.sentences(positions)
        starts = self.starts[sentences].astype(np.int64)
        lengths = self.starts[sentences + 1] - starts
        return offsets(lengths), (tokens := ranges(starts, lengths)), self.codes(tokens)

    @cached_property
    def forms(self) -> pa.Array:
        return read_table(self._place / "forms.parquet")["form"].combine_chunks()

    @cached_property
    def _documents(self) -> dict[str, list[int]]:
        return dict(read_table(self._place / "documents.parquet").to_pydict())

    def source(self, sentence: int) -> tuple[int, str, str]:
        """The number of its file, and its document's id and title."""
        row = bisect(self._documents["sentence"], sentence) - 1
        file, name, title = (self._documents[column][row] for column in ("file", "id", "title"))
        return file, str(name), str(title)


class Segment:
    """A word's id is its row; or, for a word too rare to have one, a number of this segment's."""

    def __init__(self, index: "CorpusIndex", place: Location) -> None:
        arrays = read_arrays(place / "words.safetensors.zst")
        self._index, self._place = index, place
        self._pages = Pages(place / "hits.pages", HITS, arrays["frames"])
        self.starts = offsets(arrays["rows"]).astype(np.uint32)
        self.tokens, self.arcs, self.hashes = (arrays[n] for n in ("tokens", "ends", "hashes"))
        self.id_of = lru_cache(1 << 8)(self._id_of)
        self.role_counts = lru_cache(1 << 4)(self._role_counts)  # each reading of a text asks

    @property
    def text(self) -> Text:
        return self._index.texts(self._place)

    @cached_property
    def rare(self) -> pa.Array:
        return read_table(self._place / "rare.parquet")["key"].combine_chunks()

    def _id_of(self, key: str) -> int | None:
        if (row := self._index.vocabulary.rows.get(key)) is not None:
            return row
        place: int = self.rare.index(key.encode(errors="replace").decode()).as_py()
        return None if place < 0 else len(self._index.vocabulary) + place

    def keys_of(self, form: str) -> list[str]:
        spellings = (form, form.lower(), form.title())
        codes = (self.text.forms.index(s.encode(errors="replace").decode()) for s in spellings)
        words = (int(self.text.ids[code.as_py()]) for code in codes if code.as_py() >= 0)
        return list(dict.fromkeys(self.key_of(word) for word in words if word >= 0))

    def key_of(self, word: int) -> str:
        keys = self._index.vocabulary.keys
        return keys[word] if word < len(keys) else str(self.rare[word - len(keys)].as_py())

    def count(self, key: str) -> int:
        return 0 if (word := self.id_of(key)) is None else int(self.tokens[word])

    def columns(self, key: str, wanted: Sequence[int]) -> list[Array]:
        word = self.id_of(key)
        start, stop = (0, 0) if word is None else self.starts[word : word + 2].tolist()
        return self._pages.span(start, stop, wanted)

    def positions(self, key: str) -> Array:
        (every,) = self.columns(key, [POSITION])
        return every[np.append(True, every[1:] != every[:-1])] if len(every) else every

    def _role_counts(self, key: str) -> Array:
        word = self.id_of(key)
        return np.bincount(
            self.columns(key, [LINK])[0] >> 16 if word is not None and self.arcs[word] else [0]
        )

    def ends(self, key: str) -> Ends:
        return Ends(*self.columns(key, [POSITION, PARTNER, LINK]))


class CorpusIndex:
    def __init__(self, index: Artefact, vocabulary: Vocabulary, files: Sequence[str]) -> None:
        self.vocabulary, self.files = vocabulary, files
        self.relations: list[str] = index.info["relations"]
        self._names, self.texts = relation_names(self.relations), lru_cache(_TEXTS_KEPT)(Text)
        places = (index / f"segment-{number}" for number in range(index.info["segments"]))
        self.segments = [Segment(self, place) for place in places]

    def count(self, key: str) -> int:
        return sum(segment.count(key) for segment in self.segments)

    @cached_property
    def arcs(self) -> Array:
        """How many each word with a row has."""
        known = (segment.arcs[: len(self.vocabulary)] for segment in self.segments)
        return sum(known, np.zeros(len(self.vocabulary), np.int64))

    def name_of(self, relation: int) -> str:
        if relation < len(self._names):
            return self._names[relation]
        return self.vocabulary.plain(self.vocabulary.keys[relation - len(self._names)])

    def numbers_of(self, relation: str) -> list[int]:
        """A preposition may have several rows, if keys keep their case or class."""
        if relation in self._names:
            return [len(self._names) - 1 - self._names[::-1].index(relation)]
        return [len(self._names) + row for row in self._prepositions.get(relation, ())]

    @cached_property
    def _prepositions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, key in enumerate(self.vocabulary.keys[:NAMED_ROWS]):
            found.setdefault(self.vocabulary.plain(key), []).append(row)
        return found

    def usual_number(self, relation: int) -> int:
        return self.numbers_of(self.name_of(relation))[0] if relation else 0
