"""Count a word's arcs by relation, role and partner, and score them by logDice (Rychlý 2008)."""

from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, summed_ids
from distcomp.index.layout import KINDS, LINK, PARTNER
from distcomp.index.segment import CorpusIndex, Segment


class Collocations(NamedTuple):
    """A word's partners, in the order of its roles.

    A role is twice the number of a relation in `RelationNames`, plus 1 if the word is the head.
    A partner is a row; or, if it has none, its hash, inverted.
    """

    roles: Array
    partners: Array
    counts: Array
    totals: Array  # of the role
    scores: Array
    repeats: Array  # whether the role is a kind, all of whose arcs the run's relations list too


def collocations(index: CorpusIndex, key: str) -> Collocations:
    """Count a word's arcs under every relation, kind and preposition that accepts them."""
    parts = [np.zeros((4, 0), np.int64)]
    for segment in index.segments:
        if (word := segment.id_of(key)) is not None and segment.arcs[word]:
            parts += _count_in_segment(index, segment, key)
    roles, partners, counts, is_repeated = np.hstack(parts)
    has_new_arcs = np.bincount(roles, is_repeated == 0) > 0

    # Rare partners come first among the distinct ones, and those with rows after them.
    is_rare = partners < 0
    hashes, rare_places = np.unique(partners[is_rare], return_inverse=True)
    distinct = np.append(hashes, np.arange(len(index.vocabulary)))
    partner_arcs = np.append(_arcs_of_rare(index, ~hashes[::-1])[::-1], index.arcs)
    places = partners + len(hashes)
    places[is_rare] = rare_places

    ids, counts = summed_ids(roles << 32 | places, counts)
    roles, places = ids >> 32, ids & 0xFFFFFFFF
    totals = np.bincount(roles, counts).astype(int)[roles]
    scores = 14 + np.log2(2 * counts / (totals + partner_arcs[places]))
    return Collocations(roles, distinct[places], counts, totals, scores, ~has_new_arcs[roles])


def _count_in_segment(index: CorpusIndex, segment: Segment, key: str) -> list[Array]:
    """Make tables with rows of: a role, a partner, a count, and whether it repeats another's."""
    partners, links = segment.columns(key, [PARTNER, LINK])
    ids, counts = np.unique((links >> 16).astype(np.int64) << 32 | partners, return_counts=True)
    types, sides, partners = ids >> 33, ids >> 32 & 1, ids & 0xFFFFFFFF
    is_rare = partners >= len(index.vocabulary)
    partners[is_rare] = ~segment.hashes[partners[is_rare] - len(index.vocabulary)]

    tables, relations = [], index.names.of_relations
    for relation in relations:
        table = np.stack([2 * relation + sides, partners, counts, np.zeros_like(counts)])
        tables.append(table[:, segment.types_in(relation)[types]])
    kinds = segment.types.kinds[types]
    is_repeated = (kinds < len(KINDS)) & (segment.types.members[types] != 0)
    table = np.stack([2 * kinds + sides, partners, counts, is_repeated])
    return [*tables, table[:, (kinds != 0) & ~np.isin(kinds, relations)]]


def _arcs_of_rare(index: CorpusIndex, hashes: Array) -> Array:
    """`hashes` are in order."""
    found = np.zeros(len(hashes), np.int64)
    for segment in index.segments:
        if len(segment.hashes):
            places = np.searchsorted(segment.hashes[:-1], hashes)
            is_there = segment.hashes[places] == hashes
            found += segment.arcs[len(index.vocabulary) + places] * is_there
    return found


def key_of(index: CorpusIndex, partner: int) -> str:
    if partner >= 0:
        return index.vocabulary.keys[partner]
    return next(
        segment.key_of(len(index.vocabulary) + place)
        for segment in index.segments
        if (place := int(np.searchsorted(segment.hashes, ~partner))) < len(segment.hashes)
        and segment.hashes[place] == ~partner
    )
