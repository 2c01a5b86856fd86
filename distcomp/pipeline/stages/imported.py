"""What runs that start from vectors and from counts share: their words, and their triples."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from distcomp.core.vocabulary import Vocabulary
from distcomp.corpus.files import CorpusFile
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.session import Session
from distcomp.pipeline.sources import content_hashes
from distcomp.pipeline.stages import observed_phrases
from distcomp.spaces.dissect_reader import dissect_files
from distcomp.store.artefact import Artefact
from distcomp.store.tables import write_table

_TAG = re.compile(r".-([a-z])$")


def identify(plan: Plan, session: Session, path: str, remember: bool) -> dict[str, str]:
    """The hash of a matrix, and of the lists of keys beside it."""
    paths = dissect_files(path)
    files = list(map(CorpusFile.at, paths.values()))
    plan.files += files
    return dict(zip(paths, content_hashes(files, plan.store, session, remember), strict=True))


def write_words(into: Artefact, keys: Sequence[str], counts: Sequence[int]) -> dict[str, object]:
    """Returns what the manifest should say of them. DISSECT's keys are often like `dog-n`."""
    tags = [found[1] if (found := _TAG.search(key)) else "x" for key in keys]
    tagged = sum(tag != "x" for tag in tags) > len(keys) / 2
    tags = tags if tagged else ["x"] * len(keys)  # a stray `plan-b` is no tag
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
