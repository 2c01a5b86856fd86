"""What a segment of the index holds. docs/storage.md describes the files."""

from collections.abc import Iterable

from distcomp.core.arcs import ARC_RELATIONS
from distcomp.core.links import OBLIQUE, PARTICLE
from distcomp.store.pages import Layout

# For each word, in the order of the text: a row for each arc of each token, or one if it has none.
HITS = Layout(16_384, 3, rising=True)
POSITION, PARTNER, LINK = range(3)  # a link is a role, the distance, and a bit for "before"
TEXT = Layout(4_096, 1)
NAMED_ROWS = 30_000  # a rarer preposition has no relation of its own


def relation_names(relations: Iterable[str]) -> list[str]:
    """A preposition's number goes on from these by its row.

    A role is twice the number, plus 1 for the head. Number 0 is no arc.
    """
    return ["", *ARC_RELATIONS[:-1], OBLIQUE, PARTICLE, *relations]
