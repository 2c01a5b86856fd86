"""Vectors for words and for the phrases that were observed."""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, overload

import numpy as np

from distcomp.core.arcs import ARC_RELATIONS, CLASSES, ArcCounts, arc_relation
from distcomp.core.arrays import (
    Array,
    Matrix,
    Sparse,
    dense,
    descending,
    reciprocal,
    row_lengths,
    unit,
)
from distcomp.core.errors import InputError, suggest
from distcomp.core.links import Relations
from distcomp.core.phrase import ANY_RELATION, Phrase, Relation, typed_text
from distcomp.core.similarities import similarities, similarity
from distcomp.core.slots import Slots, class_numbers
from distcomp.core.vector import Vector, check_origin
from distcomp.core.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas

Among = Literal["words", "phrases", "all"]


class Neighbour(NamedTuple):
    key: str
    similarity: float


@dataclass(repr=False)
class Observed:
    """The phrases that have a vector of their own."""

    phrases: Sequence[Phrase]
    vectors: Matrix | Sparse
    word_rows: Array  # for a phrase written as one word (Apfelbaum), that word's row; else -1
    counts: Array = field(default_factory=lambda: np.zeros(0, int))

    def __repr__(self) -> str:
        return f"<{len(self.phrases):,} observed phrases, {self.vectors.shape[1]:,} dimensions>"

    @cached_property
    def rows(self) -> dict[Phrase, int]:
        return {phrase: row for row, phrase in enumerate(self.phrases)}

    def row_of(self, phrase: Phrase) -> int:
        """Or the row of the same words with no stated relation; -1 if there is neither."""
        return self.rows.get(phrase, self.rows.get(phrase._replace(relation=ANY_RELATION), -1))

    def in_relation(self, relation: str | None) -> list[Phrase]:
        """Its phrases, and those with no stated relation. None is any relation."""
        if relation is None:
            return list(self.phrases)
        names = dict.fromkeys((relation, ANY_RELATION))
        return [phrase for name in names for phrase in self._by_relation.get(name, ())]

    @cached_property
    def _by_relation(self) -> dict[str, list[Phrase]]:
        divided: dict[str, list[Phrase]] = {}
        for phrase in self.phrases:
            divided.setdefault(phrase.relation, []).append(phrase)
        return divided

    @cached_property
    def scales(self) -> Array:
        return reciprocal(row_lengths(self.vectors))


@dataclass(eq=False, repr=False)
class Space:
    """A vector for each word: `Space(["cat", "dog"], vectors)`, or `run.space("svd")`.

    This class holds word vectors alone. A run's spaces are of subclasses, which add what the run
    has stored: `observed`, `contexts`, `project` and, if `has_slots`, `slots` and `other_classes`.
    """

    has_slots: ClassVar[bool] = False

    words: Sequence[str] | Vocabulary
    vectors: Matrix | Sparse
    name: str = "vectors"
    key: str | None = None  # of the artefact that holds the vectors
    relations: Mapping[str, Relation] = field(default_factory=dict)
    arc_counts: ArcCounts | None = None

    def __post_init__(self) -> None:
        if not hasattr(self.vectors, "shape"):
            self.vectors = np.asarray(self.vectors, float)
        if self.vectors.ndim != 2 or len(self.words) != self.vectors.shape[0]:
            raise InputError(
                f"{len(self.words)} words need one vector each, "
                f"but the vectors have shape {self.vectors.shape}."
            )

    def __repr__(self) -> str:
        return f"<Space {self.name}: {len(self):,} words, {self.dimensions:,} dimensions>"

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.vocabulary

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    @overload
    def __getitem__(self, key: slice) -> "Space": ...
    @overload
    def __getitem__(self, key: str | Iterable[str]) -> Array: ...
    def __getitem__(self, key: slice | str | Iterable[str]) -> "Space | Array":
        """A word's vector, a row for each of several words, or the space of a range of words."""
        if isinstance(key, slice):
            words, vectors = self.vocabulary.part(key), self.vectors[key]
            return _Part(words, vectors, self.name, self.identity, whole=self)
        if not isinstance(key, Iterable):
            raise InputError(f"{key!r} is no word. For a row by its number, use space.vectors.")
        vectors = self.take([*map(self.vocabulary.row, [key] if isinstance(key, str) else key)])
        return self.own(vectors[0] if isinstance(key, str) else vectors)

    def own(self, vectors: Array) -> Array:
        """Marked as this space's. A user's own space marks nothing, since it has no fixed key."""
        return Vector.of(vectors, (self.key, self.name)) if self.key else vectors

    @cached_property
    def contexts(self) -> list[str] | None:
        """The names of the dimensions, in a space of counts."""
        return None

    @property
    def frequencies(self) -> "pandas.Series[int]":
        import pandas

        if not any(counts := self.vocabulary.counts or ()):
            raise InputError(f"the space {self.name} was not counted in a corpus.")
        return pandas.Series(counts, self.vocabulary.keys, name="count")

    def frame(self, words: Iterable[str] | None = None) -> "pandas.DataFrame":
        """Labelled rows and columns. That of a whole sparse space is sparse too."""
        import pandas

        keys = (
            self.vocabulary.keys
            if words is None
            else [words]
            if isinstance(words, str)
            else [*words]
        )
        vectors = self.vectors if words is None else np.asarray(self[keys])
        if isinstance(vectors, np.ndarray):
            return pandas.DataFrame(vectors, keys, self.contexts)
        return pandas.DataFrame.sparse.from_spmatrix(vectors, keys, self.contexts).fillna(0)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.words if isinstance(self.words, Vocabulary) else Vocabulary(self.words)

    @cached_property
    def identity(self) -> str:
        """What a model remembers of its space."""
        if self.key:
            return self.key
        values = self.vectors if isinstance(self.vectors, np.ndarray) else self.vectors.data
        return hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()[:24]

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    @cached_property
    def signed(self) -> bool:
        return bool(self.vectors.min() < 0)

    @cached_property
    def scales(self) -> Array:
        """One over each vector's length."""
        return reciprocal(row_lengths(self.vectors))

    @cached_property
    def observed(self) -> Observed:
        return Observed([], np.zeros((0, self.dimensions), np.float32), np.zeros(0, int))

    def take(self, rows: Sequence[int] | Array) -> Matrix:
        return dense(self.vectors[np.asarray(rows, int)])

    @cached_property
    def slots(self) -> Slots:
        """What each word expects of the others. Their dimensions are the first of the space."""
        raise InputError(f"the space {self.name} knows no slots. Use slots or joint.")

    @cached_property
    def other_classes(self) -> tuple[Array, Matrix]:
        """Words in another class than their commonest, as sorted ids, and a vector for each."""
        return np.zeros(0, int), np.zeros((0, self.dimensions), np.float32)

    def lookup(self, keys: Sequence[str], parts_of_speech: Sequence[str | None] = ()) -> Matrix:
        """Where the space has a vector for a word in its part of speech, that one."""
        rows = self.vocabulary.rows_of(keys)
        if not len(parts_of_speech):
            return self.take(rows)
        return self.take_in_class(rows, class_numbers(parts_of_speech))

    def take_in_class(self, rows: Array, classes: Array) -> Matrix:
        """As `lookup`, for rows and the numbers of classes. -1 is a word's commonest class."""
        vectors = self.take(rows)
        if len(known := self.other_classes[0]):
            places = np.searchsorted(known[:-1], senses := len(CLASSES) * rows + classes)
            has_own = (known[places] == senses) & (classes >= 0)
            vectors[has_own] = self.other_classes[1][places[has_own]]
        return vectors

    @cached_property
    def derived(self) -> dict[Hashable, Any]:
        """Tables that a model works out from this space when it first needs them, by name."""
        return {}

    def classes_in(self, relation: str | None) -> tuple[str | None, str | None]:
        """The parts of speech of its dependent and its head."""
        return self.links[relation or ANY_RELATION].parts_of_speech

    @cached_property
    def links(self) -> Relations:
        """Whatever a branch of a tree may be called."""
        return Relations({ANY_RELATION: Relation(), **self.relations})

    def arc_in(self, relation: str) -> int:
        """The number of its arcs, or -1."""
        if self.links.is_preposition(relation) and self.arc_counts:
            named = [self.vocabulary.plain(key) for key in self.arc_counts.prepositions]
            if relation in named:
                return len(ARC_RELATIONS) + named.index(relation)
        return arc_relation(self.links[relation])

    def unit(self) -> "Space":
        """The same space, with word vectors of length 1."""
        vectors = self.vectors * self.scales[:, None].astype(np.float32)
        vectors = vectors if isinstance(vectors, np.ndarray) else vectors.tocsr()
        return replace(self, vectors=vectors, key=self.identity)

    def project(self, counts: Matrix | Sparse) -> Matrix:
        """Vectors for rows of context counts, by the transforms that made this space."""
        raise InputError(f"the space {self.name!r} was not made from counts.")

    def vector(self, query: str | Array) -> Array:
        """A word's; or one that is given, once it is checked to belong here."""
        if isinstance(query, str):
            return np.asarray(self[query])
        if self.key:
            check_origin(query, self.key, self.name)
        with suppress(TypeError, ValueError):
            vector = np.asarray(
                query, self.vectors.dtype if self.vectors.dtype.kind == "f" else float
            )
            if vector.shape == (self.dimensions,) and np.isfinite(vector).all():
                return vector
        raise InputError(f"a query in {self.name!r} is {self.dimensions} finite numbers.")

    def real_vector(self, query: str | Array) -> Array:
        """As `vector`, but refuse zeros, which only stand for something that has no vector."""
        vector = self.vector(query)
        if vector.any():
            return vector
        if isinstance(query, str):
            raise InputError(
                f"{query!r} has a zero vector in {self.name}, so nothing is near it. "
                "The corpus gives it no usable contexts."
            )
        raise InputError(
            f"the query has a zero vector in {self.name}, so nothing is near it. "
            "A row of zeros stands for an item with no vector."
        )

    def similarity(self, first: str | Array, second: str | Array, measure: str = "cosine") -> float:
        """A word with no contexts is like nothing, but a given vector of zeros is refused."""
        both = first, second
        vectors = (self.vector(x) if isinstance(x, str) else self.real_vector(x) for x in both)
        return similarity(measure, *vectors)

    def analogy(
        self,
        a: str | Array,
        b: str | Array,
        c: str | Array,
        k: int = 10,
        without: Collection[str] = (),
    ) -> list[Neighbour]:
        """a is to b as c is to what? The words nearest to b − a + c, each at length 1."""
        own = [self.vocabulary[self.vocabulary.row(x)] for x in (a, b, c) if isinstance(x, str)]
        first, second, third = unit(np.stack([self.real_vector(x) for x in (a, b, c)]))
        return self.neighbours(second - first + third, k, without=[*own, *without])

    def neighbours(
        self,
        query: str | Array,
        k: int = 10,
        among: Among = "words",
        without: Collection[str] = (),
        measure: str = "cosine",
    ) -> list[Neighbour]:
        """The k nearest. A word is not its own neighbour."""
        found = self.nearest(query, k, among, without, measure)
        return [Neighbour(key, similarity) for key, (similarity, _) in found.items()]

    def nearest(
        self,
        query: str | Array,
        k: int,
        among: Among,
        without: Collection[str],
        measure: str = "cosine",
        order: Callable[[Array], Iterable[int]] = descending,
    ) -> dict[str, tuple[float, Array]]:
        """Each neighbour's similarity and vector. They are taken in the `order` of the scores."""
        if among not in (choices := ("words", "phrases", "all")):
            raise InputError(f"cannot look among {among!r}. {suggest(among, choices)}")
        if k < 1:
            raise InputError(f"k is {k}, but should be at least 1.")
        vector = self.real_vector(query)
        if isinstance(query, str):
            without = {*without, self.vocabulary[self.vocabulary.row(query)]}
        words = phrases = np.zeros(0)
        if among != "phrases":
            words = similarities(measure, self.vectors, vector, self.scales)
        if among != "words":
            phrases = similarities(measure, self.observed.vectors, vector, self.observed.scales)
        scores = np.concatenate([words, phrases])
        found: dict[str, tuple[float, Array]] = {}
        for place in order(scores):
            if place < len(words):
                key, vectors, row = self.vocabulary.keys[place], self.vectors, place
            else:
                vectors, row = self.observed.vectors, place - len(words)
                key = self.phrase_text(row)
            own = dense(vectors[[row]])[0]
            # A zero vector is no place, however short the way to it.
            if key not in without and key not in found and (own.any() or measure != "euclidean"):
                found[key] = float(scores[place]), own
            if len(found) == k:
                break
        return dict(sorted(found.items(), key=lambda item: -item[1][0]))

    def phrase_text(self, row: int) -> str:
        if (word := self.observed.word_rows[row]) >= 0:
            return str(self.vocabulary.keys[word])
        return typed_text(self.observed.phrases[row], self.relations)


@dataclass(eq=False, repr=False, kw_only=True)
class _Part(Space):
    """A range of a space's words, whose dimensions keep their names."""

    whole: Space

    @cached_property
    def contexts(self) -> list[str] | None:
        return self.whole.contexts
