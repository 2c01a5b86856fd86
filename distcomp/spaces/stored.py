"""Open the spaces of a run from their artefacts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from distcomp.core.arrays import Matrix, Sparse
from distcomp.core.errors import InputError
from distcomp.core.phrase import Phrase, Relation
from distcomp.core.space import Observed, Space
from distcomp.core.vocabulary import Vocabulary
from distcomp.corpus.languages import language
from distcomp.counting.arc_counts import StoredArcCounts
from distcomp.spaces.protocol import Projection, Reduction
from distcomp.spaces.registry import SPACES, space_kind
from distcomp.spaces.senses import read_senses, read_slots
from distcomp.spaces.weighting import Weighting
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix, read_arrays
from distcomp.store.sparse import BlockMatrix
from distcomp.store.tables import read_keys, read_table


def read_vocabulary(words: Artefact) -> Vocabulary:
    table = read_table(words / "words.parquet")
    keys, parts_of_speech, counts = (table[name].to_pylist() for name in ("key", "pos", "count"))
    own = language(words.info.get("language"))
    own = own.model_copy(update={"particles": words.info.get("particles")})
    return Vocabulary(keys, parts_of_speech, words.info["tagged"], counts, own)


def read_phrases(phrases: Artefact, vocabulary: Vocabulary) -> list[Phrase]:
    table, keys = read_table(phrases / "phrases.parquet"), vocabulary.keys
    columns = (table[name].to_pylist() for name in ("relation", "dependent", "head"))
    return [Phrase(r, keys[u], keys[v]) for r, u, v in zip(*columns, strict=True)]


def read_vectors(artefact: Artefact) -> Matrix | Sparse:
    if "blocks" in artefact.info:
        whole = BlockMatrix(artefact).whole()
        return whole if whole.dtype.kind == "f" else whole.astype(np.float64)
    return map_matrix(artefact / "vectors.npy")


def read_projection(space: Artefact) -> Projection:
    """Replay, on rows of counts, the chain of transforms that made a space."""
    if not all(source.finished for source in space.inputs):
        raise InputError(
            "projecting counts needs the whole run, and a bundle has only its vectors."
        )
    if space.kind == "weighted":
        sums = read_arrays(space.inputs[0] / "totals.safetensors.zst")["columns"]
        return Weighting(**space.manifest["settings"]).fit(sums).project
    if space.kind in SPACES and issubclass(kind := space_kind(space.kind), Reduction):
        source, fitted = space.inputs
        first, then = read_projection(source), kind.projection(fitted, **space.manifest["settings"])
        return lambda counts: then(first(counts))
    raise InputError("this space was not derived from counts, so it cannot project them.")


@dataclass(frozen=True)
class StoredSpace:
    """Where a space is. A task carries this, and opens it on the worker."""

    name: str
    words: Artefact
    vectors: Artefact
    phrases: Artefact
    phrase_vectors: Artefact
    relations: Mapping[str, Relation]
    expectations: Artefact | None = None
    arc_counts: Artefact | None = None
    contexts: Artefact | None = None

    @classmethod
    def among(
        cls, artefacts: Mapping[str, Artefact], name: str, relations: Mapping[str, Relation]
    ) -> "StoredSpace":
        names = ("words", name, "phrases", f"{name}/phrases")
        words, vectors, phrases, phrase_vectors = (artefacts[each] for each in names)
        optional = map(artefacts.get, (f"{name}/expectations", "arc-counts", "contexts"))
        return cls(name, words, vectors, phrases, phrase_vectors, relations, *optional)

    @property
    def artefacts(self) -> list[Artefact]:
        """All that the opened space may read."""
        return [value for value in vars(self).values() if isinstance(value, Artefact)]

    def columns(self) -> list[str] | None:
        """Their names, in a space of counts."""
        if self.contexts and "blocks" in self.vectors.info:
            return list(read_keys(self.contexts / "contexts.parquet").to_pylist())
        return None

    def open(self) -> Space:
        vocabulary = read_vocabulary(self.words)

        def load_observed() -> Observed:
            table = read_table(self.phrases / "phrases.parquet", ["word", "count"])
            # Not to_numpy, which imports pandas.
            word_rows, counts = (np.array(column.to_pylist(), int) for column in table.columns)
            phrases = read_phrases(self.phrases, vocabulary)
            return Observed(phrases, read_vectors(self.phrase_vectors), word_rows, counts)

        space = Space(
            vocabulary, read_vectors(self.vectors), self.name, self.vectors.key, self.relations
        )
        space.load_observed = load_observed
        space.load_projection = partial(read_projection, self.vectors)
        space.arc_counts = StoredArcCounts(self.arc_counts) if self.arc_counts else None
        space.load_contexts = self.columns
        if self.expectations:
            space.load_slots = partial(read_slots, self.expectations)
            space.load_senses = partial(read_senses, self.vectors)
        return space
