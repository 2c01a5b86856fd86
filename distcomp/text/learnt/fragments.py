"""Cut parsed sentences into what people type: phrases, often with no articles or endings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, offsets
from distcomp.core.links import INVERSES, NAME, PARTICLE
from distcomp.grammar.skeleton import tops
from distcomp.grammar.token_classes import ARTICLE, FUNCTION, OTHER, POSTPOSITION, PREPOSITION, VERB
from distcomp.text.learnt.profiles import ALLOWED, ENDING, INFLECTED, LOWER, SHAPE, TITLE, UPPER

_CUTS = (0.02, 0.1, 0.35, 0.65)  # a sentence's arcs are cut with one of these chances
_FIRM = {"SV": 0.25, "VO": 0.25, "subject": 0.25, "object": 0.25, PARTICLE: 0.0, NAME: 0.2}
_FIRM |= dict.fromkeys(INVERSES, 0.3)
_NO_ARTICLES, _LEMMAS = 0.5, 0.25  # shares of the fragments; the second are among the first
_LOWER, _CAPITAL, _HEADLINE = 0.35, 0.1, 0.03
_SWAPPED = 0.12  # the share of the fragments' words that a stand-in replaces
_PUNCTUATION = UPPER + 1


class Sentences(NamedTuple):
    """For each token. `forms` and `lemmas` are rows of `profiles`."""

    profiles: Array
    sentences: Array
    forms: Array
    lemmas: Array
    classes: Array
    parents: Array
    links: Array


class Fragments(NamedTuple):
    words: Array
    trees: Array  # rows of classes, parents and links
    starts: Array


def has_own_subject(links: Array, parents: Array, names: Sequence[str]) -> Array:
    """The verbs of such as "the book that she wrote", which a corpus has too seldom to teach."""
    found = np.zeros(len(links) + 1, bool)
    found[parents[np.array([name in ("SV", "subject") for name in names])[links]]] = True
    is_relative: Array = found[:-1] & (links == names.index("object-of"))
    return is_relative & (parents < np.arange(len(links)))


def _is_bare_participle(text: Sentences, link_names: Sequence[str]) -> Array:
    """The verbs that follow the noun which they describe, with no subject and no auxiliary."""
    is_inverse = np.array([name in INVERSES for name in link_names])[text.links]
    is_next = text.parents == np.arange(len(text.parents)) - 1
    return np.asarray(is_inverse & is_next & (text.classes == VERB))


class StandIns:
    """Draws another word of the same class and inflection, a rare one as often as a common one.

    People type words that running text seldom has in that class, such as "bill" as a verb. With
    stand-ins, the parser learns to go by a word's place as well as by its habits.
    """

    def __init__(self, text: Sentences) -> None:
        self._profiles = text.profiles
        is_content = text.classes < OTHER
        spellings = np.append(text.forms[is_content], text.lemmas[is_content])
        is_seen = np.zeros((len(text.profiles), OTHER), bool)
        is_seen[spellings, np.tile(text.classes[is_content], 2)] = True
        spellings, classes = np.nonzero(is_seen)
        kinds = self._kinds(spellings, classes)
        self._kinds_in_order, self._spellings = np.unique([kinds, spellings], axis=1)

    def _kinds(self, spellings: Array, classes: Array) -> Array:
        is_inflected = self._profiles[spellings, INFLECTED] >> classes & 1
        endings = np.where(is_inflected, self._profiles[spellings, ENDING], 0)
        is_capital = self._profiles[spellings, SHAPE] != LOWER
        return np.asarray((endings * len(CLASSES) + classes) * 2 + is_capital)

    def draw(self, spellings: Array, classes: Array, random: np.random.Generator) -> Array:
        """A stand-in for each word. Words are rows of the profiles."""
        kinds = self._kinds(spellings, classes)
        starts = np.searchsorted(self._kinds_in_order, kinds, "left")
        stops = np.searchsorted(self._kinds_in_order, kinds, "right")
        return np.asarray(self._spellings[random.integers(starts, stops)])


def cut(
    text: Sentences, link_names: Sequence[str], stand_ins: StandIns, random: np.random.Generator
) -> Fragments:
    places, kept, parents = np.arange(len(text.forms)), text.classes <= OTHER, text.parents
    firmness = np.array([_FIRM.get(name, 1.0) for name in link_names])[text.links]
    chances = random.choice(_CUTS, text.sentences.max() + 1)[text.sentences] * firmness
    # A noun with a relative clause often stands alone.
    chances[parents[has_own_subject(text.links, parents, link_names)]] = _CUTS[-1]
    # Two words such as "prices fell" are typed as a clause, and not as "prices that were felled".
    chances[_is_bare_participle(text, link_names)] = 1
    is_root = kept & ((parents < 0) | (random.random(len(places)) < chances))
    roots = tops(parents, is_root)
    style, case, edges = random.random((3, len(places)))[:, roots]

    # A comma or conjunction after its head goes with the phrase that follows it.
    following = np.append(places[kept], 0)[np.searchsorted(places[kept], places)]
    is_last = (text.sentences[following] != text.sentences) | (following < places)
    is_cut_off = roots[tops(parents, kept & (parents < places))[following]] != roots
    dropped = (text.classes == FUNCTION) & (parents < places) & is_cut_off & ~is_last
    dropped |= np.isin(text.classes, (PREPOSITION, POSTPOSITION)) & is_root[parents] & (edges < 0.5)
    dropped |= (text.profiles[text.forms, SHAPE] == _PUNCTUATION) & is_last & (edges > 0.5)
    dropped |= (text.classes == ARTICLE) & (style < _NO_ARTICLES)
    tokens = places[~dropped & (roots >= 0)]
    tokens = tokens[np.bincount(roots[tokens], minlength=len(places))[roots[tokens]] > 1]
    tokens = tokens[np.argsort(random.permutation(len(places))[roots[tokens]], kind="stable")]
    firsts = np.flatnonzero(np.diff(roots[tokens], prepend=-1))
    lengths = np.diff(firsts, append=len(tokens))

    # Without its ending, "stolen car" would be "steal car".
    is_inverse = np.array([name in INVERSES for name in link_names])[text.links] & ~is_root
    has_helper = np.zeros(len(places) + 1, bool)
    has_helper[parents[~kept & (text.profiles[text.forms, SHAPE] <= UPPER)]] = True
    is_participle = is_inverse & (text.classes == VERB) & ~has_helper[:-1]
    as_lemma = (style < _LEMMAS) & kept & ~is_participle
    spellings = np.where(as_lemma, text.lemmas, text.forms)[tokens]
    is_swapped = (text.classes[tokens] < OTHER) & (random.random(len(tokens)) < _SWAPPED)
    spellings[is_swapped] = stand_ins.draw(
        spellings[is_swapped], text.classes[tokens][is_swapped], random
    )
    words = text.profiles[spellings]
    words[:, ALLOWED] |= 1 << text.classes[tokens]
    _recase(words[:, SHAPE], case[tokens], firsts, kept[tokens])

    within = np.full(len(places) + 1, -1)
    within[tokens] = np.arange(len(tokens)) - np.repeat(firsts, lengths)
    heads = np.where(is_root, -1, within[parents])
    return Fragments(
        words, np.stack([text.classes, heads, text.links])[:, tokens].copy(), offsets(lengths)
    )


def _recase(shapes: Array, case: Array, firsts: Array, kept: Array) -> None:
    raised = kept & (case > 1 - _HEADLINE)
    raised[firsts] |= case[firsts] > 1 - _HEADLINE - _CAPITAL
    shapes[(shapes <= UPPER) & (case < _LOWER)] = LOWER
    shapes[(shapes == LOWER) & raised] = TITLE
