"""Questions to one model in one space: texts in, vectors and neighbours out."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from distcomp.composition.recursion import clause_matrix, compose_trees, tree_similarity
from distcomp.core.arcs import class_letter
from distcomp.core.arrays import Array, Matrix, dense, descending, spans
from distcomp.core.errors import AbstentionError, InputError, excerpt
from distcomp.core.similarities import similarity
from distcomp.core.space import Among, Neighbour
from distcomp.grammar.tree import Branch, Tree, Use, branches, class_of, typed_words
from distcomp.query.answer import Answer, Value
from distcomp.query.contents import RunContents
from distcomp.query.meaning.likely_neighbours import likely_order
from distcomp.query.observing import can_observe, observe
from distcomp.text.readings import Interpretation, listed, only_itself
from distcomp.text.texts import Text, is_text, words_of

_CELLS_AT_ONCE = 7_500_000  # below 32 MB, which the allocator reuses without asking the system
_CELLS_IN_CACHE = 600_000  # for a model that has no work to do once for each word
_CHARACTERS_AT_ONCE = 500_000
_QUOTED = 200  # characters of a text that still begin each note on it


class Embedded(NamedTuple):
    """A part of a list. An item that has no vector gets a row of zeros."""

    vectors: dict[bool, Matrix]  # for comparing with phrases (False), and with words (True)
    passed_over: list[str]
    unknown: list[str]  # words that match only themselves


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
        parser: str | None = None,
    ) -> None:
        self._run = run
        self.composer = run.find_composer(model, space)
        self.space = self.composer.space
        self.reader = run.reader(self.space.name, parser)
        self._relation = run.find_relation(relation) if relation else None

    def read(self, text: Text, is_whole: bool = True) -> Interpretation:
        """Unless `is_whole`, the notes are for an answer that uses only the known part."""
        return self.reader.read(text, self._relation, is_whole and self.composer.takes_every_word)

    def answer(self, value: Value, *queries: Text | Array, is_whole: bool = True) -> Answer[Value]:
        """With the texts' trees, and what was assumed in reading them."""
        texts, notes, warnings, trees = list(filter(is_text, queries)), [], [], []
        for text in texts:
            read, words = self.read(text, is_whole), words_of(text)
            start = (
                f"{words if len(words) <= _QUOTED else excerpt(words)}: " if len(texts) > 1 else ""
            )
            notes += [start + note for note in read.notes]
            trees.append(read.tree)
            if read.passed_over:
                warnings.append(f"found no use for {listed(read.passed_over)} in {excerpt(words)}")
            reading = self.reader.reading(text, self._relation)
            if reading.unknown and is_whole and self.composer.takes_every_word:
                warnings.append(f"{excerpt(words)}: {only_itself(reading.unknown)}")
                if reading.lacks_too_much and (near := self._near_spellings(reading.unknown[0])):
                    notes.append(near)
                    warnings[-1] += f". {near}"
        return Answer(value, notes, warnings, trees=trees)

    def _near_spellings(self, word: str) -> str:
        near = self.space.vocabulary.unknown(word).near
        return f"Did you mean {' or '.join(map(repr, near))}?" if near else ""

    def tree(self, text: Text, lenient: bool = False) -> Tree:
        """As much of a text's tree as the model takes. If `lenient`, one known word will do."""
        if self.composer.takes_every_word:
            return self.reader.whole(text, self._relation)
        return self.reader.known_part(text, self._relation, lenient)

    def known_part(self, text: Text) -> Tree:
        """The tree without negations and unknown words, which nothing in the space is near."""
        return self.reader.known_part(text, self._relation)

    def use(self, text: Text, word: str) -> Use:
        """Find a word, which is given as it is written in the text or as its lemma."""
        if not isinstance(word, str) or not is_text(text):
            raise InputError("to ask about a word in its text, give the text and that one word.")
        reading = self.reader.reading(text, self._relation)
        if use := self.reader.use(reading, word):
            return use
        words = listed([each.token.text for each in reading.kept])
        raise InputError(
            f"{excerpt(word)} is not among the content words of {excerpt(words_of(text))}: {words}."
        )

    def observed(self, tree: Branch) -> tuple[Array | None, int]:
        """A phrase's own vector, stored or from the index, and its count."""
        stored = self.space.observed
        if not tree.is_nested and (row := stored.row_of(tree.phrase)) >= 0:
            return dense(stored.vectors[[row]])[0], int(stored.counts[row])
        if not can_observe(self._run, self.space.name):
            return None, 0
        return observe(self._run, self.space.name, tree)

    def vector(self, text: Text | Array, beside_words: bool = False) -> Array:
        """Compose a text, or check a vector. `beside_words` is as in `compose_trees`."""
        if not is_text(text):
            return self.space.real_vector(cast(Array, text))
        return self.compose(self.tree(text), beside_words)

    def compose(self, tree: Tree, beside_words: bool) -> Array:
        """Give the vector of a tree that the model takes, or say why it abstains."""
        if isinstance(tree, str):
            return np.asarray(self.space.lookup([tree], [class_of(tree)])[0])
        if (matrix := clause_matrix(self.composer, tree)) is not None:
            return matrix
        is_phrase = not tree.is_nested and tree.relation in self.space.links
        if not is_phrase or self.composer.prototype.in_word_space:
            self.need_word_space("cannot be part of a longer one")
            vector: Array = compose_trees(self.composer, [tree], (), beside_words)[0]
        else:
            vector = self.composer.compose([tree.phrase])[0]
        if np.isnan(vector).any() and self.composer.prototype.name == "obs":
            vector = vector if (seen := self.observed(tree)[0]) is None else seen
        if np.isnan(vector).any():
            phrases = [branch.phrase for branch in branches(tree)]
            relation = phrases[int(self.composer.covers(phrases).argmin())].relation
            words = " ".join(typed_words(tree, self.space.links))
            raise AbstentionError(
                f"{self.composer.prototype.name} abstains from {excerpt(words)} "
                f"({relation}): the corpus did not give it what it needs. "
                "The model add composes any phrase."
            )
        return vector

    def neighbours(
        self, text: Text | Array, k: int, among: Among | None, measure: str
    ) -> list[Neighbour]:
        if not is_text(text):
            return self.space.neighbours(cast(Array, text), k, among or "words", (), measure)
        if not isinstance(tree := self.known_part(text), str):
            self.need_word_space("have no neighbours", tree)
        query = tree if isinstance(tree, str) and not class_of(tree) else self.compose(tree, True)
        found = self.nearest(tree, query, k, among, measure)
        return [Neighbour(key, score) for key, (score, _) in found.items()]

    def neighbours_in_class(
        self, text: Text, pos: str, k: int, among: Among | None, measure: str
    ) -> Answer[list[Neighbour]]:
        """List the neighbours that one word has as a noun, verb, adjective or adverb."""
        letter = class_letter(pos)
        if not isinstance(text, str) or not isinstance(self.read(text).tree, str):
            raise InputError(f"a class can be chosen only for one word, not {excerpt(str(text))}.")
        if (word := self.reader.in_class(text, letter)) is None:
            raise InputError(f"the corpus has {excerpt(text)} as no {pos.lower()}.")
        order = partial(likely_order, self.space, self.composer.weights, word)
        vector = self.compose(word, beside_words=True)
        nearest = self.space.nearest(vector, k, among or "words", [word], measure, order)
        neighbours = [Neighbour(key, score) for key, (score, _) in nearest.items()]
        return Answer(neighbours, [f"read {word!r} as {word.class_name}"], trees=[word])

    def nearest(
        self,
        tree: Tree,
        query: str | Array,
        k: int,
        among: Among | None = None,
        measure: str = "cosine",
        without: Sequence[str] = (),
    ) -> dict[str, tuple[float, Array]]:
        """To some vector of the tree."""
        space, itself = self.space, " ".join(typed_words(tree, self.space.links))
        # An observed phrase may be an idiom, whose neighbours owe nothing to its words.
        is_observed = self.composer.prototype.name == "obs" and not isinstance(tree, str)
        plain = among or is_observed or measure != "cosine"
        chooses = space.has_slots or self.composer.prototype.sums_phrases
        order: Callable[[Array], Iterable[int]] = descending
        if chooses and not plain:
            order = partial(likely_order, space, self.composer.weights, tree)
        among = among or ("words" if isinstance(tree, str) else "all")
        return space.nearest(query, k, among, [itself, *without], measure, order)

    def analogy(self, texts: Sequence[Text], k: int) -> list[Neighbour]:
        self.need_word_space("have no neighbours")
        trees = list(map(self.known_part, texts))
        own = [word for tree in trees for word in typed_words(tree, self.space.links)]
        a, b, c = (self.compose(tree, beside_words=True) for tree in trees)
        return self.space.analogy(a, b, c, k, own)

    def similarity(self, first: Text | Array, second: Text | Array, measure: str) -> float:
        trees = [self.tree(each) if is_text(each) else "" for each in (first, second)]
        if measure == "cosine" and (found := tree_similarity(self.composer, *trees)) is not None:
            return found
        words = [tree for tree in trees if isinstance(tree, str) and tree]
        for word in words:
            self.space.real_vector(word)
        vectors = self.vector(first, bool(words)), self.vector(second, bool(words))
        for tree in trees if len(vectors[0]) != len(vectors[1]) else ():
            self.need_word_space("can be compared only with phrases of the same kind", tree)
        return similarity(measure, *vectors)

    def embed(self, items: Sequence[Text], beside_words: Sequence[bool]) -> Iterator[Embedded]:
        """Read a part of a list at a time, and compose it for each value of `beside_words`."""
        self.need_word_space("cannot stand in a list beside words")
        cells = _CELLS_AT_ONCE if self.composer.prototype.lexicalised else _CELLS_IN_CACHE
        shares = np.array([*map(len, items)]) / _CHARACTERS_AT_ONCE
        shares = np.maximum(shares, self.space.dimensions / cells)
        for start, stop in spans(np.ceil(shares * _CELLS_AT_ONCE), _CELLS_AT_ONCE):
            with _without_collecting():
                embedded = self._embed(items[start:stop], beside_words)
            yield embedded

    def _embed(self, items: Sequence[Text], beside_words: Sequence[bool]) -> Embedded:
        trees, is_whole = dict[int, Tree](), self.composer.takes_every_word
        embedded = Embedded({}, [], [])
        for row, reading in enumerate(self.reader.readings(items, self._relation)):
            tree = reading.whole if is_whole else reading.known_part(self.space.vocabulary)
            if is_whole and tree:
                embedded.passed_over.extend(reading.not_in_tree)
                embedded.unknown.extend(reading.unknown)
            else:
                embedded.passed_over.extend(reading.passed_over)
            if tree:
                trees[row] = tree
        for each in beside_words:
            vectors = np.zeros((len(items), self.space.dimensions), np.float32)
            vectors[list(trees)] = compose_trees(self.composer, list(trees.values()), (), each)
            vectors[~np.isfinite(vectors).all(axis=1)] = 0
            embedded.vectors[each] = vectors
        return embedded

    def need_word_space(self, consequence: str, tree: Tree = "") -> None:
        model = self.composer.prototype
        if not model.in_word_space or clause_matrix(self.composer, tree) is not None:
            raise InputError(
                f"{model.name} gives phrases of another size than words, so they {consequence}."
            )
