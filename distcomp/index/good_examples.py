"""How poor an example each sentence is, after Kilgarriff et al. (2008). 0 is faultless."""

import numpy as np
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.counting.usage import length_faults
from distcomp.grammar.lexicon import Lexicon
from distcomp.store.shard import Shard

_FREE_MARKS, _FREE_NAMES = 3, 2
_UNFINISHED, _NO_VERB, _RARE_WORD, _PRONOUN_FIRST = 8, 8, 3, 2


def rate_sentences(shard: Shard, lexicon: Lexicon, rows: Array, is_word: Array) -> Array:
    """`rows` and `is_word` are of the lexicon's entries."""
    forms, firsts = lexicon.table["form"], shard.words[shard.starts[:-1]]
    is_verb = lexicon.is_of(["verb", "be", "auxiliary"]) | (lexicon.annotation.tagset is None)
    is_mark = ~is_word | pc.utf8_is_numeric(forms).to_numpy()
    kinds = is_mark, lexicon.is_of(["name"]), is_word & (rows < 0) & ~is_mark, is_verb
    # Four counts at once, in 16 bits each.
    packed = sum(kind.astype(np.uint64) << np.uint64(16 * n) for n, kind in enumerate(kinds))
    sums = np.add.reduceat(np.take(packed, shard.words), shard.starts[:-1]).astype("<u8")
    marks, names, rare, verbs = sums.view("<u2").reshape(-1, 4).T.astype(np.int32)
    faults = length_faults(np.diff(shard.starts)) + _RARE_WORD * rare + _NO_VERB * (verbs == 0)
    faults += np.maximum(marks - _FREE_MARKS, 0) + np.maximum(names - _FREE_NAMES, 0)
    faults += _PRONOUN_FIRST * lexicon.is_of(["pronoun"])[firsts]
    for entries, pattern in (
        (firsts, r"^[\p{Lu}\p{Lo}]"),
        (shard.words[shard.starts[1:] - 1], r"^[.!?。！？।؟]$"),
    ):
        distinct, places = np.unique(entries, return_inverse=True)
        is_right = pc.match_substring_regex(forms.take(distinct), pattern).to_numpy()
        faults += _UNFINISHED * ~is_right[places]
    return np.asarray(faults.clip(0, 255), np.uint8)
