"""Score the idiom ranking against ratings of how literal phrases are, beside two baselines."""

import os

import numpy as np

from distcomp.core.errors import InputError, plural
from distcomp.evaluation.measures import Row, rated
from distcomp.evaluation.published import PUBLISHED
from distcomp.evaluation.similarity import Compositionality
from distcomp.query.contents import RunContents
from distcomp.query.idioms import Idioms
from distcomp.query.scoring import load_task


def score_idioms(
    run: RunContents, name: str, model: str | None, space_name: str | None
) -> tuple[list[Row], list[str]]:
    """The rows, all on the same phrases, and warnings."""
    ranking, space = Idioms(run, model, space_name), run.space(space_name)
    is_file = name not in PUBLISHED and os.path.exists(name)
    task, notes = load_task(run, name, "compositionality" if is_file else None)
    if not isinstance(task, Compositionality):
        raise InputError(f"{task.name} does not rate how literal phrases are. Try reddy2011.")
    observed = space.observed
    rows = run.candidate(run.untrained("add", space.name)).observed_rows(task.terms())
    methods = {
        "idioms": ranking.cosines - ranking.expected,
        "cosine to addition": Idioms(run, "add", space.name).cosines,
        "frequency alone": observed.counts,
    }
    covered = (rows >= 0) & ~np.isnan(ranking.cosines[rows])
    subsets = {"observed": covered}
    if (common := covered & (observed.counts[rows] >= ranking.min_count)).sum() < covered.sum():
        subsets[f"seen at least {plural(ranking.min_count, 'time')}"] = common
    ratings = [own for _, own in task.items]
    return [
        {
            "task": task.name,
            "method": method,
            **rated(subset, "spearman", np.where(among, values[rows], np.nan), ratings).row(),
        }
        for subset, among in subsets.items()
        for method, values in methods.items()
    ], notes
