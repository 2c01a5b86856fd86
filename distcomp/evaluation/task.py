"""What every task offers, and how its words and phrases become vectors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.composition.recursion import compose_trees, covers_tree
from distcomp.core.arrays import Array, Matrix
from distcomp.core.phrase import Phrase, typed_text
from distcomp.core.space import Space
from distcomp.core.tree import Branch, Tree, branches, typed_words
from distcomp.evaluation.measures import Measure, Row
from distcomp.text.spelling import find_key, find_phrase, find_tree, spellings


class Word(NamedTuple):
    text: str
    pos: str | None = None


class Typed(NamedTuple):
    """Two words whose relation the corpus decides, from the part of speech they usually have."""

    first: str
    second: str
    nominal: bool = False  # known to be AN or NN

    def readings(self) -> list[Phrase]:
        pair = self.first, self.second
        verbal = [Phrase("VO", *pair[::-1]), Phrase("SV", *pair)]
        return [Phrase("AN", *pair), Phrase("NN", *pair), *([] if self.nominal else verbal)]

    def reading(self, space: Space) -> Phrase:
        vocabulary, readings = space.vocabulary, self.readings()
        rows, usual = map(vocabulary.find, self[:2]), vocabulary.parts_of_speech
        first, second = (usual[row] if usual and row is not None else None for row in rows)
        if first == "j":
            return readings[0]
        return readings[
            1 if self.nominal or "v" not in (first, second) else 2 if first == "v" else 3
        ]


Term = Word | Phrase | Typed | Branch


def text_of(term: Term, space: Space) -> str:
    if isinstance(term, Word | Typed):
        return term.text if isinstance(term, Word) else f"{term.first} {term.second}"
    if isinstance(term, Branch):
        return " ".join(typed_words(term, space.relations))
    return typed_text(term, space.relations)


def locate(term: Term, space: Space) -> Tree | Phrase | None:
    """The term in the space's own keys, if it has them."""
    if isinstance(term, Word):
        return find_key(term.text, space.vocabulary, term.pos)
    if isinstance(term, Branch):
        return find_tree(term, space.vocabulary, space.relations)
    phrase = term.reading(space) if isinstance(term, Typed) else term
    return find_phrase(phrase, space.vocabulary, space.relations)


def vectors_of(terms: Sequence[Term], composer: Composer) -> tuple[Matrix, Array]:
    """A vector for each term, and which are covered. One that is covered may still be NaN."""
    space = composer.space
    if composer.encode:
        return composer.encode([text_of(term, space) for term in terms]), np.ones(len(terms), bool)
    found = [locate(term, space) for term in terms]
    vectors, covered = (
        np.zeros((len(terms), space.dimensions), np.float32),
        np.zeros(len(terms), bool),
    )
    words = {n: space.vocabulary.rows[key] for n, key in enumerate(found) if isinstance(key, str)}
    vectors[list(words)], covered[list(words)] = space.take(list(words.values())), True
    if composer.prototype.in_word_space:
        phrases = {n: phrase for n, phrase in enumerate(found) if isinstance(phrase, Phrase)}
        vectors[list(phrases)] = composer.compose(list(phrases.values()))
        covered[list(phrases)] = composer.covers(list(phrases.values()))
        if trees := {n: tree for n, tree in enumerate(found) if isinstance(tree, Branch)}:
            vectors[list(trees)] = compose_trees(composer, list(trees.values()))
            covered[list(trees)] = [covers_tree(composer, tree) for tree in trees.values()]
    return vectors, covered


@dataclass
class Task:
    name: str

    needs_observed: ClassVar[bool] = False  # so `obs` would be compared with itself

    def terms(self) -> Iterable[Term]:
        raise NotImplementedError

    def measure(self, composer: Composer) -> list[Measure]:
        raise NotImplementedError

    def phrases(self) -> Iterator[Phrase]:
        """Phrases that get an observed vector, and that no model may be trained on."""
        for term in self.terms():
            if isinstance(term, Branch):
                yield from (branch.phrase for branch in branches(term))
            elif not isinstance(term, Word):
                yield from term.readings() if isinstance(term, Typed) else [term]

    def words(self) -> set[str]:
        """Words that get a row if they occur at all."""
        own = [term.text for term in self.terms() if isinstance(term, Word)]
        own += [word for phrase in self.phrases() for word in phrase.words]
        return {spelling for word in own for spelling in spellings(word)}

    @property
    def words_only(self) -> bool:
        return next(self.phrases(), None) is None


def rows_of(measures: Sequence[Measure], composer: Composer, words_only: bool = False) -> list[Row]:
    note = None if words_only else composer.prototype.caveat(composer.space)
    extra: dict[str, Any] = {"note": note, "words_only": words_only}
    return [{**measure.row(), **extra} for measure in measures]
