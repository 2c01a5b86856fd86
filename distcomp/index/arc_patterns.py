"""Find a word, or words that arcs join, however far apart they stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, ranges
from distcomp.index.conditions import Condition, accepted
from distcomp.index.matches import Matches
from distcomp.index.segment import Segment
from distcomp.index.sequences import is_accepted as meets

GAP = "*"


class ArcPattern(NamedTuple):
    """A word, or words that arcs join.

    Each arc is the name of a relation, and the places in `words` of its dependent and its head.
    With `phrases_only`, the run's relations accept only their phrases, as training counts them.
    """

    words: Sequence[str]
    arcs: Sequence[tuple[str, int, int]] = ()
    phrases_only: bool = False

    def search(self, segment: Segment) -> Matches:
        if not self.arcs:
            return Matches.of_words(segment.positions(self.words[0])[:, None])
        return Matches.of_words(_joined(segment, self))

    def known_count(self, segment: Segment) -> int | None:
        if not self.arcs:
            return segment.count(self.words[0])
        if len(self.arcs) > 1 or GAP not in self.words:
            return None
        ((name, *ends),) = self.arcs
        keys = [self.words[end] for end in ends]
        side = 1 - keys.index(GAP)
        is_accepted = _accepted_types(segment, name, self.phrases_only)
        return int(segment.type_counts(keys[side])[is_accepted, side].sum())


class Demand(NamedTuple):
    """A condition on one word of an `ArcPattern`, or on a token at some distance from it."""

    word: int
    distance: int
    condition: Condition


@dataclass(frozen=True)
class NarrowedArcs:
    """Words that arcs join, where they and their neighbours meet some demands.

    A neighbour that is demanded is a part of the match.
    """

    arcs: ArcPattern
    demands: Sequence[Demand]

    def search(self, segment: Segment) -> Matches:
        matches = self.arcs.search(segment)
        if not len(matches) or not self.demands:
            return matches
        words, text = matches.words.astype(np.int64), segment.text
        for word, distance, condition in self.demands:
            sentences = text.sentences(words[:, word])
            positions = words[:, word] + distance
            is_met = (text.starts[sentences] <= positions) & (
                positions < text.starts[sentences + 1]
            )
            tokens = accepted(segment.entries, condition)
            is_met[is_met] = meets(segment.stream, tokens, positions[is_met])
            if distance:
                is_met &= (words != positions[:, None]).all(axis=1)
                words = np.column_stack([words, positions])
            words = words[is_met]
        matches = Matches.of_words(words)
        return matches.take(np.lexsort((matches.stops, matches.starts)))

    def known_count(self, segment: Segment) -> int | None:
        return None if self.demands else self.arcs.known_count(segment)


def _accepted_types(segment: Segment, name: str, phrases_only: bool) -> Array:
    relation = segment.index.names.number_of(name)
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


def _joined(segment: Segment, pattern: ArcPattern) -> Array:
    """Each arc after the first shares one word with those before it."""
    table, columns = np.zeros((0, 0), np.int64), list[int]()
    for name, *ends in pattern.arcs:
        is_accepted = _accepted_types(segment, name, pattern.phrases_only)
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
    return table.take(order, axis=0)
