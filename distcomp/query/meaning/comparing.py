"""Several models' neighbours of one phrase beside the observed ones, and a map of them all."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from distcomp.core.arrays import Array, Matrix, cosines, dense, unit
from distcomp.core.errors import InputError
from distcomp.core.phrase import Phrase
from distcomp.core.space import Space
from distcomp.grammar.tree import Branch, Tree, typed_words
from distcomp.query.contents import RunContents
from distcomp.query.meaning.embedder import Embedder
from distcomp.query.observing import can_observe
from distcomp.text.texts import Text

OBSERVED = "observed"


def compare(
    run: RunContents,
    text: Text,
    models: Sequence[str],
    space_name: str | None,
    relation: str | None,
    k: int,
) -> dict[str, Any]:
    """A model that has no answer gets a `problem` in place of neighbours."""
    plain = Embedder(run, "add", space_name, relation)
    space, tree = plain.space, plain.tree(text)
    words = typed_words(tree, space.links)
    observed, count = (None, 0) if isinstance(tree, str) else plain.observed(tree)
    row = -1 if isinstance(tree, str) or tree.is_nested else space.observed.row_of(tree.phrase)
    columns: list[dict[str, Any]] = []
    trees: dict[str, Tree] = {word: word for word in words}
    points = {("word", word): space[word] for word in words}

    def add_column(name: str, embedder: Embedder, vector: Array) -> dict[str, Any]:
        found = embedder.nearest(tree, vector, k)
        if not isinstance(tree, str):
            points["model", name] = vector
        for key, (_, own) in found.items():
            trees[key] = _tree_of(space, key, own)
            if key not in words:
                points["neighbour", key] = own
        columns.append({"name": name, "neighbours": [[key, c] for key, (c, _) in found.items()]})
        return columns[-1]

    for name in [tree] if isinstance(tree, str) else dict.fromkeys(models):
        try:
            embedder = plain if isinstance(tree, str) else Embedder(run, name, space.name, relation)
            column = add_column(name, embedder, vector := embedder.compose(tree, True))
        except InputError as error:
            columns.append({"name": name, "problem": str(error)})
        else:
            column["caveat"] = embedder.composer.prototype.caveat(space)
            if observed is not None:
                column["cosine"] = float(cosines(vector[None], observed[None])[0])
    if observed is not None and observed.any():
        column = add_column(OBSERVED, Embedder(run, "obs", space.name), observed)
        column["count"] = count
    elif not isinstance(tree, str):
        why = "The run kept no vector for it: the corpus has it seldom or never."
        if can_observe(run, space.name):
            why = "The corpus does not have these words in these relations."
        columns.append({"name": OBSERVED, "problem": why})
    places = _flatten(np.stack(list(points.values()))).tolist()
    return {
        "notes": plain.read(text).notes,
        "tree": tree,
        "columns": columns,
        "trees": trees,
        "map": [[*point, *place] for point, place in zip(points, places, strict=True)],
        "examples": [example.pieces() for example in run.examples.of(row)],
    }


def _tree_of(space: Space, key: str, vector: Array) -> Tree:
    """So that a neighbour is asked about as it is, and not read again as text."""
    splits = ((key[:at], key[at + 1 :]) for at, letter in enumerate(key) if letter == " ")
    phrases = (
        Phrase(name, *relation.in_typed_order(*pair))
        for pair in splits
        for name, relation in space.relations.items()
    )
    rows = [space.observed.rows[phrase] for phrase in phrases if phrase in space.observed.rows]
    own = (row for row in rows if (dense(space.observed.vectors[[row]])[0] == vector).all())
    return next((Branch(*space.observed.phrases[row]) for row in own), key)


def _flatten(vectors: Matrix) -> Matrix:
    """The first two principal components of the unit vectors."""
    centred = (units := unit(vectors.astype(float))) - units.mean(axis=0)
    left, spread, _ = np.linalg.svd(centred, full_matrices=False)
    places = np.zeros((len(vectors), 2))
    places[:, : min(2, len(spread))] = (left * spread)[:, :2]
    return places * np.where(places[0] > 0, -1, 1)  # the first word stays on one side
