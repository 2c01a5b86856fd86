"""From each word's head and link to a nested tree, which is the same for any order of the words."""

from collections.abc import Sequence

from distcomp.core.links import CASE, NESTING, OBLIQUE, USUAL
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.vocabulary import Vocabulary
from distcomp.grammar.tree import Branch, Tree, Word
from distcomp.text.parsing import Parsed

_LEVELS = {name: level for level, names in enumerate(NESTING) for name in names}
_LEVELS |= {name: _LEVELS[link] for link, name in USUAL.items()}


def assemble(words: Sequence[Parsed], vocabulary: Vocabulary) -> tuple[Tree | None, set[int]]:
    """The tree of a sentence, and the places of the prepositions that are in it."""
    below: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        if word.bears_meaning:
            below.setdefault(word.parent, []).append(place)
    roots = below.get(-1, [])
    from_the_top = list(roots)
    for place in from_the_top:
        from_the_top += below.get(place, ())

    trees: dict[int, Tree] = {}
    prepositions: set[int] = set()

    def joined(head: Tree, place: int, link: str) -> Branch:
        marker = words[place].marker
        if marker >= 0 and link in (OBLIQUE, ANY_RELATION):
            link = vocabulary.plain(words[marker].key or words[marker].token.text)
            prepositions.add(marker)
        return Branch(link, trees[place], head)

    for place in reversed(from_the_top):
        tree = _leaf(words[place], vocabulary)
        for dependent in _from_the_inside(words, place, below.get(place, [])):
            tree = joined(tree, dependent, words[dependent].link)
        trees[place] = tree
    if not roots:
        return None, prepositions
    tree, marker = trees[roots[0]], words[roots[0]].marker
    if marker >= 0 and words[marker].key:
        tree = Branch(CASE, _leaf(words[marker], vocabulary), tree)
        prepositions.add(marker)
    for root in roots[1:]:
        tree = joined(tree, root, ANY_RELATION)
    return tree, prepositions


def _leaf(word: Parsed, vocabulary: Vocabulary) -> Tree:
    """A word with no vector stands in the tree as it was written, in lower case."""
    spelling = word.key or vocabulary.fold(word.token.text)
    return word.token.tree or Word.of(spelling, word.part_of_speech)


def _from_the_inside(words: Sequence[Parsed], head: int, dependents: list[int]) -> list[int]:
    if len(dependents) < 2:
        return dependents
    return sorted(
        dependents,
        key=lambda place: (_LEVELS.get(words[place].link, _LEVELS[OBLIQUE]), abs(place - head)),
    )
