"""What a typed word may be, by the forms that the corpus recorded."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from math import log
from typing import NamedTuple

from distcomp.core.arcs import CLASSES
from distcomp.core.language import Language
from distcomp.core.links import NUMBER, OPERATORS
from distcomp.core.vocabulary import PREPOSITION, Vocabulary, fold
from distcomp.corpus.languages import language, recognise
from distcomp.grammar.token_classes import OTHER
from distcomp.store.artefact import Artefact
from distcomp.store.tables import read_table
from distcomp.text.spelling import find_key

_MOST_LEMMAS, _RARE_LEMMA = 3, 0.002
_ROLE_PRIOR, _PRIOR_WEIGHT, _RAREST_ROLE = 0.1, 2, 1e-4
_LETTERS = 60
_TELLING_WORDS = 100
_DIGITS = re.compile(r"[-−]?\d+(?:[.,:/]\d+)*")  # also a time or a fraction
_FUNCTION_WORDS = 2_000  # they are among this many of the commonest words


class Lemma(NamedTuple):
    """One thing that a spelling may be: a key, in one part of speech."""

    key: str
    pos: str | None  # None in a corpus without tags
    share: float  # of the form's occurrences
    frequency: int
    roles: Mapping[str, float] = {}  # the log chance that it is a dependent, by relation
    operator: str | None = None  # if the corpus mostly marks it as a negation, number or modal

    @property
    def is_content(self) -> bool:
        return self.pos not in ("x", PREPOSITION)

    def as_content(self) -> "Lemma":
        """A number is used as a noun, and any other word without a class may be anything."""
        return (
            self if self.is_content else self._replace(pos="n" if self.key[0].isdigit() else None)
        )


class Forms:
    """Without recorded forms, as in a run from vectors, it knows the keys alone."""

    def __init__(self, vocabulary: Vocabulary, forms: Artefact | None) -> None:
        self.vocabulary, self.artefact = vocabulary, forms
        self.language = _language_of(vocabulary)
        self._tagged = any(pos != "x" for pos in vocabulary.parts_of_speech or ())
        self._endings: list[tuple[str, str]] = forms.info["endings"] if forms else []
        table = read_table(forms / "forms.parquet") if forms else {}
        self._columns = {
            name: table[name].to_pylist() for name in getattr(table, "column_names", ())
        }
        self._forms: list[str] = self._columns.get("form", [])
        self.recorded = lru_cache(1 << 17)(self._recorded)

    def _recorded(self, word: str) -> list[Lemma]:
        """The likeliest first. A lemma stands for itself even if it is never written so."""
        form = self.vocabulary.fold(word)
        every = range(bisect_left(self._forms, form), bisect_right(self._forms, form))
        lines = [line for line in every if self._columns["pos"][line]] or every  # tagged, if any
        total = sum(self._columns["count"][line] for line in lines)
        lemmas = [self._lemma(line, total) for line in lines[:_MOST_LEMMAS]]
        lemmas = [lemma for lemma in lemmas if lemma.share >= _RARE_LEMMA]
        if not lemmas:
            return self.of_key(word)
        if word != form and any(lemma.key == word for lemma in lemmas):  # case was kept
            return [lemma for lemma in lemmas if lemma.key == word]
        return lemmas

    def _lemma(self, line: int, total: int) -> Lemma:
        row, pos, count = (self._columns[name][line] for name in ("row", "pos", "count"))
        roles = {
            name.partition("/")[2]: (column[line] + _ROLE_PRIOR) / (count + _PRIOR_WEIGHT)
            for name, column in self._columns.items()
            if "/" in name
        }
        chances = {name: log(max(chance, _RAREST_ROLE)) for name, chance in roles.items()}
        marked = (name for name in OPERATORS if name in self._columns)
        operator = next((name for name in marked if self._columns[name][line] > count / 2), None)
        key = self.vocabulary.keys[row]
        return Lemma(key, pos or None, count / total, count, chances, operator)

    @cached_property
    def _listed_operators(self) -> dict[str, str]:
        lists = self.language.operators.items()
        return {word: operator for operator, words in lists for word in words.split()}

    def listed_operator(self, word: str) -> str | None:
        """What a word is by its digits or the language's data: a negation, number or modal."""
        if _DIGITS.fullmatch(word):
            return NUMBER
        return self._listed_operators.get(self.vocabulary.fold(word))

    def operator(self, word: str, lemmas: Sequence[Lemma]) -> str | None:
        """What a word is if it is no content word, by the language's data or the corpus's parse."""
        if listed := self.listed_operator(word):
            return listed
        if not lemmas:
            return None
        return lemmas[0].operator or self.listed_operator(self.vocabulary.plain(lemmas[0].key))

    @cached_property
    def spaced(self) -> dict[str, int]:
        """For each first word of a key or a form with spaces, the most words that one has."""
        found: dict[str, int] = {}
        forms = () if self.vocabulary.language.particles == "prefix" else self._forms
        for text in (*self.vocabulary.loose_rows, *forms):
            if " " in text and (words := text.split()):
                found[words[0]] = max(found.get(words[0], 0), len(words))
        return found

    def is_function_word(self, lemma: Lemma) -> bool:
        """Numbers and rare words have no class either, but they do say something."""
        is_common = self.vocabulary.rows[lemma.key] < _FUNCTION_WORDS
        return not lemma.is_content and is_common and not lemma.key[0].isdigit()

    def of_key(self, word: str) -> list[Lemma]:
        vocabulary = self.vocabulary
        if (key := find_key(word, vocabulary)) is None:
            return []
        row = vocabulary.rows[key]
        pos = vocabulary.parts_of_speech[row] if vocabulary.parts_of_speech else None
        count = vocabulary.counts[row] if vocabulary.counts else 0
        # Imported vectors have no counts, but come commonest first.
        frequency = count or len(vocabulary) // (row + 1)
        return [Lemma(key, pos if self._tagged else None, 1.0, frequency)]

    def inflected(self, word: str) -> list[Lemma]:
        """A form that the corpus lacks, by the endings that its other words have."""
        form = fold(word)
        for ending, plain in self._endings:
            if form.endswith(ending) and len(stem := form.removesuffix(ending)) > 2:
                lemmas = self.of_key(stem + plain)
                if lemmas and lemmas[0].is_content:
                    return lemmas
        return []

    @cached_property
    def _alphabet(self) -> list[str]:
        letters = Counter(fold("".join(self.vocabulary.keys[:5_000])))
        return [letter for letter, _ in letters.most_common(_LETTERS)]

    def nearest_slip(self, word: str) -> int:
        """The frequency of the commonest word that is one slip of the finger away, or 0."""
        form, slips = fold(word), set()
        for at in range(len(form) + 1):
            start, rest = form[:at], form[at:]
            slips |= {start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:]}
            slips.update(start + c + tail for c in self._alphabet for tail in (rest, rest[1:]))
        known = slips & self.vocabulary.loose_rows.keys()
        return max((self.of_key(slip)[0].frequency for slip in known), default=0)


def _language_of(vocabulary: Vocabulary) -> Language:
    """Imported vectors name no language, but their commonest keys show it. English is assumed."""
    if vocabulary.language != Language():
        return vocabulary.language
    commonest = [vocabulary.plain(key) for key in vocabulary.keys[:_TELLING_WORDS]]
    return language(recognise(commonest) or "en")


def key_for(word: str, lemmas: Sequence[Lemma], kind: int, vocabulary: Vocabulary) -> str | None:
    """The key of a word in a class. A lemma may have one that its own spelling was not seen in."""
    pos = CLASSES[kind] if kind < OTHER else None
    own = [lemma.key for lemma in lemmas if (lemma.pos == pos if pos else not lemma.is_content)]
    if not own and lemmas and (row := vocabulary.find(word, pos)) is not None:
        return vocabulary.keys[row]
    return own[0] if own else lemmas[0].key if lemmas else None
