"""Find the occurrences of each relation among a shard's tokens."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from distcomp.core.arrays import Array
from distcomp.core.phrase import Relation
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.schemes import LabelScheme, matcher
from distcomp.native.compiled import as_int, kernel
from distcomp.store.shard import Shard

_CLASSES = (
    "noun",
    "name",
    "adjective",
    "be",
    "participle",
    "auxiliary",
    "possessive",
    "preposition",
)
_NOUN, _NAME, _ADJECTIVE, _BE, _PARTICIPLE, _AUXILIARY, _POSSESSIVE, _PREPOSITION = (
    1 << bit for bit in range(len(_CLASSES))
)
_ROLES = ("subject", "verb-chain", "noun-modifier", "adjective-modifier")
_SUBJECT, _CHAIN, _NOUN_MODIFIER, _ADJECTIVE_MODIFIER = (1 << bit for bit in range(len(_ROLES)))


class Occurrences(NamedTuple):
    """Each occurrence's relation, and the places of its two words among the shard's tokens."""

    relations: Array
    dependents: Array
    heads: Array


def find_phrases(shard: Shard, lexicon: Lexicon, relations: Sequence[Relation]) -> Occurrences:
    """Masks have one bit for each relation, so a single pass finds them all."""
    as_dependent = masks(lexicon.is_of(relation.dependent) for relation in relations)
    as_head = masks(lexicon.is_of(relation.head) for relation in relations)
    before = _mask(relation.order != "head-first" for relation in relations)
    after = _mask(relation.order != "dependent-first" for relation in relations)
    if (scheme := lexicon.annotation.scheme) is None:
        adjacent = _mask(relation.adjacent for relation in relations)
        forward = _mask(relation.typed == "dependent-first" for relation in relations)
        either = _mask(relation.parts_of_speech == ("j", "n") for relation in relations) & before
        return _adjacent(shard, as_dependent, as_head, adjacent, forward, either)

    matches, heads = np.zeros(len(shard.words), np.uint32), np.empty(len(shard.words), np.int32)
    _match_arcs(
        shard.starts,
        frozen(shard.words),
        frozen(shard.heads),
        frozen(shard.labels),
        masks(lexicon.is_of([name]) for name in _CLASSES),
        masks(labelled(shard, scheme, [role]) for role in _ROLES),
        as_dependent,
        as_head,
        masks(labelled(shard, scheme, relation.labels) for relation in relations),
        _mask("passive-subject" in relation.labels for relation in relations),
        before,
        after,
        (None, "rightwards", "auxiliaries").index(scheme.verb_chains),
        scheme.flat_prepositions,
        matches,
        heads,
    )
    return _unmask(matches, np.arange(len(heads), dtype=np.int32), heads)


def adjacent_pairs(shard: Shard) -> Array:
    """The places of the tokens that another follows in the same sentence."""
    followed = np.ones(len(shard.words), bool)
    followed[shard.starts[1:] - 1] = False
    return np.flatnonzero(followed)


def joined(parts: Sequence[Occurrences]) -> Occurrences:
    nothing = Occurrences(*[np.zeros(0, np.int64)] * 3)
    return Occurrences(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def frozen(array: Array) -> Array:
    """Arrow's arrays are read-only, and numba would compile again for writable ones."""
    view = array.view()
    view.flags.writeable = False
    return view


def _mask(flags: Iterable[bool]) -> int:
    return sum(flag << bit for bit, flag in enumerate(flags))


def masks(flags: Iterable[Array | list[bool]]) -> Array:
    bits = [np.asarray(flag, np.uint32) << np.uint32(bit) for bit, flag in enumerate(flags)]
    masks: Array = np.bitwise_or.reduce(bits)
    return masks


def labelled(shard: Shard, scheme: LabelScheme, names: Sequence[str]) -> list[bool]:
    pattern = matcher(label for name in names for label in scheme.roles.get(name, [name]))
    return [
        any(map(pattern.fullmatch, (label, scheme.type_of(label)))) for label in shard.label_names
    ]


def _unmask(matches: Array, dependents: Array, heads: Array) -> Occurrences:
    return Occurrences(*_by_relation(matches, dependents, heads))


@kernel
def _by_relation(matches: Array, dependents: Array, heads: Array) -> Array:
    places, used, starts = np.empty(len(matches) + 1, np.uint32), 0, np.zeros(34, np.int64)
    for place, match in enumerate(matches):
        places[used] = place
        used += match != 0
    for place in places[:used]:
        bits = as_int(matches[place])
        while bits:
            starts[trailing_zeros(bits) + 2] += 1  # type: ignore[call-arg]
            bits &= bits - 1
    starts = np.cumsum(starts)
    found = np.empty((3, starts[-1]), np.int64)
    for place in places[:used]:
        bits = as_int(matches[place])
        while bits:
            relation = as_int(trailing_zeros(bits))  # type: ignore[call-arg]
            at, bits = starts[relation + 1], bits & bits - 1
            found[0, at], found[1, at], found[2, at] = relation, dependents[place], heads[place]
            starts[relation + 1] += 1
    return found


def _adjacent(
    shard: Shard, as_dependent: Array, as_head: Array, wanted: int, forward: int, either: int
) -> Occurrences:
    """In the typed order. Where adjectives follow their noun, one with none before may lead it."""
    first = adjacent_pairs(shard)
    left, right = shard.words[first], shard.words[first + 1]
    backwards = np.zeros(len(shard.words), np.uint32)
    backwards[first + 1] = as_dependent[right] & as_head[left] & (wanted & ~forward)
    forwards = (
        as_dependent[left] & as_head[right] & (wanted & (forward | either)) & ~backwards[first]
    )
    found, later = np.flatnonzero(forwards), np.flatnonzero(backwards)
    onwards = _unmask(forwards[found], first[found], first[found] + 1)
    return joined([onwards, _unmask(backwards[later], later, later - 1)])


@kernel
def _match_arcs(  # noqa: C901
    starts: Array,
    words: Array,
    parents: Array,
    labels: Array,
    classes: Array,
    roles: Array,
    as_dependent: Array,
    as_head: Array,
    by_label: Array,
    by_passive_subject: int,
    before: int,
    after: int,
    chains: int,
    flat_prepositions: bool,
    matches: Array,
    heads: Array,
) -> None:
    next_verb, is_possessor = np.full(1 << 16, -1, np.int64), np.zeros(1 << 16, np.bool_)
    for sentence in range(len(starts) - 1):
        start, stop = starts[sentence], starts[sentence + 1]
        if chains:
            next_verb[: stop - start] = -1
            is_possessor[: stop - start] = False
            for token in range(start, stop):
                parent = as_int(parents[token]) - 1
                if parent < 0:
                    continue
                if classes[words[token]] & _POSSESSIVE:
                    is_possessor[parent] = True
                if roles[labels[token]] & _CHAIN and next_verb[parent] < 0:
                    from_auxiliary = classes[words[start + parent]] & _AUXILIARY != 0
                    if token > start + parent if chains == 1 else from_auxiliary:
                        next_verb[parent] = token

        for token in range(start, stop):
            wanted = as_int(as_dependent[words[token]])
            if not wanted or not parents[token]:
                continue
            head = start + parents[token] - 1
            own, role = classes[words[token]], roles[labels[token]]
            allowed = as_int(by_label[labels[token]])
            if chains and role & _SUBJECT:
                previous = -1
                for _ in range(stop - start):  # a parse may hold a cycle
                    if next_verb[head - start] < 0:
                        break
                    previous, head = head, next_verb[head - start]
                after_be = previous >= 0 and classes[words[previous]] & _BE != 0
                if after_be and classes[words[head]] & _PARTICIPLE:
                    allowed = by_passive_subject
            elif chains and role & _NOUN_MODIFIER and own & (_NOUN | _NAME):
                allowed = 0 if is_possessor[token - start] else allowed
            elif flat_prepositions and role & _ADJECTIVE_MODIFIER and own & _ADJECTIVE:
                for later in range(token + 1, stop if classes[words[head]] & _PREPOSITION else 0):
                    if parents[later] == parents[token] and classes[words[later]] & (_NOUN | _NAME):
                        head = later
                        break
            if head != token:
                in_order = before if token < head else after
                matches[token] = wanted & allowed & as_int(as_head[words[head]]) & in_order
                heads[token] = head
