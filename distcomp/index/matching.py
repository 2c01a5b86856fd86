"""Find a pattern's occurrences, and take a page of them."""

import random
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, offsets, ranges
from distcomp.index.segment import CorpusIndex, Segment

GAP = "*"
ORDERS = ("corpus", "random", "best")
_TELLING = 1_000
_NEAR = 3  # tokens; words that lie further apart make a poorer example


class ArcPattern(NamedTuple):
    """A word, or words that arcs join.

    Each arc is the name of a relation, and the places in `words` of its dependent and its head.
    With `phrases_only`, the run's relations accept only their phrases, as training counts them.
    """

    words: Sequence[str]
    arcs: Sequence[tuple[str, int, int]] = ()
    phrases_only: bool = False


class Adjacent(NamedTuple):
    """For each of some tokens in a row, the keys that it may have; for a gap, none."""

    choices: Sequence[Sequence[str]]


class Hit(NamedTuple):
    segment: int
    positions: list[int]  # of the pattern's words


class Hits:
    """In the order of the corpus. A segment is searched only when it must be."""

    def __init__(self, index: CorpusIndex, pattern: ArcPattern | Adjacent) -> None:
        self.index, self.pattern = index, pattern
        self._searched: set[int] = set()
        self.of_segment = cache(self._search)

    def _search(self, number: int) -> Array:
        """A row for each occurrence."""
        segment, pattern = self.index.segments[number], self.pattern
        self._searched.add(number)
        if isinstance(pattern, Adjacent):
            return _in_a_row(segment, pattern.choices)
        if not pattern.arcs:
            return segment.positions(pattern.words[0])[:, None]
        return _joined(self.index, segment, pattern)

    @cached_property
    def counts(self) -> Array:
        """The number of occurrences in each segment, without a search where totals can tell."""
        pattern, segments = self.pattern, self.index.segments
        if isinstance(pattern, ArcPattern) and not pattern.arcs:
            return np.array([segment.count(pattern.words[0]) for segment in segments])
        if isinstance(pattern, ArcPattern) and len(pattern.arcs) == 1 and GAP in pattern.words:
            ((name, *ends),) = pattern.arcs
            keys = [pattern.words[end] for end in ends]
            side = 1 - keys.index(GAP)
            counts = []
            for segment in segments:
                is_accepted = _accepted_types(self.index, segment, name, pattern.phrases_only)
                counts.append(segment.type_counts(keys[side])[is_accepted, side].sum())
            return np.array(counts)
        return np.array([len(self.of_segment(n)) for n in range(len(self.index.segments))])

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def __bool__(self) -> bool:
        return any(len(self.of_segment(n)) for n in range(len(self.index.segments)))

    def outnumbers(self, other: "Hits") -> bool:
        """One segment decides, if it has enough of them."""
        first, rival = (len(each.of_segment(0)) for each in (self, other))
        return first > rival if first + rival > _TELLING else self.total > other.total

    def quick_total(self, budget: int = 2_000_000) -> int | None:
        """None where counting would mean reading many more tokens of very common words."""
        if isinstance(self.pattern, Adjacent):
            rest = (s for n, s in enumerate(self.index.segments) if n not in self._searched)
            keys = [key for choice in self.pattern.choices for key in choice]
            if sum(segment.count(key) for segment in rest for key in keys) > budget:
                return None
        return self.total

    def page(self, order: str, offset: int, k: int, seed: int = 0) -> list[Hit]:
        if order == "best":
            return self._best(offset + k)[offset:]
        if order == "corpus":
            return list(islice(self._from(offset), k))
        places = np.array(list(islice(_shuffled(self.total, seed), offset, offset + k)), int)
        numbers = np.searchsorted(starts := offsets(self.counts), places, "right") - 1
        pairs = zip(numbers.tolist(), (places - starts[numbers]).tolist(), strict=True)
        return [self._hit(*pair) for pair in pairs]

    def _hit(self, number: int, row: int) -> Hit:
        return Hit(number, self.of_segment(number)[row].tolist())

    def _from(self, offset: int) -> Iterator[Hit]:
        for number in range(len(self.index.segments)):
            count = len(self.of_segment(number))
            yield from (self._hit(number, row) for row in range(offset, count))
            offset = max(0, offset - count)

    def _best(self, k: int) -> list[Hit]:
        best: list[tuple[int, int, int]] = []
        for number, segment in enumerate(self.index.segments):
            if len(found := self.of_segment(number)):
                faults = segment.text.ratings[segment.text.sentences(found[:, 0])].astype(np.uint16)
                if found.shape[1] > 1:
                    spread = np.ptp(found, axis=1).astype(np.int64) - found.shape[1]
                    faults += (spread - _NEAR + 2).clip(0, 255).astype(np.uint16)
                better = np.flatnonzero(faults < (best[-1][0] if len(best) == k else np.inf))
                rows = better[np.argsort(faults[better], kind="stable")[:k]].tolist()
                best = sorted([*best, *((int(faults[row]), number, row) for row in rows)])[:k]
            if len(best) == k and not best[-1][0]:
                break
        return [self._hit(number, row) for _, number, row in best]


def _shuffled(count: int, seed: int) -> Iterator[int]:
    """Fisher and Yates's, a step at a time, so that pages of one sample never overlap."""
    generator, moved = random.Random(seed), dict[int, int]()
    for place in range(count):
        other = generator.randrange(place, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(place, place)


def _accepted_types(index: CorpusIndex, segment: Segment, name: str, phrases_only: bool) -> Array:
    relation = index.names.number_of(name)
    if relation is None:
        return np.zeros(len(segment.types.kinds), bool)
    return segment.types_in(relation, phrases_only)


def _of_arc(segment: Segment, is_accepted: Array, keys: list[str]) -> Array:
    """Rows of a dependent's and a head's positions, read from the rarer word."""
    side = min((0, 1), key=lambda at: np.inf if keys[at] == GAP else segment.count(keys[at]))
    if not segment.type_counts(keys[side])[is_accepted, side].any():
        return np.zeros((0, 2), np.int64)
    ends = segment.ends(keys[side])
    if keys[1 - side] != GAP:
        other = segment.id_of(keys[1 - side])
        ends = ends.where(ends.partners == other)
    ends = ends.where(is_accepted[ends.types] & (ends.sides == side))
    positions = [ends.positions.astype(np.int64), ends.partner_positions]
    return np.column_stack(positions[::-1] if side else positions)


def _joined(index: CorpusIndex, segment: Segment, pattern: ArcPattern) -> Array:
    """Each arc after the first shares one word with those before it."""
    table, columns = np.zeros((0, 0), np.int64), list[int]()
    for name, *ends in pattern.arcs:
        is_accepted = _accepted_types(index, segment, name, pattern.phrases_only)
        pairs = _of_arc(segment, is_accepted, [pattern.words[end] for end in ends])
        if not columns:
            table, columns = pairs, ends
            continue
        shared = int(ends[1] in columns)
        pairs = pairs[np.argsort(pairs[:, shared], kind="stable")]
        own = table[:, columns.index(ends[shared])]
        first, last = (np.searchsorted(pairs[:, shared], own, side) for side in ("left", "right"))
        added = pairs[ranges(first, last - first), 1 - shared]
        table, columns = table.repeat(last - first, axis=0), [*columns, ends[1 - shared]]
        table = np.column_stack([table, added])[(table != added[:, None]).all(axis=1)]
    table = table[:, np.argsort(columns)]
    if len(columns) == 2:  # nearly in order already, which a stable sort makes use of
        order = np.argsort(np.minimum(*table.T) << 32 | np.maximum(*table.T), kind="stable")
    else:
        order = np.lexsort(np.sort(table, axis=1).T[::-1])
    found: Array = table.take(order, axis=0)
    return found


def _in_a_row(segment: Segment, choices: Sequence[Sequence[str]]) -> Array:
    stated = [place for place, keys in enumerate(choices) if keys]
    firsts = None
    for place in sorted(stated, key=lambda at: sum(map(segment.count, choices[at]))):
        if firsts is not None and not len(firsts):
            break
        own = np.concatenate([segment.positions(key) for key in choices[place]]).astype(np.int64)
        if firsts is not None:
            is_there = np.zeros(int(max(own.max(initial=0), firsts[-1] + place)) + 1, bool)
            is_there[own] = True
            firsts = firsts[is_there[firsts + place]]
        else:
            firsts = np.sort(own[own >= place], kind="stable") - place
    firsts = np.zeros(0, np.int64) if firsts is None else firsts
    if len(firsts):
        stops = segment.text.starts[segment.text.sentences(firsts) + 1]
        firsts = firsts[firsts + len(choices) <= stops]
    return firsts[:, None] + np.arange(len(choices))
