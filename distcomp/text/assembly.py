"""From each word's head and link to a nested tree, which is the same for any order of the words."""

from collections.abc import Sequence
from typing import NamedTuple

from distcomp.core.links import CASE, NESTING, OBLIQUE, USUAL
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.vocabulary import Vocabulary, fold
from distcomp.grammar.tree import Branch, Tree
from distcomp.text.tokens import Token

_LEVELS = {name: level for level, names in enumerate(NESTING) for name in names}
_LEVELS |= {name: _LEVELS[link] for link, name in USUAL.items()}


class Parsed(NamedTuple):
    token: Token
    bears_meaning: bool
    key: str | None
    parent: int  # a place among the words, or -1
    link: str
    marker: int  # its preposition


def assemble(words: Sequence[Parsed], vocabulary: Vocabulary) -> tuple[Tree | None, set[int]]:
    """The tree, and the places of the prepositions that are in it. Unknown words drop out."""
    below: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        if word.bears_meaning:
            below.setdefault(word.parent, []).append(place)
    order, trees, used = [-1], dict[int, Tree | None](), set[int]()
    for place in order:
        order += below.get(place, ())
    for place in reversed(order):
        own = None if place < 0 else words[place].token.tree or words[place].key
        tree, dependents = own, below.get(place, [])
        dependents.sort(
            key=lambda at: (_LEVELS.get(words[at].link, _LEVELS[OBLIQUE]), abs(at - place))
        )
        for at in dependents:
            link, marker = words[at].link if own else ANY_RELATION, words[at].marker
            if (part := trees[at]) is None:
                continue
            if marker >= 0 and tree is None and place < 0 and (key := words[marker].key):
                part = Branch(CASE, key, part)
                used.add(marker)
            elif marker >= 0 and tree is not None and link in (OBLIQUE, ANY_RELATION):
                link = vocabulary.plain(words[marker].key or fold(words[marker].token.text))
                used.add(marker)
            tree = part if tree is None else Branch(link, part, tree)
        trees[place] = tree
    return trees[-1], used
