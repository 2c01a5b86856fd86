"""Find a task's words in a corpus that spells or lemmatises them differently."""

from collections.abc import Mapping

from distcomp.core.phrase import Phrase, Relation
from distcomp.core.vocabulary import Vocabulary
from distcomp.files.shipped import shipped_data
from distcomp.grammar.tree import Branch, Tree

_SPELLINGS, _LEMMAS = (shipped_data("grammar/spellings")[key] for key in ("spellings", "lemmas"))
FALLBACKS = {**_SPELLINGS, **{second: first for first, second in _SPELLINGS.items()}, **_LEMMAS}


def spellings(word: str) -> list[str]:
    return [word, FALLBACKS[word]] if word in FALLBACKS else [word]


def find_key(word: str, vocabulary: Vocabulary, pos: str | None = None) -> str | None:
    rows = (vocabulary.find(spelling, pos) for spelling in spellings(word))
    return next((vocabulary.keys[row] for row in rows if row is not None), None)


def find_phrase(
    phrase: Phrase, vocabulary: Vocabulary, relations: Mapping[str, Relation]
) -> Phrase | None:
    """The phrase in the vocabulary's own keys, if it has both words."""
    found = find_tree(Branch(*phrase), vocabulary, relations)
    return found.phrase if isinstance(found, Branch) else None


def find_tree(
    tree: Tree, vocabulary: Vocabulary, relations: Mapping[str, Relation], pos: str | None = None
) -> Tree | None:
    if isinstance(tree, str):
        return find_key(tree, vocabulary, pos)
    sides = zip((tree.dependent, tree.head), relations[tree.relation].parts_of_speech, strict=True)
    dependent, head = (find_tree(side, vocabulary, relations, own) for side, own in sides)
    return None if dependent is None or head is None else Branch(tree.relation, dependent, head)
