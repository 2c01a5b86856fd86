"""A lexicon's keys and word classes. The work is for each distinct word, never for each token."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.spelling import plain_spelling
from distcomp.core.vocabulary import POS_LETTERS, KeyStyle
from distcomp.grammar.lemmas import plain_lemmas
from distcomp.grammar.schemes import Annotation, matcher
from distcomp.store.shard import encoded

_SYLLABLE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Yi}]"  # one is enough for a word
_NO_PARTICLES = ("verb", "auxiliary", "noun", "name", "pronoun", "adjective")
UNINFLECTED = "x"


class Lexicon:
    def __init__(self, table: pa.Table, annotation: Annotation) -> None:
        self.table = table
        self.annotation = annotation

    @cached_property
    def forms(self) -> pa.Array:
        """The forms in their plain spelling. The table has them as they were written."""
        return plainly_spelt(self.table["form"].combine_chunks())

    @cached_property
    def given_lemmas(self) -> pa.Array:
        """The lemmatiser's own, without its marks and in their plain spelling."""
        return plainly_spelt(plain_lemmas(self.table))

    @cached_property
    def repaired_lemmas(self) -> pa.Array:
        """The given lemmas, but for those that the corpus's counts show to be faults."""
        if corpus := self.annotation.corpus_lemmas:
            return corpus.repaired(self.forms, self.inflecting_classes, self.given_lemmas)
        return self.given_lemmas

    @cached_property
    def lemmas(self) -> pa.Array:
        """The lemmas that keys are made of: repaired, and with any particle that they take in."""
        lemmas = self.repaired_lemmas
        if not self.takes_particle.any():
            return lemmas
        if self.annotation.particles == "apart":
            return self._spaced(lemmas)
        return pc.if_else(self.takes_particle, self.prefixed(lemmas), lemmas)

    @cached_property
    def has_particle(self) -> Array:
        """Which entries are verbs from which a particle stands apart, by `with_particles`."""
        is_noted: Array = pc.not_equal(self.table["particle"], "").to_numpy()
        return is_noted & self.is_of(["verb", "auxiliary"])

    @cached_property
    def takes_particle(self) -> Array:
        """Which entries are verbs whose key takes their particle in.

        Treebanks also label the other half of a fixed expression as a particle, as in Dutch
        "laten zien". So a content word becomes a prefix only if the corpus writes the verb so.
        """
        style, corpus = self.annotation.particles, self.annotation.corpus_lemmas
        if style == "apart" or not self.has_particle.any():
            return self.has_particle
        joins = np.zeros(len(self.table), bool)
        if style == "prefix":
            joins |= ~self._particles.is_of(_NO_PARTICLES)
        if corpus:
            joins |= corpus.has_verbs(self.prefixed(self.given_lemmas))
        return joins & self.has_particle

    @cached_property
    def _particles(self) -> "Lexicon":
        """The particle of each entry, as a word of its own."""
        forms = pc.utf8_lower(self.table["particle"])
        tags = {column: self.table[f"particle_{column}"] for column in ("pos", "tag")}
        return Lexicon(pa.table({"form": forms, "lemma": forms, **tags}), self.annotation)

    def prefixed(self, lemmas: pa.Array) -> pa.Array:
        """Write each verb's particle before its lemma, as one word."""
        if not self.has_particle.any():
            return lemmas
        columns = (lemmas, self._particles.forms, self.forms)
        verbs = map(_prefixed, *(each.filter(self.has_particle).to_pylist() for each in columns))
        return pc.replace_with_mask(lemmas, self.has_particle, pa.array(verbs, pa.string()))

    def _spaced(self, words: pa.Array) -> pa.Array:
        joined = pc.binary_join_element_wise(words, self._particles.forms, " ")
        return pc.if_else(self.takes_particle, joined, words)

    def spellings(self, style: KeyStyle) -> pa.Array:
        """As a query would have them, in lower case: a verb with its particle is "lehnt ab"."""
        forms = self.plain_keys(KeyStyle("form", True, style.dotless))
        return self._spaced(forms) if self.takes_particle.any() else forms

    def plain_keys(self, style: KeyStyle) -> pa.Array:
        """Keys without their part of speech."""
        words = self.forms if style.key == "form" else self.lemmas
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
    def inflecting_classes(self) -> pa.Array:
        """As `letters`, but a name is no noun: its lemma says nothing of how nouns inflect."""
        return pc.if_else(self.is_of(["name"]), UNINFLECTED, self.letters)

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
                lemmas = pc.utf8_lower(self.given_lemmas.filter(members))
                listed = pc.is_in(lemmas, pa.array(tagset.lemmas[name], pa.string()))
                members[members] = listed.to_numpy(zero_copy_only=False)
            chosen |= members & ~self.is_of(["be"]) if name == "verb" else members
        return chosen


def plainly_spelt(words: pa.Array) -> pa.Array:
    may_change = pc.or_(pc.invert(pc.string_is_ascii(words)), pc.match_substring(words, "`"))
    spelt = map(plain_spelling, words.filter(may_change).to_pylist())
    return pc.replace_with_mask(words, may_change, pa.array(spelt, pa.string()))


def _prefixed(lemma: str, particle: str, form: str) -> str:
    """Some lemmatisers have done it already."""
    is_whole = lemma.lower().startswith(particle) and not form.lower().startswith(particle)
    return lemma if is_whole else particle + lemma.lower()


def is_word(keys: pa.Array) -> Array:
    words = pc.match_substring_regex(keys, rf"(?s)[\pL\pN].|.[\pL\pN]|{_SYLLABLE}")
    mask: Array = words.to_numpy(zero_copy_only=False)
    return mask
