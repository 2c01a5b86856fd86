"""The words that have vectors, and how a word as people write it is found among them."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple, overload

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import UnknownWordError, excerpt
from distcomp.core.language import Language
from distcomp.core.spelling import plain_spelling

# The coarse parts of speech of `lemma-pos` keys. Every other word is "x".
POS_LETTERS = {"noun": "n", "name": "n", "verb": "v", "be": "v", "adjective": "j", "adverb": "r"}
_TAGGED = re.compile(r"(.+)[_|/]([A-Z][A-Z$]{0,5}\d?)")
_TAG_STARTS = [("NUM", "x"), ("N", "n"), ("PROPN", "n"), ("V", "v"), ("ADJ", "j"), ("J", "j")]
_TAG_STARTS += [("ADV", "r"), ("R", "r")]
PREPOSITION = "p"  # told from other function words only where typed text is read


class KeyStyle(NamedTuple):
    key: Literal["lemma", "form", "lemma-pos"] = "lemma"
    lowercase: bool = True
    dotless: bool = False  # I is the capital of ı, as in Turkish

    @property
    def tagged(self) -> bool:
        return self.key == "lemma-pos"

    def normalise(self, word: str) -> str:
        return fold(word, self.dotless) if self.lowercase else plain_spelling(word)


def fold(word: str, dotless: bool = False) -> str:
    """Return a word in its plain spelling and in lower case."""
    word = plain_spelling(word)
    return (word.replace("I", "ı") if dotless else word).lower().replace("i\u0307", "i")


def split_tag(key: str) -> tuple[str, str | None]:
    """A key such as `dog-n`, `dog_NOUN` or `dog|NN`, as its word and its part of speech."""
    if key[-2:-1] == "-":
        return key[:-2], key[-1]
    if found := _TAGGED.fullmatch(key):
        return found[1], next((p for start, p in _TAG_STARTS if found[2].startswith(start)), "x")
    return key, None


class Vocabulary:
    """Keys in row order, the most frequent first.

    With `tagged`, each key ends in a part of speech (`dog-n`). Otherwise `parts_of_speech` may
    give the commonest one of each word.
    """

    def __init__(
        self,
        keys: Sequence[str],
        parts_of_speech: Sequence[str] | None = None,
        tagged: bool = False,
        counts: Sequence[int] | None = None,
        language: Language = Language(),  # noqa: B008
    ) -> None:
        self.counts, self.language = counts, language
        self.keys = list(keys)
        self.parts_of_speech = parts_of_speech
        self.tagged = tagged

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys)

    def __repr__(self) -> str:
        return f"<{len(self):,} words: {', '.join(self.keys[:5])}{', …' * (len(self) > 5)}>"

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        return self.keys[place]

    def part(self, rows: slice) -> "Vocabulary":
        parts_of_speech = self.parts_of_speech and self.parts_of_speech[rows]
        counts = self.counts and self.counts[rows]
        return Vocabulary(self[rows], parts_of_speech, self.tagged, counts, self.language)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    @cached_property
    def rows(self) -> dict[str, int]:
        """The first row of each key."""
        return dict(zip(reversed(self.keys), reversed(range(len(self.keys))), strict=True))

    @cached_property
    def count_array(self) -> Array:
        """Each word's count, or 0 if the words were not counted."""
        return np.array(self.counts or np.zeros(len(self)))

    @cached_property
    def shares(self) -> Array:
        """Each word's share of the corpus's words."""
        return np.asarray(self.count_array / max(1, self.count_array.sum()))

    def rows_of(self, keys: Sequence[str]) -> Array:
        return np.fromiter(map(self.rows.__getitem__, keys), int, len(keys))

    @cached_property
    def loose_rows(self) -> dict[str, int]:
        """The most frequent row for each word, whatever its case or part of speech."""
        rows: dict[str, int] = {}
        for row, key in enumerate(self.keys):
            rows.setdefault(self.fold(key), row)
            if self.tagged:
                rows.setdefault(self.plain(key), row)
                rows.setdefault(f"{self.plain(key)}-{split_tag(key)[1]}", row)
        return rows

    def fold(self, word: str) -> str:
        return fold(word, self.language.dotless)

    def plain(self, key: str) -> str:
        """A key without its case and part of speech."""
        return self.fold(self.untagged(key))

    def untagged(self, key: str) -> str:
        return split_tag(key)[0] if self.tagged else key

    def find(self, word: str, pos: str | None = None) -> int | None:
        """The row of a word, preferring its exact spelling and the part of speech given."""
        for key in [f"{word}-{pos}", word] if self.tagged and pos else [word]:
            for spelling in (key, plain_spelling(key)):
                if spelling in self.rows:
                    return self.rows[spelling]
            if (row := self.loose_rows.get(self.fold(key))) is not None:
                return row
        return None

    def row(self, word: str, pos: str | None = None) -> int:
        if (row := self.find(word, pos)) is None:
            raise self.unknown(word)
        return row

    def unknown(self, word: str) -> UnknownWordError:
        alike = [key for key in self.loose_rows if abs(len(key) - len(word)) <= 2]
        near = get_close_matches(fold(word), alike, n=3, cutoff=0.75)
        hint = f"Did you mean {' or '.join(map(repr, near))}? " if near else ""
        hint += "Rare words need a lower vocabulary.min_count." * any(self.counts or ())
        message = f"{excerpt(word)} is not among the {len(self):,} words that have a vector."
        error = UnknownWordError(f"{message}\n{hint}".strip())
        error.word, error.near = word, near
        return error
