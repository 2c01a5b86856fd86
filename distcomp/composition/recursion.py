"""Compose trees of any size: as a sum of words, or from the inside out, one depth at a time."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.composition.context.summing import sum_texts
from distcomp.composition.verbs import VerbMatrix
from distcomp.core.arcs import OBJECT, SUBJECT, arc_relation
from distcomp.core.arrays import Array, Matrix, cosines, reciprocal, row_lengths, unit
from distcomp.core.phrase import ANY_RELATION, EVERY_RELATION
from distcomp.grammar.tree import Branch, Tree, branches, class_of, head_word


def compose_trees(
    composer: Composer,
    trees: Sequence[Tree],
    parts_of_speech: Sequence[str | None] = (),
    beside_words: bool = False,
) -> Matrix:
    """Return a row for each word or phrase, in the space of the words. NaN is an abstention.

    `beside_words` says that the rows are to be compared with single words, not with each other.
    """
    space = composer.space
    vectors = np.zeros((len(trees), space.dimensions), np.float32)
    words: dict[int, str] = {}
    summed: dict[int, Branch] = {}
    nested: dict[int, Branch] = {}
    for row, tree in enumerate(trees):
        if isinstance(tree, str):
            words[row] = tree
        elif is_summed(composer, tree, beside_words):
            summed[row] = tree
        else:
            nested[row] = tree
    stated = parts_of_speech or [None] * len(trees)
    classes = [stated[row] or class_of(word) for row, word in words.items()]
    vectors[list(words)] = space.lookup(list(words.values()), classes)
    if summed and (weights := composer.text_weights):
        vectors[list(summed)] = sum_texts(space, weights, list(summed.values()), beside_words)
    if nested:
        vectors[list(nested)] = _compose_branches(composer, list(nested.values()))
    return vectors


def is_summed(composer: Composer, tree: Branch, beside_words: bool = False) -> bool:
    """Say whether a tree is composed as the sum of its words, and not by the model's `apply`."""
    if composer.text_weights is None:
        return False
    if composer.prototype.sums_phrases and not beside_words:
        return True
    known = composer.space.vocabulary.rows
    return not (
        tree.relation in composer.space.links and tree.dependent in known and tree.head in known
    )


def covers_trees(composer: Composer, trees: Sequence[Tree]) -> Array:
    """Flag the trees that the model does not abstain from."""
    if composer.text_weights is not None:
        return np.ones(len(trees), bool)
    found = [(n, branch) for n, tree in enumerate(trees) for branch in branches(tree)]
    upright = [_upright(composer, branch) for _, branch in found]
    can = composer.covers([branch.phrase for branch in upright]) | _are_added(composer, upright)
    can &= ~np.array([_is_beyond(composer, branch) for _, branch in found], bool)
    return ~np.isin(np.arange(len(trees)), np.array([n for n, _ in found], int)[~can])


def tree_similarity(composer: Composer, first: Tree | None, second: Tree | None) -> float | None:
    """The cosine of two phrases that lie outside the space of the words; else None."""
    if not (isinstance(first, Branch) and isinstance(second, Branch)):
        return None
    if not (composer.prototype.in_word_space or first.is_nested or second.is_nested):
        return float(composer.similarity([first.phrase], [second.phrase])[0])
    if (a := clause_matrix(composer, first)) is None or (
        b := clause_matrix(composer, second)
    ) is None:
        return None
    return float(cosines(a[None], b[None])[0])


def clause_matrix(composer: Composer, tree: Tree) -> Array | None:
    """Flattened, if the tree is a transitive clause and the model makes a matrix of that."""
    if not (clause := _as_clause(composer, tree)):
        return None
    subject, verb, object_ = compose_trees(composer, clause, "nvn")
    model = cast(VerbMatrix, composer.model(EVERY_RELATION))
    matrix: Array = model.matrix(head_word(clause[1]), verb) * np.outer(subject, object_)
    return matrix.ravel()


def _as_clause(composer: Composer, tree: Tree) -> tuple[Tree, Tree, Tree] | None:
    if (
        isinstance(composer.prototype, VerbMatrix)
        and isinstance(tree, Branch)
        and isinstance(inner := tree.head, Branch)
    ):
        arcs = [arc_relation(composer.space.relations.get(b.relation)) for b in (tree, inner)]
        return (tree.dependent, inner.head, inner.dependent) if arcs == [SUBJECT, OBJECT] else None
    return None


def _is_beyond(composer: Composer, branch: Branch) -> bool:
    """What was observed of the head words is not of the whole, and a matrix is no word's size."""
    return branch.is_nested and (
        composer.prototype.name == "obs" or bool(_as_clause(composer, branch))
    )


def _upright(composer: Composer, branch: Branch) -> Branch:
    return Branch(*composer.space.links.upright(branch))


def _are_added(composer: Composer, found: Sequence[Branch]) -> Array:
    """Those that no relation of phrases joins, unless the model was fitted to such."""
    if not composer.prototype.trained or composer.model(ANY_RELATION):
        return np.zeros(len(found), bool)
    named = composer.space.relations.keys() - {ANY_RELATION}
    return np.array([branch.relation not in named for branch in found], bool)


def _compose_branches(composer: Composer, found: list[Branch]) -> Matrix:
    space, model = composer.space, composer.prototype
    found = [_upright(composer, branch) for branch in found]
    sides = [branch.dependent for branch in found] + [branch.head for branch in found]
    classes = [space.classes_in(branch.relation) for branch in found if space.has_slots]
    parts = compose_trees(composer, sides, [pair[side] for side in (0, 1) for pair in classes])
    inner = {n: side for n, side in enumerate(sides) if isinstance(side, Branch)}
    if rescaled := bool(inner) and model.trained and not model.takes_phrases:  # it knows only words
        heads = space.lookup([head_word(side) for side in inner.values()])
        parts[list(inner)] = unit(parts[list(inner)]) * row_lengths(heads)[:, None]
    u, v = np.split(parts, 2)
    composed = composer.apply([branch.phrase for branch in found], u, v)
    added = _are_added(composer, found)
    composed[added] = u[added] + v[added]
    if rescaled:
        composed += _surplus(composer, found, u, v, composed)
    composed[[_is_beyond(composer, branch) for branch in found]] = np.nan
    return composed


def _surplus(
    composer: Composer, found: list[Branch], u: Matrix, v: Matrix, composed: Matrix
) -> Matrix:
    """Give a phrase of n words the weight √n, as in a sum, or each modifier would halve its noun.

    A verb's arguments get none, so that the subject keeps another weight than the object.
    """
    relations = composer.space.links
    weights = np.zeros((2, len(found), 1), np.float32)
    for row, branch in enumerate(found):
        if branch.is_nested and relations[branch.relation].predicate == "dependent":
            weights[:, row, 0] = [(1 + len([*branches(side)])) ** 0.5 - 1 for side in branch[1:]]
    scale = row_lengths(composed) * reciprocal(row_lengths(u + v))
    surplus: Matrix = scale[:, None] * (weights[0] * u + weights[1] * v)
    return surplus
