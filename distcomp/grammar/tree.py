"""Phrases of any length."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from distcomp.core.links import SENTENCE
from distcomp.core.phrase import Phrase, Relation
from distcomp.core.vocabulary import Vocabulary

_CLASS_NAMES = {"n": "a noun", "v": "a verb", "j": "an adjective", "r": "an adverb"}


class Word(str):
    """A leaf that remembers the class in which it was read. In all else it is just its key."""

    part_of_speech: str | None = None

    @staticmethod
    @lru_cache(1 << 17)
    def of(key: str, part_of_speech: str | None) -> "Word":
        """The leaf for a key in a class: `n`, `v`, `j`, `r`, or None if that is not known."""
        word = Word(key)
        word.part_of_speech = part_of_speech
        return word

    @property
    def class_name(self) -> str:
        """Such as "a verb"."""
        return _CLASS_NAMES[str(self.part_of_speech)]

    def is_unusual(self, vocabulary: Vocabulary) -> bool:
        """Say whether it was read in another class than the corpus mostly has it in."""
        if not (self.part_of_speech and vocabulary.parts_of_speech and self in vocabulary.rows):
            return False
        usual = vocabulary.parts_of_speech[vocabulary.rows[self]]
        return usual in _CLASS_NAMES and usual != self.part_of_speech


def class_of(leaf: str) -> str | None:
    """The part of speech in which a leaf was read, if it was."""
    return leaf.part_of_speech if isinstance(leaf, Word) else None


class Branch(NamedTuple):
    relation: str
    dependent: "Tree"
    head: "Tree"

    @property
    def phrase(self) -> Phrase:
        """Each side stands for its head word."""
        return Phrase(self.relation, head_word(self.dependent), head_word(self.head))

    @property
    def is_nested(self) -> bool:
        return not (isinstance(self.dependent, str) and isinstance(self.head, str))


Tree = str | Branch


class Use(NamedTuple):
    """One word of a text, with what stands around it."""

    key: str
    sentence: Tree  # if it has the key twice, the one nearer to its head is meant
    before: Sequence[str] = ()  # the keys of the text's content words, in their order
    after: Sequence[str] = ()


def head_word(tree: Tree) -> str:
    while not isinstance(tree, str):
        tree = tree.head
    return tree


def of_sentences(sentences: Sequence[Tree]) -> Tree:
    """Join one or more sentences by halves, so that even a book's tree is shallow."""
    if len(sentences) == 1:
        return sentences[0]
    middle = len(sentences) // 2
    return Branch(SENTENCE, of_sentences(sentences[:middle]), of_sentences(sentences[middle:]))


def sentences_in(tree: Tree) -> list[Tree]:
    """The trees that `of_sentences` joined."""
    if isinstance(tree, str) or tree.relation != SENTENCE:
        return [tree]
    return [*sentences_in(tree.dependent), *sentences_in(tree.head)]


def branches(tree: Tree) -> list[Branch]:
    """The innermost first."""
    found, waiting = [], [tree]
    while waiting:
        if not isinstance(part := waiting.pop(), str):
            found.append(part)
            waiting += part[1:]
    return found[::-1]


class Flat(NamedTuple):
    """A tree's words, its head first, and for each branch the places of its sides' heads."""

    words: list[str]
    parts_of_speech: list[str | None]  # as the relations imply them, or else as they were read
    arcs: list[tuple[str, int, int]]  # relation, dependent, head


def flattened(tree: Tree, relations: Mapping[str, Relation]) -> Flat:
    flat, waiting = Flat([""], [None], []), [(tree, 0)]
    while waiting:
        part, place = waiting.pop()
        while not isinstance(part, str):
            dependent, head = relations[part.relation].parts_of_speech
            flat.arcs.append((part.relation, len(flat.words), place))
            waiting.append((part.dependent, len(flat.words)))
            flat.words.append("")
            flat.parts_of_speech.append(dependent)
            flat.parts_of_speech[place], part = head or flat.parts_of_speech[place], part.head
        flat.words[place] = part
        flat.parts_of_speech[place] = flat.parts_of_speech[place] or class_of(part)
    return flat


def _sides(branch: Branch, relations: Mapping[str, Relation]) -> tuple[Tree, Tree]:
    return relations[branch.relation].in_typed_order(branch.dependent, branch.head)


def typed_words(tree: Tree, relations: Mapping[str, Relation]) -> list[str]:
    if isinstance(tree, str):
        return [tree]
    return [word for side in _sides(tree, relations) for word in typed_words(side, relations)]


def bracketed(tree: Tree, relations: Mapping[str, Relation]) -> str:
    """SV(dog VO(chase cat))"""
    if isinstance(tree, str):
        return tree
    first, second = (bracketed(side, relations) for side in _sides(tree, relations))
    return f"{tree.relation}({first} {second})"
