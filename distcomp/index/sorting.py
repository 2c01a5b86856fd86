"""Put occurrences in the alphabetical order of their context, or of what they matched."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array, offsets
from distcomp.index.matches import Matches
from distcomp.index.segment import Segment

SORTS = ("left", "right", "match")


class _Side:
    """The tokens by which one segment's matches are sorted, the nearest to the match first."""

    def __init__(self, segment: Segment, matches: Matches, sort: str) -> None:
        self._segment, self._direction = segment, 1
        bounds = segment.text.starts.astype(np.int64)
        sentences = segment.text.sentences(matches.starts)
        if sort == "left":
            self._firsts, self._direction = matches.starts - 1, -1
            self._lengths = matches.starts - bounds[sentences]
        elif sort == "right":
            self._firsts, self._lengths = matches.stops, bounds[sentences + 1] - matches.stops
        else:
            self._firsts, self._lengths = matches.starts, matches.stops - matches.starts

    def at(self, rows: Array, depth: int) -> tuple[pa.Array, Array]:
        """Give the distinct forms at a depth, and each row's place among them, or -1 for none."""
        has_token = self._lengths[rows] > depth
        positions = self._firsts[rows[has_token]] + self._direction * depth
        codes = pa.array(self._segment.stream.codes.take(positions)).dictionary_encode()
        places = np.full(len(rows), -1)
        places[has_token] = codes.indices.to_numpy()
        return self._segment.entries.column("lc").take(codes.dictionary), places


def sorted_places(
    parts: Sequence[tuple[Segment, Matches]], sort: str, start: int, stop: int
) -> Array:
    """Sort the matches of some segments, and give the numbers of those from `start` to `stop`.

    They are compared token by token in lower case, and equals keep the order of the corpus. A
    further token is read only for matches that are still tied, and that may be among those wanted.
    """
    sides = [_Side(segment, matches, sort) for segment, matches in parts]
    bounds = offsets(np.array([len(matches) for _, matches in parts], int))
    ranks = np.zeros(bounds[-1], np.int64)  # of the first match with which each is tied
    tied, depth = np.arange(bounds[-1]), 0
    while len(tied):
        values = _alphabetical(sides, bounds, tied, depth)
        keys = ranks[tied] * (values.max() + 1) + values
        _, firsts, groups, sizes = np.unique(keys, True, True, True)
        former = ranks[tied[firsts]]
        before = offsets(sizes)[:-1]
        new = former + before - before[np.searchsorted(former, former)]
        ranks[tied] = new[groups]
        is_open = (sizes > 1) & (values[firsts] > 0) & (new < stop) & (new + sizes > start)
        tied, depth = tied[is_open[groups]], depth + 1
    leading = np.flatnonzero(ranks < stop)
    return leading[np.argsort(ranks[leading], kind="stable")][start:stop]


def _alphabetical(sides: Sequence[_Side], bounds: Array, numbers: Array, depth: int) -> Array:
    """Rank the tokens of some matches at a depth, from 1. A match with no such token has 0."""
    forms, places, known = [], [], 0
    cuts = np.searchsorted(numbers, bounds).tolist()
    for number, side in enumerate(sides):
        if cuts[number] < cuts[number + 1]:
            rows = numbers[cuts[number] : cuts[number + 1]] - bounds[number]
            distinct, among = side.at(rows, depth)
            forms.append(distinct)
            places.append(np.where(among < 0, -1, among + known))
            known += len(distinct)
    ranks = pc.rank(pa.concat_arrays(forms), tiebreaker="dense").to_numpy().astype(np.int64)
    return np.asarray(np.append(ranks, 0)[np.concatenate(places)])
