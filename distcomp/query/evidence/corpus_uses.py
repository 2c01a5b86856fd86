"""Turn the uses that the index finds into what the model `context` reads.

The uses may be of many words at once. Each is a use of its hit's first word.
"""

import numpy as np

from distcomp.composition.context.places import Partners, Places
from distcomp.composition.context.uses import Around, UseVectors, use_vectors
from distcomp.composition.weights import ContextWeights
from distcomp.core.arrays import Array, offsets
from distcomp.core.slots import class_numbers
from distcomp.core.space import Space
from distcomp.index.segment import CorpusIndex
from distcomp.index.uses import Uses


def vectors_of_uses(
    space: Space, weights: ContextWeights, places: Places, uses: Uses, keys: list[str]
) -> UseVectors:
    """Describe the uses, given their places and the key of each."""
    return use_vectors(space, weights, keys, places, words_around(uses, weights.use_window))


def places_of_uses(space: Space, index: CorpusIndex, uses: Uses, rows: Array) -> Places:
    """Give each use its partners. `rows` has the row of each use's word, or -1."""
    owners, _, roles, partners = uses.arcs[:, uses.arcs[1] == 0]
    numbers, relations = np.unique(roles // 2, return_inverse=True)
    names = [index.name_of(number) for number in numbers.tolist()]
    partner_is_head = roles % 2 == 0
    stated = class_numbers([pos for name in names for pos in space.classes_in(name)])
    classes = stated[2 * relations + partner_is_head]
    return Places(
        rows, uses.classes, Partners(owners, partners, classes, names, relations, partner_is_head)
    )


def words_around(uses: Uses, window: int) -> Around:
    """Keep the content words nearest to each use: as many as a window on each side would hold."""
    owners, rows, _, distances, _ = uses.near[:, is_content(uses)]
    order = np.lexsort((distances, owners))
    ranks = np.arange(len(order)) - offsets(np.bincount(owners))[owners[order]]
    nearest = order[ranks < 2 * window]
    return Around(owners[nearest], rows[nearest])


def is_content(uses: Uses) -> Array:
    """Say which columns of `near` are content words. In a corpus without tags, all of them are."""
    has_class: Array = uses.near[2] >= 0
    return has_class if has_class.any() else ~has_class


def without(uses: Uses, rows: list[int]) -> Uses:
    """Take some words out of what stands around the uses."""
    kept = ~np.isin(uses.near[1], rows)
    arcs = uses.arcs[:, ~np.isin(uses.arcs[3], rows)]
    return uses._replace(near=uses.near[:, kept], linked=uses.linked[kept], arcs=arcs)
