"""One model in one space, over all relations: phrases in, vectors out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from distcomp.composition.protocol import Inputs, Model
from distcomp.composition.weights import ContextWeights
from distcomp.core.arrays import Array, Matrix, cosines, unit
from distcomp.core.phrase import ANY_RELATION, EVERY_RELATION, Phrase
from distcomp.core.space import Space
from distcomp.store.artefact import Artefact


def inputs_of(space: Space, phrases: Sequence[Phrase], normalise: bool) -> Inputs:
    classes = [space.classes_in(phrase.relation) for phrase in phrases if space.has_slots]
    u = space.lookup([phrase.dependent for phrase in phrases], [pair[0] for pair in classes])
    v = space.lookup([phrase.head for phrase in phrases], [pair[1] for pair in classes])
    words = [phrase.words for phrase in phrases]
    return Inputs(unit(u), unit(v), words) if normalise else Inputs(u, v, words)


@dataclass
class Composer:
    space: Space
    prototype: Model  # unfitted
    fits: Mapping[str, Artefact]  # by relation
    normalise: bool
    usual: ContextWeights = field(default_factory=ContextWeights)  # those of the run's `context`
    _models: dict[str, Model | None] = field(default_factory=dict)

    @cached_property
    def text_weights(self) -> ContextWeights | None:
        """How a longer text is summed; or None, if the model composes it from the inside out."""
        return self.prototype.weights_for_texts(self.usual)

    @property
    def weights(self) -> ContextWeights:
        """For substitutes, and for the vector of a word's use."""
        return self.prototype if isinstance(self.prototype, ContextWeights) else self.usual

    @property
    def takes_every_word(self) -> bool:
        """Whether negations, and words with no vector, have a part in its vectors."""
        return self.text_weights is not None and not self.prototype.is_baseline_for_sentences

    def model(self, relation: str) -> Model | None:
        """None where there were no phrases of the relation to learn from."""
        if relation not in self._models:
            model = self.prototype.model_copy(deep=True)
            fits = filter(None, map(self.fits.get, (relation, ANY_RELATION, EVERY_RELATION)))
            fit = next((fit for fit in fits if fit.info["examples"]), None)
            space = self.space.unit() if self.normalise and model.needs_space else self.space
            if fit:
                chosen = Artefact(fit.store, "fit", fit.info.get("chosen", fit.key))
                self._models[relation] = model.restore(chosen.folder, space)
                model.facts_["relation"] = relation  # a fit may be serving another than its own
            elif model.works_unfitted:
                self._models[relation] = model.without_fit(space, relation)
            else:
                self._models[relation] = None if model.trained else model.attach(space, relation)
        return self._models[relation]

    def covers(self, phrases: Sequence[Phrase]) -> Array:
        covered = np.zeros(len(phrases), bool)
        for model, rows, members in self._by_relation(phrases):
            covered[rows] = model.covers([phrase.words for phrase in members])
        return covered

    def compose(self, phrases: Sequence[Phrase]) -> Matrix:
        """Phrases of the space's own keys. A row of NaN is an abstention."""
        u, v, _ = inputs_of(self.space, phrases, normalise=False)
        return self.apply(phrases, u, v)

    def apply(self, phrases: Sequence[Phrase], u: Matrix, v: Matrix) -> Matrix:
        """The same from given vectors, which may be those of longer phrases with these heads."""
        width = self.space.dimensions ** (1 if self.prototype.in_word_space else 2)
        vectors = np.full((len(phrases), width), np.nan, np.float32)
        u, v = (unit(u), unit(v)) if self.normalise else (u, v)
        for model, rows, members in self._by_relation(phrases):
            own = slice(None) if len(rows) == len(phrases) else rows
            vectors[own] = model.predict(u[own], v[own], words=[each.words for each in members])
        return vectors

    def similarity(self, first: Sequence[Phrase], second: Sequence[Phrase]) -> Array:
        if not self.prototype.in_word_space:
            sides = (inputs_of(self.space, side, self.normalise) for side in (first, second))
            return self.prototype.similarity(*sides)
        return cosines(self.compose(first), self.compose(second))

    def _by_relation(
        self, phrases: Sequence[Phrase]
    ) -> Iterator[tuple[Model, Array, list[Phrase]]]:
        relations = np.array([phrase.relation for phrase in phrases], object)
        for relation in sorted(set(relations)):
            if (model := self.model(relation)) is not None:
                rows = np.flatnonzero(relations == relation)
                yield model, rows, [phrases[row] for row in rows.tolist()]
