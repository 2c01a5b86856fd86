"""For the task `rank`, find the highest cosines of each held-out phrase."""

from functools import partial
from itertools import product

import numpy as np

from distcomp.core.arrays import Array, Matrix
from distcomp.core.errors import plural
from distcomp.evaluation.rank import DENSE_CELLS, RANK, rival_cosines
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps.selection import read_split
from distcomp.spaces.stored import StoredSpace
from distcomp.store.artefact import Artefact
from distcomp.store.dense import write_arrays

_PHRASES_FOR_A_TASK = (1_024, 4_096)


class RivalsStep(RunStep):
    name = "rivals"
    stage = "evaluate"

    def declare(self, plan: Plan) -> None:
        if RANK not in plan.config.task_entries:
            return
        for space, training in product(plan.config.space_names, plan.config.training_sets):
            inputs = [plan[space], plan[f"{space}/phrases"], plan[f"training/{training}"]]
            plan.add(self, f"rivals/{space}/{training}", "rivals", {}, inputs)

    def build(self, plan: Plan, session: Session) -> None:
        for space, training in product(plan.config.space_names, plan.config.training_sets):
            into = plan[f"rivals/{space}/{training}"]
            if not into.finished:
                _find_rivals(plan.space(space), plan[f"training/{training}"], into, session)

    def summary(self, plan: Plan) -> list[str]:
        phrases = sum(plan[name].info["phrases"] for name in plan.made_by(self))
        return [f"the nearest rivals of {plural(phrases, 'held-out phrase')}"]


def _find_rivals(space: StoredSpace, training: Artefact, into: Artefact, session: Session) -> None:
    rows = read_split(training, "test")
    cosines = nearest_rivals(space, rows, session)
    write_arrays(into / "rivals.safetensors.zst", {"rows": rows, "cosines": cosines})
    into.commit({"phrases": len(rows)})


def nearest_rivals(space: StoredSpace, rows: Array, session: Session) -> Matrix:
    size = np.clip(len(rows) // 8, *_PHRASES_FOR_A_TASK)  # each task opens the space anew
    size = min(size, max(1, 2 * DENSE_CELLS // space.vectors.info["shape"][1]))
    parts = np.array_split(rows, max(1, -(-len(rows) // size)))
    return np.vstack(session.map("nearest rivals", partial(_rival_cosines, space), parts))


def _rival_cosines(space: StoredSpace, rows: Array) -> Matrix:
    return rival_cosines(space.open(), rows)
