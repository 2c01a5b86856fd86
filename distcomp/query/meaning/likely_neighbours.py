"""In a space that knows word classes, the neighbours that are worth listing first."""

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, unit
from distcomp.core.space import Space
from distcomp.grammar.tree import Tree, class_of, typed_words

_BALANCE = 0.4  # a neighbour's cosine with a second word of the phrase, against the nearest


def likely_neighbours(space: Space, tree: Tree) -> Array | None:
    """A flag for each word, and then for a phrase for each observed one.

    The nearest to a common word are otherwise its misspellings and derivations, and the nearest to
    a phrase are those of just one of its words.
    """
    if not space.has_slots:
        return None
    slots, words = space.slots, typed_words(tree, space.links)
    rows, counts = space.vocabulary.rows_of(words), np.array(space.vocabulary.counts)
    common = counts >= np.sqrt(counts[rows].min())
    if isinstance(tree, str):
        classes = np.where(slots.usual >= 0, slots.classes[slots.usual], -1)
        read_as = class_of(tree)
        wanted = CLASSES.index(read_as) if read_as else classes[rows[0]]
        return np.asarray(common & (classes == wanted))
    own = unit(space.lookup(words)).T
    table = np.vstack([space.vectors @ own, space.observed.vectors @ own])
    ordered = np.sort(table, axis=1)
    balanced: Array = ordered[:, -2:].min(axis=1) >= _BALANCE * ordered[:, -1]
    balanced[: len(common)] &= common
    return balanced
