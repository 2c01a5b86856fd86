"""A pattern's occurrences in the whole corpus, and a page of them."""

import random
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, offsets
from distcomp.index.documents import Selection
from distcomp.index.matches import Matches, Pattern
from distcomp.index.segment import CorpusIndex, Segment
from distcomp.index.sorting import sorted_places

ORDERS = ("corpus", "random", "best")
_NEAR = 3  # tokens; words that lie further apart make a poorer example


class Hit(NamedTuple):
    segment: int
    positions: list[int]  # of the pattern's words


class Hits:
    """Occurrences in the order of the corpus. A segment is searched only when it must be.

    Counts, pages and samples all come from `of_segment`, so `within` narrows every one of them.
    """

    def __init__(
        self, index: CorpusIndex, pattern: Pattern, within: Selection | None = None
    ) -> None:
        self.index, self.pattern, self.within = index, pattern, within
        self.of_segment = cache(self._search)

    def narrowed(self, within: Selection | None) -> "Hits":
        """Give only the hits in some documents, or with None all of them."""
        return self if within is None else Hits(self.index, Searched(self), within)

    def _search(self, number: int) -> Matches:
        segment = self.index.segments[number]
        matches = self.pattern.search(segment)
        if self.within is None or not len(matches):
            return matches
        return matches.take(segment.is_in(self.within, matches.starts))

    def documents(self) -> Array:
        """Give the number of each hit's document."""
        segments = enumerate(self.index.segments)
        return np.concatenate([s.documents_at(self.of_segment(n).starts) for n, s in segments])

    def sentences(self, number: int) -> Array:
        """Give the sentence of each hit in a segment."""
        return self.index.segments[number].text.sentences(self.of_segment(number).starts)

    @cached_property
    def counts(self) -> Array:
        """The number of occurrences in each segment, without a search where totals can tell."""
        counts = []
        for number, segment in enumerate(self.index.segments):
            known = self.pattern.known_count(segment) if self.within is None else None
            counts.append(len(self.of_segment(number)) if known is None else known)
        return np.array(counts, int)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def __bool__(self) -> bool:
        return any(len(self.of_segment(n)) for n in range(len(self.index.segments)))

    def page(
        self, order: str, offset: int, k: int, seed: int = 0, sort: str | None = None
    ) -> list[Hit]:
        """Take k hits after the first `offset`, in one of the `ORDERS`.

        With `sort`, a page of the corpus's order is a page of all the hits sorted. A sample or
        the best examples are chosen first, and then sorted among themselves.
        """
        start, stop = min(offset, self.total), min(offset + k, self.total)
        if start == stop:
            return []
        if order == "corpus" and sort:
            return self.take(self._sorted(np.arange(self.total), sort, start, stop))
        if order == "corpus":
            places = np.arange(start, stop)
        elif order == "best":
            places = self._best(stop)[start:]
        else:
            places = np.fromiter(islice(_shuffled(self.total, seed), start, stop), int)
        if sort:
            places = self._sorted(np.sort(places), sort, 0, len(places))
        return self.take(places)

    def _located(self, places: Array) -> tuple[Array, Array]:
        """Give the segment of some hits, which are numbered through the corpus, and their rows."""
        firsts = offsets(self.counts)
        numbers = np.searchsorted(firsts, places, "right") - 1
        return numbers, places - firsts[numbers]

    def take(self, places: Array) -> list[Hit]:
        """Give some hits, which are numbered through the corpus."""
        pairs = zip(*(column.tolist() for column in self._located(places)), strict=True)
        return [Hit(number, self.of_segment(number).positions_of(row)) for number, row in pairs]

    def _sorted(self, places: Array, sort: str, start: int, stop: int) -> Array:
        numbers, rows = self._located(places)
        parts = [
            (self.index.segments[number], self.of_segment(number).take(rows[numbers == number]))
            for number in np.flatnonzero(np.bincount(numbers)).tolist()
        ]
        return np.asarray(places[sorted_places(parts, sort, start, stop)])

    def _best(self, k: int) -> Array:
        places, faults = np.zeros((2, 0), int)
        for number, first in enumerate(offsets(self.counts)[:-1].tolist()):
            if not self.counts[number]:
                continue
            matches = self.of_segment(number)
            unmatched = matches.stops - matches.starts - matches.sizes
            new_faults = self.index.segments[number].text.ratings[self.sentences(number)]
            new_faults = new_faults + (unmatched - _NEAR + 1).clip(0, 255)
            better = np.flatnonzero(new_faults < (faults[-1] if len(faults) == k else np.inf))
            places, faults = (
                np.append(places, first + better),
                np.append(faults, new_faults[better]),
            )
            chosen = np.argsort(faults.astype(np.uint16), kind="stable")[:k]
            places, faults = places[chosen], faults[chosen]
            if len(faults) == k and not faults[-1]:
                break
        return np.asarray(places)


class Searched(NamedTuple):
    """Some hits as a part of a wider pattern, so that no segment is searched for them twice."""

    hits: Hits

    def search(self, segment: Segment) -> Matches:
        return self.hits.of_segment(self.hits.index.segments.index(segment))

    def known_count(self, segment: Segment) -> int | None:
        return int(self.hits.counts[self.hits.index.segments.index(segment)])


def _shuffled(count: int, seed: int) -> Iterator[int]:
    """Fisher and Yates's, a step at a time, so that pages of one sample never overlap."""
    generator, moved = random.Random(seed), dict[int, int]()
    for place in range(count):
        other = generator.randrange(place, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(place, place)
