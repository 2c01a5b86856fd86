"""One model in one space, over all relations: phrases in, vectors out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from distcomp.composition.protocol import Inputs, Model
from distcomp.composition.registry import model_class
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


def fallback_of(model: Model) -> Model:
    """The model that serves where this one has no fit, with the settings that they share."""
    kind = model_class(model.fallback)
    return kind(**{name: value for name, value in model if name in kind.model_fields})


@dataclass
class Composer:
    space: Space
    prototype: Model  # unfitted
    fits: Mapping[str, Artefact]  # by relation
    normalise: bool
    _models: dict[str, Model | None] = field(default_factory=dict)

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
            elif model.fallback:
                self._models[relation] = fallback_of(model).attach(space, relation)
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
