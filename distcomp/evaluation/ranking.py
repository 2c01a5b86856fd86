"""Ranking: which of many texts belong to a query?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distcomp.evaluation.measures import Measure
from distcomp.evaluation.substitution import average_precision
from distcomp.evaluation.task import Candidate, Item, Task, Term


class Judgement(NamedTuple):
    query: Term
    item: Term
    relevant: bool = True


@dataclass
class Ranking(Task):
    """If some items are judged irrelevant, a query ranks its own; otherwise it ranks them all."""

    judgements: Sequence[Judgement]

    def terms(self) -> Iterable[Term]:
        return dict.fromkeys(term for each in self.judgements for term in each[:2])

    def asked(self, candidate: Candidate) -> list[Item]:
        relevant: dict[Term, list[Term]] = {}
        for query, item, is_relevant in self.judgements:
            relevant.setdefault(query, []).extend([item] * is_relevant)
        return [Item([query], items) for query, items in relevant.items()]

    def measure(self, candidate: Candidate) -> list[Measure]:
        rows = {term: row for row, term in enumerate(self.terms())}
        vectors, covered = candidate.vectors(list(rows))
        judged = dict[int, dict[int, bool]]()
        for query, item, relevant in self.judgements:
            judged.setdefault(rows[query], {})[rows[item]] = relevant
        pooled = all(each.relevant for each in self.judgements)
        pool = {rows[each.item]: False for each in self.judgements if pooled}
        found = np.full(len(judged), np.nan)
        for number, (row, own) in enumerate(judged.items()):
            items = {item: False for item in pool if item != row} | own
            places, wanted = np.array([*items]), np.array([*items.values()], float)
            if covered[row] and (wanted * covered[places]).any():
                scores = np.where(
                    covered[places], np.nan_to_num(vectors.cosines(row, places)), np.nan
                )
                found[number] = average_precision(wanted, scores)
        return [Measure("all", "map", found)]
