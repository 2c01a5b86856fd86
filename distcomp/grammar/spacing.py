"""Join tokens into text: as the corpus says that it was written, or else as people write."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array, offsets

UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uff65"  # Thai, Lao, Chinese, Japanese
_NO_SPACE_BEFORE = re.compile(rf"[,.;:!?%)\]”।-]+|['’](s|re|ve|ll|d|m)|n['’]t|[{UNSPACED}].*")
_NO_SPACE_AFTER = re.compile(rf"[(\[$“„-]|.*[{UNSPACED}]")


class Quotes(NamedTuple):
    """Sentences as text. Each word of a multiword token starts and stops where the whole does."""

    sentences: pa.Array
    starts: Array  # of each word, in the characters of its sentence
    stops: Array
    is_rejoined: bool  # whether any spacing comes from rules, because the corpus gave none

    def spans(self, words: Array) -> list[tuple[int, int]]:
        """Say where some words of one sentence stand, in order, and each written token once."""
        return distinct_spans(
            zip(self.starts[words].tolist(), self.stops[words].tolist(), strict=True)
        )


def quote(written: pa.Array, after: pa.Array, bounds: Array) -> Quotes:
    """Write out some sentences. Everything that is quoted from a corpus is made here.

    Parameters
    ----------
    written
        Each word's text. A multiword token is on its first word, and its others have "".
    after
        What follows each word, or null where the usual rules have to decide.
    bounds
        Where each sentence starts among the words, and where the last one ends.
    """
    begins_token = pc.binary_length(written).to_numpy() > 0
    begins_token[bounds[:-1]] = True
    word_bounds = np.append(np.flatnonzero(begins_token), len(written))
    tokens, gaps = written.take(word_bounds[:-1]), after.take(word_bounds[1:] - 1)
    token_bounds = np.searchsorted(word_bounds, bounds)
    is_rejoined = gaps.null_count > 0
    if is_rejoined:
        gaps = pc.coalesce(gaps, _usual_gaps(tokens, token_bounds))
    is_last = np.zeros(len(tokens), bool)
    is_last[token_bounds[1:] - 1] = True
    parts = pc.binary_join_element_wise(tokens, pc.if_else(is_last, "", gaps), "")
    sentences = pc.binary_join(pa.ListArray.from_arrays(token_bounds, parts), "")

    places = offsets(pc.utf8_length(parts).to_numpy())
    starts = places[:-1] - np.repeat(places[token_bounds[:-1]], np.diff(token_bounds))
    stops = starts + pc.utf8_length(tokens).to_numpy()
    sizes = np.diff(word_bounds)
    return Quotes(sentences, np.repeat(starts, sizes), np.repeat(stops, sizes), is_rejoined)


def _usual_gaps(tokens: pa.Array, bounds: Array) -> pa.Array:
    """Guess what follows each token. Straight quotation marks open and close by turns."""
    coded = tokens.dictionary_encode()
    forms, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    closes, opens = (
        np.array([bool(pattern.fullmatch(form)) for form in forms])[codes]
        for pattern in (_NO_SPACE_BEFORE, _NO_SPACE_AFTER)
    )
    is_quote = pc.equal(tokens, '"').to_numpy(zero_copy_only=False)
    quotes_before = offsets(is_quote)
    in_sentence = quotes_before[:-1] - np.repeat(quotes_before[bounds[:-1]], np.diff(bounds))
    opens |= is_quote & (in_sentence % 2 == 0)
    closes |= is_quote & (in_sentence % 2 == 1)
    return pc.if_else(opens | np.roll(closes, -1), "", " ")


def joined(wordings: Sequence[Sequence[str]]) -> list[str]:
    """Join each sequence of forms by the usual rules."""
    forms = pa.array(chain.from_iterable(wordings), pa.string())
    bounds = offsets(np.array([len(wording) for wording in wordings], int))
    texts: list[str] = quote(forms, pa.nulls(len(forms), pa.string()), bounds).sentences.to_pylist()
    return texts


def distinct_spans(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Put spans in order. Two words of one multiword token have a single span."""
    return sorted(set(spans))


def pieces(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """What lies outside the spans and inside them, by turns."""
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts)]
