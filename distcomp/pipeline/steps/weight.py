"""Weight the counts: words by their own totals, and phrases by the words' totals."""

from functools import partial

import numpy as np

from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.spaces import gram
from distcomp.spaces.weighting import Weigher
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.store.sparse import BlockMatrix, Span, write_block


class WeightingStep(RunStep):
    name = "weighting"
    stage = "weight"

    def declare(self, plan: Plan) -> None:
        if "counts" not in plan:
            return
        settings, counts = plan.config.weighting, plan["counts"]
        plan.add(self, "ppmi", "weighted", settings, [counts])
        plan.add(
            self, "ppmi/phrases", "phrase-weighted", settings, [counts, plan["counts/phrases"]]
        )

    def build(self, plan: Plan, session: Session) -> None:
        sums = read_arrays(plan["counts"] / "totals.safetensors.zst")["columns"]
        weigher = plan.config.weighting.fit(sums)
        for name in plan.unfinished(self):
            counts = BlockMatrix(plan[name.replace("ppmi", "counts")])
            weigh = partial(_weigh, weigher, counts, plan[name])
            blocks = session.map("phrases" if "/" in name else "words", weigh, counts.spans)
            cells, costs = [cells for cells, _ in blocks], [cost for _, cost in blocks]
            layout = {"shape": counts.shape, "blocks": counts.spans}
            plan[name].commit(
                {**layout, "cells": sum(cells), "block_cells": cells, "gram_costs": costs}
            )

    def summary(self, plan: Plan) -> list[str]:
        settings, cells = plan.config.weighting, plan["ppmi"].info["cells"]
        smoothed = f", context smoothing {settings.smoothing:g}" * (settings.smoothing != 1)
        return [f"{settings.scheme}{smoothed}: {cells:,} cells for words"]


def _weigh(weigher: Weigher, counts: BlockMatrix, into: Artefact, span: Span) -> tuple[int, float]:
    block = weigher.project(counts.read(span)).astype(np.float32)
    write_block(BlockMatrix(into).place(span), block)
    return block.nnz, gram.cost(block)
