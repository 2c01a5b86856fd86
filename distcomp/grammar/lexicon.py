"""A lexicon's keys and word classes. The work is for each distinct word, never for each token."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.vocabulary import POS_LETTERS, KeyStyle
from distcomp.grammar.lemmas import plain_lemmas
from distcomp.grammar.schemes import Annotation, matcher
from distcomp.store.shard import encoded

_SYLLABLE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Yi}]"  # one is enough for a word


class Lexicon:
    def __init__(self, table: pa.Table, annotation: Annotation) -> None:
        self.table = table
        self.annotation = annotation

    @cached_property
    def lemmas(self) -> pa.Array:
        lemmas = plain_lemmas(self.table)
        if (particles := self._particles) is None:
            return lemmas
        if self.annotation.particles == "apart":
            return _spaced(lemmas, particles)
        lacks = pc.not_equal(particles, "")
        own = (each.filter(lacks).to_pylist() for each in (lemmas, particles, self.table["form"]))
        whole = map(_prefixed, *own)
        return pc.replace_with_mask(lemmas, lacks, pa.array(whole, pa.string()))

    @cached_property
    def _particles(self) -> pa.Array | None:
        """Of each verb whose key takes its particle in."""
        if not self.annotation.particles or "particle" not in self.table.column_names:
            return None
        own = pc.utf8_lower(self.table["particle"].combine_chunks())
        return pc.if_else(self.is_of(["verb", "auxiliary"]), own, "")

    def spellings(self, style: KeyStyle) -> pa.Array:
        """As a query would have them, in lower case: a verb with its particle is "lehnt ab"."""
        forms = self.plain_keys(KeyStyle("form", True, style.dotless))
        return forms if self._particles is None else _spaced(forms, self._particles)

    def plain_keys(self, style: KeyStyle) -> pa.Array:
        """Keys without their part of speech."""
        words = self.table["form"].combine_chunks() if style.key == "form" else self.lemmas
        keys = pc.ascii_lower(words) if style.lowercase else words
        # Python's rules for the rest, since queries use them and Arrow's differ (Σ, İ).
        other = pc.invert(pc.string_is_ascii(words))
        other = pc.or_(other, pc.match_substring(words, "I")) if style.dotless else other
        normalised = [style.normalise(word) for word in words.filter(other).to_pylist()]
        return pc.replace_with_mask(keys, other, pa.array(normalised, pa.string()))

    def keys(self, style: KeyStyle) -> pa.Array:
        keys = self.plain_keys(style)
        return pc.binary_join_element_wise(keys, self.letters, "-") if style.tagged else keys

    @cached_property
    def letters(self) -> pa.Array:
        """The coarse part of speech of each entry."""
        letters = ["x", *POS_LETTERS.values()]
        codes = np.zeros(len(self.table), np.int8)
        for code, name in enumerate(POS_LETTERS, 1):
            codes[self.is_of([name])] = code
        return pa.array(letters).take(codes)

    @cached_property
    def _tags(self) -> dict[str, tuple[list[str], Array]]:
        return {column: encoded(self.table[column]) for column in ("pos", "tag")}

    def _tagged(self, column: str, patterns: list[str]) -> Array:
        (tags, codes), pattern = self._tags[column], matcher(patterns)
        return np.array([bool(pattern.fullmatch(tag)) for tag in tags], bool)[codes]

    def is_of(self, names: Iterable[str]) -> Array:
        """Which entries are of one of these word classes, or have one of these tags."""
        chosen = np.zeros(len(self.table), bool)
        if (tagset := self.annotation.tagset) is None:
            return chosen
        for name in names:
            if name in tagset.classes:
                members = self._tagged(self.annotation.column, tagset.classes[name])
            else:
                members = self._tagged("pos", [name]) | self._tagged("tag", [name])
            if name in tagset.lemmas:
                lemmas = pc.utf8_lower(plain_lemmas(self.table.filter(members)))
                listed = pc.is_in(lemmas, pa.array(tagset.lemmas[name], pa.string()))
                members[members] = listed.to_numpy(zero_copy_only=False)
            chosen |= members & ~self.is_of(["be"]) if name == "verb" else members
        return chosen


def _spaced(words: pa.Array, particles: pa.Array) -> pa.Array:
    joined = pc.binary_join_element_wise(words, particles, " ")
    return pc.if_else(pc.equal(particles, ""), words, joined)


def _prefixed(lemma: str, particle: str, form: str) -> str:
    """Some lemmatisers have done it already."""
    is_whole = lemma.lower().startswith(particle) and not form.lower().startswith(particle)
    return lemma if is_whole else particle + lemma.lower()


def is_word(keys: pa.Array) -> Array:
    words = pc.match_substring_regex(keys, rf"(?s)[\pL\pN].|.[\pL\pN]|{_SYLLABLE}")
    mask: Array = words.to_numpy(zero_copy_only=False)
    return mask
