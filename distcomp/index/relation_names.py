"""The names by which arcs are searched for and listed, each with one number."""

from collections.abc import Sequence

import numpy as np

from distcomp.core.links import USUAL
from distcomp.core.vocabulary import Vocabulary
from distcomp.index.layout import KINDS, NAMED_ROWS


class RelationNames:
    """The kinds of arcs, the run's relations, and the prepositions, numbered in that order.

    Names that mean the same share a number, and so one list in a sketch. The kind `object` is VO
    in a run that has VO. A preposition has several rows if keys keep their case or class.
    """

    def __init__(self, relations: Sequence[str], vocabulary: Vocabulary) -> None:
        self.of_relations = range(len(KINDS), len(KINDS) + len(relations))
        prepositions = list(map(vocabulary.plain, vocabulary.keys[:NAMED_ROWS]))
        self._names = [*KINDS, *relations, *prepositions]
        self._numbers = {name: n for n, name in enumerate(self._names[: self.of_relations.stop])}
        for kind, relation in USUAL.items():
            if relation not in relations:
                self._numbers[relation] = self._numbers[kind]
            elif kind not in relations:  # a user may have given a relation that name
                self._numbers[kind] = self._numbers[relation]
        # For each number that a segment may hold, the one by which its name is known.
        self.shared_numbers = np.array(
            [self._numbers.setdefault(name, number) for number, name in enumerate(self._names)]
        )

    def __contains__(self, name: object) -> bool:
        return name != "" and name in self._numbers

    def name_of(self, number: int) -> str:
        return self._names[number]

    def number_of(self, name: str) -> int | None:
        return self._numbers[name] if name in self else None

    def usual(self, name: str) -> str:
        """Return the name under which a sketch lists the arcs of a known name."""
        return self._names[self._numbers[name]]
