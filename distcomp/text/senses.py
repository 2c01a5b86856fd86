"""What a typed word may be, by the forms that the corpus recorded."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping
from functools import cached_property, lru_cache
from math import log
from typing import NamedTuple

from distcomp.core.vocabulary import PREPOSITION, Vocabulary, fold
from distcomp.store.artefact import Artefact
from distcomp.store.tables import read_table
from distcomp.text.spelling import find_key

_MOST_SENSES, _RARE_SENSE = 3, 0.002
_ROLE_PRIOR, _PRIOR_WEIGHT, _RAREST_ROLE = 0.1, 2, 1e-4
_LETTERS = 60
_FUNCTION_WORDS = 2_000  # they are among this many of the commonest words


class Sense(NamedTuple):
    key: str
    pos: str | None  # None in a corpus without tags
    share: float  # of the form's occurrences
    frequency: int
    roles: Mapping[str, float] = {}  # the log chance that it is a dependent, by relation

    @property
    def is_content(self) -> bool:
        return self.pos not in ("x", PREPOSITION)

    def as_content(self) -> "Sense":
        """A number is used as a noun, and any other word without a class may be anything."""
        return (
            self if self.is_content else self._replace(pos="n" if self.key[0].isdigit() else None)
        )


class Senses:
    """Without recorded forms, as in a run from vectors, it knows the keys alone."""

    def __init__(self, vocabulary: Vocabulary, forms: Artefact | None) -> None:
        self.vocabulary, self.artefact = vocabulary, forms
        self._tagged = any(pos != "x" for pos in vocabulary.parts_of_speech or ())
        self._endings: list[tuple[str, str]] = forms.info["endings"] if forms else []
        table = read_table(forms / "forms.parquet") if forms else {}
        self._columns = {
            name: table[name].to_pylist() for name in getattr(table, "column_names", ())
        }
        self._forms: list[str] = self._columns.get("form", [])
        self.recorded = lru_cache(1 << 17)(self._recorded)

    def _recorded(self, word: str) -> list[Sense]:
        """The likeliest first. A lemma stands for itself even if it is never written so."""
        form = self.vocabulary.fold(word)
        every = range(bisect_left(self._forms, form), bisect_right(self._forms, form))
        lines = [line for line in every if self._columns["pos"][line]] or every  # tagged, if any
        total = sum(self._columns["count"][line] for line in lines)
        senses = [self._sense(line, total) for line in lines[:_MOST_SENSES]]
        senses = [sense for sense in senses if sense.share >= _RARE_SENSE]
        if not senses:
            return self.of_key(word)
        if word != form and any(sense.key == word for sense in senses):  # case was kept
            return [sense for sense in senses if sense.key == word]
        return senses

    def _sense(self, line: int, total: int) -> Sense:
        row, pos, count = (self._columns[name][line] for name in ("row", "pos", "count"))
        roles = {
            name.partition("/")[2]: (column[line] + _ROLE_PRIOR) / (count + _PRIOR_WEIGHT)
            for name, column in self._columns.items()
            if "/" in name
        }
        chances = {name: log(max(chance, _RAREST_ROLE)) for name, chance in roles.items()}
        return Sense(self.vocabulary.keys[row], pos or None, count / total, count, chances)

    @cached_property
    def spaced(self) -> dict[str, int]:
        """For each first word of a key or a form with spaces, the most words that one has."""
        found: dict[str, int] = {}
        forms = () if self.vocabulary.language.particles == "prefix" else self._forms
        for text in (*self.vocabulary.loose_rows, *forms):
            if " " in text and (words := text.split()):
                found[words[0]] = max(found.get(words[0], 0), len(words))
        return found

    def is_function_word(self, sense: Sense) -> bool:
        """Numbers and rare words have no class either, but they do say something."""
        is_common = self.vocabulary.rows[sense.key] < _FUNCTION_WORDS
        return not sense.is_content and is_common and not sense.key[0].isdigit()

    def of_key(self, word: str) -> list[Sense]:
        vocabulary = self.vocabulary
        if (key := find_key(word, vocabulary)) is None:
            return []
        row = vocabulary.rows[key]
        pos = vocabulary.parts_of_speech[row] if vocabulary.parts_of_speech else None
        count = vocabulary.counts[row] if vocabulary.counts else 0
        # Imported vectors have no counts, but come commonest first.
        frequency = count or len(vocabulary) // (row + 1)
        return [Sense(key, pos if self._tagged else None, 1.0, frequency)]

    def inflected(self, word: str) -> list[Sense]:
        """A form that the corpus lacks, by the endings that its other words have."""
        form = fold(word)
        for ending, plain in self._endings:
            if form.endswith(ending) and len(stem := form.removesuffix(ending)) > 2:
                senses = self.of_key(stem + plain)
                if senses and senses[0].is_content:
                    return senses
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
