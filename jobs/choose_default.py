"""Choose the default space and model on development data alone.

    python jobs/choose_default.py CORPUS RUN

The best of SPACES is taken, and then each of CHANGES if it raises the merit by more than MARGIN.
A space's merit is its best model's: the mean of the DEVELOPMENT scores, if it reaches TURNEY_FLOOR.
The model and its share are then those with most merit among those within MAX_DRIFT of the formula
that their uncorrected relations use.
No other task is loaded.
$DISTCOMP_DATA/turney2012.txt should hold only the 680 training questions.
"""

import argparse
import json
from typing import Any

import numpy as np
import pandas as pd

import distcomp

DEVELOPMENT = {
    "Turney": ("turney2012", "constrained", "precision"),
    "BiRD word": ("bird", "word", "pearson"),
    "BiRD phrase": ("bird", "phrase", "pearson"),
    "MEN": ("men-dev", "all", "spearman"),
}
MARGIN, TURNEY_FLOOR, MAX_DRIFT = 0.005, 0.68, 0.05
SPACES = [
    {"weighting.smoothing": smoothing, "svd.exponent": exponent, "svd.dimensions": 300}
    for smoothing in (0.75, 1.0)
    for exponent in (1.0, 0.5, 0.25)
]
CHANGES = [("svd.dimensions", 600)]
MODELS: list[Any] = [
    "add",
    "adapt",
    *(
        {"name": "cadd", "label": f"cadd-{ridge}-{share}", "ridge": ridge, "share": share}
        for ridge, share in (("gcv", 1), ("gcv", 1.5), (60, 2), (300, 3))
    ),
]
SHARES = [
    {"name": name, "label": f"{name}-{share}", "share": share}
    for name in ("cadd", "cadapt")
    for share in (1, 1.2, 1.3, 1.4, 1.5)
]


def trial(corpus: str, output: str, space: dict[str, Any], models: list[Any]) -> pd.DataFrame:
    tasks = sorted({task for task, _, _ in DEVELOPMENT.values()})
    run = distcomp.run(
        corpus=corpus,
        output=output,
        settings=space,
        models=models,
        tasks=tasks,
        until="evaluate",
        quiet=True,
    )
    scores = (
        run.results()
        .query("model != 'default'")
        .pivot_table("value", "model", ["task", "subset", "metric"])
    )
    table = pd.DataFrame({name: scores[column] for name, column in DEVELOPMENT.items()})
    table["merit"] = table.mean(axis=1)
    table["drift"] = [
        np.abs(levels(run, model) - levels(run, "adapt" if "adapt" in model else "add")).max()
        for model in table.index
    ]
    print(json.dumps(space), table.round(3).to_string(), "", sep="\n", flush=True)
    return table.assign(merit=table.merit.where(table.Turney >= TURNEY_FLOOR, 0))


def levels(run: distcomp.Run, model: str) -> np.ndarray:
    """The mean cosine between unrelated held-out phrases, for AN and for NN."""
    held_out, found = run.training_set().query("split == 'test'"), []
    for relation in ("AN", "NN"):
        pairs = held_out[held_out.relation == relation][["dependent", "head"]].to_numpy()
        u, v = (np.array([run.space()[word] for word in side]) for side in pairs.T)
        vectors = run.model(model, relation).predict(u, v, words=pairs)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        found.append((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
    return np.array(found)


def choose_space(corpus: str, output: str) -> dict[str, Any]:
    trials = [(space, trial(corpus, output, space, MODELS)) for space in SPACES]
    space, best = max(trials, key=lambda pair: pair[1].merit.max())
    for key, value in CHANGES:
        table = trial(corpus, output, {**space, key: value}, MODELS)
        if table.merit.max() > best.merit.max() + MARGIN:
            space, best = {**space, key: value}, table
    return space


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("run")
    parser.add_argument("--keep-space", action="store_true", help="only choose the model")
    arguments = parser.parse_args()
    space = {} if arguments.keep_space else choose_space(arguments.corpus, arguments.run)
    table = trial(arguments.corpus, arguments.run, space, ["add", "adapt", *SHARES]).query(
        "drift <= @MAX_DRIFT"
    )
    print(f"Chosen: {table.merit.idxmax()} in {json.dumps(space)}")


if __name__ == "__main__":
    main()
