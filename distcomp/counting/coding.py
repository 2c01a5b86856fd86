"""Put a shard's own codes in terms of the run's rows, columns and phrases."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.phrase import Relation
from distcomp.core.vocabulary import KeyStyle
from distcomp.counting.phrase_ids import pack, positions, unpack
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.relations import Occurrences, find_phrases
from distcomp.grammar.schemes import Annotation
from distcomp.grammar.word_order import adjacent_pairs
from distcomp.store.location import Location
from distcomp.store.shard import Shard


class StoredShard(NamedTuple):
    place: Location
    tokens: int
    annotation: Annotation


class Index:
    """Keys to be looked up by many shards."""

    def __init__(self, keys: pa.Array) -> None:
        self.keys = keys

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.keys.to_pylist())}

    def places(self, wanted: pa.Array) -> Array:
        """-1 for what is not among the keys."""
        if 20 * len(wanted) < len(self):  # Arrow would hash all the keys again for each small file
            return np.array([self._places.get(key, -1) for key in wanted.to_pylist()], np.int32)
        places: Array = pc.index_in(wanted, self.keys).fill_null(-1).to_numpy()
        return places


class CodedShard:
    def __init__(self, stored: StoredShard, style: KeyStyle, parse: bool = False) -> None:
        self.shard = Shard.read(stored.place, parse)
        self.lexicon = Lexicon(self.shard.lexicon, stored.annotation)
        self.style = style
        self._places: dict[Index, Array] = {}

    @cached_property
    def keys(self) -> pa.Array:
        return self.lexicon.keys(self.style)

    def entry_places(self, keys: Index) -> Array:
        """Where each lexicon entry's key is in `keys`, or -1."""
        if keys not in self._places:
            self._places[keys] = keys.places(self.keys)
        return self._places[keys]

    def token_places(self, keys: Index) -> Array:
        return self.entry_places(keys).take(self.shard.words)

    def phrases(
        self, entry_rows: Array, relations: Sequence[Relation], listed: Array
    ) -> tuple[Occurrences, Array]:
        """Every occurrence, and its phrase's id; -1 where one of its words has no row.

        Without tags, only the `listed` ids are found, as neighbouring words.
        """
        if self.lexicon.annotation.tagset:
            found = find_phrases(self.shard, self.lexicon, relations)
        else:
            found = self._listed(entry_rows, relations, listed)
        dependents, heads = (entry_rows[self.shard.words[places]] for places in found[1:])
        ids = pack(found.relations, dependents, heads)
        return found, np.where((dependents >= 0) & (heads >= 0), ids, -1)

    def _listed(self, entry_rows: Array, relations: Sequence[Relation], ids: Array) -> Occurrences:
        rows = entry_rows[self.shard.words]
        first = adjacent_pairs(self.shard)
        first = first[(rows[first] >= 0) & (rows[first + 1] >= 0)]
        parts = [np.zeros((3, 0), np.int64)]
        for number in np.unique(unpack(ids)[0]):
            pair = (first, first + 1)
            dependents, heads = pair if relations[number].typed == "dependent-first" else pair[::-1]
            hits = positions(pack(number, rows[dependents], rows[heads]), ids) >= 0
            parts.append(np.stack([np.full(hits.sum(), number), dependents[hits], heads[hits]]))
        return Occurrences(*np.hstack(parts))


class Beside:
    """Keys that are mostly words too, so that a shard's entries need not be looked up twice."""

    def __init__(self, words: Index, keys: Index) -> None:
        self._words, self.keys = words, keys
        self.of_words = np.append(keys.places(words.keys), -1).astype(np.int32)
        self._others = np.flatnonzero(words.places(keys.keys) < 0)
        self._other_keys = Index(keys.keys.take(self._others))

    def entry_places(self, coded: CodedShard) -> Array:
        places: Array = self.of_words[coded.entry_places(self._words)]
        if len(self._others):
            own = self._other_keys.places(coded.keys)
            places[own >= 0] = self._others[own[own >= 0]]
        return places
