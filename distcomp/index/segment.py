"""Read an index: each part only when a question needs it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from distcomp.core.arrays import Array, offsets
from distcomp.core.vocabulary import Vocabulary
from distcomp.index.entries import Entries
from distcomp.index.layout import HITS, LINK, PARTNER, POSITION, ArcTypes
from distcomp.index.relation_names import RelationNames
from distcomp.index.text import Stream, Text
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.store.location import Location
from distcomp.store.pages import Pages
from distcomp.store.tables import read_table

_TEXTS_KEPT = 64
_STREAMS_KEPT = 4  # each takes up to 9 bytes for a token


class Ends(NamedTuple):
    """A word's tokens, once for each of their arcs."""

    positions: Array
    partners: Array
    links: Array

    @property
    def types(self) -> Array:
        return self.links >> 17

    @property
    def sides(self) -> Array:
        """0 where the word is the arc's dependent, and 1 where it is the head."""
        return self.links >> 16 & 1

    def where(self, chosen: Array) -> "Ends":
        places = np.flatnonzero(chosen)
        return Ends(*(column[places] for column in self))

    @property
    def partner_positions(self) -> Array:
        ways = (self.links & 0xFFFF).astype(np.int64)
        found: Array = self.positions + (ways >> 1) * (1 - 2 * (ways & 1))
        return found


class Segment:
    """A word's id is its row; or, for a word too rare to have one, a number of this segment's."""

    def __init__(self, index: "CorpusIndex", place: Location) -> None:
        arrays = read_arrays(place / "words.safetensors.zst")
        self.index, self.place = index, place
        self._pages = Pages(place / "hits.pages", HITS, arrays["frames"])
        self.starts = offsets(arrays["rows"]).astype(np.uint32)
        self.tokens, self.arcs, self.hashes = (arrays[n] for n in ("tokens", "ends", "hashes"))
        self.id_of = lru_cache(1 << 8)(self._id_of)
        self.type_counts = lru_cache(1 << 4)(self._type_counts)  # each reading of a text asks
        self._stored_types = ArcTypes.from_arrays(arrays)

    @property
    def text(self) -> Text:
        return self.index.texts(self.place)

    @property
    def entries(self) -> Entries:
        return self.index.entries(self)

    @property
    def stream(self) -> Stream:
        return self.index.streams(self)

    @cached_property
    def rare(self) -> pa.Array:
        return read_table(self.place / "rare.parquet")["key"].combine_chunks()

    def _id_of(self, key: str) -> int | None:
        if (row := self.index.vocabulary.rows.get(key)) is not None:
            return row
        place: int = self.rare.index(key.encode(errors="replace").decode()).as_py()
        return None if place < 0 else len(self.index.vocabulary) + place

    def key_of(self, word: int) -> str:
        keys = self.index.vocabulary.keys
        return keys[word] if word < len(keys) else str(self.rare[word - len(keys)].as_py())

    def count(self, key: str) -> int:
        return 0 if (word := self.id_of(key)) is None else int(self.tokens[word])

    def columns(self, key: str, wanted: Sequence[int]) -> list[Array]:
        return self._columns_of(self.id_of(key), wanted)

    def _columns_of(self, word: int | None, wanted: Sequence[int]) -> list[Array]:
        start, stop = (0, 0) if word is None else self.starts[word : word + 2].tolist()
        return self._pages.span(start, stop, wanted)

    def positions(self, key: str) -> Array:
        return self.positions_of(self.id_of(key))

    def positions_of(self, word: int | None) -> Array:
        (every,) = self._columns_of(word, [POSITION])
        return every[np.append(True, every[1:] != every[:-1])] if len(every) else every

    @cached_property
    def types(self) -> ArcTypes:
        """Its types of arc, in which kinds that share a name have one number."""
        kinds = self.index.names.shared_numbers[self._stored_types.kinds]
        return self._stored_types._replace(kinds=kinds)

    def types_in(self, relation: int, phrases_only: bool = False) -> Array:
        """Flag the types of the arcs that a relation, a kind or a preposition accepts.

        `phrases_only` narrows one of the run's relations to its phrases, as training counts them.
        """
        relations = self.index.names.of_relations
        is_of_kind: Array = self.types.kinds == relation
        if relation not in relations:
            return is_of_kind
        bit = 1 << relations.index(relation)
        if phrases_only:
            return np.asarray(self.types.phrases & bit != 0)
        return np.asarray(is_of_kind | (self.types.members & bit != 0))

    @cached_property
    def main_relations(self) -> Array:
        """For each type, the number of its kind; failing that, of the first relation with it."""
        numbers: Array = self.types.kinds.copy()
        for relation in self.index.names.of_relations:
            numbers[(numbers == 0) & self.types_in(relation)] = relation
        return numbers

    def _type_counts(self, key: str) -> Array:
        """Count a word's arcs, with a row for each type and a column for each side."""
        word = self.id_of(key)
        has_arcs = word is not None and self.arcs[word]
        links = self.columns(key, [LINK])[0] if has_arcs else np.zeros(0, np.uint32)
        return np.bincount(links >> 16, minlength=2 * len(self.types.kinds)).reshape(-1, 2)

    def ends(self, key: str) -> Ends:
        return Ends(*self.columns(key, [POSITION, PARTNER, LINK]))


class CorpusIndex:
    def __init__(
        self,
        index: Artefact,
        vocabulary: Vocabulary,
        files: Sequence[str],
        info: Mapping[str, Any] | None = None,
    ) -> None:
        """`info` is for an index that is being built, and so has no manifest yet."""
        self.artefact, self.info = index, info or index.info
        self.vocabulary, self.files = vocabulary, files
        self.relations: list[str] = self.info["relations"]
        self.predates_spacing: bool = self.info.get("predates_spacing", False)
        self.texts = lru_cache(_TEXTS_KEPT)(Text)
        self.entries = lru_cache(_TEXTS_KEPT)(
            lambda segment: Entries(segment, segment.text, vocabulary)
        )
        self.streams = lru_cache(_STREAMS_KEPT)(lambda segment: Stream(segment.place, segment.text))
        places = (index / f"segment-{number}" for number in range(self.info["segments"]))
        self.segments = [Segment(self, place) for place in places]

    @property
    def attributes(self) -> list[str]:
        """What patterns may ask of this index's tokens."""
        return list(self.info["attributes"])

    def count(self, key: str) -> int:
        return sum(segment.count(key) for segment in self.segments)

    @cached_property
    def arcs(self) -> Array:
        """How many each word with a row has."""
        known = (segment.arcs[: len(self.vocabulary)] for segment in self.segments)
        return sum(known, np.zeros(len(self.vocabulary), np.int64))

    @cached_property
    def names(self) -> RelationNames:
        return RelationNames(self.relations, self.vocabulary)

    def name_of(self, relation: int) -> str:
        return self.names.name_of(relation)
