"""What else could stand in a phrase's slots, and how natural its own words are there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distcomp.core.arcs import CLASSES, NOISE_POWER
from distcomp.core.arrays import Array, unit
from distcomp.core.slots import class_numbers
from distcomp.core.space import Space
from distcomp.grammar.tree import Tree, flattened

# Of a substitute's score, beside the cosine of the two words' vectors.
_DEMANDS, _FITS, _IS_FITTED, _TOPIC, _FREQUENCY = 0.7, 0.1, 0.08, 1.0, 0.03


class Arc(NamedTuple):
    """Between two units, either of which may be -1."""

    relation: int
    dependent: int
    head: int


def units_of(space: Space, keys: Sequence[str], parts_of_speech: Sequence[str | None]) -> Array:
    return space.slots.find(space.vocabulary.rows_of(keys), class_numbers(parts_of_speech))


def arcs_of(space: Space, tree: Tree) -> list[Arc]:
    """The innermost first."""
    flat = flattened(tree, space.links)
    units = units_of(space, flat.words, flat.parts_of_speech).tolist()
    arcs = (space.links.upright(arc) for arc in reversed(flat.arcs))
    return [Arc(space.arc_in(relation), units[u], units[v]) for relation, u, v in arcs]


def plausibility(space: Space, arcs: Sequence[Arc]) -> Array:
    """Of each arc: how likely each word makes the other, as logarithms. NaN if that is unknown."""
    slots, total = space.slots, np.zeros(len(arcs))
    relations, *ends = table = np.array(arcs, int).reshape(-1, 3).T
    for side, (given, predicted) in enumerate((ends, ends[::-1])):
        total += slots.fit(slots.expected(2 * relations + side, given), predicted)
        total += NOISE_POWER * np.log(slots.counts[predicted])
    return np.where((table >= 0).all(axis=0), total, np.nan)


class Gap(NamedTuple):
    """A word of a phrase, with the role and the unit of each word that an arc joins to it."""

    space: Space
    target: int
    partners: list[tuple[int, int]]

    @classmethod
    def of(cls, space: Space, tree: Tree, key: str) -> "Gap":
        slots, word = space.slots, space.vocabulary.rows[key]
        target, partners = None, []
        for relation, *ends in arcs_of(space, tree):
            for side in (1, 0):
                if ends[side] >= 0 and slots.words[ends[side]] == word:
                    target = ends[side] if target is None else target
                    partners.append((2 * relation + 1 - side, ends[1 - side]))
                    break
        known = [pair for pair in partners if min(pair) >= 0]
        return cls(space, int(slots.usual[word]) if target is None else target, known)

    @property
    def part_of_speech(self) -> str:
        return CLASSES[self.space.slots.classes[self.target]]

    def scores(self, keys: Sequence[str]) -> Array:
        """How well each word replaces it; NaN for one that is no content word."""
        space, slots = self.space, self.space.slots
        keys = [space.vocabulary.keys[slots.words[self.target]], *keys]
        units = units_of(space, keys, classes := [self.part_of_speech] * len(keys))
        vectors = unit((whole := space.lookup(keys, classes))[:, : slots.dimensions])
        demands = slots.demands(units)
        total = vectors @ vectors[0] + _DEMANDS * (demands @ demands[0])
        total += _FREQUENCY * np.log(slots.counts[units])
        if self.partners:
            roles, others = np.array(self.partners).T
            h = slots.expected(roles, others).sum(axis=0) / np.sqrt(len(roles))
            total += _FITS * slots.fit(np.tile(h, (len(units), 1)), units)
            total += (
                _TOPIC * whole @ space.take(slots.words[others]).sum(axis=0) / np.sqrt(len(roles))
            )
            for role, other in self.partners:
                expected = slots.expected(np.full(len(units), role ^ 1), units)
                fits = slots.fit(expected, np.full(len(units), other))
                total += _IS_FITTED * fits / np.sqrt(len(roles))
        return np.where((units >= 0) & (self.target >= 0), total, np.nan)[1:]
