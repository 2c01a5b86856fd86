"""Cluster a word's uses by their arcs and their topic."""

import numpy as np

from distcomp.core.arrays import Array, Matrix, unit
from distcomp.core.space import Space
from distcomp.index.segment import CorpusIndex
from distcomp.index.uses import Uses
from distcomp.spaces.uses import expectations, summed

_PARTNERS, _EXPECTED = 0.7, 0.7  # beside the topic's 1
_FADING = 8.0  # tokens away, a word counts half
_AT_FIRST, _ATTEMPTS, _ROUNDS = 10, 4, 15
_SAME = 0.5  # the cosine of two clusters' centres above which they are one sense
_SMALLEST_SHARE, _FEWEST_USES = 0.04, 5


def use_vectors(space: Space, index: CorpusIndex, found: Uses, arcs: bool = True) -> Matrix:
    """A row for each use. Without `arcs`, of its topic alone."""
    count, (owners, words, classes, distances, _) = len(found.classes), found.near
    is_content = (classes >= 0) | (found.classes < 0).all()
    weights = is_content / (1 + distances / _FADING)
    parts = [_weighted(space, owners, words, weights, count)]
    if arcs:
        partners = _weighted(space, found.arcs[0], found.arcs[3], np.ones(1), count)
        parts[0] = parts[0] + _PARTNERS * partners
        if space.has_slots:
            parts.append(_EXPECTED * unit(expectations(space, index, found, found.arcs)))
    return unit(np.hstack(parts))


def _weighted(space: Space, owners: Array, words: Array, weights: Array, count: int) -> Matrix:
    distinct, places = np.unique(words, return_inverse=True)
    weights = weights * space.vocabulary.rarities[words]
    vectors = unit(space.take(distinct).astype(np.float32))
    vectors -= unit(space.take(np.arange(min(len(space), 2_000)))).mean(axis=0)
    return unit(summed(owners, vectors[places] * weights[:, None].astype(np.float32), count))


def fewest_uses(sampled: int) -> int:
    """That make a sense."""
    return max(_FEWEST_USES, round(_SMALLEST_SHARE * sampled))


def cluster(vectors: Matrix, count: int | None = None, least: int = _FEWEST_USES) -> Array:
    """Each row's cluster: `count` of them, or as many as differ and have `least` rows."""
    centred = unit(vectors - vectors.mean(axis=0))
    labels = _k_means(centred, min(len(vectors), count or _AT_FIRST))
    while not count and len(names := np.unique(labels)) > 1:
        members = labels == names[:, None]
        centres = unit(members.astype(np.float32) @ vectors)
        cosines = centres @ centres.T - 2 * np.eye(len(names))
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[first, second] < _SAME:
            if (sizes := members.sum(axis=1)).min() >= least:
                break
            first, second = sizes.argmin(), cosines[sizes.argmin()].argmax()
        labels[labels == names[first]] = names[second]
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def _k_means(vectors: Matrix, count: int) -> Array:
    """On the sphere; the best of some attempts."""
    random, best = np.random.default_rng(0), (-np.inf, np.zeros(len(vectors), int))
    for _ in range(_ATTEMPTS):
        centres = vectors[random.choice(len(vectors), count, replace=False)]
        for _ in range(_ROUNDS):
            labels = (cosines := vectors @ centres.T).argmax(axis=1)
            centres = unit((labels == np.arange(count)[:, None]).astype(np.float32) @ vectors)
        best = max(best, (cosines.max(axis=1).sum(), labels), key=lambda pair: pair[0])
    return best[1]
