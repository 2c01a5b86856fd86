"""Compose phrases of any length from the inside out, all of one depth at a time."""

from collections.abc import Sequence

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.core.arrays import Array, Matrix, reciprocal, row_lengths, unit
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.tree import Branch, Tree, branches, head_word


def compose_trees(composer: Composer, trees: Sequence[Tree]) -> Matrix:
    """A row for each word or phrase, in the space of the words. NaN is an abstention."""
    space, rows = composer.space, composer.space.vocabulary.rows
    vectors = space.take([rows[head_word(tree)] for tree in trees]).astype(np.float32, copy=False)
    if found := {n: tree for n, tree in enumerate(trees) if isinstance(tree, Branch)}:
        vectors[list(found)] = _compose_branches(composer, list(found.values()))
    return vectors


def covers_trees(composer: Composer, trees: Sequence[Tree]) -> Array:
    found = [(n, branch) for n, tree in enumerate(trees) for branch in branches(tree)]
    can = composer.covers([branch.phrase for _, branch in found])
    if composer.prototype.name == "obs":
        can &= np.array([not branch.is_nested for _, branch in found], bool)
    return ~np.isin(np.arange(len(trees)), np.array([n for n, _ in found], int)[~can])


def _compose_branches(composer: Composer, found: list[Branch]) -> Matrix:
    space, model = composer.space, composer.prototype
    sides = [branch.dependent for branch in found] + [branch.head for branch in found]
    parts = compose_trees(composer, sides)
    inner = {n: side for n, side in enumerate(sides) if isinstance(side, Branch)}
    if model.trained and inner:  # it has only ever been given words
        heads = space.take([space.vocabulary.rows[head_word(side)] for side in inner.values()])
        parts[list(inner)] = unit(parts[list(inner)]) * row_lengths(heads)[:, None]
    u, v = np.split(parts, 2)
    composed = composer.apply([branch.phrase for branch in found], u, v)
    if model.trained and composer.model(ANY_RELATION) is None:
        unrelated = np.array([branch.relation == ANY_RELATION for branch in found])
        composed[unrelated] = u[unrelated] + v[unrelated]
    if model.trained and inner:
        composed += _surplus(composer, found, u, v, composed)
    if model.name == "obs":  # what was observed of the head words is not of the whole
        composed[[branch.is_nested for branch in found]] = np.nan
    return composed


def _surplus(
    composer: Composer, found: list[Branch], u: Matrix, v: Matrix, composed: Matrix
) -> Matrix:
    """Give a phrase of n words the weight √n, as in a sum, or each modifier would halve its noun.

    A verb's arguments get none, so that the subject keeps another weight than the object.
    """
    relations = composer.space.relations
    weights = np.zeros((2, len(found), 1), np.float32)
    for row, branch in enumerate(found):
        if branch.is_nested and relations[branch.relation].predicate == "dependent":
            weights[:, row, 0] = [(1 + len([*branches(side)])) ** 0.5 - 1 for side in branch[1:]]
    scale = row_lengths(composed) * reciprocal(row_lengths(u + v))
    surplus: Matrix = scale[:, None] * (weights[0] * u + weights[1] * v)
    return surplus
