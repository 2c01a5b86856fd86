"""evaluate: score every variant on every task, then compare them."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from distcomp.composition.composer import fallback_of
from distcomp.composition.registry import make_model
from distcomp.core.arrays import Array, Matrix
from distcomp.core.errors import plural
from distcomp.core.space import Space
from distcomp.evaluation.encoded import measure_encoder
from distcomp.evaluation.measures import (
    Measure,
    Row,
    common_items,
    compare,
    read_measures,
    write_measures,
)
from distcomp.evaluation.rank import DENSE_CELLS, RANK, measure_ranks, rival_cosines
from distcomp.evaluation.task import Candidate, Task, rows_of
from distcomp.pipeline.plan import Plan, Variant
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps.selection import read_split
from distcomp.spaces.encoder import ENCODER, Encoder
from distcomp.spaces.stored import StoredSpace
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.location import DamagedError
from distcomp.text.reader import Reader

_PHRASES_FOR_A_TASK = (1_024, 4_096)
_COMPARED_AT_ONCE = 16


class Scoring(NamedTuple):
    variant: Variant
    tasks: list[Task]
    rivals: Artefact | None  # if `rank` is to be scored


class Comparison(NamedTuple):
    pairs: list[tuple[Artefact, Artefact]]  # scores, and addition's beside them
    peers: list[Artefact]  # every model's scores on the same items


def declare(plan: Plan) -> None:
    config = plan.config
    for space, training in product(config.space_names, config.training_sets):
        if RANK in config.task_entries:
            inputs = [plan[space], plan[f"{space}/phrases"], plan[f"training/{training}"]]
            plan.add("evaluate", f"rivals/{space}/{training}", "rivals", {}, inputs)
        # Every model is tested against addition, whether or not the run lists it.
        adding = [make_model("add")], config.seed, config.compose.normalise
        plan.baselines[space, training] = Variant(plan.space(space), training, "(add)", *adding)
    contents = {task.name: task.identity for task in plan.tasks}
    for variant in [*plan.variants, *plan.baselines.values()]:
        _declare_scores(plan, variant, contents)
    scores = [score for variant in plan.variants for score in variant.scores.values()]
    for task in plan.tasks:
        if plan.encoder and not task.needs_observed:
            settings = {"encoder": plan.encoder.identity, "task": contents[task.name]}
            plan.encoder_scores[task.name] = plan.add(
                "evaluate", f"score/{ENCODER}/{task.name}", "scores", settings, [plan["words"]]
            )
    plan.add("evaluate", "comparison", "comparison", {}, [*scores, *plan.encoder_scores.values()])


def _declare_scores(plan: Plan, variant: Variant, contents: dict[str, str]) -> None:
    inputs = [variant.space.vectors, variant.space.phrase_vectors, *variant.fits.values()]
    inputs += [plan["arc-counts"]] if variant.model.needs_arcs and "arc-counts" in plan else []
    composes = variant.model.name != "obs"  # which would be compared with itself

    def add(task: str, settings: dict[str, Any], sources: list[Artefact]) -> None:
        variant.scores[task] = plan.add(
            "evaluate", f"score/{variant.title}/{task}", "scores", settings, sources
        )

    recipe = variant.recipe
    if variant.model.fallback and (shared := fallback_of(variant.model)) != type(shared)():
        recipe["fallback"] = shared
    for task in plan.tasks:
        forms = [plan[name] for name in ("forms", "reader") if name in plan and task.texts]
        is_summed = variant.model.over_arcs and (task.texts or task.has_clauses)
        own = {**recipe, "over_arcs": True} if is_summed else recipe
        if task.words_only:
            add(task.name, {"task": contents[task.name]}, inputs[:1] + forms)
        elif composes or not task.needs_observed:
            add(task.name, {**own, "task": contents[task.name]}, inputs + forms)
    if RANK in plan.config.task_entries and composes and variant.model.in_word_space:
        add(RANK, recipe, [*inputs, _rivals(plan, variant)])


def _rivals(plan: Plan, variant: Variant) -> Artefact:
    return plan[f"rivals/{variant.space.name}/{variant.training}"]


def build(plan: Plan, session: Session) -> None:
    plan["comparison"].discard()  # it may be of a time when some fit had failed
    for name in plan.unfinished("evaluate"):
        if name.startswith("rivals/") and not plan[name].finished:
            _, space, training = name.split("/")
            _find_rivals(plan.space(space), plan[f"training/{training}"], plan[name], session)
    scorings = []
    claimed: set[Artefact] = set()  # variants share the scores that cannot differ
    for variant in [*plan.variants, *plan.baselines.values()]:
        missing = {t for t, s in variant.scores.items() if not s.finished and s not in claimed}
        if missing and all(fit.finished for fit in variant.fits.values()):
            claimed.update(variant.scores.values())
            tasks = [task for task in plan.tasks if task.name in missing]
            scorings.append(
                Scoring(variant, tasks, _rivals(plan, variant) if RANK in missing else None)
            )
    for number, found in session.each("scoring", partial(_score, plan.reader), scorings):
        for task, outcome in found.items():
            if isinstance(outcome, str):
                plan.failures[f"score/{scorings[number].variant.title}/{task}"] = outcome
            else:
                scorings[number].variant.scores[task].commit(outcome)
    _score_encoder(plan, session)
    compared = session.map("comparing", _compare, _comparisons(plan))
    plan["comparison"].commit(
        {"rows": {key: rows for part in compared for key, rows in part.items()}}
    )


def _score_encoder(plan: Plan, session: Session) -> None:
    missing = [
        (task, into)
        for task in plan.tasks
        if (into := plan.encoder_scores.get(task.name)) and not into.finished
    ]
    if plan.encoder and missing:
        score = partial(
            _encoder_scores, plan.encoder, plan.reader, plan.space(plan.config.space_names[0])
        )
        for (_, into), info in zip(missing, session.one("encoding", score, missing), strict=True):
            into.commit(info)


def _encoder_scores(
    encoder: Encoder,
    reader: Callable[[Space], Reader],
    stored: StoredSpace,
    missing: list[tuple[Task, Artefact]],
) -> list[dict[str, Any]]:
    own, infos = reader(stored.open()), []
    for task, into in missing:
        measures, rows = measure_encoder(task, encoder, own)
        infos.append({**write_measures(into, measures), "rows": rows})
    return infos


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


def _score(reader: Callable[[Space], Reader], scoring: Scoring) -> dict[str, dict[str, Any] | str]:
    """For each task, what its manifest should say, or why it failed."""
    composer = scoring.variant.composer()
    candidate = Candidate(composer, reader(composer.space))
    jobs: dict[str, tuple[Callable[[], list[Measure]], Task | None]] = {
        task.name: (partial(task.measure, candidate), task) for task in scoring.tasks
    }
    if scoring.rivals:
        rivals = read_arrays(scoring.rivals / "rivals.safetensors.zst")
        jobs[RANK] = partial(measure_ranks, composer, rivals["rows"], rivals["cosines"]), None
    found: dict[str, dict[str, Any] | str] = {}
    for name, (measure, task) in jobs.items():
        try:
            measures = measure()
        except (OSError, DamagedError):
            raise
        except Exception as error:  # whatever one model does, the others go on
            found[name] = repr(error)
        else:
            stored = write_measures(scoring.variant.scores[name], measures)
            found[name] = {**stored, "rows": rows_of(measures, candidate, task)}
    return found


def _comparisons(plan: Plan) -> list[Comparison]:
    """Models are compared on the same items: each training set holds out its own for `rank`."""
    groups: dict[tuple[str, str], dict[Artefact, Artefact]] = {}
    for variant in plan.variants:
        baseline = plan.baselines[variant.space.name, variant.training]
        for task, scores in variant.scores.items():
            if scores.finished and baseline.scores[task].finished:
                items = task, variant.training if task == RANK else ""
                groups.setdefault(items, {})[scores] = baseline.scores[task]
    first = next(iter(plan.baselines.values()))
    for task, scores in plan.encoder_scores.items():
        if first.scores[task].finished:
            groups.setdefault((task, ""), {})[scores] = first.scores[task]
    return [
        Comparison(list(group.items())[start : start + _COMPARED_AT_ONCE], list(group))
        for group in groups.values()
        for start in range(0, len(group), _COMPARED_AT_ONCE)
    ]


def _compare(comparison: Comparison) -> dict[str, list[Row]]:
    common = common_items(list(map(read_measures, comparison.peers)))
    return {
        scores.key: compare(read_measures(scores), read_measures(added), common)
        for scores, added in comparison.pairs
    }


def summary(plan: Plan) -> list[str]:
    tasks = dict.fromkeys(task for variant in plan.variants for task in variant.scores)
    return [f"{plural(len(plan.variants), 'model')} on {', '.join(tasks) or 'no task'}"]
