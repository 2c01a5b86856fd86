"""The occurrences of a pattern in one segment, and what every kind of pattern can do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from distcomp.core.arrays import Array, offsets, ranges
from distcomp.index.segment import Segment

_UNUSED = -1


@dataclass(frozen=True)
class Matches:
    """Occurrences in the order of the text.

    One is either all the tokens from its start to its stop, or some words that arcs join.
    """

    starts: Array  # the position of each one's first token
    stops: Array  # the position after its last
    words: Array  # a row for each, with its words in the pattern's order; -1 if it is all tokens

    @classmethod
    def of_stretches(cls, starts: Array, stops: Array) -> "Matches":
        return cls(starts, stops, np.zeros((len(starts), 0), np.int64))

    @classmethod
    def of_words(cls, words: Array) -> "Matches":
        columns = np.ascontiguousarray(words.T, np.int64)
        return cls(columns.min(axis=0), columns.max(axis=0) + 1, words)

    @classmethod
    def merged(cls, parts: Sequence["Matches"]) -> "Matches":
        """Put several sets in one order. Those that have words must have equally many."""
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        width = max(part.words.shape[1] for part in parts)
        words = [p.words if p.words.size else np.full((len(p), width), _UNUSED) for p in parts]
        starts = np.concatenate([part.starts for part in parts])
        stops = np.concatenate([part.stops for part in parts])
        order = np.argsort(starts << 32 | stops, kind="stable")
        return cls(starts, stops, np.concatenate(words)).take(order)

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Array) -> "Matches":
        """Choose some, by their numbers or by a flag for each."""
        return Matches(self.starts[rows], self.stops[rows], self.words[rows])

    @property
    def _has_words(self) -> Array:
        return np.asarray((self.words[:, :1] != _UNUSED).any(axis=1))

    @property
    def sizes(self) -> Array:
        """How many tokens each one matched."""
        return np.where(self._has_words, self.words.shape[1], self.stops - self.starts)

    def tokens(self) -> tuple[Array, Array]:
        """Give the matched tokens' positions, in the order of the text within each match.

        Match n has `positions[bounds[n] : bounds[n + 1]]` of the `bounds, positions` returned.
        """
        sizes, has_words = self.sizes, self._has_words
        positions = ranges(self.starts, sizes)
        positions[np.repeat(has_words, sizes)] = np.sort(self.words[has_words], axis=1).ravel()
        return offsets(sizes), positions

    def positions_of(self, row: int) -> list[int]:
        """Give the positions of one match. Words that arcs join come in the pattern's order."""
        words: list[int] = self.words[row].tolist()
        if words and words[0] != _UNUSED:
            return words
        return list(range(self.starts[row], self.stops[row]))


class Pattern(Protocol):
    """What the index can look for."""

    def search(self, segment: Segment) -> Matches:
        """Find all its occurrences in a segment."""

    def known_count(self, segment: Segment) -> int | None:
        """Count them without a search, if the segment's totals can tell."""


@dataclass(frozen=True)
class Widened:
    """The places of some words as they were typed, and those of their other forms.

    An occurrence of another form that lies within a typed one is the same place, and is dropped.
    """

    typed: Pattern
    others: Sequence[Pattern]

    def search(self, segment: Segment) -> Matches:
        typed = self.typed.search(segment)
        others = Matches.merged([pattern.search(segment) for pattern in self.others])
        if not len(typed):
            return others
        reaches = np.append(0, np.maximum.accumulate(typed.stops))
        is_new = reaches[np.searchsorted(typed.starts, others.starts, "right")] < others.stops
        return Matches.merged([typed, others.take(is_new)])

    def known_count(self, segment: Segment) -> int | None:
        if len(self.others) == 1 and self.typed.known_count(segment) == 0:
            return self.others[0].known_count(segment)
        return None
