"""Count a word's arcs by relation, role and partner, and score them by logDice (Rychlý 2008).

The commonest words are counted once, as the index is built, so that no sketch reads many arcs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, summed_ids
from distcomp.core.links import PARTICLE
from distcomp.index.documents import Selection
from distcomp.index.layout import KINDS, LINK, PARTNER
from distcomp.index.segment import CorpusIndex, Segment
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.location import Location


class Headword(NamedTuple):
    """The uses of a word that are sketched."""

    key: str
    part_of_speech: str | None = None  # one of CLASSES
    particle: str | None = None  # the key of the one that makes it a phrasal verb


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


def collocations(
    index: CorpusIndex, word: Headword, within: Selection | None = None
) -> Collocations:
    """Count a word's arcs under every relation, kind and preposition that accepts them.

    Within some documents, counts and scores are those of a corpus of just those documents.
    """
    row = index.vocabulary.rows.get(word.key)
    is_stored = row in index.info["common"] and word.particle is None and within is None
    if row is not None and is_stored:
        return Collocations(**read_arrays(_stored_at(index, row, word.part_of_speech)))
    return _scored(index, _counted(index, word, within), word.part_of_speech, within)


def store_collocations(index: CorpusIndex, row: int) -> None:
    """Write the collocations of a word, and those of its uses in each class."""
    counted = _counted(index, Headword(index.vocabulary.keys[row]), None)
    for part_of_speech in (None, *CLASSES):
        scored = _scored(index, counted, part_of_speech, None)
        write_arrays(_stored_at(index, row, part_of_speech), scored._asdict())


def _stored_at(index: CorpusIndex, row: int, part_of_speech: str | None) -> Location:
    return index.artefact / f"collocations/{row}-{part_of_speech or 'all'}.safetensors.zst"


def _counted(index: CorpusIndex, word: Headword, within: Selection | None) -> Array:
    """Return rows of: a role, a partner, a count, whether it repeats another's, and a class."""
    parts = [np.zeros((5, 0), np.int64)]
    for segment in index.segments:
        if (number := segment.id_of(word.key)) is not None and segment.arcs[number]:
            parts += _count_in_segment(index, segment, *_arcs(index, segment, word, within))
    return np.hstack(parts)


def _scored(
    index: CorpusIndex, counted: Array, part_of_speech: str | None, within: Selection | None
) -> Collocations:
    if part_of_speech:
        counted = counted[:, counted[-1] == CLASSES.index(part_of_speech)]
    roles, partners, counts, is_repeated, _ = counted
    has_new_arcs = np.bincount(roles, is_repeated == 0) > 0

    # Rare partners come first among the distinct ones, and those with rows after them.
    is_rare = partners < 0
    hashes, rare_places = np.unique(partners[is_rare], return_inverse=True)
    distinct = np.append(hashes, np.arange(len(index.vocabulary)))
    arc_totals = index.arc_totals(within)
    of_rare = _arcs_of_rare(index, arc_totals.of_segments, ~hashes[::-1])[::-1]
    partner_arcs = np.append(of_rare, arc_totals.of_rows)
    places = partners + len(hashes)
    places[is_rare] = rare_places

    ids, counts = summed_ids(roles << 32 | places, counts)
    roles, places = ids >> 32, ids & 0xFFFFFFFF
    totals = np.bincount(roles, counts).astype(int)[roles]
    scores = 14 + np.log2(2 * counts / (totals + partner_arcs[places]))
    return Collocations(roles, distinct[places], counts, totals, scores, ~has_new_arcs[roles])


def _arcs(
    index: CorpusIndex, segment: Segment, word: Headword, within: Selection | None
) -> list[Array]:
    """Read the partners and the links of a word. A phrasal verb's particle is no partner."""
    if word.particle is None and within is None:
        return segment.columns(word.key, [PARTNER, LINK])
    ends = segment.ends(word.key)
    if within is not None:
        ends = ends.where(segment.is_in(within, ends.positions))
    if word.particle is not None:
        to_particle = ends.partners == segment.id_of(word.particle)
        is_particle = segment.types.kinds == index.names.number_of(PARTICLE)
        to_particle &= is_particle[ends.types] & (ends.sides == 1)
        ends = ends.where(np.isin(ends.positions, ends.positions[to_particle]) & ~to_particle)
    return [ends.partners, ends.links]


def _count_in_segment(
    index: CorpusIndex, segment: Segment, partners: Array, links: Array
) -> list[Array]:
    ids, counts = np.unique((links >> 16).astype(np.int64) << 32 | partners, return_counts=True)
    types, sides, partners = ids >> 33, ids >> 32 & 1, ids & 0xFFFFFFFF
    is_rare = partners >= len(index.vocabulary)
    partners[is_rare] = ~segment.hashes[partners[is_rare] - len(index.vocabulary)]

    classes = segment.types.classes_of(sides, types)

    tables, relations = [], index.names.of_relations
    for relation in relations:
        table = np.stack([2 * relation + sides, partners, counts, np.zeros_like(counts), classes])
        tables.append(table[:, segment.types_in(relation)[types]])
    kinds = segment.types.kinds[types]
    is_repeated = (kinds < len(KINDS)) & (segment.types.members[types] != 0)
    table = np.stack([2 * kinds + sides, partners, counts, is_repeated, classes])
    return [*tables, table[:, (kinds != 0) & ~np.isin(kinds, relations)]]


def _arcs_of_rare(index: CorpusIndex, of_segments: Sequence[Array], hashes: Array) -> Array:
    """Count the arcs of some words with no row, given their hashes in order."""
    found = np.zeros(len(hashes), np.int64)
    for segment, arcs in zip(index.segments, of_segments, strict=True):
        if len(segment.hashes):
            places = np.searchsorted(segment.hashes[:-1], hashes)
            is_there = segment.hashes[places] == hashes
            found += arcs[len(index.vocabulary) + places] * is_there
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
