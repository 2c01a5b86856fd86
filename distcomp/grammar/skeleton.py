"""A parse as a tree over the words that bear meaning, in the same terms for every label scheme."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from distcomp.core.arcs import ARC_RELATIONS, CLASSES
from distcomp.core.arrays import Array
from distcomp.core.links import (
    CASE,
    INVERSES,
    LINKS,
    NAME,
    OBLIQUE,
    OPERATORS,
    PARTICLE,
    SENTENCE,
    USUAL,
)
from distcomp.core.phrase import ANY_RELATION, Relation
from distcomp.grammar.arcs import Arcs, find_arcs
from distcomp.grammar.labels import Labels
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.particles import absorbed
from distcomp.grammar.relations import find_phrases
from distcomp.grammar.token_classes import (
    ARTICLE,
    AUXILIARY,
    FUNCTION,
    OTHER,
    POSTPOSITION,
    PREPOSITION,
    PRONOUN,
)
from distcomp.store.shard import Shard

_VERB = CLASSES.index("v")
_DOUBLINGS = 16  # which cross the longest sentence


class Skeleton(NamedTuple):
    """For each token. Places are among the shard's tokens, and -1 is none."""

    classes: Array
    parents: Array  # the nearest word above it that bears meaning
    links: Array  # places in `link_names`
    markers: Array  # its preposition


def link_names(relations: Mapping[str, Relation]) -> list[str]:
    usual = {link: name for link, name in USUAL.items() if name in relations}
    own = [name for name, relation in relations.items() if relation.labels]
    links = [link for link in LINKS if link not in (CASE, SENTENCE, *OPERATORS)]
    names = [ANY_RELATION, *(usual.get(link, link) for link in links), *own]
    return list(dict.fromkeys(names))


def find_skeleton(shard: Shard, lexicon: Lexicon, relations: Mapping[str, Relation]) -> Skeleton:
    arcs, labels = find_arcs(shard, lexicon), Labels(shard, lexicon.annotation.scheme)
    numbers = {name: number for number, name in enumerate(link_names(relations))}
    numbers |= {link: numbers[name] for link, name in USUAL.items() if name in numbers}
    particles, names, determiners, governors = (
        labels.playing(role)[shard.labels] for role in (PARTICLE, NAME, "determiner", "preposition")
    )
    in_verbs_key = absorbed(shard, lexicon)
    particles &= ~in_verbs_key
    is_number = pc.match_substring_regex(lexicon.table["form"], r"^\pN").to_numpy()[shard.words]
    kept, parents = (arcs.classes >= 0) | is_number | particles, arcs.parents.astype(np.int64)
    markers, places = arcs.markers.astype(np.int64), np.arange(len(kept))
    governors &= arcs.classes == _VERB  # "including"
    governed = np.append(governors, False)[parents] & (parents < places) & (markers < 0) & kept
    markers[governed], parents[governed] = parents[governed], parents[parents[governed]]
    kept &= ~governors & ~in_verbs_key
    own = {n: r for n, r in relations.items() if r.labels and n not in USUAL.values()}
    phrases = find_phrases(shard, lexicon, list(own.values())) if own else None
    if phrases:
        kept[phrases.dependents] = kept[phrases.heads] = True
        parents[phrases.dependents] = phrases.heads

    markers[~kept | kept[markers]] = -1
    marked, classes = np.flatnonzero(markers >= 0), np.full(len(kept), FUNCTION)
    classes[lexicon.is_of(["pronoun"])[shard.words]] = PRONOUN
    classes[lexicon.is_of(["auxiliary", "be"])[shard.words]] = AUXILIARY
    classes[determiners & (parents > places)] = ARTICLE
    classes[markers[marked]] = np.where(markers[marked] < marked, PREPOSITION, POSTPOSITION)
    classes[kept] = np.where((arcs.classes >= 0) & ~particles, arcs.classes, OTHER)[kept]
    parents[markers[marked]] = marked
    parents = _with_one_root(shard, classes, _nearest(parents, kept))

    links = _links(arcs, parents, numbers)
    links[particles], links[names] = numbers[PARTICLE], numbers[NAME]
    if phrases:
        links[phrases.dependents] = np.array([numbers[name] for name in own])[phrases.relations]
    return Skeleton(classes, parents, links, markers)


def tops(parents: Array, stops: Array) -> Array:
    """For each token, the first of the `stops` among it and those above; -1 if there is none."""
    found = np.append(np.where(stops, np.arange(len(parents)), parents), -1)
    for _ in range(_DOUBLINGS):
        if np.array_equal(further := found[found], found):
            break
        found = further
    return np.where(np.append(stops, False)[found], found, -1)[:-1]  # a cycle reaches none


def _nearest(parents: Array, kept: Array) -> Array:
    above = np.append(tops(parents, kept), -1)[parents]
    return np.where(tops(above, above < 0) >= 0, above, -1)


def _with_one_root(shard: Shard, classes: Array, parents: Array) -> Array:
    """Of the words that hung on a copula or a pronoun, the first verb leads, or else the last."""
    sentences = np.repeat(np.arange(len(shard.starts) - 1), np.diff(shard.starts))
    loose, roots = (
        np.flatnonzero((parents < 0) & (classes <= OTHER)),
        np.full(len(shard.starts), -1),
    )
    for own in (loose, loose[classes[loose] < OTHER], loose[classes[loose] == _VERB][::-1]):
        roots[sentences[own]] = own
    found = np.where(parents < 0, roots[sentences], parents)
    return np.where(found == np.arange(len(found)), -1, found)


def _links(arcs: Arcs, parents: Array, numbers: Mapping[str, int]) -> Array:
    inverse = {arc: name for name, arc in INVERSES.items()} | {"apposition": "predicate"}
    upwards = [numbers.get({"preposition": OBLIQUE}.get(arc, arc), -1) for arc in ARC_RELATIONS]
    downwards = [numbers[inverse.get(arc, "clause")] for arc in ARC_RELATIONS]
    links, real = np.zeros(len(parents), int), np.array(upwards)[arcs.kinds] >= 0
    for named, lower, upper in (
        (downwards, arcs.heads, arcs.dependents),
        (upwards, arcs.dependents, arcs.heads),
    ):
        own = real & (parents[lower] == upper)
        links[lower[own]] = np.array(named)[arcs.kinds[own]]
    return links
