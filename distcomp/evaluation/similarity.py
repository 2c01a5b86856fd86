"""Tasks that correlate cosines with people's ratings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, cosines, dense
from distcomp.evaluation.measures import Measure, rated
from distcomp.evaluation.task import Candidate, Task, Term


class RatedPair(NamedTuple):
    first: Term
    second: Term
    group: str | None
    ratings: list[float]


def gather(lines: Iterable[tuple[Term, Term, str | None, float]]) -> list[RatedPair]:
    """Lines that repeat a pair are different people's ratings of one item."""
    items: dict[tuple[Term, Term, str | None], RatedPair] = {}
    for first, second, group, rating in lines:
        items.setdefault(
            (first, second, group), RatedPair(first, second, group, [])
        ).ratings.append(rating)
    return list(items.values())


@dataclass
class Similarity(Task):
    """How alike two words or phrases are. Each group of items is a subset."""

    items: list[RatedPair]
    statistic: str = "spearman"

    def terms(self) -> Iterable[Term]:
        return (term for item in self.items for term in (item.first, item.second))

    def measure(self, candidate: Candidate) -> list[Measure]:
        found, measures = self.cosines(candidate), []
        for subset in [*sorted({item.group for item in self.items if item.group}), "all"]:
            asked = [n for n, item in enumerate(self.items) if subset in (item.group, "all")]
            measures.append(
                rated(subset, self.statistic, found[asked], [self.items[n].ratings for n in asked])
            )
        return measures

    def cosines(self, candidate: Candidate) -> Array:
        """NaN for a pair that is not covered. A prediction that is not finite has cosine 0."""
        terms = list(self.terms())
        vectors, covered = candidate.vectors(terms)
        found = np.nan_to_num(cosines(vectors[::2], vectors[1::2]))
        # One vector for every phrase would still tell phrases from words, and so earn credit.
        pairs = list(map(candidate.pair, terms))
        composed = vectors[own := [n for n, pair in enumerate(pairs) if pair and covered[n]]]
        sides = zip(*(pair.words for n in own if (pair := pairs[n])), strict=True)
        if own and all(len(set(side)) > 2 for side in sides) and (composed == composed[0]).all():
            found[:] = 0
        found[~(covered[::2] & covered[1::2])] = np.nan
        if not candidate.composer.prototype.in_word_space:
            for number, (first, second) in enumerate(zip(pairs[::2], pairs[1::2], strict=True)):
                if first and second:
                    found[number] = candidate.composer.similarity([first], [second])[0]
        return found


@dataclass
class Landmarks(Similarity):
    """The groups are landmarks that suit the subject ("high") and that do not ("low")."""

    def measure(self, candidate: Candidate) -> list[Measure]:
        found = self.cosines(candidate)
        high = np.array([item.group == "high" for item in self.items])
        return [
            rated("all", self.statistic, found, [item.ratings for item in self.items]),
            Measure("all", "mean_high", found[high]),
            Measure("all", "mean_low", found[~high]),
            Measure("all", "p_high_low", found, "rank-sum", high.astype(float)),
        ]


@dataclass
class Compositionality(Task):
    """How literal a phrase is, as the cosine of its composed and observed vectors."""

    items: Sequence[tuple[Term, list[float]]]

    needs_observed = True

    def terms(self) -> Iterable[Term]:
        return (term for term, _ in self.items)

    def measure(self, candidate: Candidate) -> list[Measure]:
        space, terms = candidate.space, list(self.terms())
        composed, covered = candidate.vectors(terms)
        rows = candidate.observed_rows(terms)
        covered &= rows >= 0
        found = np.full(len(terms), np.nan)
        found[covered] = np.nan_to_num(
            cosines(composed[covered], dense(space.observed.vectors[rows[covered]]))
        )
        return [rated("all", "spearman", found, [ratings for _, ratings in self.items])]
