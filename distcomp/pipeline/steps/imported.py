"""What runs that start from vectors and from counts share: their words, and their triples."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from distcomp.core.vocabulary import Vocabulary, split_tag
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.steps import observed_phrases
from distcomp.spaces.dissect_reader import dissect_files
from distcomp.store.artefact import Artefact
from distcomp.store.tables import write_table


def identify(plan: Plan, path: str) -> dict[str, str]:
    """Return the hash of a matrix, and of the lists of keys beside it."""
    return {role: plan.hashes[file] for role, file in dissect_files(path).items()}


def write_words(into: Artefact, keys: Sequence[str], counts: Sequence[int]) -> dict[str, object]:
    """Returns what the manifest should say of them. Keys are often like `dog-n` or `dog_NOUN`."""
    tags = [pos if word and pos and pos.islower() else None for word, pos in map(split_tag, keys)]
    tagged = sum(map(bool, tags)) > len(keys) / 2
    tags = [tag if tagged and tag else "x" for tag in tags]  # a stray `plan-b` is no tag
    table = {"key": pa.array(keys, pa.string()), "count": np.asarray(counts), "pos": tags}
    write_table(into / "words.parquet", pa.table(table))
    return {"words": len(keys), "tagged": tagged}


def commit_triples(plan: Plan, words: Vocabulary, wholes: Vocabulary) -> np.ndarray:
    """Store the triples whose three keys are all there, and return each one's row in `wholes`."""
    table, report = observed_phrases.find_triples(plan, words, wholes)
    rows: np.ndarray = table["word"].to_numpy()
    if wholes is not words:
        table = table.set_column(
            table.schema.get_field_index("word"), "word", [np.full(len(rows), -1)]
        )
    observed_phrases.commit(plan, table, {"min_count": 0, "triples": report})
    return rows
