"""Count a word's arcs by relation, role and partner, and score them by logDice (Rychlý 2008)."""

from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array
from distcomp.index.layout import LINK, PARTNER
from distcomp.index.segment import CorpusIndex


class Collocations(NamedTuple):
    """In the order of their roles. A partner is a row; or, if it has none, its hash, inverted."""

    roles: Array
    partners: Array
    counts: Array
    totals: Array  # of the role
    scores: Array


def collocations(index: CorpusIndex, key: str) -> Collocations:
    known, parts = len(index.vocabulary), [np.zeros((3, 0), np.int64)]
    for segment in index.segments:
        if (word := segment.id_of(key)) is not None and segment.arcs[word]:
            partners, links = segment.columns(key, [PARTNER, LINK])
            ids, counts = np.unique(
                (links >> 16).astype(np.int64) << 32 | partners, return_counts=True
            )
            roles, partners = ids >> 32, ids & 0xFFFFFFFF
            rare = partners >= known
            partners[rare] = ~segment.hashes[partners[rare] - known]
            parts.append(np.stack([roles, partners, counts])[:, roles > 0])
    roles, partners, counts = np.hstack(parts)
    present = np.flatnonzero(np.bincount(roles))
    usual = np.zeros(present.max(initial=0) + 1, np.int64)
    usual[present] = [2 * index.usual_number(role // 2) + role % 2 for role in present.tolist()]
    distinct, places = np.unique(partners, return_inverse=True)
    ids, places = np.unique(usual[roles] << 32 | places, return_inverse=True)
    roles, places, counts = ids >> 32, ids & 0xFFFFFFFF, np.bincount(places, counts).astype(int)
    totals = np.bincount(roles, counts).astype(int)[roles]
    scores = 14 + np.log2(2 * counts / (totals + _arcs_of(index, distinct)[places]))
    return Collocations(roles, distinct[places], counts, totals, scores)


def _arcs_of(index: CorpusIndex, partners: Array) -> Array:
    found, rare = index.arcs[partners.clip(0)] * (partners >= 0), np.flatnonzero(partners < 0)
    for segment in index.segments:
        if len(segment.hashes):
            places = np.searchsorted(segment.hashes[:-1], ~partners[rare])
            is_there = segment.hashes[places] == ~partners[rare]
            found[rare] += segment.arcs[len(index.vocabulary) + places] * is_there
    return np.asarray(found)


def key_of(index: CorpusIndex, partner: int) -> str:
    if partner >= 0:
        return index.vocabulary.keys[partner]
    return next(
        segment.key_of(len(index.vocabulary) + place)
        for segment in index.segments
        if (place := int(np.searchsorted(segment.hashes, ~partner))) < len(segment.hashes)
        and segment.hashes[place] == ~partner
    )
