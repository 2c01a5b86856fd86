"""Find the closed compounds among a vocabulary's nouns, and the two words of each."""

from math import log

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.vocabulary import Vocabulary

_SHORTEST = 3
_COMMON = 2_500  # a part of three letters is among this many of the commonest words
_NAME_SHARE = 0.5
_LINK_COST, _CLASS_COSTS = 0.3, {"n": 0.0, "j": 1.0, "v": 1.5}


def find_compounds(vocabulary: Vocabulary, names: Array) -> Array:
    """Rows of compounds, modifiers and heads. `names` counts each word's uses as one.

    The split with the most frequent parts wins (Koehn and Knight 2003). A name is not split, and
    is no head.
    """
    counts, language = np.array(vocabulary.counts), vocabulary.language
    classes, is_name = vocabulary.parts_of_speech or (), names > _NAME_SHARE * counts
    parts: dict[str, tuple[float, int]] = {}
    heads: dict[str, tuple[float, int]] = {}
    nouns = []
    for row, (word, pos) in enumerate(zip(map(vocabulary.plain, vocabulary), classes, strict=True)):
        if pos == "n" and not is_name[row]:
            nouns.append((row, word))
        if pos in _CLASS_COSTS and len(word) >= _SHORTEST + (row >= _COMMON):
            parts.setdefault(word, (log(counts[row]) - _CLASS_COSTS[pos], row))
            if pos == "n" and not is_name[row] and word not in language.suffixes:
                heads.setdefault(word, (log(counts[row]), row))
    found: dict[tuple[int, ...], int] = {}
    for row, word in nouns:
        splits = [
            (parts[stem][0] + head[0] - _LINK_COST * (stem != word[:cut]), parts[stem][1], head[1])
            for cut in range(_SHORTEST, len(word) - _SHORTEST + 1)
            if (head := heads.get(word[cut:]))
            for stem in language.stems(word[:cut].removesuffix("-"))
            if stem in parts
        ]
        if splits:
            found.setdefault(max(splits)[1:], row)
    return np.array([(row, *pair) for pair, row in found.items()], np.int64).reshape(-1, 3).T
