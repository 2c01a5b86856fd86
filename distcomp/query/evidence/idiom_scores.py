"""Score the idiom ranking against ratings of how literal phrases are, beside two baselines."""

import os

import numpy as np

from distcomp.core.errors import InputError, plural
from distcomp.evaluation.measures import Row, rated
from distcomp.evaluation.published import PUBLISHED
from distcomp.evaluation.similarity import Compositionality
from distcomp.evaluation.task import Text
from distcomp.query.contents import RunContents
from distcomp.query.evidence.idiom_evidence import IdiomEvidence
from distcomp.query.evidence.idioms import Idioms
from distcomp.query.scores.scoring import load_task


def score_idioms(
    run: RunContents, name: str, model: str | None, space_name: str | None
) -> tuple[list[Row], list[str]]:
    """The rows, those of a subset on the same phrases, and warnings."""
    ranking, space = Idioms(run, model, space_name), run.space(space_name)
    is_file = name not in PUBLISHED and os.path.exists(name)
    task, notes = load_task(run, name, "compositionality" if is_file else None)
    if not isinstance(task, Compositionality):
        raise InputError(f"{task.name} does not rate how literal phrases are. Try reddy2011.")
    candidate = run.candidate(run.untrained("add", space.name))
    phrases = [
        ranking.phrase_of(term.text, None)
        if isinstance(term, Text) and not term.stated
        else candidate.pair(term)
        for term in task.terms()
    ]
    is_read, own = np.array([phrase is not None for phrase in phrases]), list(filter(None, phrases))
    weighed, added = ranking.evidence.of(own), IdiomEvidence(run, "add", space.name).of(own)
    found = np.full((3, len(phrases)), np.nan)
    found[:, is_read] = -weighed.scores, added.cosines[:, 0], weighed.counts
    methods = dict(zip(("idioms", "cosine to addition", "frequency alone"), found, strict=True))
    covered, least = ~np.isnan(found[0]), ranking.evidence.min_count
    seen = covered & ~np.isnan(found[1])
    subsets = {"all": covered} if covered.sum() > seen.sum() else {}
    subsets["observed"] = seen
    if (common := seen & (found[2] >= least)).sum() < seen.sum():
        subsets[f"seen at least {plural(least, 'time')}"] = common
    ratings = [own for _, own in task.items]
    return [
        {
            "task": task.name,
            "method": method,
            **rated(subset, "spearman", np.where(among, values, np.nan), ratings).row(),
        }
        for subset, among in subsets.items()
        for method, values in methods.items()
        if subset != "all" or method != "cosine to addition"
    ], notes
