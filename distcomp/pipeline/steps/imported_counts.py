"""Read DISSECT counts, which take the place of a corpus and of counting."""

from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import vstack

from distcomp.core.arrays import Sparse, spans
from distcomp.core.errors import InputError, plural
from distcomp.core.vocabulary import Vocabulary
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.pipeline.sources import shown
from distcomp.pipeline.steps import imported, observed_phrases
from distcomp.spaces.dissect_reader import aligned, read_dissect
from distcomp.spaces.stored import read_vocabulary
from distcomp.store.artefact import Artefact
from distcomp.store.dense import write_arrays
from distcomp.store.keys import digest
from distcomp.store.sparse import BlockMatrix, narrowed, write_block
from distcomp.store.tables import write_table


class ImportedCountsStep(RunStep):
    name = "imported-counts"
    stage = "ingest"

    def declare(self, plan: Plan) -> None:
        if not plan.config.counts:
            return
        hashes = [imported.identify(plan, path) for path in plan.config.counts]
        settings = {"content": hashes, "triples": digest(plan.triples)}
        counts = plan.add(self, "counts", "counts", settings, [])
        plan.alias("words", "counts")
        plan.alias("contexts", "counts")
        plan.add(self, "phrases", "phrases", {}, [counts])
        plan.add(self, "counts/phrases", "phrase-counts", {}, [counts])

    def build(self, plan: Plan, session: Session) -> None:
        session.one("reading counts", self._build_on_worker, plan.undeclared())

    def _build_on_worker(self, plan: Plan) -> None:
        self.declare(plan)  # here, since an artefact travels without the recipe for its manifest
        _read(plan.config.counts, plan)

    def check(self, plan: Plan) -> None:
        plan.check_spaces()

    def summary(self, plan: Plan) -> list[str]:
        info = plan["counts"].info
        size = f"{plural(info['words'], 'word')}, {plural(info['contexts'], 'context')}"
        return [
            f"{size}, {plural(info['cells'], 'cell')}",
            *info["notes"],
            *observed_phrases.describe(plan),
        ]


def _read(paths: list[str], plan: Plan) -> None:
    """Rows that the triples name are phrases, and so are all rows of any later file."""
    core, *others = map(read_dissect, paths)
    others = [
        aligned(other, other.rows, core.columns, path, "the first file")
        for path, other in zip(paths[1:], others, strict=True)
    ]
    for path, found in zip(paths, [core, *others], strict=True):
        if not found.matrix.nnz:
            raise InputError(f"{path} holds no counts.")
        if found.matrix.data.min() < 0:
            raise InputError(f"{path} has negative values, so they are no counts. Try --vectors.")
    for file in plan.files:
        file.check_unchanged()
    everything = Vocabulary([key for found in [*others, core] for key in found.rows])
    matrix = vstack([found.matrix for found in [*others, core]], format="csr")
    named = {everything.find(listed.whole or "") for listed in plan.triples}
    first = len(everything) - len(core.rows)
    is_word = np.array([first + row not in named for row in range(len(core.rows))])
    words, counts = core.matrix[np.flatnonzero(is_word)], plan["counts"]

    keys = [key for key, kept in zip(core.rows, is_word, strict=True) if kept]
    sums = words.sum(axis=0)
    write_table(counts / "contexts.parquet", pa.table({"key": core.columns, "count": sums}))
    write_arrays(counts / "totals.safetensors.zst", {"columns": sums})
    notes = [
        f"{shown(p)}: {note}"
        for p, f in zip(paths, [core, *others], strict=True)
        for note in f.notes
    ]
    if unnamed := len(set(range(first)) - named):
        notes.append(f"left out {plural(unnamed, 'phrase row')} that no triple names")
    described = {
        **imported.write_words(counts, keys, [0] * len(keys)),
        "contexts": len(core.columns),
    }
    counts.commit({**described, **_write_blocks(plan, counts, words), "notes": notes})

    rows = imported.commit_triples(plan, read_vocabulary(counts), everything)
    plan["counts/phrases"].commit(_write_blocks(plan, plan["counts/phrases"], matrix[rows]))


def _write_blocks(plan: Plan, into: Artefact, matrix: Sparse) -> dict[str, Any]:
    matrix.eliminate_zeros()
    if np.all(matrix.data == np.floor(matrix.data)) and matrix.data.max(initial=0) < 2**63:
        matrix.data = narrowed(matrix.data.astype(np.int64))
    blocks = spans(np.diff(matrix.indptr) + 1, plan.config.blocks.cells)
    for start, stop in blocks:
        write_block(BlockMatrix(into).place((start, stop)), matrix[start:stop])
    return {"shape": matrix.shape, "blocks": blocks, "cells": matrix.nnz}
