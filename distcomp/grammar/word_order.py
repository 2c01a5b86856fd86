"""What tags alone show of the order of words."""

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.phrase import Relation
from distcomp.grammar.lexicon import Lexicon
from distcomp.store.shard import Shard

_CLEAR_LEAD = 2  # how many times commoner one order must be than the other


def adjacent_pairs(shard: Shard) -> Array:
    """Return the places of the tokens that another follows in the same sentence."""
    followed = np.ones(len(shard.words), bool)
    followed[shard.starts[1:] - 1] = False
    return np.flatnonzero(followed)


def head_comes_first(shard: Shard, lexicon: Lexicon, relation: Relation) -> bool:
    """Say whether words of a relation's two classes, where they meet, mostly have that order."""
    is_dependent = lexicon.is_of(relation.dependent)[shard.words]
    is_head = lexicon.is_of(relation.head)[shard.words]
    first = adjacent_pairs(shard)
    head_first = np.count_nonzero(is_head[first] & is_dependent[first + 1])
    dependent_first = np.count_nonzero(is_dependent[first] & is_head[first + 1])
    return bool(head_first > _CLEAR_LEAD * max(int(dependent_first), 1))
