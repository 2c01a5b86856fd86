"""Cut typed text into words, each with what it may be."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from distcomp.core.phrase import ANY_RELATION, COMPOUND, nominal_relation
from distcomp.core.tree import Branch, Tree
from distcomp.text.compounds import split_compound
from distcomp.text.senses import Sense, Senses

_CLITIC = re.compile(r"(?<=\w)['’](s|re|ve|ll|d|m)\b", re.IGNORECASE)
_NEGATED = re.compile(r"(\w+)n['’]t", re.IGNORECASE)
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))


class Token(NamedTuple):
    text: str
    senses: Sequence[Sense] = ()
    tree: Tree | None = None  # of a compound that was split
    note: str = ""
    is_content: bool = False


class Tokeniser:
    def __init__(self, senses: Senses, relations: Sequence[str]) -> None:
        self._senses, self._relations = senses, relations
        self.tokens = lru_cache(1 << 17)(lambda chunk: list(self._find(chunk)))

    def _find(self, chunk: str) -> Iterator[Token]:
        """What stands between two spaces: a key such as C++, or words among punctuation."""
        senses, chunk = self._senses, chunk.translate(_UNSEEN)
        if chunk.startswith("=") and (exact := senses.of_key(chunk[1:])):
            yield Token(exact[0].key, [exact[0].as_content()], is_content=True)
        elif any(map(str.isalnum, chunk)) and (found := senses.recorded(chunk)):
            if senses.is_function_word(found[0]):
                yield Token(chunk, found)
            else:
                yield Token(chunk, [found[0].as_content(), *found[1:]], is_content=True)
        elif _NEGATED.fullmatch(chunk):
            yield Token("not")
        elif (pieces := _pieces(chunk)) != [chunk]:
            yield from (token for piece in pieces for token in self.tokens(piece))
        elif found := senses.inflected(chunk):
            note = f"guessed that {chunk!r} is a form of {found[0].key!r}"
            yield Token(chunk, found, None, note, True)
        elif parts := split_compound(chunk, senses):
            note = f"split {chunk!r} into {' + '.join(part.key for part in parts)}"
            yield Token(chunk, parts[-1:], self._compound(parts), note, True)
        else:
            yield Token(chunk)

    def _compound(self, parts: list[Sense]) -> Tree:
        def joined(tree: Tree, pair: tuple[Sense, Sense]) -> Tree:
            fitting = (COMPOUND, nominal_relation(pair[0].pos))
            relation = next((name for name in fitting if name in self._relations), ANY_RELATION)
            return Branch(relation, tree, pair[1].key)

        first: Tree = parts[0].key
        return reduce(joined, pairwise(parts), first)


def _pieces(chunk: str) -> list[str]:
    """Without the punctuation at its ends; or, if it has none there, cut at what it has inside."""
    if re.fullmatch(r"\w[#+]+", chunk := unicodedata.normalize("NFC", chunk)):  # C#
        return [chunk]
    # Not \w, which leaves out the vowel signs of many scripts.
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in chunk)
    start, stop = len(spaced) - len(spaced.lstrip()), len(spaced.rstrip())
    if start < stop and stop - start < len(chunk):
        return [chunk[start:stop]]
    return [bare] if (bare := _CLITIC.sub("", chunk)) != chunk else spaced.split()
