"""Runs beside each other: how their settings differ, and their scores on the items they share."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.errors import InputError, suggest
from distcomp.evaluation.rank import RANK
from distcomp.pipeline.config import Corpus
from distcomp.query.contents import RunContents
from distcomp.query.scores.items import Scored, scored
from distcomp.results.significance import Row, holm, is_tested

_NO_EFFECT = ("cache", "blocks.", "device")


class Comparison(NamedTuple):
    """What `distcomp.compare` returns. Each later run is set against the first."""

    runs: list[Row]  # run, model and space
    settings: dict[str, list[str | None]]  # those that differ, with a value for each run
    scores: list[Row]
    notes: list[str]


def flattened(content: Any, key: str = "") -> dict[str, str]:
    """Nested settings by their dotted keys."""
    if isinstance(content, dict) and content:
        parts = (flattened(v, f"{key}.{name}" if key else name) for name, v in content.items())
        return {name: text for part in parts for name, text in part.items()}
    return {key: content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)}


def compare(runs: Sequence[RunContents], model: str | None = None) -> Comparison:
    if len(runs) < 2:
        raise InputError("name two runs or more to compare.")
    numbers = [_chosen(run, model) for run in runs]
    variants = [run.record.variants[number] for run, number in zip(runs, numbers, strict=True)]
    names, scores = [run.folder.shown for run in runs], []
    left_out: dict[str, list[str]] = {}  # the tasks, by the cause
    for task in dict.fromkeys(task for variant in variants for task in variant.scores):
        first, *later = (scored(run, n, task) for run, n in zip(runs, numbers, strict=True))
        for place, other in enumerate(later, 1):
            lacking = [names[n] for n in (0, place) if task not in variants[n].scores]
            if len(lacking) == 2:
                continue
            if first and other and (paired := _paired(first, other)):
                scores.append({"task": task, "run": names[place], "first": names[0], **paired})
                continue
            cause = f"{names[place]} shares no item with {names[0]}, or the task's file has changed"
            cause = f"{lacking[0]} has no score" if lacking else cause
            left_out.setdefault(cause, []).append(task)
    notes = [
        f"Not compared, since {cause}: {', '.join(dict.fromkeys(tasks))}."
        for cause, tasks in left_out.items()
    ]
    tests = [row for row in scores if is_tested(row) and row["task"] != RANK]
    for row, p in zip(tests, holm(tests), strict=True):
        row["p_corrected"] = p
    described = [
        {"run": name, "model": variant.label, "space": variant.space}
        for name, variant in zip(names, variants, strict=True)
    ]
    return Comparison(described, _differing(runs), scores, notes)


def _chosen(run: RunContents, label: str | None) -> int:
    """In the run's recommended space, if the model is there."""
    shown, record = run.folder.shown, run.record
    if run.bundle:
        raise InputError(f"{shown} is a bundle, and has no scores for single items. Name its run.")
    run.rows()  # which refuses an unfinished run
    if label in (None, "default") and record.default is not None:
        return record.default
    labels = [variant.label for variant in record.variants]
    if label not in labels:
        hint = suggest(label or "", dict.fromkeys(labels))
        raise InputError(f"{shown} has no model {label or 'default'!r}. {hint}")
    usual = record.recommended.space if record.recommended else None
    own = [n for n, known in enumerate(labels) if known == label]
    return next((n for n in own if record.variants[n].space == usual), own[0])


def _paired(first: Scored, other: Scored) -> Row | None:
    ours, theirs = other.places(), first.places()
    if not (shared := [item for item in theirs if item in ours]):
        return None
    baseline = first.measure.taken(np.array([theirs[item] for item in shared]))
    own = other.measure.taken(np.array([ours[item] for item in shared]))
    if own.metric != baseline.metric or not np.array_equal(own.gold, baseline.gold):
        return None
    both = own.covered & baseline.covered
    found = {"value": own.value(both), "first_value": baseline.value(both), **own.against(baseline)}
    sizes = {"n": int(both.sum()), "items": max(len(ours), len(theirs))}
    return {"metric": own.metric, **sizes, **found, "p_corrected": None}


def _differing(runs: Sequence[RunContents]) -> dict[str, list[str | None]]:
    settings = [flattened(run.record.settings) for run in runs]
    for own, run in zip(settings, runs, strict=True):
        own["spaces"] = ", ".join(run.record.spaces)
        for key in ("corpus", "tasks", "models"):
            own[key] = ", ".join(map(_entry, run.record.settings[key]))
    keys = dict.fromkeys(key for own in settings for key in own if not key.startswith(_NO_EFFECT))
    values = {key: [own.get(key) for own in settings] for key in keys}
    return {key: each for key, each in values.items() if len(set(each)) > 1}


def _entry(entry: dict[str, Any]) -> str:
    """Its name and what is set, where JSON would bury both under defaults."""
    main = "name" if "name" in entry else "path"
    unset = Corpus(path="-").model_dump(mode="json") if main == "path" else {}
    more = [f"{k}={v}" for k, v in entry.items() if k != main and v not in (None, unset.get(k))]
    return str(entry[main]) + f" ({', '.join(more)})" * bool(more)
