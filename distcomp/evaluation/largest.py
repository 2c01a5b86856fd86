"""The k largest values of each row of a table that is only ever seen a tile at a time."""

import numpy as np

from distcomp.core.arrays import Array, Matrix
from distcomp.native.compiled import kernel

TILE = 2_048  # columns at most
_HALVINGS = 10


class Largest:
    def __init__(self, rows: int, k: int) -> None:
        self._k = k
        self._held = np.empty((rows, 2 * k + TILE + 1), np.float32)
        self._counts, self._floors = np.zeros(rows, np.int64), np.full(rows, -np.inf, np.float32)

    def offer(self, rows: slice, tile: Matrix) -> None:
        """Cosines, or -inf for what is not to count."""
        _offer(tile, self._k, self._held[rows], self._counts[rows], self._floors[rows])

    def ascending(self) -> Matrix:
        """With -inf first in a row that was offered too few."""
        held = self._held[:, : 2 * self._k]
        held[np.arange(held.shape[1]) >= self._counts[:, None]] = -np.inf
        return np.ascontiguousarray(np.sort(held, axis=1)[:, self._k :])


@kernel
def _append_above(values: Array, floor: float | np.floating, held: Array, count: int) -> int:
    place = np.uint64(count)
    for value in values:
        held[place] = value
        place += np.uint64(value > floor)
    return int(place)


@kernel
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
        if count > 2 * k:  # too close together for that
            own[:k] = np.sort(own[:count])[-k:]
            floors[row], count = own[0], k
        counts[row] = count
