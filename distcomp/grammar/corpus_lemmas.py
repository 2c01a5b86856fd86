"""The lemmas that a whole corpus has decided, as every shard's lexicon looks them up."""

import os
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.store.artefact import Artefact
from distcomp.store.tables import read_table, write_table

REPAIRS = pa.schema(
    {"form": "string", "pos": "string", "lemma": "string", "repaired": "string", "count": "int64"}
)
_REPAIRS_FILE, _VERBS_FILE = "repaired-lemmas.parquet", "particle-verbs.parquet"


class CorpusLemmas:
    """Repairs of the lemmatiser's faults, and the particle verbs that are written as one word.

    The files are read on first use, so this can be made before they exist, and sent to workers.
    All their words are in lower case.
    """

    def __init__(self, words: Artefact) -> None:
        self._folder = words.folder

    @classmethod
    def behind(cls, forms: Artefact | None) -> "CorpusLemmas | None":
        """Open those by which a run's forms were counted, if it has any."""
        if forms is None:
            return None
        words = forms.inputs[0]
        return cls(words) if "repaired_lemmas" in words.info else None

    def write(self, repairs: pa.Table, particle_verbs: pa.Array) -> None:
        write_table(self._folder / _REPAIRS_FILE, repairs)
        write_table(self._folder / _VERBS_FILE, pa.table({"lemma": particle_verbs}))

    @cached_property
    def repairs(self) -> pa.Table:
        """A form, its class and the lemma that it was given, with the lemma that replaces it."""
        return read_table(self._folder / _REPAIRS_FILE)

    @cached_property
    def _replacements(self) -> dict[tuple[str, str, str], str]:
        rows = self.repairs.to_pylist()
        return {(row["form"], row["pos"], row["lemma"]): row["repaired"] for row in rows}

    @cached_property
    def _particle_verbs(self) -> pa.Array:
        return read_table(self._folder / _VERBS_FILE)["lemma"].combine_chunks()

    def has_verbs(self, lemmas: pa.Array) -> Array:
        """Tell which of these verbs, each with its particle before it, the corpus writes so."""
        is_listed = pc.is_in(pc.utf8_lower(lemmas), self._particle_verbs)
        return np.array(is_listed, bool)

    def repaired(self, forms: pa.Array, classes: pa.Array, lemmas: pa.Array) -> pa.Array:
        """Return the lemmas of a lexicon's entries, with the faulty ones replaced."""
        if not len(self.repairs):
            return lemmas
        lowered = pc.utf8_lower(lemmas)
        is_doubted = pc.is_in(lowered, self.repairs["lemma"].combine_chunks())
        entries = zip(
            pc.utf8_lower(forms.filter(is_doubted)).to_pylist(),
            classes.filter(is_doubted).to_pylist(),
            lowered.filter(is_doubted).to_pylist(),
            lemmas.filter(is_doubted).to_pylist(),
            strict=True,
        )
        replacements = []
        for form, pos, lemma, as_given in entries:
            repaired = self._replacements.get((form, pos, lemma), lemma)
            stem = len(os.path.commonprefix([lemma, repaired]))  # noqa: RUF071
            replacements.append(as_given[:stem] + repaired[stem:])  # the stem keeps its capitals
        return pc.replace_with_mask(lemmas, is_doubted, pa.array(replacements, pa.string()))
