"""Split a closed compound into words by their frequency, after Koehn and Knight (2003)."""

import re
from collections.abc import Container
from math import log

from distcomp.core.phrase import ANY_RELATION, COMPOUND, Phrase, nominal_relation
from distcomp.core.vocabulary import fold
from distcomp.grammar.spacing import UNSPACED
from distcomp.grammar.tree import Branch, Tree
from distcomp.text.forms import Forms, Lemma

_UNSPACED, _LONGEST_WORD = re.compile(f"[{UNSPACED}]"), 12
_SHORTEST, _LONGEST, _MOST_PARTS = 3, 64, 5
_PART_COST = 1.5  # in mean log frequency; short words are common, and would always win
_COMMON_SHARE, _COMMON_WORDS = 0.05, 1_000  # the shortest parts are among these


def split_compound(word: str, forms: Forms) -> list[Lemma]:
    """A word's parts, in a language that writes compounds as one word.

    There are none if it is likelier a misspelling of a word than made of these.
    """
    form = fold(word)
    if not forms.language.links or not 2 * _SHORTEST <= len(form) <= _LONGEST:
        return []
    # For each place in the word, the best way to reach it with each number of parts.
    ways: list[dict[int, list[Lemma]]] = [{0: []}, *({} for _ in form)]
    for start in range(len(form)):
        for stop in range(start + _SHORTEST, len(form) + 1) if ways[start] else ():
            if part := _part(form[start:stop], stop < len(form), forms):
                for count, before in ways[start].items():
                    if count < _MOST_PARTS:
                        rivals = [*before, part], ways[stop].get(count + 1)
                        ways[stop][count + 1] = max(filter(None, rivals), key=_merit)
    parts = max((way for way in ways[-1].values() if len(way) > 1), key=_merit, default=[])
    if parts and forms.nearest_slip(word) > min(part.frequency for part in parts):
        return []
    return parts


def with_closed_compounds(tree: Tree, observed: Container[Phrase]) -> Tree:
    """Make a compound of two nouns that the corpus has only as one word: "Apfel Baum".

    No parser can learn this relation, since no arc of the corpus has it.
    """
    if isinstance(tree, str):
        return tree
    if tree.is_nested:
        sides = (with_closed_compounds(side, observed) for side in (tree.dependent, tree.head))
        return Branch(tree.relation, *sides)
    is_nominal = tree.relation in (nominal_relation("n"), ANY_RELATION)
    closed = tree._replace(relation=COMPOUND)
    is_only_closed = closed.phrase in observed and tree.phrase not in observed
    return closed if is_nominal and is_only_closed else tree


def segment(text: str, forms: Forms) -> list[str]:
    """In a script without spaces: the fewest known words that make it up, the commonest of them."""
    if not _UNSPACED.search(text):
        return []
    best: list[tuple[int, int, float, list[str]]] = [(0, 0, 0.0, [])]
    for stop in range(1, len(text) + 1):
        ways = []
        for start in range(max(0, stop - _LONGEST_WORD), stop):
            (unknown, count, rarity, words), known = best[start], forms.recorded(text[start:stop])
            rarity -= log(known[0].frequency) if known else 0
            unknown += (stop - start) * (not known)
            ways.append((unknown, count + 1, rarity, [*words, text[start:stop]]))
        best.append(min(ways))
    return best[-1][3]


def _merit(parts: list[Lemma]) -> float:
    return sum(log(part.frequency) for part in parts) / len(parts) - _PART_COST * len(parts)


def _part(text: str, linked: bool, forms: Forms) -> Lemma | None:
    vocabulary, found = forms.vocabulary, []
    common = max(_COMMON_WORDS, _COMMON_SHARE * len(vocabulary))
    language = forms.language
    if not linked and text in language.suffixes:
        return None
    for stem in language.stems(text) if linked else [text]:
        if len(stem) >= _SHORTEST:
            for lemma in (forms.recorded(stem) or forms.inflected(stem))[:1]:
                usable = len(stem) > _SHORTEST or vocabulary.rows[lemma.key] < common
                if usable and lemma.is_content and (linked or lemma.pos != "v"):
                    found.append(lemma._replace(frequency=forms.of_key(lemma.key)[0].frequency))
    return max(found, key=lambda lemma: lemma.frequency, default=None)
