"""What came of reading a text: its tree, the part of it that has vectors, and what to tell."""

from collections.abc import Sequence
from typing import NamedTuple

from distcomp.core.errors import excerpt
from distcomp.core.links import CASE, NEGATION, Relations
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.vocabulary import Vocabulary
from distcomp.grammar.tree import Branch, Tree, Word, bracketed
from distcomp.text.parsing import Parsed

_FEWEST_KNOWN = 2  # words with a vector, for a text to be composed without the others


class Interpretation(NamedTuple):
    """What a text was taken for."""

    tree: Tree
    notes: list[str]
    passed_over: list[str]  # words that bear meaning, but have no part in the vector


class Reading(NamedTuple):
    """A text's whole tree, and the words that went into it."""

    tree: Tree | None
    kept: Sequence[Parsed] = ()  # the tree's leaves
    left_out: Sequence[Parsed] = ()  # function words
    doubtful: Sequence[Parsed] = ()  # those of them that may have been content words

    def with_words_of(self, parts: Sequence["Reading"]) -> "Reading":
        """The same tree, with the words of the parts that it was joined from."""
        readings = [*parts, self]
        kept = [word for reading in readings for word in reading.kept]
        left_out = [word for reading in readings for word in reading.left_out]
        doubtful = [word for reading in readings for word in reading.doubtful]
        return Reading(self.tree, kept, left_out, doubtful)

    @property
    def unknown(self) -> list[str]:
        """The words that have no vector, and might have one if they were spelt otherwise."""
        tokens = (word.token for word in self.kept if not word.key)
        return [token.text for token in tokens if not (token.operator or token.is_letter)]

    @property
    def passed_over(self) -> list[str]:
        """The words that may bear meaning, and have no part in the text's vector."""
        words = [word for word in self.kept if _is_unusable(word)]
        return [word.token.text for word in [*words, *self.doubtful]]

    @property
    def lacks_too_much(self) -> bool:
        """Whether what is left without the unknown words would be another text."""
        unknown = len(self.unknown)
        usable = sum(not _is_unusable(word) for word in self.kept)
        return unknown > 0 and usable < max(_FEWEST_KNOWN, unknown)

    def composable(self, vocabulary: Vocabulary) -> Tree | None:
        """The tree without its negations, and without the words that have no vector."""
        if self.tree is None or not any(map(_is_unusable, self.kept)):
            return self.tree
        return _pruned(self.tree, vocabulary)[0]


def _is_unusable(word: Parsed) -> bool:
    return not word.key or word.link == NEGATION


def _pruned(tree: Tree, vocabulary: Vocabulary) -> tuple[Tree | None, bool]:
    """What remains of a tree, and whether its head is still that of the whole."""
    if isinstance(tree, str):
        is_known = tree in vocabulary.rows
        return tree if is_known else None, is_known
    head, has_head = _pruned(tree.head, vocabulary)
    dependent, has_dependent = _pruned(tree.dependent, vocabulary)
    if dependent is None or tree.relation == NEGATION or (tree.relation == CASE and head is None):
        return head, has_head
    if head is None:
        return dependent, False
    relation = tree.relation if has_head and has_dependent else ANY_RELATION
    return Branch(relation, dependent, head), has_head


def interpret(reading: Reading, vocabulary: Vocabulary, links: Relations) -> Interpretation:
    """Put a reading that has a tree into words."""
    tree = reading.tree
    assert tree is not None
    notes = [word.token.note or _lemma_note(word, vocabulary) for word in reading.kept]
    grammar = [word for word in reading.left_out if word not in reading.doubtful]
    if left_out := dict.fromkeys(word.token.text for word in grammar):
        notes.append(f"left out {', '.join(map(repr, left_out))}")
    if passed_over := list(dict.fromkeys(reading.passed_over)):
        notes.append(f"found no use for {', '.join(map(excerpt, passed_over))}")
    if isinstance(tree, Branch):
        parts = f"{tree.relation}: dependent {tree.dependent}, head {tree.head}"
        is_phrase = tree.relation in links and not tree.is_nested
        notes.append(f"read as {parts if is_phrase else bracketed(tree, links)}")
    elif isinstance(tree, Word) and tree.is_unusual(vocabulary):
        notes.append(f"read {tree!r} as {tree.class_name}")
    return Interpretation(tree, list(dict.fromkeys(filter(None, notes))), passed_over)


def _lemma_note(word: Parsed, vocabulary: Vocabulary) -> str:
    written, key = word.token.text, word.key
    if not key or word.token.tree or written == key:
        return ""
    has_foreign_tag = vocabulary.tagged and key[-1].isupper()
    if vocabulary.plain(key) == vocabulary.fold(written) and not has_foreign_tag:
        return ""
    return f"took {written!r} for {key!r}"
