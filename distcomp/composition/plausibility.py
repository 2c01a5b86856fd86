"""How natural the words of a phrase are in each other's slots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distcomp.core.arcs import NOISE_POWER
from distcomp.core.arrays import Array
from distcomp.core.slots import class_numbers
from distcomp.core.space import Space
from distcomp.grammar.tree import Tree, flattened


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
