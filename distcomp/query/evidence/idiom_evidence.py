"""How far phrases are from being literal, by several kinds of evidence."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from distcomp.composition.composer import inputs_of
from distcomp.composition.plausibility import arcs_of, plausibility
from distcomp.core.arrays import Array, Matrix, cosines, dense
from distcomp.core.errors import InputError
from distcomp.core.evidence_settings import IdiomSettings
from distcomp.core.phrase import Phrase
from distcomp.grammar.tree import Branch
from distcomp.query.contents import RunContents
from distcomp.query.observing import can_observe, observe

_CELLS_AT_ONCE = 1 << 22


class Weighed(NamedTuple):
    """A row for each phrase. NaN is no evidence."""

    counts: Array
    cosines: Matrix  # of its observed vector with the composed one, the dependent and the head
    expected: Matrix  # those, for a phrase and words of these frequencies
    scores: Array


class IdiomEvidence:
    """Addition is the default: a trained model has learnt part of each idiom's meaning."""

    def __init__(self, run: RunContents, model: str | None, space: str | None) -> None:
        self._run, self._composer = run, run.find_composer(model or "add", space)
        self.space, prototype = self._composer.space, self._composer.prototype
        if prototype.name == "obs" or not prototype.in_word_space:
            raise InputError(f"{prototype.name} gives no vector to set against the observed one.")
        if not self.space.observed.phrases:
            raise InputError("the run has no observed phrases. They need a corpus, or `triples`.")
        self.settings = run.settings_of("idioms", IdiomSettings)
        self.min_count: int = run.artefacts["phrases"].info["min_count"]
        self.relations = np.array([phrase.relation for phrase in self.space.observed.phrases])
        self._observe = partial(observe, run, space) if can_observe(run, space) else None

    @cached_property
    def stored(self) -> Weighed:
        """Of the phrases that the run has vectors for."""
        return self._weigh(self.space.observed.phrases, self.space.observed.counts, self._cosines)

    def of(self, phrases: Sequence[Phrase]) -> Weighed:
        """Any that the run did not store are looked for in its index."""
        observed = self.space.observed
        counts = np.zeros(len(phrases), int)
        vectors = np.zeros((len(phrases), self.space.dimensions), np.float32)
        for number, phrase in enumerate(phrases):
            if (row := observed.row_of(phrase)) >= 0:
                counts[number], vectors[number] = (
                    observed.counts[row],
                    dense(observed.vectors[[row]])[0],
                )
            elif self._observe:
                vector, counts[number] = self._observe(Branch(*phrase))
                vectors[number] = 0 if vector is None else vector
        return self._weigh(phrases, counts, self._compared(phrases, vectors))

    @cached_property
    def _cosines(self) -> Matrix:
        observed, step = self.space.observed, max(1, _CELLS_AT_ONCE // self.space.dimensions)
        parts = (slice(start, start + step) for start in range(0, len(observed.phrases), step))
        return np.vstack(
            [self._compared(observed.phrases[p], dense(observed.vectors[p])) for p in parts]
        )

    def _compared(self, phrases: Sequence[Phrase], vectors: Matrix) -> Matrix:
        """The three cosines, and then that of the two words."""
        (u, v, _), composed = inputs_of(self.space, phrases, False), self._composer.compose(phrases)
        usable = composed.any(axis=1) & vectors.any(axis=1)
        found = [np.where(usable, cosines(each, vectors), np.nan) for each in (composed, u, v)]
        return np.column_stack([*found, cosines(u, v)])

    def _features(self, phrases: Sequence[Phrase], counts: Array) -> Matrix:
        vocabulary = self.space.vocabulary
        rows = vocabulary.rows_of([word for phrase in phrases for word in phrase.words])
        logs = np.log(
            np.column_stack([counts, np.array(vocabulary.counts)[rows].reshape(-1, 2)]).clip(1)
        )
        return np.column_stack([np.ones(len(logs)), logs])

    @cached_property
    def _fits(self) -> dict[str | None, Matrix]:
        """A rare phrase has a noisy vector, and a rare word owes much of its own to the phrase."""
        observed, found = self.space.observed, self._cosines
        features = self._features(observed.phrases, observed.counts)
        usable = ~np.isnan(found[:, 0]) & (observed.counts >= self.min_count)
        fits: dict[str | None, Matrix] = {None: np.zeros((4, 4))}
        fits[None][0] = found[usable].mean(axis=0) if usable.any() else 0
        for name in [None, *np.unique(self.relations).tolist()]:
            if (
                own := usable & ((self.relations == name) | (name is None))
            ).sum() >= self.settings.fewest_to_fit:
                fits[name] = np.linalg.lstsq(features[own], found[own])[0]
        return fits

    def _weigh(self, phrases: Sequence[Phrase], counts: Array, found: Matrix) -> Weighed:
        features, relations = (
            self._features(phrases, counts),
            np.array([p.relation for p in phrases]),
        )
        expected = np.zeros_like(found)
        for name in np.unique(relations).tolist():
            own = relations == name
            expected[own] = features[own] @ self._fits.get(name, self._fits[None])
        scores = expected[:, 0] - found[:, 0]
        if self._observe:  # so a count of 0 is known to be one
            doubt = (1 - np.log1p(counts) / np.log1p(max(1, self.min_count))).clip(0)
            scores[counts == 0] = 0
            rare = np.flatnonzero(doubt)
            scores[rare] += doubt[rare] * self._strangeness([phrases[at] for at in rare.tolist()])
        if self.space.has_slots:
            scores -= self.settings.kinship * (found[:, 3] - np.nanmean(self._cosines[:, 3]))
        return Weighed(counts, found[:, :3], expected[:, :3], scores)

    def _strangeness(self, phrases: Sequence[Phrase]) -> Array:
        """A phrase that is listed, but that the corpus hardly has, is literal if it is natural."""
        if not self.space.has_slots:
            return np.full(len(phrases), self.settings.unseen / 2)
        arcs = [arc for phrase in phrases for arc in arcs_of(self.space, Branch(*phrase))]
        natural = np.nan_to_num(plausibility(self.space, arcs))
        return np.asarray(self.settings.unseen - self.settings.plausible * natural)
