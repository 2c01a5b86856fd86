"""Compose a longer text as a weighted sum of its words, plus what each arc adds to its two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.core.arcs import OBJECT, SUBJECT, SUBJECT_OF_OBJECT
from distcomp.core.arrays import Array, Matrix, offsets, row_lengths, unit
from distcomp.core.links import CASE
from distcomp.core.phrase import Phrase
from distcomp.core.slots import class_numbers
from distcomp.core.space import Space
from distcomp.grammar.tree import Tree, flattened

_VERB, _SUBJECT, _MARKED = 0.85, 1.05, 0.95  # weights by a word's part, so that the parts differ
_PREPOSITION = 0.7
_MAIN_ARC, _OTHER_ARC = 3.0, 0.5  # divided by the number of arcs, and at most 1
_GAP, _OTHER_GAP, _TOPIC = 1.5, 0.7, 0.6
_LENGTH = 0.5  # the power of its length that a word keeps


class _Forest(NamedTuple):
    """The words of all the trees in one list, each tree's head first."""

    words: list[str]
    parts_of_speech: list[str | None]
    starts: Array
    relations: list[str]
    dependents: Array
    heads: Array
    is_inverse: Array  # the dependent is the word that the branch is about


def compose_sentences(composer: Composer, trees: Sequence[Tree]) -> Matrix:
    space, forest = composer.space, _forest(composer.space, trees)
    rows, (u, v) = space.vocabulary.rows_of(forest.words), (forest.dependents, forest.heads)
    arcs = np.array([*map(space.arc_in, forest.relations)], int)
    marked = np.array([*map(space.links.is_preposition, forest.relations)], bool)
    own = space.lookup(forest.words, forest.parts_of_speech).astype(np.float32, copy=False)
    weights = space.vocabulary.rarities[rows] * row_lengths(own) ** _LENGTH
    weights[[pos == "v" for pos in forest.parts_of_speech]] *= _VERB
    weights[u[arcs == SUBJECT]] *= _SUBJECT
    weights[u[marked]] *= _MARKED
    own = unit(own)
    parts = own * weights[:, None].astype(np.float32)

    sizes = np.repeat(np.diff(forest.starts) - 1, np.diff(forest.starts))
    is_main = np.isin(arcs, (SUBJECT, OBJECT)) & np.isin(v, forest.starts)
    shares = np.minimum(1, np.where(is_main, _MAIN_ARC, _OTHER_ARC) / sizes[u])
    shares *= np.sqrt(weights[u] * weights[v]) * [name != CASE for name in forest.relations]
    pairs = zip(forest.relations, u.tolist(), v.tolist(), strict=True)
    phrases = [Phrase(name, forest.words[a], forest.words[b]) for name, a, b in pairs]
    sums = own[u] + own[v]
    shifts = unit(composer.apply(phrases, own[u], own[v])) * row_lengths(sums)[:, None] - sums
    np.add.at(parts, v, (shares[:, None] * np.nan_to_num(shifts)).astype(np.float32))

    found = [space.vocabulary.find(forest.relations[arc], "x") for arc in np.flatnonzero(marked)]
    known = np.array([row is not None for row in found], bool)
    prepositions, below = np.array([r for r in found if r is not None], int), u[marked][known]
    scales = _PREPOSITION * space.vocabulary.rarities[prepositions] * row_lengths(own[below])
    vectors = space.take(prepositions)
    parts[below] += (scales * row_lengths(vectors) ** _LENGTH)[:, None] * unit(vectors)
    if composer.prototype.needs_slots:
        parts[:, : space.slots.dimensions] += _implied(space, forest, arcs) * weights[:, None]
    composed: Matrix = np.add.reduceat(parts, forest.starts[:-1])
    return composed


def _forest(space: Space, trees: Sequence[Tree]) -> _Forest:
    flats = [flattened(tree, space.links) for tree in trees]
    starts = offsets(np.array([len(flat.words) for flat in flats]))
    arcs = [
        (name, start + dependent, start + head)
        for flat, start in zip(flats, starts.tolist(), strict=False)
        for name, dependent, head in flat.arcs
    ]
    relations, dependents, heads = zip(*map(space.links.upright, arcs), strict=True)
    return _Forest(
        [word for flat in flats for word in flat.words],
        [pos for flat in flats for pos in flat.parts_of_speech],
        starts,
        list(relations),
        np.array(dependents),
        np.array(heads),
        np.array([arc[1] for arc in arcs]) != dependents,
    )


def _implied(space: Space, forest: _Forest, arcs: Array) -> Matrix:
    """Each word's topic, and what a relative clause's verb and argument expect in its gap."""
    slots, rows = space.slots, space.vocabulary.rows_of(forest.words)
    units = slots.find(rows, class_numbers(forest.parts_of_speech))
    implied: Matrix = _TOPIC * unit(slots.topics[units]) * (units >= 0)[:, None]
    gaps = forest.is_inverse & np.isin(arcs, (SUBJECT, OBJECT))
    verbs = forest.heads[gaps]
    implied[verbs] += _GAP * unit(slots.expected(2 * arcs[gaps] + 1, units[verbs]))
    gap_of = np.full(len(rows), -1)
    gap_of[verbs] = arcs[gaps]
    is_other = np.isin(arcs, (SUBJECT, OBJECT)) & (gap_of[forest.heads] >= 0) & ~gaps
    others = forest.dependents[is_other]
    roles = 2 * SUBJECT_OF_OBJECT + (arcs[is_other] == OBJECT)
    implied[others] += _OTHER_GAP * unit(slots.expected(roles, units[others]))
    return implied
