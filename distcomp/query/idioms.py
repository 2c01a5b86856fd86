"""Rank phrases by how much further they are from their words than their frequency accounts for."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.arrays import Array, cosines, dense
from distcomp.core.errors import InputError
from distcomp.query.contents import RunContents
from distcomp.query.examples import Example

_CELLS_AT_ONCE = 1 << 22
_ENOUGH_TO_FIT = 40  # phrases, for four coefficients


class Idiom(NamedTuple):
    phrase: str
    relation: str
    count: int  # type: ignore[assignment]
    score: float  # expected - cosine
    cosine: float  # of its composed and observed vectors
    expected: float  # for a phrase and words of these frequencies
    examples: list[Example]

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "examples": [each._asdict() for each in self.examples]}


class Idioms:
    """Addition is the default: a trained model has learnt part of each idiom's meaning."""

    def __init__(
        self, run: RunContents, model: str | None = None, space: str | None = None
    ) -> None:
        self._run, self._composer = run, run.find_composer(model or "add", space)
        self._space, prototype = self._composer.space, self._composer.prototype
        if prototype.name == "obs" or not prototype.in_word_space:
            raise InputError(f"{prototype.name} gives no vector to set against the observed one.")
        if not self._space.observed.phrases:
            raise InputError("the run has no observed phrases. They need a corpus, or `triples`.")
        self.min_count: int = run.artefacts["phrases"].info["min_count"]

    @cached_property
    def cosines(self) -> Array:
        """NaN where the model abstains, or a vector is zero."""
        observed, step = self._space.observed, max(1, _CELLS_AT_ONCE // self._space.dimensions)
        found = np.zeros(len(observed.phrases))
        for start in range(0, len(found), step):
            part = slice(start, start + step)
            composed = self._composer.compose(observed.phrases[part])
            vectors = dense(observed.vectors[part])
            usable = composed.any(axis=1) & vectors.any(axis=1)
            found[part] = np.where(usable, cosines(composed, vectors), np.nan)
        return found

    @cached_property
    def _relations(self) -> Array:
        return np.array([phrase.relation for phrase in self._space.observed.phrases])

    @cached_property
    def expected(self) -> Array:
        """A rare phrase has a noisy vector, and a rare word owes much of its own to the phrase."""
        observed, vocabulary = self._space.observed, self._space.vocabulary
        rows = [vocabulary.rows[word] for phrase in observed.phrases for word in phrase.words]
        words = np.array(vocabulary.counts)[rows].reshape(-1, 2)
        logs = np.log(np.column_stack([observed.counts, words]).clip(1))
        features = np.column_stack([np.ones(len(logs)), logs])
        usable = ~np.isnan(self.cosines) & (observed.counts >= self.min_count)
        if usable.sum() < _ENOUGH_TO_FIT:
            return np.full(len(logs), self.cosines[usable].mean() if usable.any() else 0.0)
        expected = np.zeros(len(logs))
        for relation in np.unique(self._relations):
            own = self._relations == relation
            fit = own & usable if np.sum(own & usable) >= _ENOUGH_TO_FIT else usable
            expected[own] = features[own] @ np.linalg.lstsq(features[fit], self.cosines[fit])[0]
        return expected

    def top(
        self,
        k: int,
        relation: str | None = None,
        min_count: int | None = None,
        word: str | None = None,
    ) -> list[Idiom]:
        if k < 1:
            raise InputError(f"k is {k}, but should be at least 1.")
        observed, scores = self._space.observed, self.expected - self.cosines
        least = self.min_count if min_count is None else min_count
        wanted = ~np.isnan(scores) & (observed.counts >= least)
        if relation:
            wanted &= self._relations == self._run.find_relation(relation)
        if word:
            key = self._run.reader(self._space.name).read(word).tree
            if not isinstance(key, str):
                raise InputError("phrases are chosen by one word, not by several.")
            wanted &= np.array([key in phrase.words for phrase in observed.phrases])
        found: dict[str, int] = {}
        for row in np.flatnonzero(wanted)[np.argsort(-scores[wanted], kind="stable")].tolist():
            found.setdefault(self._space.phrase_text(row), row)
            if len(found) == k:
                break
        return [
            Idiom(
                text,
                observed.phrases[row].relation,
                int(observed.counts[row]),
                float(scores[row]),
                float(self.cosines[row]),
                float(self.expected[row]),
                self._run.examples.of(row),
            )
            for text, row in found.items()
        ]
