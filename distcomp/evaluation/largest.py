"""The k largest values of each row of a table that is only ever seen a tile at a time."""

import numpy as np

from distcomp.core.arrays import Array, Matrix
from distcomp.native.compiled import bare_kernel, inlined

TILE = 2_048  # columns at most
_HALVINGS = 10


class Largest:
    def __init__(self, rows: int, k: int) -> None:
        self._k = k
        self._held = np.empty((rows, 2 * k + TILE + 1), np.float32)
        self._counts, self._floors = np.zeros(rows, np.int64), np.full(rows, -np.inf, np.float32)

    def offer(self, rows: slice, tile: Matrix) -> None:
        """Cosines, or -inf for what is not to count."""
        held, counts, floors = self._held[rows], self._counts[rows], self._floors[rows]
        _offer(tile, self._k, held, counts, floors)
        # Values that lie too close together for the kernel to part them are sorted.
        for row in np.flatnonzero(counts > 2 * self._k):
            held[row, : self._k] = np.sort(held[row, : counts[row]])[-self._k :]
            floors[row], counts[row] = held[row, 0], self._k

    def ascending(self) -> Matrix:
        """With -inf first in a row that was offered too few."""
        held = self._held[:, : 2 * self._k]
        held[np.arange(held.shape[1]) >= self._counts[:, None]] = -np.inf
        return np.ascontiguousarray(np.sort(held, axis=1)[:, self._k :])


@inlined
def _append_above(values: Array, floor: float | np.floating, held: Array, count: int) -> int:
    place = np.uint64(count)
    for value in values:
        held[place] = value
        place += np.uint64(value > floor)
    return int(place)


@bare_kernel
def _offer(tile: Matrix, k: int, held: Matrix, counts: Array, floors: Array) -> None:
    for row in range(len(tile)):
        own = held[row]
        count = _append_above(tile[row], floors[row], own, counts[row])
        if count > 2 * k:  # raise the floor as far as still leaves k above it
            low, high = max(floors[row], np.float32(-1.5)), np.float32(1.5)
            for _ in range(_HALVINGS):
                middle, above = np.float32((low + high) / 2), 0
                for place in range(count):
                    above += own[place] > middle
                low, high = (middle, high) if above >= k else (low, middle)
            floors[row], count = low, _append_above(own[:count], low, own, 0)
        counts[row] = count
