"""Help rare words with what their spelling shows."""

from collections.abc import Sequence

import numpy as np

from distcomp.core.arrays import Array, Matrix, unit

_PIECES = (4, 5, 6)  # letters
_COLUMNS_AT_ONCE = 64  # there are many more pieces than words
_TRUSTED, _STRENGTH = 20, 2.0  # a word of this count says half as much of its pieces as it could


def with_spelling(vectors: Matrix, words: Sequence[str], counts: Array, rare: float) -> Matrix:
    """Move each word towards the others that share pieces of it: by half as far at count `rare`."""
    from scipy.sparse import csr_array

    if not rare:
        return vectors
    numbers: dict[str, int] = {}
    columns, ends = [], [0]
    for marked in (f"<{word}>" for word in words):
        pieces = (marked[at : at + n] for n in _PIECES for at in range(len(marked) - n + 1))
        columns += [numbers.setdefault(piece, len(numbers)) for piece in dict.fromkeys(pieces)]
        ends.append(len(columns))
    holds = csr_array(
        (np.ones(len(columns), np.float32), columns, ends), (len(words), len(numbers))
    )
    holds = holds[:, np.flatnonzero(holds.sum(axis=0) > 1)]
    trust = (counts / (counts + _TRUSTED)).astype(np.float32)
    shares = 1 / (holds.T @ trust + 1)
    sizes = np.sqrt(np.maximum(np.diff(ends), 1))
    weights = (_STRENGTH * rare / (rare + counts) / sizes).astype(np.float32)
    moved = (
        vectors * (1 - weights * trust * (holds @ shares))[:, None]
    )  # its own share of the means
    for first in range(0, vectors.shape[1], _COLUMNS_AT_ONCE):
        part = slice(first, first + _COLUMNS_AT_ONCE)
        means = holds.T @ (vectors[:, part] * trust[:, None]) * shares[:, None]
        moved[:, part] += weights[:, None] * (holds @ means)
    return unit(moved)
