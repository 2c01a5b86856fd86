"""The relations of arcs, and the classes of the words that they join."""

from typing import Protocol

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, excerpt, suggest
from distcomp.core.phrase import Relation

CLASSES = "nvjr"  # a sense is a word in one of these: 4 × its row + the class's place
CLASS_NAMES = ("noun", "verb", "adjective", "adverb")
ARC_RELATIONS = (
    "subject",
    "object",
    "indirect-object",
    "adjective-modifier",
    "noun-modifier",
    "adverb-modifier",
    "possessor",
    "apposition",
    "complement",
    "clause",
    "conjunct",
    "subject-of-object",
    "preposition",  # any but the commonest, which follow under their own names
)
SUBJECT, OBJECT, SUBJECT_OF_OBJECT = 0, 1, ARC_RELATIONS.index("subject-of-object")
NAMED_PREPOSITIONS = 30
NOISE_POWER = 0.75  # a word is drawn as a negative by this power of its frequency
# A role is the part that a word plays in an arc: twice the relation's number, plus 1 for the head.
ROLES = 2 * (len(ARC_RELATIONS) + NAMED_PREPOSITIONS)


def class_letter(name: str) -> str:
    """Give the letter in CLASSES of a class that a user has named."""
    if str(name).lower() not in CLASS_NAMES:
        raise InputError(
            f"unknown word class {excerpt(str(name))}. {suggest(str(name), CLASS_NAMES)}"
        )
    return CLASSES[CLASS_NAMES.index(name.lower())]


def arc_relation(relation: Relation | None) -> int:
    """The arcs that a relation of phrases stands for, or -1."""
    if relation is None:
        return -1
    dependent, head = relation.parts_of_speech  # which decide if it names labels, and no roles
    implied = ["adverb-modifier"] * (dependent == "r") + ["adjective-modifier"] * (
        (dependent, head) == ("j", "n")
    )
    roles = (role for role in [*relation.labels, *implied] if role in ARC_RELATIONS)
    return next(map(ARC_RELATIONS.index, roles), -1)


def slot_ids(words: Array, roles: Array) -> Array:
    """A word, or a unit, in a role."""
    ids: Array = ROLES * words.astype(np.int64) + roles
    return ids


class ArcCounts(Protocol):
    """What the corpus holds. Words are rows, in whatever class."""

    @property
    def prepositions(self) -> list[str]:
        """Those whose arcs have relations of their own."""

    def partners(self, word: int, role: int) -> tuple[Array, Array]:
        """The words at the other end of its arcs, and how often each is there."""

    def clauses(self, verb: int) -> tuple[Array, Array]:
        """The subject and the object of each of its occurrences that has both."""
