"""NNSE dimensions by their top words, and what composing does to them."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.arrays import Array, descending, unit
from distcomp.core.errors import InputError
from distcomp.core.space import Space
from distcomp.grammar.tree import Branch, head_word, typed_words
from distcomp.query.contents import RunContents
from distcomp.query.meaning.embedder import Embedder
from distcomp.text.texts import Text

SPACE = "nnse"
_TOP_WORDS, _MOST_CHANGES = 6, 3
_LEAST_CHANGE = 0.03


class Dimension(NamedTuple):
    number: int
    words: list[str]
    weights: list[float]  # one for each of the explanation's columns


class Explanation(NamedTuple):
    """Weights are those of unit vectors. The other lists hold the numbers of `dimensions`."""

    notes: list[str]
    columns: list[str]  # each word; for a phrase also "composed", and "observed" if it was
    dimensions: list[Dimension]
    strongest: Sequence[int]
    head: str | None = None
    added: Sequence[int] = ()  # stronger in the composed phrase than in its head
    removed: Sequence[int] = ()  # weaker
    missed: Sequence[int] = ()  # stronger in the observed phrase than in the composed one

    def changes(self) -> dict[str, Sequence[int]]:
        if self.head is None:
            return {}
        changes = {f"Added to {self.head}": self.added, f"Weakened in {self.head}": self.removed}
        return changes | ({"Observed, but hardly composed": self.missed} if self.missed else {})

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "dimensions": [each._asdict() for each in self.dimensions]}


def nnse_space(run: RunContents) -> Space:
    if SPACE not in run.artefacts:
        spaces = ",".join([*run.record.spaces, SPACE])
        remedy = f"Add it with `distcomp run -o {run.folder.shown} --set spaces={spaces}`."
        raise InputError(
            f"{run.folder.shown} has no NNSE space, whose dimensions can be read.\n"
            + ("Bundle the run again with --space nnse." if run.bundle else remedy)
        )
    return run.space(SPACE)


def top_words(space: Space, numbers: Sequence[int], count: int = _TOP_WORDS) -> list[list[str]]:
    """By weight times log frequency, as the heaviest alone are rare names that few would know."""
    keys, counts = space.vocabulary.keys, np.array(space.vocabulary.counts)
    familiarity = np.log(counts.clip(2)).astype(np.float32)
    return [
        [keys[row] for row in islice(descending(column), count) if column[row] > 0]
        for column in np.ascontiguousarray(space.vectors[:, numbers].T) * familiarity
    ]


def explain(
    run: RunContents,
    text: Text,
    k: int,
    model: str | None = None,
    relation: str | None = None,
    parser: str | None = None,
) -> Explanation:
    if k < 1:
        raise InputError(f"k is {k}, but should be at least 1.")
    space = nnse_space(run)
    embedder = Embedder(run, model, SPACE, relation, parser=parser)
    tree, notes = embedder.known_part(text), embedder.read(text, is_whole=False).notes
    columns = list(dict.fromkeys(typed_words(tree, space.links)))
    vectors = [space[word] for word in columns]
    changes: list[list[int]] = []
    if isinstance(tree, Branch):
        embedder.need_word_space("have other dimensions")
        head, composed = unit(np.stack([space[head_word(tree)], embedder.compose(tree, True)]))
        columns, vectors = [*columns, "composed"], [*vectors, composed]
        change = composed.clip(0) - head  # a trained model can go below 0
        changes = [_largest(each, _MOST_CHANGES) for each in (change, -change)]
    strongest = _largest(unit(vectors[-1][None])[0], k, least=0)
    if isinstance(tree, Branch) and (seen := embedder.observed(tree)[0]) is not None:
        observed = unit(seen[None])[0]
        changes.append(_largest(observed - vectors[-1].clip(0), _MOST_CHANGES))
        columns, vectors = [*columns, "observed"], [*vectors, observed]
    numbers = list(dict.fromkeys([*strongest, *(number for own in changes for number in own)]))
    weights = unit(np.stack(vectors))[:, numbers].T.tolist()
    dimensions = list(map(Dimension, numbers, top_words(space, numbers), weights))
    return Explanation(
        notes, columns, dimensions, strongest, head_word(tree) if changes else None, *changes
    )


def _largest(values: Array, count: int, least: float = _LEAST_CHANGE) -> list[int]:
    return [number for number in islice(descending(values), count) if values[number] > least]
