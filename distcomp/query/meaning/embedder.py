"""Questions to one model in one space: texts in, vectors and neighbours out."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

import numpy as np

from distcomp.composition.recursion import clause_matrix, compose_trees, tree_similarity
from distcomp.core.arrays import Array, Matrix, dense
from distcomp.core.errors import AbstentionError, InputError, excerpt
from distcomp.core.similarities import similarity
from distcomp.core.space import Among, Neighbour
from distcomp.grammar.tree import Branch, Tree, branches, class_of, typed_words
from distcomp.query.answer import Answer, Value
from distcomp.query.contents import RunContents
from distcomp.query.meaning.likely_neighbours import likely_neighbours
from distcomp.query.observing import can_observe, observe
from distcomp.text.readings import Interpretation
from distcomp.text.texts import Text, is_text, words_of

_CELLS_AT_ONCE = 7_500_000  # below 32 MB, which the allocator reuses without asking the system
_CELLS_IN_CACHE = 600_000  # for a model that has no work to do once for each word


class Embedded(NamedTuple):
    """A part of a list. An item that has no vector gets a row of zeros."""

    vectors: Matrix
    unknown: list[str]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Python would spend a fifth of a list's time looking for cycles among the trees."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Embedder:
    def __init__(
        self,
        run: RunContents,
        model: str | None = None,
        space: str | None = None,
        relation: str | None = None,
        for_list: bool = False,
        parser: str | None = None,
    ) -> None:
        """A list has its own default model, and its query needs only one known word."""
        self._run, self._lenient = run, for_list
        model = model or (run.list_label(run.stored(space).name) if for_list else None)
        self.composer = run.find_composer(model, space)
        self.space = self.composer.space
        self.reader = run.reader(self.space.name, parser)
        self._relation = run.find_relation(relation) if relation else None

    def read(self, text: Text) -> Interpretation:
        return self.reader.read(text, self._relation)

    def answer(self, value: Value, *queries: Text | Array) -> Answer[Value]:
        """With the texts' trees, and what was assumed in reading them."""
        texts, notes, warnings, trees = list(filter(is_text, queries)), [], [], []
        for text, found in zip(map(words_of, texts), map(self.read, texts), strict=True):
            notes += [f"{text}: {note}" if len(texts) > 1 else note for note in found.notes]
            trees.append(found.tree)
            if listed := ", ".join(map(excerpt, found.passed_over)):
                warnings.append(f"found no use for {listed} in {excerpt(text)}")
        return Answer(value, notes, warnings, trees=trees)

    def tree(self, text: Text) -> Tree:
        """The part of a text's tree that has vectors."""
        return self.reader.composable(text, self._relation, self._lenient)

    def observed(self, tree: Branch) -> tuple[Array | None, int]:
        """A phrase's own vector, stored or from the index, and its count."""
        stored = self.space.observed
        if not tree.is_nested and (row := stored.row_of(tree.phrase)) >= 0:
            return dense(stored.vectors[[row]])[0], int(stored.counts[row])
        if not can_observe(self._run, self.space.name):
            return None, 0
        return observe(self._run, self.space.name, tree)

    def vector(self, text: Text | Array) -> Array:
        if not is_text(text):
            return self.space.vector(cast(Array, text))
        if isinstance(tree := self.tree(text), str):
            return np.asarray(self.space.lookup([tree], [class_of(tree)])[0])
        if (matrix := clause_matrix(self.composer, tree)) is not None:
            return matrix
        is_phrase = not tree.is_nested and tree.relation in self.space.links
        if not is_phrase or self.composer.prototype.in_word_space:
            self.need_word_space("cannot be part of a longer one")
            vector: Array = compose_trees(self.composer, [tree])[0]
        else:
            vector = self.composer.compose([tree.phrase])[0]
        if np.isnan(vector).any() and self.composer.prototype.name == "obs":
            vector = vector if (seen := self.observed(tree)[0]) is None else seen
        if np.isnan(vector).any():
            phrases = [branch.phrase for branch in branches(tree)]
            relation = phrases[int(self.composer.covers(phrases).argmin())].relation
            raise AbstentionError(
                f"{self.composer.prototype.name} abstains from {excerpt(words_of(text))} "
                f"({relation}): the corpus did not give it what it needs. "
                "The model add composes any phrase."
            )
        return vector

    def neighbours(
        self, text: Text | Array, k: int, among: Among | None, measure: str
    ) -> list[Neighbour]:
        if not is_text(text):
            return self.space.neighbours(cast(Array, text), k, among or "words", (), measure)
        if not isinstance(tree := self.tree(text), str):
            self.need_word_space("have no neighbours", tree)
        query = tree if isinstance(tree, str) and not class_of(tree) else self.vector(text)
        found = self.nearest(tree, query, k, among, measure)
        return [Neighbour(key, score) for key, (score, _) in found.items()]

    def nearest(
        self,
        tree: Tree,
        query: str | Array,
        k: int,
        among: Among | None = None,
        measure: str = "cosine",
    ) -> dict[str, tuple[float, Array]]:
        """To some vector of the tree."""
        space, itself = self.space, " ".join(typed_words(tree, self.space.links))
        # An observed phrase may be an idiom, whose neighbours owe nothing to its words.
        is_observed = self.composer.prototype.name == "obs" and not isinstance(tree, str)
        plain = among or is_observed or measure != "cosine"
        likely = None if plain else likely_neighbours(space, tree)
        among = among or ("words" if isinstance(tree, str) else "all")
        return space.nearest(query, k, among, [itself], measure, likely)

    def analogy(self, texts: Sequence[Text], k: int) -> list[Neighbour]:
        self.need_word_space("have no neighbours")
        own = [word for text in texts for word in typed_words(self.tree(text), self.space.links)]
        a, b, c = map(self.vector, texts)
        return self.space.analogy(a, b, c, k, own)

    def similarity(self, first: Text | Array, second: Text | Array, measure: str) -> float:
        trees = [self.tree(each) if is_text(each) else "" for each in (first, second)]
        if measure == "cosine" and (found := tree_similarity(self.composer, *trees)) is not None:
            return found
        vectors = self.vector(first), self.vector(second)
        for tree in trees if len(vectors[0]) != len(vectors[1]) else ():
            self.need_word_space("can be compared only with phrases of the same kind", tree)
        return similarity(measure, *vectors)

    def embed(self, items: Sequence[Text]) -> Iterator[Embedded]:
        self.need_word_space("cannot stand in a list beside words")
        cells = _CELLS_AT_ONCE if self.composer.prototype.lexicalised else _CELLS_IN_CACHE
        step = max(1, cells // self.space.dimensions)
        for start in range(0, len(items), step):
            with _without_collecting():
                embedded = self._embed(items[start : start + step])
            yield embedded

    def _embed(self, items: Sequence[Text]) -> Embedded:
        trees, unknown = dict[int, Tree](), []
        for row, reading in enumerate(self.reader.readings(items, self._relation)):
            unknown += reading.passed_over
            if tree := reading.composable(self.space.vocabulary):
                trees[row] = tree
        vectors = np.zeros((len(items), self.space.dimensions), np.float32)
        vectors[list(trees)] = compose_trees(self.composer, list(trees.values()))
        vectors[~np.isfinite(vectors).all(axis=1)] = 0
        return Embedded(vectors, unknown)

    def need_word_space(self, consequence: str, tree: Tree = "") -> None:
        model = self.composer.prototype
        if not model.in_word_space or clause_matrix(self.composer, tree) is not None:
            raise InputError(
                f"{model.name} gives phrases of another size than words, so they {consequence}."
            )
