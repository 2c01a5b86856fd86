"""Several models' neighbours of one phrase beside the observed ones, and a map of them all."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from distcomp.core.arrays import Array, Matrix, cosines, dense, unit
from distcomp.core.errors import InputError
from distcomp.core.tree import typed_words
from distcomp.query.contents import RunContents
from distcomp.query.embedder import Embedder

OBSERVED = "observed"


def compare(
    run: RunContents,
    text: str,
    models: Sequence[str],
    space_name: str | None,
    relation: str | None,
    k: int,
) -> dict[str, Any]:
    """A model that has no answer gets a `problem` in place of neighbours."""
    plain = Embedder(run, "add", space_name, relation)
    space, tree, row = plain.space, plain.tree(text), plain.observed_row(text)
    words = typed_words(tree, space.links)
    observed = dense(space.observed.vectors[[row]])[0] if row >= 0 else None
    columns: list[dict[str, Any]] = []
    points = {("word", word): space[word] for word in words}

    def add_column(name: str, embedder: Embedder, vector: Array) -> dict[str, Any]:
        found = embedder.nearest(tree, vector, k)
        if not isinstance(tree, str):
            points["model", name] = vector
        for key, (_, own) in found.items():
            if key not in words:
                points["neighbour", key] = own
        columns.append({"name": name, "neighbours": [[key, c] for key, (c, _) in found.items()]})
        return columns[-1]

    for name in [tree] if isinstance(tree, str) else dict.fromkeys(models):
        try:
            embedder = plain if isinstance(tree, str) else Embedder(run, name, space.name, relation)
            column = add_column(name, embedder, vector := embedder.vector(text))
        except InputError as error:
            columns.append({"name": name, "problem": str(error)})
        else:
            column["caveat"] = embedder.composer.prototype.caveat(space)
            if observed is not None:
                column["cosine"] = float(cosines(vector[None], observed[None])[0])
    if observed is not None and observed.any():
        column = add_column(OBSERVED, Embedder(run, "obs", space.name), observed)
        column["count"] = int(space.observed.counts[row])
    elif not isinstance(tree, str):
        why = (
            "Only phrases of two words are observed."
            if tree.is_nested
            else "The run kept no vector for it: the corpus has it seldom or never."
        )
        columns.append({"name": OBSERVED, "problem": why})
    places = _flatten(np.stack(list(points.values()))).tolist()
    return {
        "notes": plain.read(text).notes,
        "columns": columns,
        "map": [[*point, *place] for point, place in zip(points, places, strict=True)],
        "examples": [example.pieces() for example in run.examples.of(row)],
    }


def _flatten(vectors: Matrix) -> Matrix:
    """The first two principal components of the unit vectors."""
    centred = (units := unit(vectors.astype(float))) - units.mean(axis=0)
    left, spread, _ = np.linalg.svd(centred, full_matrices=False)
    places = np.zeros((len(vectors), 2))
    places[:, : min(2, len(spread))] = (left * spread)[:, :2]
    return places * np.where(places[0] > 0, -1, 1)  # the first word stays on one side
