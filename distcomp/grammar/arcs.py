"""Arcs between content words, from a parse that is normalised so that one meaning gives one arc."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arcs import ARC_RELATIONS, CLASSES
from distcomp.core.arrays import Array
from distcomp.files.shipped import shipped_data
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.phrases import adjacent_pairs, frozen, labelled, masks
from distcomp.grammar.schemes import LabelScheme
from distcomp.native.compiled import as_int, inlined, kernel
from distcomp.store.shard import Shard

# fmt: off
_WORDS = ("noun", "verb", "adjective", "adverb", "be", "auxiliary", "participle", "preposition",
          "possessive", "relative", "agentive", "copula")
(_NOUN, _VERB, _ADJECTIVE, _ADVERB, _BE, _AUXILIARY, _PARTICIPLE, _PREPOSITION,
 _POSSESSIVE, _RELATIVE, _AGENTIVE, _COPULA) = (1 << bit for bit in range(len(_WORDS)))
ARC_ROLES = ("subject", "passive-subject", "agent", "object", "indirect-object", "modifier",
             "possessor", "apposition", "complement", "relative-clause", "conjunct", "predicate",
             "copula", "case", "verb-chain")
(_AS_SUBJECT, _AS_PATIENT, _AS_AGENT, _AS_OBJECT, _AS_INDIRECT, _AS_MODIFIER,
 _AS_POSSESSOR, _AS_APPOSITION, _AS_COMPLEMENT, _AS_RELATIVE, _AS_CONJUNCT, _AS_PREDICATE,
 _AS_COPULA, _AS_CASE, _AS_CHAIN) = (1 << bit for bit in range(len(ARC_ROLES)))
(_SUBJECT, _OBJECT, _INDIRECT, _ADJECTIVAL, _COMPOUND, _ADVERBIAL, _POSSESSOR, _APPOSITION,
 _COMPLEMENT, _CLAUSE, _CONJUNCT, _SUBJECT_OF_OBJECT, _OBLIQUE) = range(len(ARC_RELATIONS))
# fmt: on
_CONTENT = _NOUN | _VERB | _ADJECTIVE | _ADVERB
# What a token's dependents say of it.
_PASSIVE, _PREDICATIVE, _OWNER, _HAS_SUBJECT, _HAS_OBJECT, _HAS_RELATIVE = (
    1 << n for n in range(6)
)
_MOST_FOR_A_TOKEN = 4


class Arcs(NamedTuple):
    """Places are among the shard's tokens, and arcs come in the order of their sentences."""

    relations: Array
    dependents: Array
    heads: Array
    prepositions: Array  # the place of each one's, or -1
    classes: Array  # for each token, its place in CLASSES, or -1 if it is no content word
    parents: Array  # for each token, its head in the normalised parse, or -1
    markers: Array  # and its preposition


def find_arcs(shard: Shard, lexicon: Lexicon) -> Arcs:
    scheme = lexicon.annotation.scheme or LabelScheme(roles={})
    found = np.empty((4, _MOST_FOR_A_TOKEN * len(shard.words)), np.int32)
    classes, hung = np.empty(len(shard.words), np.int8), np.empty((2, len(shard.words)), np.int32)
    count = _find(
        shard.starts,
        frozen(shard.words),
        frozen(shard.heads),
        frozen(shard.labels),
        masks(_is_of(lexicon, name) for name in _WORDS),
        masks(plays(shard, scheme, name) for name in ARC_ROLES),
        scheme.verb_chains == "rightwards",
        found,
        classes,
        hung,
    )
    if not lexicon.annotation.scheme:
        return _between_neighbours(shard, classes, hung, lexicon.annotation.adjectives_follow)
    relations, dependents, heads, prepositions = found[:, :count]
    return Arcs(relations, dependents, heads, prepositions, classes, hung[0], hung[1])


def _between_neighbours(shard: Shard, classes: Array, hung: Array, follow: bool) -> Arcs:
    """Tags alone show what modifies the noun after it; or before it, if modifiers `follow`."""
    noun, adjective, first = CLASSES.index("n"), CLASSES.index("j"), adjacent_pairs(shard)
    dependents, heads = (first + 1, first) if follow else (first, first + 1)
    fits = (classes[heads] == noun) & np.isin(classes[dependents], (noun, adjective))
    dependents, heads = dependents[fits], heads[fits]
    relations = np.where(classes[dependents] == noun, _COMPOUND, _ADJECTIVAL)
    return Arcs(relations, dependents, heads, np.full(len(heads), -1), classes, hung[0], hung[1])


def _is_of(lexicon: Lexicon, name: str) -> Array:
    listed = shipped_data("grammar/arc_words").get(name, {})
    tagged = lexicon.is_of([name, *["name"] * (name == "noun"), *listed.get("tags", ())])
    lemmas = pa.array(listed.get("lemmas", ()), pa.string())
    if len(lemmas):
        tagged |= pc.is_in(pc.utf8_lower(lexicon.lemmas), lemmas).to_numpy(zero_copy_only=False)
    return tagged


def plays(shard: Shard, scheme: LabelScheme, role: str) -> list[bool]:
    """The roles of phrases count too, so a user's scheme gives arcs with nothing more."""
    own = [
        name
        for name in scheme.roles
        if name == role or (name.endswith(f"-{role}") and role == "modifier")
    ]
    return labelled(shard, scheme, [*own, *scheme.arcs.get(role, ())])


@kernel
def _find(
    starts: Array,
    words: Array,
    heads: Array,
    labels: Array,
    word_kinds: Array,
    label_roles: Array,
    rightwards: bool,
    found: Array,
    classes: Array,
    hung: Array,
) -> int:
    longest, count = np.diff(starts).max() if len(starts) > 1 else 0, 0
    work = np.empty((9, longest), np.int64)
    for sentence in range(len(starts) - 1):
        start, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        kinds, roles, parents = work[0, :length], work[1, :length], work[2, :length]
        facts, markers = work[3, :length], work[4, :length]
        for token in range(length):
            kind = as_int(word_kinds[words[start + token]])
            kinds[token] = kind & ~_VERB if kind & _COPULA else kind
            roles[token] = label_roles[labels[start + token]]
            parent = as_int(heads[start + token]) - 1
            parents[token], facts[token], markers[token] = parent if parent != token else -1, 0, -1
        _promote_main_words(kinds, roles, parents, facts, rightwards, work[5], work[6])
        _bridge_function_words(kinds, roles, parents, facts, markers)
        for token in range(length):
            hung[0, start + token] = parents[token] + start * (parents[token] >= 0)
            hung[1, start + token] = markers[token] + start * (markers[token] >= 0)
        first, count = count, _emit(kinds, roles, parents, facts, markers, work[5:], found, count)
        for arc in range(first, count):
            for end in range(1, 4):
                found[end, arc] += start * (found[end, arc] >= 0)
        for token in range(length):
            classes[start + token] = -1
            for place in range(len(CLASSES)):
                if kinds[token] & (1 << place):
                    classes[start + token] = place
    return count


@kernel
def _promote_main_words(
    kinds: Array,
    roles: Array,
    parents: Array,
    facts: Array,
    rightwards: bool,
    below: Array,
    main: Array,
) -> None:
    """A main verb, or the predicate of a copula, takes the place of what it hangs on."""
    length = len(kinds)
    for token in range(length):
        below[token], main[token] = -1, token
    for token in range(length):
        parent = parents[token]
        if parent >= 0 and below[parent] < 0:
            in_chain = token > parent if rightwards else kinds[parent] & _AUXILIARY != 0
            says = kinds[token] & _CONTENT != 0 and kinds[parent] & _CONTENT == 0
            if roles[token] & (_AS_CHAIN * in_chain | _AS_PREDICATE * says):
                below[parent] = token
    for top in range(length):
        if below[top] < 0 or (parents[top] >= 0 and below[parents[top]] == top):
            continue
        before, last = top, below[top]
        while below[last] >= 0:
            before, last = last, below[last]
        is_said = roles[last] & _AS_PREDICATE != 0
        helpers = _BE | _COPULA * is_said  # "ist abgelehnt" is passive, and "ist gekommen" is not
        passive = kinds[last] & _PARTICIPLE != 0 and kinds[before] & helpers != 0
        facts[last] |= _PASSIVE if passive else _PREDICATIVE * is_said
        roles[last], parents[last], link = roles[top], parents[top], top
        while link != last:
            kinds[link], roles[link], main[link] = kinds[link] & ~_CONTENT, 0, last
            link = below[link]
    for token in range(length):
        if parents[token] >= 0:
            parents[token] = main[parents[token]]


@kernel
def _bridge_function_words(
    kinds: Array, roles: Array, parents: Array, facts: Array, markers: Array
) -> None:
    """Hang each word past any preposition or conjunction, and note what its dependents show."""
    for token in range(len(kinds)):
        parent, kind, role = parents[token], kinds[token], roles[token]
        if parent < 0:
            continue
        if role & _AS_CONJUNCT and roles[parent] & _AS_CONJUNCT and not kinds[parent] & _CONTENT:
            parents[token] = parents[parent]
        elif kinds[parent] & _PREPOSITION and token > parent and role & (_AS_MODIFIER | _AS_AGENT):
            noun = token + 1  # in TIGER an adjective hangs beside its noun
            while noun < len(kinds) and not (parents[noun] == parent and kinds[noun] & _NOUN):
                noun += 1
            if kind & _ADJECTIVE and noun < len(kinds):
                parents[token] = noun
            else:
                markers[token], parents[token] = parent, parents[parent]
                roles[token] |= roles[parent] & (_AS_AGENT | _AS_INDIRECT)
        elif kind & _POSSESSIVE:
            facts[parent] |= _OWNER
        elif role & _AS_CASE and kind & _PREPOSITION:
            markers[parent] = token
        if parents[token] >= 0:
            facts[parents[token]] |= (
                _PREDICATIVE * (role & _AS_COPULA != 0)
                | _PASSIVE * (role & _AS_PATIENT != 0)
                | _HAS_SUBJECT * (role & (_AS_SUBJECT | _AS_PATIENT) != 0)
                | _HAS_OBJECT * (role & _AS_OBJECT != 0)
                | _HAS_RELATIVE * (kind & _RELATIVE != 0)
            )


@inlined
def _relation(kind: int, head_kind: int, role: int, facts: int, marked: bool) -> int:
    """Of a word that is no subject, agent or conjunct, and heads no relative clause; or -1."""
    if marked:
        return _OBLIQUE
    if role & _AS_POSSESSOR or facts & _OWNER:
        return _POSSESSOR
    if role & _AS_OBJECT:
        return _OBJECT if kind & _NOUN else _COMPLEMENT
    if role & (_AS_COMPLEMENT | _AS_PREDICATE):
        return _COMPLEMENT
    if role & (_AS_INDIRECT | _AS_APPOSITION):
        return _INDIRECT if role & _AS_INDIRECT else _APPOSITION
    if not role & (_AS_MODIFIER | _AS_RELATIVE):
        return -1
    if kind & _VERB or facts & _PREDICATIVE:
        return _CLAUSE
    if head_kind & _NOUN and not kind & _ADVERB:
        return _COMPOUND if kind & _NOUN else _ADJECTIVAL
    return _OBLIQUE if kind & _NOUN else _ADVERBIAL


@inlined
def _add(found: Array, count: int, kinds: Array, arc: tuple[int, int, int, int]) -> int:
    relation, dependent, head, _ = arc
    if min(relation, dependent, head) < 0 or dependent == head:
        return count
    for end in range(4):
        found[end, count] = arc[end]
    return count + 1 if kinds[dependent] & _CONTENT and kinds[head] & _CONTENT else count


@inlined
def _of_subject(subject: int, head: int, kinds: Array, facts: Array) -> tuple[int, int, int, int]:
    if kinds[head] & _VERB:
        return _OBJECT if facts[head] & _PASSIVE else _SUBJECT, subject, head, -1
    return _APPOSITION if kinds[head] & _NOUN else _ADJECTIVAL, head, subject, -1


@kernel
def _emit(  # noqa: C901
    kinds: Array, roles: Array, parents: Array, facts: Array, markers: Array, work: Array,
    found: Array, count: int,
) -> int:  # fmt: skip
    relations, heads, subjects, nouns = work[0], work[1], work[2], work[3]
    first = count
    for token in range(len(kinds)):
        relations[token] = heads[token] = subjects[token] = nouns[token] = -1
        clausal = kinds[token] & _VERB or facts[token] & _PREDICATIVE
        modifies = roles[token] & (_AS_MODIFIER | _AS_RELATIVE) and markers[token] < 0
        if clausal and modifies and parents[token] >= 0 and kinds[parents[token]] & _NOUN:
            nouns[token] = parents[token]
            if kinds[token] & _PARTICIPLE and not facts[token] & _HAS_SUBJECT:
                facts[token] |= _PASSIVE
    for token in range(len(kinds)):
        head, role, marker, own = parents[token], roles[token], markers[token], facts[token]
        if head < 0:
            continue
        word = nouns[head] if kinds[token] & _RELATIVE and nouns[head] >= 0 else token
        by = marker >= 0 and kinds[marker] & _AGENTIVE and facts[head] & _PASSIVE
        if role & (_AS_SUBJECT | _AS_PATIENT):
            subjects[head] = word
        elif role & _AS_CONJUNCT:
            count = _add(found, count, kinds, (_CONJUNCT, token, head, -1))
            if head < token and kinds[token] & kinds[head] & _CONTENT:
                relations[token], heads[token] = relations[head], heads[head]
                markers[token] = marker if marker >= 0 else markers[head]
                if roles[head] & (_AS_SUBJECT | _AS_PATIENT) and parents[head] >= 0:
                    roles[token], parents[token] = roles[head], parents[head]
                    count = _add(
                        found, count, kinds, _of_subject(token, parents[head], kinds, facts)
                    )
        elif nouns[token] >= 0 and not own & _HAS_SUBJECT:  # "a book written by her"
            subjects[token] = head
        elif (
            nouns[token] >= 0
            and role & _AS_RELATIVE
            and not own & (_HAS_RELATIVE | _HAS_OBJECT | _PASSIVE | _PREDICATIVE)
        ):
            count = _add(found, count, kinds, (_OBJECT, head, token, -1))  # "the book she wrote"
        elif role & _AS_AGENT or by:
            relations[token], heads[token], markers[token] = _SUBJECT, head, -1
        elif not (nouns[token] >= 0 and own & _HAS_RELATIVE):
            relations[token] = _relation(kinds[word], kinds[head], role, own, marker >= 0)
            heads[token] = head
        count = _add(found, count, kinds, (relations[token], word, heads[token], markers[token]))
    for token in range(len(kinds)):
        head = parents[token]
        if roles[token] & _AS_CONJUNCT and 0 <= head < token and not facts[token] & _HAS_SUBJECT:
            subjects[token] = subjects[head] if kinds[token] & kinds[head] & _CONTENT else -1
            facts[token] |= facts[head] & _PASSIVE * (kinds[token] & _PARTICIPLE != 0)
        count = _add(found, count, kinds, _of_subject(subjects[token], token, kinds, facts))
    return _join_arguments(kinds, subjects, nouns, found, first, count)


@kernel
def _join_arguments(
    kinds: Array, subjects: Array, objects: Array, found: Array, first: int, count: int
) -> int:
    """One more arc, from each verb's subject to its object."""
    subjects[: len(kinds)] = objects[: len(kinds)] = -1
    for arc in range(count - 1, first - 1, -1):
        if found[0, arc] <= _OBJECT:
            (subjects if found[0, arc] == _SUBJECT else objects)[found[2, arc]] = found[1, arc]
    for verb in range(len(kinds)):
        count = _add(found, count, kinds, (_SUBJECT_OF_OBJECT, subjects[verb], objects[verb], -1))
    return count
