"""From each word's head and link to a nested tree, which is the same for any order of the words."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from distcomp.core.links import CASE, NESTING, OBLIQUE, USUAL
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.vocabulary import Vocabulary
from distcomp.grammar.tree import Branch, Tree, Word
from distcomp.text.parsing import Parsed

_LEVELS = {name: level for level, names in enumerate(NESTING) for name in names}
_LEVELS |= {name: _LEVELS[link] for link, name in USUAL.items()}
_TOP = -1  # the parent of a root
_SHAPES_REMEMBERED = 1 << 10  # the phrases of a list have only a few

_Arc = tuple[int, int, str]  # the place of a word that bears meaning, its parent's, and its link


def assemble(words: Sequence[Parsed], vocabulary: Vocabulary) -> tuple[Tree | None, set[int]]:
    """The tree of a sentence, and the places of the prepositions that are in it."""
    trees: dict[int, Tree] = {}
    arcs = []
    for place, word in enumerate(words):
        if word.bears_meaning:
            trees[place] = _leaf(word, vocabulary)
            arcs.append((place, word.parent, word.link))

    prepositions: set[int] = set()
    for place, parent, link in _joining_order(tuple(arcs)):
        marker = words[place].marker
        if parent not in trees:  # the first root, on which any others hang
            trees[parent] = trees[place]
            if marker >= 0 and words[marker].key:
                trees[parent] = Branch(CASE, _leaf(words[marker], vocabulary), trees[place])
                prepositions.add(marker)
            continue
        if marker >= 0 and link in (OBLIQUE, ANY_RELATION):
            link = vocabulary.plain(words[marker].key or words[marker].token.text)
            prepositions.add(marker)
        trees[parent] = Branch(link, trees[place], trees[parent])
    return trees.get(_TOP), prepositions


@lru_cache(_SHAPES_REMEMBERED)
def _joining_order(arcs: tuple[_Arc, ...]) -> tuple[_Arc, ...]:
    """Put each arc after all those below its dependent, and a head's innermost arcs first."""
    below: dict[int, list[_Arc]] = {}
    for place, parent, link in arcs:
        below.setdefault(parent, []).append((place, parent, link))
    roots = [(place, _TOP, ANY_RELATION) for place, _, _ in below.get(_TOP, ())]
    from_the_top = [place for place, _, _ in roots]
    for head in from_the_top:
        from_the_top += [place for place, _, _ in below.get(head, ())]
    by_head = (sorted(below.get(head, ()), key=_remoteness) for head in reversed(from_the_top))
    return (*chain.from_iterable(by_head), *roots)


def _remoteness(arc: _Arc) -> tuple[int, int]:
    place, parent, link = arc
    return _LEVELS.get(link, _LEVELS[OBLIQUE]), abs(place - parent)


def _leaf(word: Parsed, vocabulary: Vocabulary) -> Tree:
    """A word with no vector stands in the tree as it was written, in lower case."""
    spelling = word.key or vocabulary.fold(word.token.text)
    return word.token.tree or Word.of(spelling, word.part_of_speech)
