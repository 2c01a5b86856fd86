"""Phrases of any length."""

from collections.abc import Iterator, Mapping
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


def branches(tree: Tree) -> Iterator[Branch]:
    """The innermost first."""
    if not isinstance(tree, str):
        yield from branches(tree.dependent)
        yield from branches(tree.head)
        yield tree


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
