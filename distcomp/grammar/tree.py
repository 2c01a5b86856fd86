"""Phrases of any length."""

from collections.abc import Mapping
from typing import NamedTuple

from distcomp.core.phrase import Phrase, Relation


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


def head_word(tree: Tree) -> str:
    while not isinstance(tree, str):
        tree = tree.head
    return tree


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
    parts_of_speech: list[str | None]  # as the relations imply them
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
