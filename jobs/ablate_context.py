"""Remove each term of the model `context` in turn, and print what that does to its scores.

    python jobs/ablate_context.py RUN FOLDER... [--terms same_word same_arc]

The folders hold the files of the DEVELOPMENT tasks, and no other task is loaded. Nothing is
refitted. A difference is the score without the term less the score with it, on the items that both
cover, so a term that earns its place has a negative one. The interval is that of a paired bootstrap
of each task's items.
"""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.composition.context.models import CONTEXT
from distcomp.composition.weights import ContextWeights
from distcomp.core.arrays import Array
from distcomp.core.errors import InputError
from distcomp.evaluation.measures import RESAMPLES, Measure
from distcomp.evaluation.published import PUBLISHED
from distcomp.evaluation.recognise import read_any_task
from distcomp.evaluation.task import Task
from distcomp.query.contents import RunContents

# Each score's file, subset and metric.
DEVELOPMENT = {
    "bird-phrase": ("bird.txt", "phrase", "pearson"),
    "bird-word": ("bird.txt", "word", "pearson"),
    "turney2012": ("turney2012.txt", "constrained", "precision"),
    "ks2013": ("ks2013.txt", "all", "spearman"),
    "ks2013-subst": ("ks2013.txt", "all", "substitution"),
    "relpron-dev": ("relpron-dev.txt", "all", "map"),
    "stsb-dev": ("stsb-dev.txt", "all", "spearman"),
    "sick-dev": ("sick-dev.txt", "all", "spearman"),
    "coinco": ("coinco-phrases.tsv", "all", "gap"),
    "paws": ("paws-dev.tsv", "all", "auc"),
    "raw-c": ("raw-c.csv", "all", "spearman"),
    "mcl-wic": ("mcl-wic-dev.tsv", "all", "auc"),
}
# The value at which a term does nothing, where that is not 0.
NEUTRAL = {
    "temperature": 1e6,  # all substitutes count alike
    "rarity": 1e6,  # all words count alike
    "use_rarity": 1e6,
    "weighted_from": 1,  # short texts are no exception
    "marked_from": 1,
    "use_window": 1_000_000,  # the whole text is around a word
}
SIZES = ("candidates", "pool", "shortlist")  # these bound a search, and have no neutral value
TERMS = [*(name for name in ContextWeights.model_fields if name not in SIZES), "share"]

Scores = dict[str, Measure]


def read_tasks(run: RunContents, folders: Sequence[Path]) -> dict[str, Task]:
    """Read each development task, by its file's name, from the first folder that has it."""
    tasks = {}
    for file in dict.fromkeys(file for file, _, _ in DEVELOPMENT.values()):
        path = next((folder / file for folder in folders if (folder / file).exists()), None)
        if path is None:
            raise InputError(f"{file} is in none of {', '.join(map(str, folders))}.")
        if path.stem in PUBLISHED:
            tasks[file] = PUBLISHED[path.stem].read(str(path))
        else:
            tasks[file] = read_any_task(path.stem, str(path), run.relations)[0]
    return tasks


@contextmanager
def watching_settings() -> Iterator[set[str]]:
    """Collect the names that are read of any model's weights. No other term can move a score."""
    names: set[str] = set()

    def read(weights: ContextWeights, name: str) -> Any:
        names.add(name)
        return object.__getattribute__(weights, name)

    with patch.object(ContextWeights, "__getattribute__", read):
        yield names


def without(composer: Composer, term: str) -> Composer:
    """Give the same model with the same fits, and with one term at its neutral value."""
    neutral = {term: NEUTRAL.get(term, 0.0)}
    # A fit brings back the settings that it was made with, so each relation's model is changed too.
    fitted = {
        relation: composer.model(relation)
        for relation in [*composer.space.links, *composer._models]
    }
    models = {relation: m and m.model_copy(update=neutral) for relation, m in fitted.items()}
    return replace(
        composer, prototype=composer.prototype.model_copy(update=neutral), _models=models
    )


def score(run: RunContents, composer: Composer, file: str, task: Task) -> Scores:
    """Measure one task. The run's reader remembers each text, so that it is parsed only once."""
    measures = {(m.subset, m.metric): m for m in task.measure(run.candidate(composer))}
    return {name: measures[key[1:]] for name, key in DEVELOPMENT.items() if key[0] == file}


def difference(ablated: Measure, whole: Measure) -> tuple[float, Array]:
    """Give the difference of two scores, and the same on each bootstrap sample."""
    both = ablated.covered & whole.covered
    after, before = ablated.value(both), whole.value(both)
    if after is None or before is None or np.array_equal(ablated.values[both], whole.values[both]):
        return 0.0, np.zeros(RESAMPLES)
    return after - before, ablated.resampled(both) - whole.resampled(both)


def describe(term: str, ablated: Scores, whole: Scores) -> str:
    """Give a term's line: the mean difference with its interval, and then each score's own."""
    differences, samples = zip(*(difference(ablated[n], whole[n]) for n in whole), strict=True)
    low, high = np.nanpercentile(np.mean(samples, axis=0), [2.5, 97.5])
    cells = [term, *(f"{figure:+.4f}" for figure in (np.mean(differences), low, high))]
    for name, figure in zip(whole, differences, strict=True):
        lost = int(np.sum(whole[name].covered & ~ablated[name].covered))
        cells.append(f"{figure:+.4f} ({lost} lost)" if lost else f"{figure:+.4f}")
    return "\t".join(cells)


def ablate(run: RunContents, folders: Sequence[Path], terms: Sequence[str]) -> Iterator[str]:
    """Yield the lines of a table: a header, the whole model's scores, and one for each term."""
    tasks, composer = read_tasks(run, folders), run.find_composer(CONTEXT, None)
    for relation in composer.space.links:
        composer.model(relation)  # loading a model reads all its settings, so it is not watched
    whole: Scores = {}
    terms_read = {}
    for file, task in tasks.items():
        with watching_settings() as terms_read[file]:
            whole |= score(run, composer, file, task)
    values = [measure.value(measure.covered) for measure in whole.values()]
    if unscored := [name for name, value in zip(whole, values, strict=True) if value is None]:
        raise InputError(f"the run covers too few items of {', '.join(unscored)}.")
    yield "\t".join(["without", "mean", "low", "high", *whole])
    yield "\t".join(["(score)", f"{np.mean(values):.4f}", "", "", *(f"{v:.4f}" for v in values)])
    for term in terms:
        if not any(term in names for names in terms_read.values()):
            yield f"{term}\tno development task uses it in this run"
            continue
        ablated, lacking = dict(whole), without(composer, term)
        for file, task in tasks.items():
            if term in terms_read[file]:
                ablated |= score(run, lacking, file, task)
        yield describe(term, ablated, whole)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--terms", nargs="+", choices=TERMS, default=TERMS, metavar="TERM")
    arguments = parser.parse_args()
    try:
        for line in ablate(RunContents(arguments.run), arguments.folders, arguments.terms):
            print(line, flush=True)
    except InputError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
