"""Is a composed vector among the nearest neighbours of the observed one?"""

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.core.arrays import Array, Matrix, cosines, dense, unit
from distcomp.core.space import Space
from distcomp.evaluation.measures import Measure

RANK = "rank"
WORST = 1_000
_ROUNDING = 1e-5  # a rival that the model merely copies is not closer than the copy
_QUERIES = 1_024
DENSE_CELLS = 1 << 24  # of a wide sparse space, made dense at once


def rival_cosines(space: Space, phrase_rows: Array) -> Matrix:
    """For each observed phrase, the cosines of its nearest other words and phrases, ascending.

    They do not depend on the model, so every model's ranks come from one such table.
    """
    from distcomp.evaluation.largest import TILE, Largest

    observed, nearest = space.observed, Largest(len(phrase_rows), WORST - 1)
    queries = unit(dense(observed.vectors[phrase_rows])).astype(np.float32)
    step = int(np.clip(DENSE_CELLS // space.dimensions, 1, TILE))
    is_word = observed.word_rows >= 0  # such a phrase stands among the words already
    own_words = observed.word_rows[phrase_rows]
    for among, candidates, own in (
        (space, np.arange(len(space)), own_words),
        (observed, np.flatnonzero(~is_word), phrase_rows),
    ):
        for first in range(0, len(candidates), step):
            rows = candidates[first : first + step]
            tile = unit(dense(among.vectors[rows])).astype(np.float32, copy=False)
            places = np.searchsorted(rows, own).clip(max=len(rows) - 1)
            for start in range(0, len(queries), _QUERIES):
                part = slice(start, start + _QUERIES)
                table = queries[part] @ tile.T
                itself = np.flatnonzero(rows[places[part]] == own[part])
                table[itself, places[part][itself]] = -np.inf
                nearest.offer(part, table)
    return nearest.ascending()


def ranks(similarities: Array, rivals: Matrix) -> Array:
    """The rank of each composed vector, given its cosine with the observed one."""
    closer = (rivals > similarities[:, None] + _ROUNDING).sum(axis=1)
    return np.where(np.isfinite(similarities), 1 + closer, WORST)


def measure_ranks(composer: Composer, phrase_rows: Array, rivals: Matrix) -> list[Measure]:
    observed = composer.space.observed
    phrases = [observed.phrases[row] for row in phrase_rows]
    # Nothing is closer than anything else to a zero vector, so it can test no model.
    covered = composer.covers(phrases) & (observed.scales[phrase_rows] > 0)
    composed = composer.compose(phrases)
    similarities = cosines(composed, dense(observed.vectors[phrase_rows]))
    found = np.where(composed.any(axis=1), ranks(similarities, rivals), WORST)
    values = {"q1": found, "q2": found, "q3": found, "within_5": 100.0 * (found <= 5)}
    values["cosine"] = np.nan_to_num(similarities)
    relations = np.array([phrase.relation for phrase in phrases], object)
    subsets = {name: relations == name for name in sorted(set(relations))} | {"all": slice(None)}
    return [
        Measure(subset, m, np.where(covered, own, np.nan)[among], m if m[0] == "q" else "mean")
        for subset, among in subsets.items()
        for m, own in values.items()
    ]
