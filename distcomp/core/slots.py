"""What the space `slots` learnt: what each word expects of the others, in each role."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distcomp.core.arcs import CLASSES, slot_ids
from distcomp.core.arrays import Array, Matrix, reciprocal, rowdot, unit


def class_numbers(parts_of_speech: Iterable[str | None]) -> Array:
    """-1 for what is none of CLASSES."""
    return np.array([CLASSES.find(pos or "?") for pos in parts_of_speech], int)


@dataclass(eq=False, repr=False)
class Slots:
    """A unit is a word in one class. Units come commonest first, and -1 is none."""

    units: Array  # for each word and class
    counts: Array
    outputs: Matrix  # o
    biases: Array
    inputs: Matrix  # w
    topics: Matrix  # t
    gates: Matrix
    pairs: Array  # their slot ids, in order
    pair_vectors: Matrix  # f

    @property
    def dimensions(self) -> int:
        return int(self.outputs.shape[1])

    @cached_property
    def usual(self) -> Array:
        """Each word's commonest unit."""
        least: Array = self.units.astype(np.uint32).min(axis=1).astype(np.int32)
        return least

    @cached_property
    def senses(self) -> Array:
        senses = np.flatnonzero(self.units.ravel() >= 0)
        return senses[np.argsort(self.units.ravel()[senses])]

    @cached_property
    def words(self) -> Array:
        return self.senses // len(CLASSES)

    @cached_property
    def classes(self) -> Array:
        return self.senses % len(CLASSES)

    def find(self, words: Array, classes: Array) -> Array:
        """In the class that is asked for if the word has it, else in its commonest."""
        own = np.where(classes >= 0, self.units[words, classes], -1)
        return np.where(own >= 0, own, self.usual[words])

    def centres(self, vectors: Matrix) -> Matrix:
        """The mean of each class, weighted by log frequency."""
        weights = (self.classes == np.arange(len(CLASSES))[:, None]) * np.log1p(self.counts)
        weights *= reciprocal(weights.sum(axis=1))[:, None]
        centres: Matrix = weights.astype(np.float32) @ vectors
        return centres

    @cached_property
    def _input_centres(self) -> Matrix:
        return self.centres(self.inputs)

    def demands(self, units: Array) -> Matrix:
        """w, less the mean of its class, at length 1: alike for words that expect the same."""
        return unit(self.inputs[units] - self._input_centres[self.classes[units]])

    def expected(self, roles: Array, units: Array) -> Matrix:
        """c: what each word, in its role, expects at the other end of the arc."""
        keys, found = slot_ids(units, roles), self.gates[roles] * self.inputs[units]
        places = np.searchsorted(self.pairs, keys)
        own = np.flatnonzero(places < len(self.pairs))
        own = own[self.pairs[places[own]] == keys[own]]
        found[own] += self.pair_vectors[places[own]]
        return np.asarray(found * ((units >= 0) & (roles >= 0))[:, None])

    def fit(self, expected: Matrix, units: Array) -> Array:
        """How much likelier each word is there than among the negatives, as a logarithm."""
        scores: Array = rowdot(expected, self.outputs[units])[:, 0] + self.biases[units]
        return scores
