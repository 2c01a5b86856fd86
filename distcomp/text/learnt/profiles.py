"""What the whole corpus says of a word, as the numbers that the parser reads."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array
from distcomp.core.slots import class_numbers
from distcomp.core.vocabulary import Vocabulary, fold
from distcomp.grammar.token_classes import FUNCTION, OTHER, PREPOSITION
from distcomp.text.forms import Lemma, key_for
from distcomp.text.learnt.features import WORD_FACTS

SHAPE, ENDING = WORD_FACTS.index("shape"), WORD_FACTS.index("ending")
INFLECTED, ALLOWED = len(WORD_FACTS), len(WORD_FACTS) + 1
LOWER, TITLE, UPPER = 1, 2, 3
MEANINGFUL = (2 << OTHER) - 1  # the classes that are parts of a tree, as bits
_SHARES = (1e-9, 0.02, 0.1, 0.3, 0.6, 0.9, 0.99)
_LEMMA_SHARES = (1e-9, 0.05, 0.3, 0.8)
_ROLE_CHANCES = (-4.0, -2.0)
_WELL_KNOWN = 20  # occurrences, below which the shares of a word are told apart as unsure
_HARDLY_KNOWN = 5  # and below which it may be of a class that it was not seen in


def lemma_mixes(forms: pa.Table, words: int) -> Array:
    """For each word, three bits for each class: its share over all of the word's forms."""
    counts = np.zeros((words, len(CLASSES) + 1))
    cells = forms["row"].to_numpy(), class_numbers(forms["pos"].to_pylist())
    np.add.at(counts, cells, forms["count"].to_numpy())
    levels = np.digitize(counts[:, :-1] / counts.sum(1, keepdims=True).clip(1), _LEMMA_SHARES)
    return np.asarray(levels @ 8 ** np.arange(len(CLASSES)), np.int16)


class Profiler(NamedTuple):
    vocabulary: Vocabulary
    mixes: Array
    closed: Mapping[str, int]  # the classes of each function word, as bits

    def of(self, word: str, lemmas: Sequence[Lemma]) -> list[int]:
        """WORD_FACTS; the classes in which it is inflected, and may be; and its row in each."""
        vocabulary, mixes, closed = self
        form, shares = fold(word), [0.0] * (OTHER + 1)
        for lemma in lemmas:
            shares[CLASSES.find(lemma.pos or "?")] += lemma.share
        as_lemma = vocabulary.find(form)
        lemma_mix = 0 if as_lemma is None else int(mixes[as_lemma])
        keys = [key_for(word, lemmas, kind, vocabulary) for kind in range(OTHER + 1)]
        rows = [vocabulary.rows[key] if key else -1 for key in keys]
        inflected = {key: key is not None and vocabulary.plain(key) != form for key in set(keys)}
        frequency = sum(lemma.frequency for lemma in lemmas)
        is_rare = frequency < _WELL_KNOWN
        usual = 1 << OTHER | 1 << FUNCTION | 1 << PREPOSITION
        allowed = closed.get(form, usual * bool(shares[OTHER] or not lemmas))
        for kind in range(OTHER):
            if shares[kind] or lemma_mix >> 3 * kind & 7 or frequency < _HARDLY_KNOWN:
                allowed |= 1 << kind
        roles = lemmas[0].roles.values() if lemmas else ()
        return [
            crc32(form.encode(errors="replace")),
            _shape(word),
            crc32(form[-3:].encode(errors="replace")),
            crc32(form[-2:].encode(errors="replace")) if form[-1:] != "s" else 1,
            closed.get(form, 0) | (shares.index(max(shares)) if lemmas else OTHER + 1),
            is_rare | sum((share > 0.05) << kind for kind, share in enumerate(shares, 1)),
            lemma_mix,
            sum(bisect(_ROLE_CHANCES, chance) * 3**place for place, chance in enumerate(roles)),
            *(bisect(_SHARES, share) + 8 * is_rare for share in shares),
            sum(inflected[key] << kind for kind, key in enumerate(keys)),
            allowed if any(map(str.isalnum, word)) else 1 << FUNCTION,
            *rows,
        ]


def _shape(word: str) -> int:
    if not word[:1].isalpha():
        return UPPER + 1 + word[:1].isdigit() + word.isdigit()
    return UPPER if word.isupper() and len(word) > 1 else TITLE if word[0].isupper() else LOWER
